//! What leaves Brittle and comes back: report files, spreadsheets, and lm-evaluation-harness's tasks.

mod check;
pub mod harness;
mod saved;
mod sheet;

pub use self::saved::{FORMAT, MAX_BYTES, OpenError, Opened, Saved, open, samples, write};
pub use self::sheet::*;
use crate::result::{Answer, all_right};

/// Whether an item's answers are right, unless it has no right answer.
pub(crate) fn verdict(answers: &[Answer]) -> Option<bool> {
    answers.iter().all(|answer| answer.query.form.has_answer()).then(|| all_right(answers))
}
