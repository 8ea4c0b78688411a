//! The fold from per-item results to figures and sentences.

mod finding;
mod overview;
mod prose;
mod repair_prose;
mod repairs;
mod summary;
mod tally;
mod unlabelled;

pub use self::overview::{Sweep, SweepPoint, Weakness};
use self::repairs::RepairTally;
pub use self::repairs::{RepairSummary, Repairs};
pub use self::summary::{Change, ConditionSummary, MeasureSummary, Summary, Unit, Verdict, Warning};
use self::tally::{BaselineTally, ConditionTally, MeasureTally};
use crate::link;
use crate::plan::Plan;
use crate::result::ItemResult;
use crate::tasks;

/// Running counts for one experiment. It keeps no item.
#[derive(Clone)]
pub struct Report {
    plan: Plan,
    planned: usize,
    finished: usize,
    baseline: BaselineTally,
    conditions: Vec<ConditionTally>,
    measures: Vec<MeasureTally>,
    repairs: Vec<RepairTally>,
    task: Option<tasks::Tally>,
    changes: unlabelled::Changes,
}

impl Report {
    /// An empty report for a run of `planned` items.
    pub fn new(plan: Plan, planned: usize) -> Self {
        let conditions = plan.steps().map(|_| ConditionTally::default()).collect();
        let measures = plan
            .perturbations()
            .flat_map(|perturbation| {
                perturbation.measures.iter().map(|measure| MeasureTally::new(perturbation.id, measure))
            })
            .collect();
        let (repairs, task) = (RepairTally::all(&plan), tasks::Tally::new(&plan.experiment().data));
        Self {
            plan,
            planned,
            finished: 0,
            baseline: BaselineTally::default(),
            conditions,
            measures,
            repairs,
            task,
            changes: Default::default(),
        }
    }

    /// Counts one item's result, which must come from the same plan.
    pub fn add(&mut self, result: &ItemResult) {
        let Some((baseline, perturbed)) = result.trials.split_first() else { return };
        self.finished += 1;
        self.baseline.add(baseline);
        self.changes.add(result);
        for (tally, trial) in self.conditions.iter_mut().zip(perturbed) {
            tally.add(baseline, trial);
        }
        self.measures.iter_mut().for_each(|tally| tally.add(result));
        self.repairs.iter_mut().for_each(|tally| tally.add(&result.trials));
        self.task.iter_mut().for_each(|tally| tally.add(result));
    }

    /// The figures so far, with a link to the page at `site`.
    pub fn summary(&self, site: &str) -> Summary {
        let mut conditions = vec![self.baseline.summary()];
        conditions
            .extend(self.conditions.iter().zip(self.plan.steps()).map(|(tally, step)| tally.summary(step)));
        let tested = conditions[1..].iter_mut().zip(self.plan.steps()).filter(|(_, step)| !step.is_control());
        Change::adjust(tested.filter_map(|(condition, _)| condition.change.as_mut()));

        let rows: Vec<_> = self.plan.steps().zip(&self.conditions).zip(&conditions[1..]).collect();
        let experiment = self.plan.experiment();
        let mut warnings = prose::baseline_warnings(&self.baseline, experiment);
        warnings.extend(self.measures.iter().filter_map(MeasureTally::warning));
        let majority = self.baseline.majority();
        let summary = Summary {
            link: link::encode(site, experiment),
            experiment: experiment.clone(),
            caption: prose::caption(&self.baseline, experiment),
            planned: self.planned,
            finished: self.finished,
            finding: finding::of(experiment, &self.baseline, &conditions[0], &rows),
            warnings,
            majority: majority.as_ref().map(|majority| majority.share),
            majority_answer: majority.map(|majority| majority.answer),
            sweeps: overview::sweeps(&conditions[0], &rows),
            weaknesses: overview::weaknesses(&rows),
            repairs: repairs::summary(&self.repairs, &conditions),
            conditions,
            measures: self.measures.iter().filter_map(MeasureTally::summary).collect(),
            task: None,
            device: None,
        };
        let task = self.task.as_ref().map(tasks::Tally::summary);
        match task.or_else(|| self.changes.summary(&summary.conditions)) {
            Some(lead) => summary.led_by(lead).with_provenance(),
            None => summary.with_provenance(),
        }
    }
}
