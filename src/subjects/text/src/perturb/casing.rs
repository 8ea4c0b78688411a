//! The question's words change their letter case.

use brittle_base::draw::Draws;

use super::word_edits::{NEEDS_FREE_ENGLISH, edit_question};
use super::words::Word;
use super::{Params, Strength, TextCondition, TextPerturbation};
use crate::item::Item;
use crate::lexicon::is_among;
use crate::query::Query;
use crate::result::LeftOut;

/// The only words of up to three letters that change. Others may be units, whose case matters: mm and Mm.
const SHORT_WORDS: &str =
    "an and are but by can did do for had has how if is it its of on or the to was why you";

pub(super) static CASING: TextPerturbation = TextPerturbation {
    id: "casing",
    label: "Letter case",
    help: "Changes the case of ordinary words. Names, symbols and short words that may be units are spared.",
    applies_to: NEEDS_FREE_ENGLISH,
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
    edit_question(item, params, draws, |Word { text: word, .. }, _| {
        let is_capital = |index: usize| match condition {
            "upper" => true,
            "title" => index == 0,
            _ => index % 2 == 1,
        };
        let recase = |(index, c): (usize, char)| {
            if is_capital(index) { c.to_ascii_uppercase() } else { c.to_ascii_lowercase() }
        };
        (word.len() > 3 || is_among(word, SHORT_WORDS)).then(|| word.char_indices().map(recase).collect())
    })
}
