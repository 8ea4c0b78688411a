//! Texts as counts of words. Which words a model uses is for its training rows to decide.

use std::collections::BTreeMap;

use brittle_transfer_spec::cell::spelling::composed;

/// For each row, each of its words with how often it comes. Words are numbered in the alphabet's order.
pub type Counts = Vec<Vec<(u32, u32)>>;

/// As scikit-learn's: runs of two or more letters, digits or underscores.
fn tokens(lower: &str) -> impl Iterator<Item = &str> {
    lower.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|own| own.chars().nth(1).is_some())
}

/// Of every word.
pub fn count<'a>(texts: impl Iterator<Item = &'a str>) -> Counts {
    let texts = Vec::from_iter(texts.map(|text| composed(text).to_lowercase()));
    let mut numbers = BTreeMap::new();
    texts.iter().flat_map(|own| tokens(own)).for_each(|word| _ = numbers.insert(word, 0));
    numbers.values_mut().zip(0..).for_each(|(own, number)| *own = number);
    let row = |text: &String| {
        let mut own = Vec::from_iter(tokens(text).map(|word| numbers[word]));
        own.sort_unstable();
        own.chunk_by(u32::eq).map(|same| (same[0], same.len() as u32)).collect()
    };
    texts.iter().map(row).collect()
}

/// Of each concept: a word or a phrase, whose last word is a stem if a `*` follows.
pub fn count_concepts<'a>(texts: impl Iterator<Item = &'a str>, concepts: &[String]) -> Counts {
    // With a space on each side of every word, a search finds only whole ones.
    let spaced = |text: &str| -> String {
        composed(text)
            .to_lowercase()
            .split(|c: char| !c.is_alphanumeric())
            .filter(|own| !own.is_empty())
            .flat_map(|own| [" ", own, " "])
            .collect()
    };
    let pattern = |own: &String| if own.ends_with('*') { spaced(own).trim_end().into() } else { spaced(own) };
    let patterns: Vec<String> = concepts.iter().map(pattern).filter(|own| !own.is_empty()).collect();
    let row = |text: String| {
        let all =
            patterns.iter().zip(0..).map(|(own, number)| (number, text.matches(&own[..]).count() as u32));
        all.filter(|own| own.1 > 0).collect()
    };
    texts.map(spaced).map(row).collect()
}
