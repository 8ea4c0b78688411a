//! The counts behind one condition's row of a report.

use std::collections::BTreeMap;

use brittle_base::figure::Share;

use crate::condition::{BASELINE, Condition, Outcome, Reason};
use crate::metric::{Aggregate, Metric};
use crate::run::{Run, Scored};
use crate::summary::ConditionSummary;
use crate::tally::PairedScores;

/// One condition against the baseline. The baseline's own tally pairs it with itself.
#[derive(Clone)]
pub(super) struct ConditionTally {
    /// One for each metric.
    scores: Vec<(&'static Metric, PairedScores)>,
    answered: usize,
    left_out: BTreeMap<Reason, usize>,
    chance_sum: Option<f64>,
    /// Answers that could be compared with the unchanged item's, and those of them that differ.
    compared: usize,
    changed: usize,
}

impl ConditionTally {
    pub fn new(metrics: &[&'static Metric]) -> Self {
        let scores = metrics.iter().map(|&metric| (metric, PairedScores::new(metric))).collect();
        Self { scores, answered: 0, left_out: BTreeMap::new(), chance_sum: None, compared: 0, changed: 0 }
    }

    /// Those of the first metric.
    pub fn scores(&self) -> &PairedScores {
        &self.scores[0].1
    }

    pub fn compares_answers(&self) -> bool {
        self.compared > 0
    }

    pub fn add<S: Scored>(&mut self, run: &Run<S>, result: &S::ItemResult, condition: usize) {
        let outcomes = |metric| [0, condition].map(|index| S::outcome(run, result, index, metric));
        match outcomes(self.scores[0].0) {
            [Outcome::Skipped, _] | [_, Outcome::Skipped] => return,
            [Outcome::LeftOut(reason), _] | [_, Outcome::LeftOut(reason)] => {
                return *self.left_out.entry(reason).or_default() += 1;
            }
            [Outcome::Scored(_), Outcome::Scored(_)] => {
                if let Some(chance) = S::chance(result, condition) {
                    *self.chance_sum.get_or_insert_default() += chance;
                }
            }
            _ => {}
        }
        self.answered += 1;
        for (metric, scores) in &mut self.scores {
            if let [Some(before), Some(after)] = outcomes(metric).map(Outcome::score) {
                scores.add(before, after);
            }
        }
        if let Some(is_changed) = S::is_answer_changed(result, condition) {
            self.compared += 1;
            self.changed += usize::from(is_changed);
        }
    }

    pub fn summary(&self, condition: &Condition) -> ConditionSummary {
        let metric = self.scores[0].0;
        let is_tested = condition.id != BASELINE && metric.aggregate != Aggregate::Agreement;
        let mut row = ConditionSummary {
            n: self.answered,
            chance: self.chance_sum.map(|sum| sum / self.scores().counts().n as f64),
            left_out: self.left_out.clone(),
            change: is_tested.then(|| self.scores().change()).flatten(),
            changed: Share::of(self.changed, self.compared).filter(|_| condition.id != BASELINE),
            ..ConditionSummary::empty(condition.clone(), metric)
        };
        for (metric, scores) in &self.scores {
            if let Some(estimate) = scores.after() {
                row.set(metric, estimate);
            }
        }
        row
    }
}
