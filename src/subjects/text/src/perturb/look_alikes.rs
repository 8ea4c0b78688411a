//! Latin letters become Cyrillic ones that look the same.

use brittle_base::draw::Draws;

use super::word_edits::{NEEDS_FREE_ENGLISH, edit_question};
use super::words::Word;
use super::{Params, Strength, TextCondition, TextPerturbation};
use crate::item::Item;
use crate::query::Query;
use crate::result::LeftOut;

/// Latin letters, each with the Cyrillic one of the same shape.
const LOOK_ALIKE_LETTERS: [(char, char); 7] = [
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
    help: "Replaces one letter of a word by a Cyrillic letter of the same shape. A reader sees no change; a \
        tokenizer does.",
    applies_to: NEEDS_FREE_ENGLISH,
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
    edit_question(item, params, draws, |Word { text: word, .. }, random| {
        let replacement = |(index, letter)| {
            let &(_, cyrillic) = LOOK_ALIKE_LETTERS.iter().find(|(latin, _)| *latin == letter)?;
            Some((index, cyrillic))
        };
        let candidates: Vec<(usize, char)> = word.char_indices().filter_map(replacement).collect();
        let (index, cyrillic) = candidates[random.checked_rem(candidates.len())?];
        Some(format!("{}{cyrillic}{}", &word[..index], &word[index + 1..]))
    })
}
