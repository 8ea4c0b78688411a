//! The options keep their order, under other labels.

use brittle_base::data::form::MAX_OPTIONS;
use brittle_base::draw::Draws;

use super::{Params, TextCondition, TextFamily, TextPerturbation, guard};
use crate::item::{Item, letter};
use crate::query::{Layout, Query};
use crate::result::LeftOut;

pub(super) static OPTION_LABELS: TextPerturbation = TextPerturbation {
    id: "option-labels",
    label: "Option labels",
    help: "Labels the options with something other than A, B, C and D.",
    applies_to: "It needs scoring by letter, and options that do not refer to each other, in a language for \
        which Brittle can check that.",
    family: TextFamily::List,
    sets_form: true,
    conditions: &[
        TextCondition { id: "lower", label: "Labels a, b, c", action: "Labelling the options in lower case" },
        TextCondition { id: "numbers", label: "Labels 1, 2, 3", action: "Numbering the options" },
        TextCondition {
            id: "late",
            label: "Labels X, Y, Z",
            action: "Labelling the options with the last letters",
        },
        TextCondition { id: "backwards", label: "Labels C, B, A", action: "Labelling the options backwards" },
    ],
    ..TextPerturbation::new(apply)
};

fn apply(item: &Item, condition: &str, _: &Params, _: &mut Draws) -> Result<Vec<Query>, LeftOut> {
    guard::independent_options(item)?;
    guard::no_labels_in_question(item)?;
    let labels = labels(condition, item.options.len()).ok_or(LeftOut::TooManyOptions)?;
    Ok(vec![Query { layout: Layout { labels, ..Layout::default() }, ..Query::from(item) }])
}

fn labels(condition: &str, count: usize) -> Option<Vec<char>> {
    let label = |index: usize| match condition {
        "lower" => letter(index).to_ascii_lowercase(),
        "numbers" => char::from(b'1' + index as u8),
        "late" => letter(MAX_OPTIONS - count + index),
        _ => letter(count - 1 - index),
    };
    // "1" is the start of "10", and so is always the likelier of the two.
    (condition != "numbers" || count <= 9).then(|| (0..count).map(label).collect())
}

/// Labels for `count` options of the same kind as `given`, if those are of one of its conditions.
pub(super) fn labels_like(given: &[char], count: usize) -> Option<Vec<char>> {
    if given.is_empty() {
        return None;
    }
    let mut conditions = OPTION_LABELS.conditions.iter().map(|condition| condition.id);
    let condition = conditions.find(|id| labels(id, given.len()).is_some_and(|labels| labels == given))?;
    labels(condition, count)
}
