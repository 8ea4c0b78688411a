//! A multiple-choice question.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::data::story::Story;
use crate::draw::{Draws, absorb};

/// The most options that an item may have: one for each letter.
pub const MAX_OPTIONS: usize = 26;
/// The most characters in a question, an option or a long form.
pub const MAX_TEXT_CHARS: usize = 20_000;

/// A question with one right option.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Item {
    /// Unique within its data set. It seeds every choice made for this item.
    pub id: String,
    /// The question, without its options.
    pub question: String,
    /// The options, without letters.
    pub options: Vec<String>,
    /// The index of the right option.
    pub gold: usize,
    /// A longer paraphrase of each option, or none at all.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub long: Vec<String>,
    /// The template and nouns that the text was made from, if it has noun slots.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub story: Option<Story>,
}

/// Why an item cannot be asked.
#[derive(Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum ItemError {
    #[error("the question is empty")]
    EmptyQuestion,
    #[error("a question needs 2 to {MAX_OPTIONS} options, but this one has {0}")]
    OptionCount(usize),
    #[error("option {} is empty", letter(*.0))]
    EmptyOption(usize),
    #[error("the right answer is not one of the options")]
    Gold,
    #[error("give a long form for every option or for none")]
    LongForms,
    #[error("a question or option is longer than {MAX_TEXT_CHARS} characters")]
    TooLong,
}

impl Item {
    /// Checks what the rest of the library assumes of an item.
    pub fn validate(&self) -> Result<(), ItemError> {
        let blank = |text: &String| text.trim().is_empty();
        let mut texts = self.options.iter().chain(&self.long).chain([&self.question]);
        if blank(&self.question) {
            Err(ItemError::EmptyQuestion)
        } else if !(2..=MAX_OPTIONS).contains(&self.options.len()) {
            Err(ItemError::OptionCount(self.options.len()))
        } else if let Some(index) = self.options.iter().position(blank) {
            Err(ItemError::EmptyOption(index))
        } else if self.gold >= self.options.len() {
            Err(ItemError::Gold)
        } else if ![0, self.options.len()].contains(&self.long.len()) || self.long.iter().any(blank) {
            Err(ItemError::LongForms)
        } else if texts.any(|text| text.chars().count() > MAX_TEXT_CHARS) {
            Err(ItemError::TooLong)
        } else {
            Ok(())
        }
    }

    /// One wrong option, at random. A repeat of the right option's text is not wrong.
    pub(crate) fn draw_wrong(&self, draws: &mut Draws) -> Option<usize> {
        let right = &self.options[self.gold];
        let mut wrong: Vec<_> = (0..self.options.len()).filter(|&i| self.options[i] != *right).collect();
        (!wrong.is_empty()).then(|| draws.take(&mut wrong))
    }
}

/// The letter of the option at `index`, which is below [`MAX_OPTIONS`].
pub fn letter(index: usize) -> char {
    char::from(b'A' + index as u8)
}

/// The SHA-256 of the items as read, so that it does not depend on how their file was saved.
pub fn hash(items: &[Item]) -> String {
    let mut hasher = Sha256::new();
    for item in items {
        for count in [item.options.len(), item.long.len(), item.gold] {
            hasher.update((count as u64).to_le_bytes());
        }
        for text in [&item.id, &item.question].into_iter().chain(&item.options).chain(&item.long) {
            absorb(&mut hasher, text);
        }
    }
    hex::encode(hasher.finalize())
}
