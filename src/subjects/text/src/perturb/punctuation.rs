//! Stray marks after words.

use brittle_base::draw::Draws;

use super::word_edits::{NEEDS_FREE_ENGLISH, edit_question};
use super::{Params, Strength, TextCondition, TextPerturbation};
use crate::item::Item;
use crate::query::Query;
use crate::result::LeftOut;

pub(super) static PUNCTUATION: TextPerturbation = TextPerturbation {
    id: "punctuation",
    label: "Stray punctuation",
    help: "Puts a comma, semicolon, dash or ellipsis after words of the question.",
    applies_to: NEEDS_FREE_ENGLISH,
    strength: Some(Strength { default: 0.3, help: "The share of ordinary words that a mark follows." }),
    conditions: &[TextCondition {
        id: "extra",
        label: "Stray punctuation",
        action: "Adding stray punctuation",
    }],
    ..TextPerturbation::new(apply)
};

fn apply(item: &Item, _: &str, params: &Params, draws: &mut Draws) -> Result<Vec<Query>, LeftOut> {
    const MARKS: [&str; 4] = [",", ";", " --", "..."];
    edit_question(item, params, draws, |word, random| {
        (word.after == " ").then(|| format!("{}{}", word.text, MARKS[random % MARKS.len()]))
    })
}
