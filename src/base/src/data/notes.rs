//! What a user must know of how a file was read.

use serde::{Deserialize, Serialize};

use crate::format::{count, quote};

/// What a file's items do not show of it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReadNotes {
    /// How many rows gave no item.
    pub left_out: usize,
    /// A sentence on each of the first few, which says where it is and why it was left out.
    pub causes: Vec<String>,
    /// The columns of running text that are no part of the items.
    pub unseen: Vec<String>,
    /// Whether links of versions 1 to 4 may pin other items of the same file, so that their hash cannot
    /// vouch for it.
    pub is_corrected: bool,
}

impl ReadNotes {
    /// What a [notice](crate::link::correction_notice) calls a corrected reading.
    pub const CORRECTION: &str = "how this file is read";

    /// Each warning's id and its text.
    pub fn warnings(&self) -> Vec<(&'static str, String)> {
        let mut warnings = Vec::new();
        if self.left_out > 0 {
            let verb = if self.left_out == 1 { "is" } else { "are" };
            let mut text = format!(
                "{} of the file {verb} left out. {}",
                count(self.left_out, "row"),
                self.causes.join(" ")
            );
            if self.left_out > self.causes.len() {
                text += &format!(" And {} more.", self.left_out - self.causes.len());
            }
            warnings.push(("rows-left-out", text));
        }
        if !self.unseen.is_empty() {
            let names: Vec<_> = self.unseen.iter().map(|name| quote(name)).collect();
            let text = format!(
                "The model is not shown the text in {}. If it needs that text, map it as the passage.",
                names.join(", ")
            );
            warnings.push(("columns-unseen", text));
        }
        warnings
    }
}
