//! The figures of the repairs, beside those without them.

mod presentation;

use std::collections::BTreeMap;

use brittle_base::figure::{Figure, Table};
use brittle_base::stats::{Paired, wilson};
use brittle_eval::change::Change;
use brittle_eval::summary::ConditionSummary;
use serde::Serialize;

use crate::plan::TextPlan;
use crate::repair::PromptRepair;
use crate::result::{Answer, LeftOut, Trial, all_right};

/// What a run's repairs did.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Repairs {
    /// For each repair, whether it helped, hurt or made no clear difference.
    pub finding: String,
    /// Each repair under the baseline, and then under each perturbed condition but the controls.
    pub rows: Vec<RepairSummary>,
    /// Accuracy by condition, without a repair and with each.
    pub figure: Figure,
    /// The rows as text.
    pub table: Table,
}

/// One repair under one condition.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RepairSummary {
    /// The repair's id.
    pub repair: &'static str,
    pub label: &'static str,
    /// The condition's id.
    pub condition: String,
    /// The condition's label with its method.
    pub title: String,
    /// Items scored both with and without the repair.
    pub n: usize,
    /// The share of those that were right with it; absent without items.
    pub accuracy: Option<f64>,
    /// Wilson's interval for the accuracy.
    pub accuracy_interval: [f64; 2],
    /// Items scored without the repair but not with it, by reason.
    pub left_out: BTreeMap<LeftOut, usize>,
    /// Against the same condition without the repair, whose accuracy is its `before`.
    /// Holm's correction is over these changes of all rows.
    pub change: Option<Change>,
    /// The condition against the baseline, both with the repair; absent for the baseline.
    /// Holm's correction is over these changes of all rows.
    pub remaining: Option<Change>,
    /// The items behind `remaining`.
    pub remaining_n: usize,
    /// If the repair takes a vote, the mean share of the votes that went to the winner.
    pub agreement: Option<f64>,
}

/// The counts of one repair under one condition.
#[derive(Clone)]
pub(super) struct RepairTally {
    repair: &'static PromptRepair,
    /// The index, among a result's trials, of the condition without the repair.
    without: usize,
    /// The index of the condition with the repair.
    with: usize,
    /// The index of the baseline with the repair, unless the condition is the baseline.
    repaired_baseline: Option<usize>,
    /// The condition without the repair against the condition with it.
    pairs: Paired,
    /// The baseline against the condition, both with the repair.
    remaining: Paired,
    left_out: BTreeMap<LeftOut, usize>,
    agreement_sum: f64,
}

impl RepairTally {
    /// One for each of the plan's trials with a repair.
    pub fn of_plan(plan: &TextPlan) -> Vec<Self> {
        let first_repaired = 1 + plan.steps().count();
        let mut repaired_baseline = first_repaired;
        let mut tallies = Vec::new();
        for ((repair, without), with) in plan.repaired_trials().zip(first_repaired..) {
            // Each repair's trials start with its baseline.
            let is_baseline = without == 0;
            if is_baseline {
                repaired_baseline = with;
            }
            tallies.push(Self {
                repair,
                without,
                with,
                repaired_baseline: (!is_baseline).then_some(repaired_baseline),
                pairs: Paired::default(),
                remaining: Paired::default(),
                left_out: BTreeMap::new(),
                agreement_sum: 0.0,
            });
        }
        tallies
    }

    pub fn add(&mut self, trials: &[Trial<Answer>]) {
        let outcome = |index: usize| trials.get(index).map(|trial| &trial.outcome);
        let Some(Ok(without)) = outcome(self.without) else { return };
        match outcome(self.with) {
            Some(Ok(with)) => {
                self.pairs.add(all_right(without), all_right(with));
                if let Some(agreement) = self.repair.agreement {
                    self.agreement_sum += with.iter().map(agreement).sum::<f64>() / with.len() as f64;
                }
                if let Some(Ok(baseline)) = self.repaired_baseline.and_then(outcome) {
                    self.remaining.add(all_right(baseline), all_right(with));
                }
            }
            Some(Err(why)) => *self.left_out.entry(*why).or_default() += 1,
            None => {}
        }
    }

    fn summary(&self, conditions: &[ConditionSummary]) -> RepairSummary {
        let condition = &conditions[self.without];
        let n = self.pairs.n;
        let right = (self.pairs.kept + self.pairs.gained) as f64;
        let mean = |sum: f64| (n > 0).then(|| sum / n as f64);
        RepairSummary {
            repair: self.repair.id,
            label: self.repair.label,
            condition: condition.id.clone(),
            title: condition.title(),
            n,
            accuracy: mean(right),
            accuracy_interval: wilson(right, n),
            left_out: self.left_out.clone(),
            change: Change::of(self.pairs),
            remaining: Change::of(self.remaining),
            remaining_n: self.remaining.n,
            agreement: self.repair.agreement.and(mean(self.agreement_sum)),
        }
    }
}

/// The figures, if there are repairs. `conditions` are those without them, the baseline first.
pub(super) fn summary(tallies: &[RepairTally], conditions: &[ConditionSummary]) -> Option<Repairs> {
    let mut rows: Vec<_> = tallies.iter().map(|tally| tally.summary(conditions)).collect();
    Change::adjust(rows.iter_mut().filter_map(|row| row.change.as_mut()));
    Change::adjust(rows.iter_mut().filter_map(|row| row.remaining.as_mut()));
    let by_repair: Vec<_> = rows.chunk_by(|a, b| a.repair == b.repair).collect();
    // Every repair repeats the same conditions.
    let first_tallies = &tallies[..by_repair.first()?.len()];
    let repeated: Vec<_> = first_tallies.iter().map(|tally| &conditions[tally.without]).collect();
    let tests = rows.iter().filter(|row| row.change.is_some()).count();
    let findings: Vec<_> = by_repair.iter().map(|rows| presentation::finding(rows, tests)).collect();
    Some(Repairs {
        finding: findings.join(" "),
        figure: presentation::figure(&by_repair, &repeated),
        table: presentation::table(&rows),
        rows,
    })
}
