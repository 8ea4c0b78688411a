//! Splits a question into its words, and tells ordinary words from symbols and quotations.

use brittle_base::format::capitalize;

use crate::lexicon::is_among;

const NUMBERS: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen \
    fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety \
    hundred thousand million billion dozen half quarter once twice double triple first second third fourth \
    fifth";

/// Whether a word is a number, in letters or with a digit.
pub(super) fn is_number(word: &str) -> bool {
    is_among(word, NUMBERS) || word.contains(|c: char| c.is_ascii_digit())
}

/// `word` with a capital if `model` starts with one.
pub(super) fn cased_like(model: &str, word: &str) -> String {
    if model.starts_with(char::is_uppercase) { capitalize(word) } else { word.into() }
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

/// The words of `text`, which [`join`] puts back together.
pub(super) fn split(text: &str) -> Vec<Word> {
    let mut words = Vec::new();
    let mut in_double_quotes = false;
    let mut in_single_quotes = false;
    for chunk in text.split_inclusive(char::is_whitespace) {
        let text = chunk.trim_end().trim_end_matches(['.', ',', ';', ':', '?', '!']);
        in_single_quotes |= chunk.starts_with(['\'', '‘']);
        let is_plain = !in_double_quotes && !in_single_quotes && is_ordinary(text);
        words.push(Word { text: text.into(), after: chunk[text.len()..].into(), is_plain });
        in_single_quotes &= !text.ends_with(['\'', '’']);
        in_double_quotes ^= chunk.matches(['"', '“', '”', '`']).count() % 2 == 1;
    }
    words
}

/// Whether it has only ASCII letters and apostrophes, no capital after its start, and is no symbol.
fn is_ordinary(word: &str) -> bool {
    let fits = |(index, c): (usize, char)| match index {
        0 => c.is_ascii_alphabetic(),
        _ => c.is_ascii_lowercase() || c == '\'' || c == '’',
    };
    !word.is_empty() && word.char_indices().all(fits) && !is_symbolic(word)
}

pub(super) fn join(words: &[Word]) -> String {
    words.iter().flat_map(|word| [&word.text[..], &word.after]).collect()
}
