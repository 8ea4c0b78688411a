//! The question's words change their letter case.

use brittle_base::draw::Draws;

use super::words::{self, Word};
use super::{Params, Strength, TextCondition, TextPerturbation};
use crate::item::Item;
use crate::query::Query;
use crate::result::LeftOut;

/// Other short words may be units, whose case matters: mm and Mm.
const SHORT_WORDS: &str =
    "an and are but by can did do for had has how if is it its of on or the to was why you";

pub(super) static CASING: TextPerturbation = TextPerturbation {
    id: "casing",
    label: "Letter case",
    help: "Changes the case of ordinary words. Names, symbols and short words that may be units are spared.",
    applies_to: "It needs questions in English that are not about their own wording.",
    strength: Some(Strength { default: 1.0, help: "The share of ordinary words that change." }),
    ends_wording: true,
    conditions: &[
        TextCondition { id: "upper", label: "UPPER CASE", action: "Writing words in upper case" },
        TextCondition { id: "title", label: "Title Case", action: "Starting words with a capital" },
        TextCondition { id: "mixed", label: "mIxEd cAsE", action: "Writing words in mixed case" },
    ],
    ..TextPerturbation::new(apply)
};

fn apply(item: &Item, condition: &str, params: &Params, draws: &mut Draws) -> Result<Vec<Query>, LeftOut> {
    words::edit_question(item, params, draws, |Word { text: word, .. }, _| {
        let is_capital = |index: usize| match condition {
            "upper" => true,
            "title" => index == 0,
            _ => index % 2 == 1,
        };
        let recase = |(i, c): (usize, char)| {
            if is_capital(i) { c.to_ascii_uppercase() } else { c.to_ascii_lowercase() }
        };
        (word.len() > 3 || words::is_among(word, SHORT_WORDS))
            .then(|| word.char_indices().map(recase).collect())
    })
}
