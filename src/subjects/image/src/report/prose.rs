//! The sentences of a report.

use brittle_base::format::{count, percent, quote};
use brittle_eval::experiment::Subject;
use brittle_eval::report::plain;
use brittle_eval::summary::ConditionSummary;

use super::{ShapeBias, warnings};
use crate::small_cnn::SMALL_CNN;
use crate::{ImageRun, Images};

/// What was run, in one line.
pub fn caption(run: &ImageRun) -> String {
    let experiment = &run.experiment;
    let sample = run.details.sample.as_ref();
    let trained = if experiment.model.id == SMALL_CNN { " (trained on the spot)" } else { "" };
    let splits: Vec<_> = sample.iter().flat_map(|sample| &sample.splits).map(|name| quote(name)).collect();
    let split = if splits.is_empty() { String::new() } else { format!(", split {}", splits.join(" and ")) };
    let images = match sample {
        Some(sample) if sample.available > run.planned => {
            format!("{} of {} images", run.planned, sample.available)
        }
        _ => count(run.planned, "image"),
    };
    format!(
        "{}{}{trained} on {}{split}, {images}, choosing among {} classes, seed {}",
        experiment.model.name(),
        experiment.precision.suffix(),
        Images::data_label(&experiment.data),
        run.details.answers.len(),
        experiment.seed
    )
}

/// The result in a few sentences. `rows` start with the baseline.
pub(super) fn finding(run: &ImageRun, rows: &[ConditionSummary], shape_bias: &[ShapeBias]) -> String {
    let baseline = &rows[0];
    let is_unlabelled = baseline.n > 0 && baseline.accuracy.is_none();
    let mut sentences =
        vec![if is_unlabelled { finding_without_labels(rows) } else { plain::finding(rows, Images::NOUN) }];
    // Where nothing was tested, the finding is a bare accuracy, which would mislead without these warnings.
    if baseline.accuracy.is_some() && rows.iter().all(|row| row.change.is_none()) {
        sentences.extend(warnings::no_better_than_commonest(run, baseline));
        sentences.extend(run.details.guards.iter().map(|guard| warnings::left_out(run, guard)));
    }
    sentences.extend(shape_bias.iter().find_map(ShapeBias::sentence));
    sentences.join(" ")
}

fn finding_without_labels(rows: &[ConditionSummary]) -> String {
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
