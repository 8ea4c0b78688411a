//! Edits a question word by word, and leaves alone what its answer may depend on.

use brittle_base::draw::Draws;

use super::words::{self, Word};
use super::{Params, guard, strength};
use crate::item::Item;
use crate::lexicon::is_among;
use crate::query::Query;
use crate::result::LeftOut;

/// What a perturbation applies to, if it edits the words of a question.
pub(super) const NEEDS_FREE_ENGLISH: &str =
    "It needs questions in English that are not about their own wording.";

const NEGATIONS: &str = "no not never none nor neither nobody nothing nowhere cannot without except unless \
    least less false incorrect untrue unlikely";
/// Words whose capital at the start of a sentence does not make them a name.
const OPENERS: &str =
    "what which who whom whose when where why how the an in on at if is are does do did can";
/// The random number that an edit gets is below this.
const RANDOM_BOUND: usize = 1 << 30;

/// Offers each word of the question to `edit` with the chance that the strength gives, along with a
/// random number. A greater strength makes the same edits and more.
///
/// Single letters, negations, numbers, names and the words of the options are never offered.
pub(super) fn edit_question(
    item: &Item,
    params: &Params,
    draws: &mut Draws,
    edit: impl Fn(&Word, usize) -> Option<String>,
) -> Result<Vec<Query>, LeftOut> {
    guard::free_wording(item)?;
    guard::no_code(item)?;
    // A text's label does not rest on the spelling of any one word, so it need not be in English.
    if !item.form.has_classes() {
        guard::english(item)?;
    }
    guard::not_about_wording(item)?;
    let strength = strength::of(params);
    let in_options = guard::OptionWords::of(item);
    let bears_on_answer =
        |word: &str| in_options.contains(word) || is_among(word, NEGATIONS) || words::is_number(word);
    let mut words = words::split(&item.question);
    let mut starts_sentence = true;
    for word in &mut words {
        // Both are drawn for every word, so that no word's draws depend on the strength.
        let is_picked = draws.chance(strength);
        let random = draws.below(RANDOM_BOUND);
        let text = &word.text;
        let is_name = text.starts_with(char::is_uppercase) && !(starts_sentence && is_among(text, OPENERS));
        let is_editable = word.is_plain && text.len() > 1 && text.bytes().all(|c| c.is_ascii_alphabetic());
        if is_picked
            && is_editable
            && !is_name
            && !bears_on_answer(text)
            && let Some(edited) = edit(word, random).filter(|edited| !bears_on_answer(edited))
        {
            word.text = edited;
        }
        starts_sentence = word.ends_sentence();
    }
    Ok(vec![Query { question: words::join(&words), ..Query::from(item) }])
}
