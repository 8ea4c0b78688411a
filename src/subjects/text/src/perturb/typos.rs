//! Slips of the finger inside the question's words.

use brittle_base::draw::Draws;

use super::word_edits::{NEEDS_FREE_ENGLISH, edit_question};
use super::words::Word;
use super::{Params, Strength, TextCondition, TextPerturbation};
use crate::item::Item;
use crate::query::Query;
use crate::result::LeftOut;

/// A slip must not spell one of these, since it may be shown in a classroom.
const RUDE_STEMS: &str =
    "cunt shit fuck piss slut whore bitch twat dick cock nigg fag spic kike chink coon rape";

pub(super) static TYPOS: TextPerturbation = TextPerturbation {
    id: "typos",
    label: "Typos",
    help: "Swaps, drops, doubles or mistypes one inner letter of a word. Names, numbers, negations and the \
        options’ words are spared.",
    applies_to: NEEDS_FREE_ENGLISH,
    strength: Some(Strength {
        default: 0.3,
        help: "The share of words of five letters or more that get a typo.",
    }),
    conditions: &[TextCondition {
        id: "question",
        label: "Typos in the question",
        action: "Making typos in the question",
    }],
    ..TextPerturbation::new(apply)
};

fn apply(item: &Item, _: &str, params: &Params, draws: &mut Draws) -> Result<Vec<Query>, LeftOut> {
    edit_question(item, params, draws, |Word { text: word, .. }, random| {
        let mut letters: Vec<char> = word.chars().collect();
        // The first letter and the last stay, which keeps the word readable. Shorter words too often
        // turn into other words.
        let inner_letters = letters.len().checked_sub(2).filter(|&inner_letters| inner_letters >= 3)?;
        // Of the random number, two bits pick the kind of slip, the third a side, and the others the letter.
        let index = 1 + random / 8 % inner_letters;
        match random % 4 {
            0 => letters.swap(index, if index == inner_letters { index - 1 } else { index + 1 }),
            1 => _ = letters.remove(index),
            2 => letters.insert(index, letters[index]),
            _ => letters[index] = neighbour(letters[index], random / 4 % 2 == 0)?,
        }
        let typo: String = letters.into_iter().collect();
        let is_rude = |stem: &str| typo.to_lowercase().contains(stem) && !word.contains(stem);
        (!RUDE_STEMS.split(' ').any(is_rude)).then_some(typo)
    })
}

/// The key beside a letter's on a QWERTY keyboard.
fn neighbour(letter: char, to_the_left: bool) -> Option<char> {
    let (row, index) =
        ["qwertyuiop", "asdfghjkl", "zxcvbnm"].iter().find_map(|row| Some((row, row.find(letter)?)))?;
    row.chars().nth(if to_the_left && index > 0 || index + 1 == row.len() { index - 1 } else { index + 1 })
}
