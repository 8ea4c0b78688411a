//! When two cells name the same class, category or domain.

use std::collections::BTreeSet;

use unicode_normalization::UnicodeNormalization;

const QUOTES: [char; 7] = ['"', '\'', '“', '”', '‘', '’', '`'];
const INVISIBLE: [char; 5] = ['\u{ad}', '\u{200b}', '\u{200e}', '\u{200f}', '\u{feff}'];

/// `text` with each accent joined to its letter, which macOS stores apart.
pub fn composed(text: &str) -> String {
    text.nfc().collect()
}

/// What all spellings of a value share. Signs that carry meaning stay, so `A+`, `A-` and `A` differ.
pub fn key(cell: &str) -> String {
    let is_visible = |mark: &char| !INVISIBLE.contains(mark) && (mark.is_whitespace() || !mark.is_control());
    let visible: String = cell.nfkc().filter(is_visible).collect();
    let folded = visible.to_lowercase().replace(['‐', '–', '—', '−'], "-").replace('ß', "ss");
    let plain = without_inner_punctuation(without_stray_marks(&folded));
    let words: Vec<_> = plain.split_whitespace().collect();
    whole(&words.join(" "))
}

/// `st. mary’s` as `st marys`, and `non-smoker` as `non smoker`. Only punctuation after a letter changes.
fn without_inner_punctuation(text: &str) -> String {
    let marks: Vec<_> = text.chars().collect();
    let is_letter = |index: usize| marks.get(index).is_some_and(|mark| mark.is_alphabetic());
    let is_digit = |index: usize| marks.get(index).is_some_and(char::is_ascii_digit);
    let plain = marks.iter().enumerate().filter_map(|(index, &mark)| {
        let follows_letter = is_letter(index.wrapping_sub(1));
        match mark {
            '\'' | '’' if follows_letter && is_letter(index + 1) => None,
            '.' | ',' if follows_letter && !is_digit(index + 1) => None,
            '-' | '_' if follows_letter && (is_letter(index + 1) || is_digit(index + 1)) => Some(' '),
            _ => Some(mark),
        }
    });
    plain.collect()
}

/// `text` without the quotation marks around it, or the punctuation after it, unless that is all there is.
fn without_stray_marks(text: &str) -> &str {
    fn unpunctuated(text: &str) -> &str {
        text.trim_start().trim_end_matches(|mark: char| mark.is_whitespace() || ".,;:!。、".contains(mark))
    }
    let bare = unpunctuated(text);
    let unquoted = bare.strip_prefix(QUOTES).and_then(|inner| inner.strip_suffix(QUOTES));
    Some(unquoted.map_or(bare, unpunctuated)).filter(|bare| !bare.is_empty()).unwrap_or(text)
}

/// `1.0`, `1,00` and `1.0e+00` as `1`. Other numbers stay, since the codes `250.1` and `250.10` differ.
pub(crate) fn whole(text: &str) -> String {
    let is_decimal = text.contains(['.', ',']) && !text.ends_with(",000");
    let value = is_decimal.then(|| text.replace(',', ".").parse::<f64>().ok()).flatten();
    value
        .filter(|value| value.fract() == 0.0 && value.abs() < 1e15)
        .map_or(text.into(), |value| value.to_string())
}

/// Two values, each with the keys that stand for it. The first key of each is the one that the others become.
type Vocabulary = [&'static [&'static str]; 2];

pub(crate) const NO_AND_YES: Vocabulary =
    [&["0", "no", "n", "false", "f", "negative", "neg"], &["1", "yes", "y", "true", "t", "positive", "pos"]];
pub(crate) const SEXES: Vocabulary = [&["f", "female", "woman"], &["m", "male", "man"]];

/// Which of the two values a key stands for.
pub(crate) fn meaning(vocabulary: Vocabulary, key: &str) -> Option<usize> {
    vocabulary.iter().position(|keys| keys.contains(&key))
}

/// Whether letters that could both mean no, or both yes, are different values,
/// as N and F are for near and far.
pub(crate) fn has_rival_letters<'a>(cells: impl Iterator<Item = &'a str>) -> bool {
    let spellings: BTreeSet<_> = cells.collect();
    let keys: BTreeSet<_> = spellings.into_iter().map(key).collect();
    let [n, f, y, t] = ["n", "f", "y", "t"].map(|letter| keys.contains(letter));
    // All four are Y/N from one source and T/F from another.
    (n && f) != (y && t)
}
