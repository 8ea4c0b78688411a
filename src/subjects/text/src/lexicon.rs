//! Looks words and phrases up in fixed lists.
//!
//! A list is one string, which is easier to read than an array and smaller in a web page.

use std::sync::OnceLock;

use brittle_base::order::sort;

/// Whether `list`, which is separated by spaces, has `word` in any letter case.
pub(crate) fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed.eq_ignore_ascii_case(word))
}

/// Whether `list`, which is separated by spaces, has exactly `word`.
pub(crate) fn is_exactly_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// What `word` becomes by `pairs`, which are written `from=to` and separated by spaces.
pub(crate) fn look_up(word: &str, pairs: &'static str) -> Option<&'static str> {
    pairs.split(' ').filter_map(|pair| pair.split_once('=')).find(|(from, _)| *from == word).map(|(_, to)| to)
}

/// The words of `text` in lower case, with a space around each, for matching whole phrases.
pub(crate) fn spaced_words(text: &str) -> String {
    let words: Vec<_> = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    format!(" {} ", words.join(" ").to_lowercase())
}

/// Whether [`spaced_words`] have one of `phrases`, which are separated by commas.
pub(crate) fn mentions(words: &str, phrases: &str) -> bool {
    // The first test is only there to spare most phrases the allocation.
    phrases.split(',').any(|phrase| words.contains(phrase) && words.contains(&format!(" {phrase} ")))
}

/// A long list that is searched often, and so is sorted on first use.
///
/// Its entries are in lower case and separated by spaces. An entry `x*` matches a word's start, `*x` its end,
/// and `*x*` any part of it.
pub(crate) struct WordList {
    text: &'static str,
    entries: OnceLock<Entries>,
}

#[derive(Default)]
struct Entries {
    /// In alphabetical order.
    words: Vec<&'static str>,
    starts: Vec<&'static str>,
    ends: Vec<&'static str>,
    parts: Vec<&'static str>,
}

impl WordList {
    pub const fn new(text: &'static str) -> Self {
        Self { text, entries: OnceLock::new() }
    }

    /// Whether an entry matches `word`, which is in lower case.
    pub fn has(&self, word: &str) -> bool {
        let entries = self.entries.get_or_init(|| Entries::parse(self.text));
        entries.words.binary_search(&word).is_ok()
            || entries.starts.iter().any(|start| word.starts_with(start))
            || entries.ends.iter().any(|end| word.ends_with(end))
            || entries.parts.iter().any(|part| word.contains(part))
    }
}

impl Entries {
    fn parse(text: &'static str) -> Self {
        let mut entries = Self::default();
        for entry in text.split_whitespace() {
            let kind = match (entry.starts_with('*'), entry.ends_with('*')) {
                (false, false) => &mut entries.words,
                (false, true) => &mut entries.starts,
                (true, false) => &mut entries.ends,
                (true, true) => &mut entries.parts,
            };
            kind.push(entry.trim_matches('*'));
        }
        sort(&mut entries.words, Ord::cmp);
        entries
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_stands_for_the_rest_of_a_word() {
        let list = WordList::new("the and welch* *ing *list*");
        assert!(["the", "and", "welch", "welcher", "going", "unlisted"].iter().all(|word| list.has(word)));
        assert!(!["", "them", "irgendwelche", "ingot", "The"].iter().any(|word| list.has(word)));
    }
}
