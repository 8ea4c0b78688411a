//! Latin letters become Cyrillic ones that look the same.

use brittle_base::draw::Draws;

use super::words::{self, Word};
use super::{Params, Strength, TextCondition, TextPerturbation};
use crate::item::Item;
use crate::query::Query;
use crate::result::LeftOut;

const TWINS: [(char, char); 7] = [
    ('a', '\u{430}'),
    ('c', '\u{441}'),
    ('e', '\u{435}'),
    ('o', '\u{43e}'),
    ('p', '\u{440}'),
    ('x', '\u{445}'),
    ('y', '\u{443}'),
];

pub(super) static LOOK_ALIKES: TextPerturbation = TextPerturbation {
    id: "look-alikes",
    label: "Look-alike letters",
    help: "Replaces one letter of a word by a Cyrillic letter of the same shape. A reader sees no change; a tokenizer does.",
    applies_to: "It needs questions in English that are not about their own wording.",
    strength: Some(Strength { default: 0.3, help: "The share of ordinary words that get one." }),
    tests_tokenizer: true,
    conditions: &[TextCondition {
        id: "cyrillic",
        label: "Look-alike letters",
        action: "Swapping in look-alike letters",
    }],
    ..TextPerturbation::new(apply)
};

fn apply(item: &Item, _: &str, params: &Params, draws: &mut Draws) -> Result<Vec<Query>, LeftOut> {
    words::edit_question(item, params, draws, |Word { text: word, .. }, random| {
        let twin = |(at, letter)| Some((at, TWINS.iter().find(|(latin, _)| *latin == letter)?.1));
        let places: Vec<(usize, char)> = word.char_indices().filter_map(twin).collect();
        let (at, twin) = places[random.checked_rem(places.len())?];
        Some(format!("{}{twin}{}", &word[..at], &word[at + 1..]))
    })
}
