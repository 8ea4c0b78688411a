//! Finds the items whose meaning an edit would change. The rules are for English.

use crate::item::Item;
use crate::result::LeftOut;

/// The words of `text` in lower case, with a space around each, for matching whole phrases.
fn spaced_words(text: &str) -> String {
    let words: Vec<_> = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    format!(" {} ", words.join(" ").to_lowercase())
}

fn mentions(words: &str, phrases: &[&str]) -> bool {
    phrases.iter().any(|phrase| words.contains(&format!(" {phrase} ")))
}

/// Whether an option, such as "All of the above" or "Both A and B", is about the other options.
fn refers_to_others(option: &str, option_count: usize) -> bool {
    const PHRASES: &[&str] = &[
        "of the above",
        "all the above",
        "all above",
        "none above",
        "of these",
        "all of them",
        "none of them",
        "of the options",
        "of the choices",
        "of the answers",
        "other options",
        "other choices",
    ];
    const JOINERS: &[&str] = &["both", "neither", "either", "and", "or", "nor"];
    const FILLERS: &[&str] = &["only", "is", "are", "correct", "true", "options", "answers", "but", "not"];
    let spaced = spaced_words(option);
    let words: Vec<_> = spaced.split_whitespace().collect();
    let is_label =
        |word: &str| matches!(word.as_bytes(), [c @ b'a'..=b'z'] if usize::from(c - b'a') < option_count);
    let only_labels =
        words.iter().all(|word| is_label(word) || JOINERS.contains(word) || FILLERS.contains(word));
    let joins_labels =
        words.iter().any(|word| JOINERS.contains(word)) && words.iter().any(|word| is_label(word));
    mentions(&spaced, PHRASES)
        || only_labels && (joins_labels || matches!(words[..], ["both" | "neither", ..]))
}

/// Refuses an item whose options cannot be edited or shown one at a time.
pub(super) fn independent_options(item: &Item) -> Result<(), LeftOut> {
    let refers = item.options.iter().any(|option| refers_to_others(option, item.options.len()));
    if refers { Err(LeftOut::CrossReference) } else { Ok(()) }
}

/// Refuses an item, such as "Which of the following is largest?", that needs its list of options.
pub(super) fn standalone_question(item: &Item) -> Result<(), LeftOut> {
    const PHRASES: &[&str] = &[
        "of the following",
        "among the following",
        "which of these",
        "which one of these",
        "all of these",
        "listed below",
        "of the below",
        "of the options",
        "of the choices",
    ];
    let needs_list = mentions(&spaced_words(&item.question), PHRASES);
    if needs_list { Err(LeftOut::NeedsOptions) } else { Ok(()) }
}
