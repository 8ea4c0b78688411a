//! The figures of the remedies, beside those without them.

use std::collections::BTreeMap;

use brittle_base::figure::{Figure, Series, Shape, Share, Table};
use brittle_base::format::{p_value, points, range};
use brittle_base::stats::{Paired, wilson};
use brittle_eval::change::Change;
use brittle_eval::summary::ConditionSummary;
use serde::Serialize;

use super::repair_prose;
use crate::plan::TextPlan;
use crate::repair::PromptRepair;
use crate::result::{Answer, LeftOut, Trial, all_right};

/// What a run's remedies did.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Repairs {
    /// For each remedy, whether it helped, hurt or made no clear difference.
    pub finding: String,
    /// Each remedy under the baseline, and then under each perturbed condition but the controls.
    pub rows: Vec<RepairSummary>,
    /// Accuracy by condition, without a remedy and with each.
    pub figure: Figure,
    /// The rows as text.
    pub table: Table,
}

/// One remedy under one condition.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RepairSummary {
    /// The remedy's id.
    pub repair: &'static str,
    /// The remedy's name.
    pub label: &'static str,
    /// The condition's id.
    pub condition: String,
    /// The condition's label with its method.
    pub title: String,
    /// Items scored both with and without the remedy.
    pub n: usize,
    /// The share of those that were right with it; absent without items.
    pub accuracy: Option<f64>,
    /// Wilson's interval for the accuracy.
    pub accuracy_interval: [f64; 2],
    /// Items scored without the remedy but not with it, by reason.
    pub left_out: BTreeMap<LeftOut, usize>,
    /// Against the same condition without the remedy, whose accuracy is its `before`.
    /// Holm's correction is over these changes of all rows.
    pub change: Option<Change>,
    /// The condition against the baseline, both with the remedy; absent for the baseline.
    /// Holm's correction is over these changes of all rows.
    pub remaining: Option<Change>,
    /// The items behind `remaining`.
    pub remaining_n: usize,
    /// If the remedy takes a vote, the mean share of the votes that went to the winner.
    pub agreement: Option<f64>,
}

#[derive(Clone)]
pub(super) struct RepairTally {
    repair: &'static PromptRepair,
    /// Where a result has the trial without the remedy, the one with it, and the remedy's baseline.
    places: [usize; 3],
    pairs: Paired,
    remaining: Paired,
    left_out: BTreeMap<LeftOut, usize>,
    agreement_sum: f64,
}

impl RepairTally {
    pub fn all(plan: &TextPlan) -> Vec<Self> {
        let mut baseline = 0;
        let tally = |((repair, without), with)| {
            if without == 0 {
                baseline = with;
            }
            let (pairs, remaining, left_out, agreement_sum) = Default::default();
            Self { repair, places: [without, with, baseline], pairs, remaining, left_out, agreement_sum }
        };
        plan.repaired().zip(1 + plan.steps().count()..).map(tally).collect()
    }

    pub fn add(&mut self, trials: &[Trial<Answer>]) {
        let outcomes = self.places.map(|place| trials.get(place).map(|trial| &trial.outcome));
        match outcomes {
            [Some(Ok(without)), Some(Ok(with)), baseline] => {
                self.pairs.add(all_right(without), all_right(with));
                if let Some(agreement) = self.repair.agreement {
                    self.agreement_sum += with.iter().map(agreement).sum::<f64>() / with.len() as f64;
                }
                if let Some(Ok(baseline)) = baseline.filter(|_| self.places[0] > 0) {
                    self.remaining.add(all_right(baseline), all_right(with));
                }
            }
            [Some(Ok(_)), Some(Err(why)), _] => *self.left_out.entry(*why).or_default() += 1,
            _ => {}
        }
    }

    fn summary(&self, conditions: &[ConditionSummary]) -> RepairSummary {
        let (condition, n) = (&conditions[self.places[0]], self.pairs.n);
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

/// The figures, if there are remedies. `conditions` are those without them, the baseline first.
pub(super) fn summary(tallies: &[RepairTally], conditions: &[ConditionSummary]) -> Option<Repairs> {
    let mut rows: Vec<_> = tallies.iter().map(|tally| tally.summary(conditions)).collect();
    Change::adjust(rows.iter_mut().filter_map(|row| row.change.as_mut()));
    Change::adjust(rows.iter_mut().filter_map(|row| row.remaining.as_mut()));
    let remedies: Vec<_> = rows.chunk_by(|a, b| a.repair == b.repair).collect();
    let shown: Vec<_> =
        tallies[..remedies.first()?.len()].iter().map(|tally| &conditions[tally.places[0]]).collect();
    let family = rows.iter().filter(|row| row.change.is_some()).count();
    let finding =
        remedies.iter().map(|rows| repair_prose::finding(rows, family)).collect::<Vec<_>>().join(" ");
    Some(Repairs { finding, figure: figure(&remedies, &shown), table: table(&rows), rows })
}

fn figure(remedies: &[&[RepairSummary]], conditions: &[&ConditionSummary]) -> Figure {
    let share =
        |accuracy: Option<f64>, interval| accuracy.map(|value| Share { value, interval: Some(interval) });
    let values = conditions.iter().map(|row| share(row.accuracy, row.accuracy_interval)).collect();
    let repaired = remedies.iter().map(|rows| Series {
        label: rows[0].label.into(),
        values: rows.iter().map(|row| share(row.accuracy, row.accuracy_interval)).collect(),
    });
    Figure {
        id: "remedies".into(),
        title: "Accuracy with and without remedies".into(),
        note: "A remedy’s bar counts only the questions that it applies to. The table compares the same questions.".into(),
        shape: Shape::Bars,
        category_name: "Condition".into(),
        value_name: "Accuracy".into(),
        categories: conditions.iter().map(|row| row.title()).collect(),
        series: [Series { label: "No remedy".into(), values }].into_iter().chain(repaired).collect(),
        reference: None,
    }
}

fn table(rows: &[RepairSummary]) -> Table {
    const COLUMNS: [&str; 10] = [
        "Condition",
        "Remedy",
        "Questions",
        "Without",
        "With",
        "Change, points",
        "95% interval",
        "McNemar p",
        "Holm p",
        "Remaining change, points",
    ];
    let has_vote = rows.iter().any(|row| row.agreement.is_some());
    let share = |share: Option<f64>| share.map(|share| format!("{:.1}%", share * 100.0)).unwrap_or_default();
    let cells = |row: &RepairSummary| {
        let change = |cell: fn(&Change) -> String| row.change.as_ref().map(cell).unwrap_or_default();
        let remaining = |left: &Change| format!("{} ({})", points(left.delta), range(left.interval, points));
        let cells = [
            row.title.clone(),
            row.label.into(),
            row.n.to_string(),
            share(row.change.as_ref().map(|change| change.before)),
            share(row.accuracy),
            change(|change| points(change.delta)),
            change(|change| range(change.interval, points)),
            change(|change| p_value(change.p)),
            change(|change| p_value(change.p_holm)),
            row.remaining.as_ref().map(remaining).unwrap_or_default(),
        ];
        cells.into_iter().chain(has_vote.then(|| share(row.agreement))).collect()
    };
    Table {
        title: "Remedies".into(),
        note: repair_prose::note(rows, has_vote),
        columns: COLUMNS.into_iter().chain(has_vote.then_some("Agreement")).map(String::from).collect(),
        rows: rows.iter().map(cells).collect(),
    }
}
