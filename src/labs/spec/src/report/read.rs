//! Rebuilds a record from a report file. Only the measurements are believed:
//! verdicts and tables are made again.

use std::collections::BTreeMap;

use brittle_base::figure::printable;
use serde::Deserialize;
use serde_json::Value;

use crate::history::{Divergence, MAX_KEPT, Measurement, SeedHistory};
use crate::lab::Lab;
use crate::plan::LabPlan;
use crate::reading::{LabReading, Metrics, Profiles};
use crate::record::LabRecord;
use crate::stopping::{EarlyStopping, RULES, Stop};

/// Training counts as diverged long before a number is this large, and no axis could be laid
/// out near `f64::MAX`.
const LARGEST_NUMBER: f64 = 1e100;
/// Far more curves, or points in a profile, than any arm has.
const MAX_ENTRIES: usize = 200;

/// What a lab's report file holds.
pub struct SavedLab {
    /// The measurements, without the pictures.
    pub record: LabRecord,
    /// The device that trained.
    pub device: String,
    /// The notice that the plan's link was older than its lab.
    pub correction: Option<String>,
}

#[derive(Deserialize)]
struct StoredReport {
    plan: LabPlan,
    device: String,
    warnings: Vec<StoredWarning>,
    runs: Vec<StoredRun>,
    diverged_arms: Vec<Option<usize>>,
}

#[derive(Deserialize)]
struct StoredWarning {
    message: String,
}

#[derive(Deserialize)]
struct StoredRun {
    seeds: Vec<StoredSeed>,
}

/// Lists of equal length by their keys, of which one is `step`.
type StoredCurves = BTreeMap<String, Vec<Option<f64>>>;

/// Each map is by the arms' ids.
#[derive(Deserialize)]
struct StoredSeed {
    curves: BTreeMap<String, StoredCurves>,
    profiles: BTreeMap<String, Option<Profiles>>,
    early_stopping: BTreeMap<String, Option<BTreeMap<String, Option<Stop>>>>,
    diverged: Option<u32>,
}

/// Reads the JSON of a report file. An error is a phrase that says what is damaged.
pub fn read(report: &Value) -> Result<SavedLab, String> {
    let stored = StoredReport::deserialize(report).map_err(|error| error.to_string())?;
    stored.plan.check().map_err(|error| error.to_string())?;
    let mut record = LabRecord::new(stored.plan);
    let seeds_per_run = record.plan.seeds as usize;
    if stored.runs.len() != record.plan.runs.len()
        || stored.runs.iter().any(|run| run.seeds.len() != seeds_per_run)
        || stored.diverged_arms.len() != stored.runs.len() * seeds_per_run
    {
        return Err("its runs and seeds are not those of its plan".into());
    }
    let seeds = stored.runs.iter().flat_map(|run| &run.seeds).zip(stored.diverged_arms);
    for (history, (seed, diverged_arm)) in record.histories.iter_mut().flatten().zip(seeds) {
        *history = seed.history(record.plan.lab(), diverged_arm).ok_or("its curves do not fit its lab")?;
        let last_measured = history.measurements.last().map(|measurement| measurement.step);
        record.step = record.step.max(last_measured).max(seed.diverged);
    }
    if record.step > Some(record.plan.steps) {
        return Err("its curves go past the end of its plan".into());
    }
    let warning = stored.warnings.first().map(|warning| printable(&warning.message));
    let correction = record.plan.correction().or(warning);
    Ok(SavedLab { record, device: printable(&stored.device), correction })
}

impl StoredSeed {
    /// `None` if anything is missing or out of range.
    fn history(&self, lab: &Lab, diverged_arm: Option<usize>) -> Option<SeedHistory> {
        let steps = steps(self.curves.get(lab.arms[0][0])?)?;
        let mut history = SeedHistory {
            measurements: steps.iter().map(|&step| Measurement { step, arms: Vec::new() }).collect(),
            ..SeedHistory::default()
        };
        for &[id, _] in lab.arms {
            let curves = self.curves.get(id)?;
            if curves.len() > MAX_ENTRIES || curves.values().any(|list| list.len() != steps.len()) {
                return None;
            }
            for (index, measurement) in history.measurements.iter_mut().enumerate() {
                measurement.arms.push(metrics_at(curves, index)?);
            }
            if let Some(last) = history.measurements.last() {
                let values = last.arms.last()?.clone();
                let profiles = self.profiles.get(id)?.clone().filter(can_be_drawn)?;
                history.latest.push(LabReading { values, profiles, picture: None });
            }
            let by_rule = self.early_stopping.get(id)?.as_ref();
            let stops = by_rule.map(|stops| RULES.map(|rule| stops.get(rule.id).copied().flatten()));
            history.stopping.push(EarlyStopping::finished(stops));
        }
        if let Some(step) = self.diverged {
            let arm = diverged_arm.filter(|&arm| arm < lab.arms.len())?;
            history.diverged = Some(Divergence { step, arm });
        }
        Some(history)
    }
}

/// The steps of an arm's curves, if they are whole and rising, and no more than a history keeps.
fn steps(curves: &StoredCurves) -> Option<Vec<u32>> {
    let whole =
        |step: &Option<f64>| step.filter(|&step| f64::from(step as u32) == step).map(|step| step as u32);
    let steps: Vec<_> = curves.get("step")?.iter().map(whole).collect::<Option<_>>()?;
    (steps.len() <= MAX_KEPT && steps.is_sorted_by(|earlier, later| earlier < later)).then_some(steps)
}

fn metrics_at(curves: &StoredCurves, index: usize) -> Option<Metrics> {
    let lists = curves.iter().filter(|(key, _)| *key != "step");
    let metrics: Metrics = lists.filter_map(|(key, list)| Some((key.clone(), list[index]?))).collect();
    metrics.values().all(|value| value.abs() < LARGEST_NUMBER).then_some(metrics)
}

fn can_be_drawn(profiles: &Profiles) -> bool {
    profiles.values().all(|points| {
        points.len() <= MAX_ENTRIES && points.iter().flatten().all(|number| number.abs() < LARGEST_NUMBER)
    })
}
