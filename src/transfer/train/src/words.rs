//! Texts as counts of words. Which words a model uses is for its training rows to decide.

use std::collections::{BTreeMap, BTreeSet};

use brittle_transfer_spec::cell::spelling::composed;

/// A model sees only this many of the commonest words of its training rows.
pub const MAX_WORDS: usize = 2000;

/// How often a word comes in one text.
#[derive(Clone, Copy)]
pub struct WordCount {
    /// Words are numbered in alphabetical order, and concepts in the order of their list.
    pub word: u32,
    pub count: u32,
}

/// For each row, the words that it has, in the order of their numbers.
pub type Counts = Vec<Vec<WordCount>>;

/// Runs of two or more letters, digits or underscores, which is how scikit-learn splits a text.
fn tokens(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|token| token.chars().nth(1).is_some())
}

/// Counts every word.
pub fn count<'a>(texts: impl Iterator<Item = &'a str>) -> Counts {
    let texts: Vec<_> = texts.map(|text| composed(text).to_lowercase()).collect();
    let mut vocabulary = BTreeSet::new();
    // Unlike `collect`, this does not hold every token of every text at once.
    vocabulary.extend(texts.iter().flat_map(|text| tokens(text)));
    let numbers: BTreeMap<&str, u32> = vocabulary.into_iter().zip(0..).collect();
    let count_row = |text: &String| {
        let mut words: Vec<_> = tokens(text).map(|token| numbers[token]).collect();
        words.sort_unstable();
        words.chunk_by(u32::eq).map(|same| WordCount { word: same[0], count: same.len() as u32 }).collect()
    };
    texts.iter().map(count_row).collect()
}

/// Counts each concept: a word or a phrase, whose last word is a stem if a `*` follows it.
pub fn count_concepts<'a>(texts: impl Iterator<Item = &'a str>, concepts: &[String]) -> Counts {
    let pattern = |concept: &String| {
        if concept.ends_with('*') { spaced(concept).trim_end().into() } else { spaced(concept) }
    };
    let patterns: Vec<String> = concepts.iter().map(pattern).filter(|pattern| !pattern.is_empty()).collect();
    let count_row = |text: String| {
        (0..)
            .zip(&patterns)
            .map(|(word, pattern)| WordCount { word, count: text.matches(pattern.as_str()).count() as u32 })
            .filter(|entry| entry.count > 0)
            .collect()
    };
    texts.map(spaced).map(count_row).collect()
}

/// The words of `text` in lower case, each with a space on either side, so that a search finds
/// only whole ones.
fn spaced(text: &str) -> String {
    let lower = composed(text).to_lowercase();
    let words = lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.flat_map(|word| [" ", word, " "]).collect()
}
