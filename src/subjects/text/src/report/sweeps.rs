//! Accuracy against the strength of a perturbation.

use brittle_base::format::{percent, range};
use brittle_base::stats::wilson;
use brittle_eval::summary::ConditionSummary;
use serde::Serialize;

use super::tally::StepRow;

/// Accuracy against strength, for one condition.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Sweep {
    /// The id of its conditions, without the `@` and the strength.
    pub id: String,
    /// Its name on a chart.
    pub label: String,
    /// From strength 0, which is the baseline. A chain starts at 0.2, since its other steps remain.
    pub points: Vec<SweepPoint>,
}

/// Accuracy over all items that fit the context, so that strengths are comparable: one that a
/// strength leaves as it is counts with its baseline answer.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SweepPoint {
    /// From 0 to 1.
    pub strength: f64,
    /// The share that was right.
    pub accuracy: f64,
    /// Wilson's interval.
    pub interval: [f64; 2],
    /// The items that were really changed.
    pub changed: usize,
}

impl SweepPoint {
    /// The headings of a table of points.
    pub const COLUMNS: [&str; 4] = ["Strength", "Questions changed", "Accuracy on all", "95% interval"];

    /// Its row under [`COLUMNS`](Self::COLUMNS).
    pub fn cells(&self) -> [String; 4] {
        [
            self.strength.to_string(),
            self.changed.to_string(),
            percent(self.accuracy),
            range(self.interval, percent),
        ]
    }
}

/// A sweep for each run of `rows` that differ only in their strength.
pub(super) fn of_rows(baseline: &ConditionSummary, rows: &[StepRow]) -> Vec<Sweep> {
    let Some(accuracy) = baseline.accuracy else { return Vec::new() };
    let start = SweepPoint { strength: 0.0, accuracy, interval: baseline.accuracy_interval, changed: 0 };
    let sweep = |rows: &[StepRow]| {
        let step = rows[0].step;
        let label: Vec<_> = [step.first.condition.label.into()].into_iter().chain(step.sequel()).collect();
        let start = (!step.is_chain()).then(|| start.clone());
        let points = start.into_iter().chain(rows.iter().filter_map(point)).collect();
        step.swept.map(|_| Sweep { id: step.curve_id(), label: label.join(", "), points })
    };
    rows.chunk_by(|a, b| a.step.curve_id() == b.step.curve_id()).filter_map(sweep).collect()
}

fn point(StepRow { step, tally, pairs, .. }: &StepRow) -> Option<SweepPoint> {
    let n = pairs.n + tally.untouched;
    let right = (pairs.kept + pairs.gained + tally.untouched_right) as f64;
    let strength = step.swept.filter(|_| n > 0)?;
    Some(SweepPoint { strength, accuracy: right / n as f64, interval: wilson(right, n), changed: pairs.n })
}
