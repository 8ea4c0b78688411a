//! The sentences of a report.

use brittle_core::format::{count, percent, quote};
use brittle_core::report::{Change, ConditionSummary};

use super::{Row, ShapeBias, warnings};
use crate::plan::SMALL_CNN;
use crate::run::Run;

/// With fewer images than this, a report says nothing about the model's habits.
pub(super) const MIN_IMAGES: usize = 20;

pub(super) fn caption(run: &Run) -> String {
    let (experiment, answers) = (&run.experiment, run.answers.len());
    let trained = if experiment.model.id == SMALL_CNN { " (trained on the spot)" } else { "" };
    let (model, data, seed) = (experiment.model.name(), experiment.data_label(), experiment.seed);
    let splits = run.sample.iter().flat_map(|sample| &sample.splits).map(|name| quote(name));
    let split = Some(Vec::from_iter(splits).join(" and ")).filter(|names| !names.is_empty());
    let split = split.map(|names| format!(", split {names}")).unwrap_or_default();
    let images = match run.sample.as_ref().filter(|sample| sample.available > run.planned) {
        Some(sample) => format!("{} of {} images", run.planned, sample.available),
        None => count(run.planned, "image"),
    };
    let finished = run.results.len();
    let so_far =
        if (1..run.planned).contains(&finished) { format!(" (so far {finished})") } else { String::new() };
    format!(
        "{model}{trained} on {data}{split}, {images}{so_far}, choosing among {answers} classes, seed {seed}"
    )
}

pub(super) fn finding(run: &Run, rows: &[Row], shape_bias: &[ShapeBias]) -> String {
    let (baseline, rows) = (&rows[0].figures, &rows[1..]);
    let main = match baseline.accuracy {
        _ if baseline.n == 0 => return "No image has a score.".into(),
        Some(accuracy) => of_accuracy(run, baseline, accuracy, rows),
        None => of_changed_answers(baseline, rows),
    };
    let so_far = (!run.is_complete())
        .then(|| format!("So far, after {} of {}:", run.results.len(), count(run.planned, "image")));
    let bias = shape_bias.iter().find_map(ShapeBias::sentence);
    Vec::from_iter([so_far, Some(main), bias].into_iter().flatten()).join(" ")
}

fn of_changed_answers(baseline: &ConditionSummary, rows: &[Row]) -> String {
    let images = count(baseline.n, "image");
    let changed = rows.iter().rev().filter_map(|row| Some((row.figures.title(), row.changed?.value)));
    match changed.max_by(|a, b| a.1.total_cmp(&b.1)) {
        None => {
            format!("The model classified {images}. Without labels or a change, there is nothing to compare.")
        }
        Some((_, 0.0)) => format!("No change moved the answer for any of {images}."),
        Some((title, share)) => format!("{title} changed the answer for {} of {images}.", percent(share)),
    }
}

/// States the largest clear fall and the largest clear rise, or else what it would take to see one.
fn of_accuracy(run: &Run, baseline: &ConditionSummary, accuracy: f64, rows: &[Row]) -> String {
    let changes = Vec::from_iter(
        rows.iter().filter_map(|Row { figures, .. }| Some((figures, figures.change.as_ref()?))),
    );
    let largest = |fits: &dyn Fn(&Change) -> bool| {
        let fitting = changes.iter().rev().filter(|(_, change)| fits(change));
        fitting.max_by(|a, b| a.1.delta.abs().total_cmp(&b.1.delta.abs()))
    };
    let sentence = |(sign, verb): (f64, &str)| {
        let (row, change) = largest(&|change| change.is_clear() && change.delta * sign > 0.0)?;
        let [before, after] = [change.baseline_accuracy, row.accuracy?].map(percent);
        Some(format!("{} {verb} accuracy from {before} to {after}.", row.title()))
    };
    let mut sentences: Vec<_> =
        [(-1.0, "lowered"), (1.0, "raised")].into_iter().filter_map(sentence).collect();
    let score = format!("scored {} on {}.", percent(accuracy), count(baseline.n, "image"));
    if changes.is_empty() {
        sentences.push(format!("The model {score}"));
        sentences.extend(warnings::no_better_than_commonest(run, baseline));
        sentences.extend(run.guards.iter().map(|guard| warnings::left_out(run, guard)));
    } else if sentences.is_empty() {
        sentences.push(format!("No change moved accuracy clearly. Unchanged, the model {score}"));
        let unsettled = |(row, change): &(&ConditionSummary, &Change)| {
            change.unsettled(&row.title(), row.n, changes.len(), "image")
        };
        sentences.extend(largest(&|_| true).and_then(unsettled));
    }
    sentences.join(" ")
}
