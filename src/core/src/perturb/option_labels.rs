//! The options keep their places, under other labels.

use super::{Condition, Family, Params, Perturbation, guard};
use crate::draw::Draws;
use crate::item::{Item, MAX_OPTIONS, letter};
use crate::query::{Layout, Query};
use crate::result::LeftOut;

pub(super) static OPTION_LABELS: Perturbation = Perturbation {
    id: "option-labels",
    label: "Option labels",
    help: "Labels the options with something other than A, B, C and D.",
    applies_to: "It needs scoring by letter, and options that do not refer to each other.",
    family: Family::List,
    conditions: &[
        Condition { id: "lower", label: "Labels a, b, c", action: "Labelling the options in lower case" },
        Condition { id: "numbers", label: "Labels 1, 2, 3", action: "Numbering the options" },
        Condition {
            id: "late",
            label: "Labels X, Y, Z",
            action: "Labelling the options with the last letters",
        },
        Condition { id: "backwards", label: "Labels C, B, A", action: "Labelling the options backwards" },
    ],
    ..Perturbation::new(apply)
};

fn apply(item: &Item, condition: &str, _: &Params, _: &mut Draws) -> Result<Vec<Query>, LeftOut> {
    guard::independent_options(item)?;
    guard::no_labels_in_question(item)?;
    let count = item.options.len();
    // "1" is the start of "10", and so is always the likelier of the two.
    if condition == "numbers" && count > 9 {
        return Err(LeftOut::TooManyOptions);
    }
    let label = |index: usize| match condition {
        "lower" => letter(index).to_ascii_lowercase(),
        "numbers" => char::from(b'1' + index as u8),
        "late" => letter(MAX_OPTIONS - count + index),
        _ => letter(count - 1 - index),
    };
    let layout = Layout { labels: (0..count).map(label).collect(), ..Layout::default() };
    Ok(vec![Query { layout, ..Query::from(item) }])
}
