//! What labs are, apart from their training.

mod plans;
mod records;
mod verdicts;
