//! Edits a question word by word, and leaves alone what its answer may depend on.

use brittle_base::draw::Draws;

use super::{Params, guard, strength};
use crate::item::Item;
use crate::query::Query;
use crate::result::LeftOut;

const NEGATIONS: &str = "no not never none nor neither nobody nothing nowhere cannot without except unless \
    least less false incorrect untrue unlikely";
const NUMBERS: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen \
    fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred \
    thousand million billion dozen half quarter once twice double triple first second third fourth fifth";

/// Whether `list`, which is separated by spaces, has `word` in any letter case.
pub(super) fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed.eq_ignore_ascii_case(word))
}

/// Whether `list` has a word that is in lower case. An entry `x*` is a word's start, `*x` its end, and `*x*` any part.
pub(super) fn is_listed(word: &str, list: &str) -> bool {
    list.split_whitespace().any(|entry| match (entry.strip_prefix('*'), entry.strip_suffix('*')) {
        (Some(_), Some(_)) => word.contains(entry.trim_matches('*')),
        (Some(end), None) => word.ends_with(end),
        (None, Some(start)) => word.starts_with(start),
        _ => word == entry,
    })
}

pub(super) fn is_number(word: &str) -> bool {
    is_among(word, NUMBERS) || word.contains(|c: char| c.is_ascii_digit())
}

/// What `word` becomes by `pairs`, which are written `from=to` and separated by spaces.
pub(super) fn look_up(word: &str, pairs: &'static str) -> Option<&'static str> {
    pairs.split(' ').filter_map(|pair| pair.split_once('=')).find(|(from, _)| *from == word).map(|(_, to)| to)
}

/// `word` with a capital if `model` starts with one.
pub(super) fn cased_like(model: &str, word: &str) -> String {
    if model.starts_with(char::is_uppercase) { brittle_base::format::capitalize(word) } else { word.into() }
}

/// The text between two spaces, apart from the punctuation and the space after it.
pub(super) struct Word {
    pub text: String,
    pub after: String,
    /// Whether it is an ordinary word outside quotation marks: no formula, acronym or symbol.
    pub is_plain: bool,
}

impl Word {
    pub fn ends_sentence(&self) -> bool {
        self.after.contains(['.', '?', '!', '\n'])
    }
}

/// Whether a run of letters is a genotype such as aabb, a string such as abba, or a unit such as mmol.
fn is_symbolic(text: &str) -> bool {
    let letters = text.as_bytes();
    let is_doubled = letters.chunks(2).all(|pair| matches!(pair, [a, b] if a.eq_ignore_ascii_case(b)));
    let is_string = letters.iter().all(|letter| b"abc".contains(letter));
    letters.len() > 2 && (is_doubled || is_string || is_among(text, "mmol pmol mbar mrad msec"))
}

pub(super) fn split(text: &str) -> Vec<Word> {
    let (mut is_quoted, mut is_singly_quoted) = (false, false);
    let word = |chunk: &str| {
        let text = chunk.trim_end().trim_end_matches(['.', ',', ';', ':', '?', '!']);
        let is_letter = |(i, c): (usize, char)| {
            c.is_ascii_lowercase() || if i == 0 { c.is_ascii_uppercase() } else { ['\'', '’'].contains(&c) }
        };
        is_singly_quoted |= chunk.starts_with(['\'', '‘']);
        let is_word = !text.is_empty() && text.char_indices().all(is_letter) && !is_symbolic(text);
        let is_plain = !is_quoted && !is_singly_quoted && is_word;
        is_singly_quoted &= !text.ends_with(['\'', '’']);
        is_quoted ^= chunk.matches(['"', '“', '”', '`']).count() % 2 == 1;
        Word { text: text.into(), after: chunk[text.len()..].into(), is_plain }
    };
    text.split_inclusive(char::is_whitespace).map(word).collect()
}

pub(super) fn join(words: &[Word]) -> String {
    words.iter().flat_map(|word| [&word.text[..], &word.after]).collect()
}

/// Whether a word negates or counts.
pub(super) fn is_protected(word: &str) -> bool {
    is_among(word, NEGATIONS) || is_number(word)
}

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
    // A text's label rests on no one word's spelling, so it needs none of the English guards to be sure.
    if !item.form.has_classes() {
        guard::english(item)?;
    }
    guard::not_about_wording(item)?;
    let (in_options, strength) = (guard::OptionWords::of(item), strength::of(params));
    let mut words = split(&item.question);
    let mut starts_sentence = true;
    for word in &mut words {
        let (is_picked, random) = (draws.chance(strength), draws.below(1 << 30));
        let text = &word.text;
        let is_name = text.starts_with(char::is_uppercase) && !(starts_sentence && is_among(text, OPENERS));
        let is_free = word.is_plain && text.len() > 1 && text.bytes().all(|c| c.is_ascii_alphabetic());
        if is_picked && is_free && !is_name && !in_options.contains(text) && !is_protected(text) {
            let is_harmless = |new: &String| !is_protected(new) && !in_options.contains(new);
            word.text = edit(word, random).filter(is_harmless).unwrap_or(text.clone());
        }
        starts_sentence = word.ends_sentence();
    }
    Ok(vec![Query { question: join(&words), ..Query::from(item) }])
}

/// Words whose capital at the start of a sentence does not make them a name.
const OPENERS: &str =
    "what which who whom whose when where why how the an in on at if is are does do did can";
