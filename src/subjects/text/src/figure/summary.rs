//! A report's own charts.

use super::{Figure, Series, Shape, Share, slug};
use crate::report::{ConditionSummary, Summary, Sweep, SweepPoint};

/// Accuracy under each condition that is not swept, and then each sweep.
pub fn of_summary(summary: &Summary) -> Vec<Figure> {
    let Some(baseline) = summary.conditions.first() else { return Vec::new() };
    let rows: Vec<_> = summary.conditions.iter().filter(|row| !row.is_swept()).collect();
    let name = |row: &&ConditionSummary| match &row.change {
        Some(change) if row.n < baseline.n => {
            let before = crate::format::percent(change.baseline_accuracy);
            format!("{}: {} of {} questions; unchanged, {before}", row.title(), row.n, baseline.n)
        }
        _ => row.title(),
    };
    let series = |values| vec![Series { label: "Accuracy".into(), values }];
    let nulls = summary.nulls().filter(|_| !summary.finding.contains("the commonest right answer"));
    let conditions = Figure {
        id: "conditions".into(),
        title: "Accuracy under each condition".into(),
        note: [summary.finding.clone()].into_iter().chain(nulls).collect::<Vec<_>>().join(" "),
        shape: Shape::Bars,
        category_name: "Condition".into(),
        value_name: "Accuracy".into(),
        categories: rows.iter().map(name).collect(),
        series: series(rows.iter().map(|row| Share::of_condition(row)).collect()),
        reference: null(summary, rows.iter().copied()),
    };
    let share = |point: &SweepPoint| Some(Share { value: point.accuracy, interval: Some(point.interval) });
    let sweep = |Sweep { id, label, points }: &Sweep| {
        Figure {
        id: slug(&format!("sweep-{id}")),
        title: format!("{label}: accuracy against strength"),
        note: "Over all questions that fit the model. A question that a strength leaves alone keeps its unchanged answer.".into(),
        shape: Shape::Lines,
        category_name: "Strength".into(),
        value_name: "Accuracy".into(),
        categories: points.iter().map(|point| point.strength.to_string()).collect(),
        series: series(points.iter().map(share).collect()),
        reference: null(summary, [baseline]),
    }
    };
    let task = summary.task.iter().flat_map(|task| task.figures.clone());
    let repairs = summary.repairs.iter().map(|repairs| repairs.figure.clone());
    let conditions = summary.has_conditions().then_some(conditions);
    task.chain(conditions).chain(summary.sweeps.iter().map(sweep)).chain(repairs).collect()
}

/// The line to beat in all of `rows`: the commonest answer's where the data is lopsided, or else chance.
pub(crate) fn null<'a>(
    summary: &Summary,
    rows: impl IntoIterator<Item = &'a ConditionSummary>,
) -> Option<(String, f64)> {
    let majority = summary.majority.filter(|_| summary.is_lopsided());
    majority.map(|share| ("commonest answer".into(), share)).or_else(|| chance(rows))
}

/// The line for chance, if a guess can be right and earns about the same in every row.
fn chance<'a>(rows: impl IntoIterator<Item = &'a ConditionSummary>) -> Option<(String, f64)> {
    let mut chances = rows.into_iter().filter_map(|row| row.chance);
    let first = chances.next().filter(|&chance| chance > 0.0)?;
    chances.all(|chance| (chance - first).abs() < 0.02).then(|| ("chance".into(), first))
}

impl Share {
    pub(crate) fn of_condition(row: &ConditionSummary) -> Option<Self> {
        row.accuracy.map(|value| Self { value, interval: Some(row.accuracy_interval) })
    }
}
