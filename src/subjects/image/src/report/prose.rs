//! The sentences of a report.

use brittle_base::format::{count, percent, quote};
use brittle_eval::experiment::Subject;
use brittle_eval::report::plain;
use brittle_eval::summary::ConditionSummary;

use super::{ShapeBias, warnings};
use crate::plan::SMALL_CNN;
use crate::{ImageRun, Images};

/// With fewer images than this, a report says nothing about the model's habits.
pub(super) const MIN_IMAGES: usize = 20;

pub(super) fn caption(run: &ImageRun) -> String {
    let (experiment, answers) = (&run.experiment, run.details.answers.len());
    let trained = if experiment.model.id == SMALL_CNN { " (trained on the spot)" } else { "" };
    let (model, data, seed) =
        (experiment.model.name(), Images::data_label(&experiment.data), experiment.seed);
    let splits = run.details.sample.iter().flat_map(|sample| &sample.splits).map(|name| quote(name));
    let split = Some(Vec::from_iter(splits).join(" and ")).filter(|names| !names.is_empty());
    let split = split.map(|names| format!(", split {names}")).unwrap_or_default();
    let images = match run.details.sample.as_ref().filter(|sample| sample.available > run.planned) {
        Some(sample) => format!("{} of {} images", run.planned, sample.available),
        None => count(run.planned, "image"),
    };
    format!("{model}{trained} on {data}{split}, {images}, choosing among {answers} classes, seed {seed}")
}

/// `rows` start with the baseline.
pub(super) fn finding(run: &ImageRun, rows: &[ConditionSummary], shape_bias: &[ShapeBias]) -> String {
    let baseline = &rows[0];
    let is_unlabelled = baseline.n > 0 && baseline.accuracy.is_none();
    let mut sentences =
        vec![if is_unlabelled { of_changed_answers(rows) } else { plain::finding(rows, Images::NOUN) }];
    if baseline.accuracy.is_some() && rows.iter().all(|row| row.change.is_none()) {
        sentences.extend(warnings::no_better_than_commonest(run, baseline));
        sentences.extend(run.details.guards.iter().map(|guard| warnings::left_out(run, guard)));
    }
    sentences.extend(shape_bias.iter().find_map(ShapeBias::sentence));
    sentences.join(" ")
}

fn of_changed_answers(rows: &[ConditionSummary]) -> String {
    let images = count(rows[0].n, "image");
    let changed = rows.iter().rev().filter_map(|row| Some((row.title(), row.changed?.value)));
    match changed.max_by(|(_, a), (_, b)| a.total_cmp(b)) {
        None => {
            format!("The model classified {images}. Without labels or a change, there is nothing to compare.")
        }
        Some((_, 0.0)) => format!("No change moved the answer for any of {images}."),
        Some((title, share)) => format!("{title} changed the answer for {} of {images}.", percent(share)),
    }
}
