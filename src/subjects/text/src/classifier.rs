//! Whether a model suits the data, and which of a classifier's classes each of the data's labels stands for.

use brittle_base::format::quote;
use brittle_base::model::{Mismatch, ModelCard};
use brittle_eval::probe::Method;

use crate::TextExperiment;
use crate::item::Item;

/// The fewest letters of a short form, as in `pos` for `POSITIVE`.
const MIN_SHORT_FORM: usize = 3;

/// Refuses, before any download, what the model with this card cannot be asked.
pub fn check_model(card: &ModelCard, experiment: &TextExperiment, items: &[Item]) -> Result<(), Mismatch> {
    let is_classifier = !card.classes.is_empty();
    let changes_prompt = |repair: &String| repair != "calibrate" && Method::find(repair).is_none();
    let needs_prompt = experiment.options.chat_template
        || experiment.options.shots > 0
        || experiment.repairs.iter().any(changes_prompt);
    if card.images {
        Err(Mismatch::Images)
    } else if is_classifier && items.iter().any(|item| !item.form.has_classes()) {
        Err(Mismatch::NotLabelled)
    } else if is_classifier && needs_prompt {
        Err(Mismatch::Prompted)
    } else {
        check_labels(&card.classes, experiment, items)
    }
}

/// The class that each label stands for: the one that it names, or else, where either side only counts
/// from 0 and both have as many, the one in its place.
pub fn match_classes(classes: &[String], labels: &[String]) -> Result<Vec<usize>, Mismatch> {
    let is_by_place = labels.len() == classes.len() && (counts(labels) || counts(classes));
    by_name(classes, labels)
        .or_else(|| is_by_place.then(|| (0..labels.len()).collect()))
        .ok_or_else(|| Mismatch::Classes { labels: list(labels), classes: list(classes) })
}

/// Refuses labels whose meaning a model with these `classes` could only guess. A language model has none.
pub fn check_labels(classes: &[String], experiment: &TextExperiment, items: &[Item]) -> Result<(), Mismatch> {
    let Some(item) = items.iter().find(|item| item.form.has_classes()) else { return Ok(()) };
    let (labels, is_stated) = (&item.options, !experiment.data.mapping.classes.is_empty());
    if classes.is_empty() {
        // Numbers that the user gave as names, such as ratings, are meant as they are.
        let is_unnamed = !is_stated && labels.iter().all(|label| number(label).is_some());
        return if is_unnamed { Err(Mismatch::UnnamedLabels { labels: list(labels) }) } else { Ok(()) };
    }
    match_classes(classes, labels)?;
    let is_settled =
        is_stated || item.has_numbered_classes || counts(labels) || by_name(classes, labels).is_some();
    if is_settled { Ok(()) } else { Err(Mismatch::UnnamedClasses { labels: list(labels) }) }
}

/// Each label must name one class, in full or by a short form, and no two the same.
fn by_name(classes: &[String], labels: &[String]) -> Option<Vec<usize>> {
    let plain_classes: Vec<_> = classes.iter().map(|class| plain(class)).collect();
    let mut found = Vec::new();
    for label in labels {
        let plain_label = plain(label);
        let same = classes.iter().position(|class| class == label);
        let same = same.or_else(|| plain_classes.iter().position(|class| *class == plain_label));
        let mut akin = (0..classes.len()).filter(|&index| {
            is_short_for(&plain_label, &plain_classes[index])
                || is_short_for(&plain_classes[index], &plain_label)
        });
        let class = same.or_else(|| akin.next().filter(|_| akin.next().is_none()))?;
        if found.contains(&class) {
            return None;
        }
        found.push(class);
    }
    Some(found)
}

/// A name in lower case, with spaces between its words however it joins them.
fn plain(name: &str) -> String {
    let name = name.trim().to_lowercase();
    if name.starts_with(char::is_alphabetic) { name.replace(['_', '-'], " ") } else { name }
}

/// Only a word is shortened: `hate` is not short for `hate free`, nor `LABEL_1` for `LABEL_10`.
fn is_short_for(short: &str, long: &str) -> bool {
    let short = short.trim_end_matches('.');
    let is_word_cut = |rest: &str| rest.chars().all(char::is_alphabetic) && !rest.ends_with("less");
    short.chars().count() >= MIN_SHORT_FORM && long.strip_prefix(short).is_some_and(is_word_cut)
}

/// The number in a name such as `1` or `LABEL_1`.
fn number(name: &str) -> Option<i64> {
    let name = plain(name);
    name.trim_start_matches("label ").trim_start_matches("class ").parse().ok()
}

/// Whether the names only count from 0.
fn counts(names: &[String]) -> bool {
    (0..).zip(names).all(|(index, name)| number(name) == Some(index))
}

fn list(names: &[String]) -> String {
    quote(&names.join(", "))
}
