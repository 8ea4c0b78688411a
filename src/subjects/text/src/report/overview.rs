//! Figures that span conditions: sweeps of strength, and the ranking of weaknesses.

use serde::Serialize;

use super::summary::ConditionSummary;
use super::tally::ConditionTally;
use crate::format::{percent, points, range};
use crate::order::sort;
use crate::stats::wilson;
use crate::step::Step;

/// One condition with its counts and its figures.
pub(super) type Row<'a> = ((&'a Step, &'a ConditionTally), &'a ConditionSummary);

/// Accuracy against strength, for one condition.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Sweep {
    /// That of its conditions, without the `@` and the strength.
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

/// A condition under which accuracy fell.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Weakness {
    /// The condition's id.
    pub id: String,
    /// Its label with its method.
    pub title: String,
    /// The items that it changed.
    pub n: usize,
    /// The change in accuracy on those.
    pub delta: f64,
    /// Tango's interval, widened by Bonferroni's rule for all conditions but the controls.
    pub interval: [f64; 2],
    /// Whether its `p_holm` is under 0.05.
    pub clear: bool,
}

impl Weakness {
    /// The headings of a table of weaknesses.
    pub const COLUMNS: [&str; 5] =
        ["Weakness", "Questions", "Change, points", "Joint 95% interval", "Verdict"];

    /// Its row under [`COLUMNS`](Self::COLUMNS).
    pub fn cells(&self) -> [String; 5] {
        let verdict = if self.clear { "clear" } else { "could be luck" };
        [
            self.title.clone(),
            self.n.to_string(),
            points(self.delta),
            range(self.interval, points),
            verdict.into(),
        ]
    }
}

pub(super) fn sweeps(baseline: &ConditionSummary, rows: &[Row]) -> Vec<Sweep> {
    let Some(accuracy) = baseline.accuracy else { return Vec::new() };
    let start = SweepPoint { strength: 0.0, accuracy, interval: baseline.accuracy_interval, changed: 0 };
    let point = |((step, tally), _): &Row| {
        let (pairs, (untouched, still_right)) = (tally.pairs, tally.untouched);
        let (right, n) = ((pairs.kept + pairs.gained + still_right) as f64, pairs.n + untouched);
        let strength = step.swept.filter(|_| n > 0)?;
        Some(SweepPoint {
            strength,
            accuracy: right / n as f64,
            interval: wilson(right, n),
            changed: pairs.n,
        })
    };
    let sweep = |rows: &[Row]| {
        let ((step, _), _) = rows[0];
        let label = [step.first.condition.label.into()]
            .into_iter()
            .chain(step.sequel())
            .collect::<Vec<_>>()
            .join(", ");
        let points = (step.stages().count() == 1)
            .then(|| start.clone())
            .into_iter()
            .chain(rows.iter().filter_map(point))
            .collect();
        step.swept.map(|_| Sweep { id: step.curve_id(), label, points })
    };
    rows.chunk_by(|((a, _), _), ((b, _), _)| a.curve_id() == b.curve_id()).filter_map(sweep).collect()
}

/// The clear falls and then the others, the largest first in each.
pub(super) fn weaknesses(rows: &[Row]) -> Vec<Weakness> {
    let tested = || rows.iter().filter(|((step, _), row)| !step.is_control() && row.change.is_some());
    let count = tested().count();
    let weakness = |((_, tally), row): &Row| {
        let change = row.change.as_ref().filter(|change| change.delta < 0.0)?;
        let (id, title, interval) = (row.id.clone(), row.title(), tally.pairs.joint_interval(count));
        Some(Weakness { id, title, n: row.n, delta: change.delta, interval, clear: change.is_clear() })
    };
    let mut ranked: Vec<_> = tested().filter_map(weakness).collect();
    sort(&mut ranked, |a, b| b.clear.cmp(&a.clear).then(a.delta.total_cmp(&b.delta)));
    ranked
}
