//! The model-written examples for word problems.

use super::Splitting;
use crate::item::Shot;

pub(super) static SPLITTING: Splitting = Splitting {
    request: "Which simpler questions come first?",
    examples: &[
        (SOLVED, "How many buns are baked? How many buns are sold?"),
        ("Ivo is 9. His aunt is 4 times as old. How old are they together?", "How old is the aunt?"),
        (
            "Pens cost $2 and pads cost $5. Noor buys 3 pens and 2 pads. What does she pay?",
            "What do the pens cost? What do the pads cost?",
        ),
    ],
    parts: |line| line.split_inclusive('?').filter(|part| part.ends_with('?')).collect(),
    max_parts: 3,
};

/// The problem that [`solved`] works through.
pub(super) const SOLVED: &str =
    "Lena bakes 4 trays of 6 buns. She sells 3 bags of 5 buns. How many buns are left?";

/// A problem's first subquestion, which brings the problem into the context.
pub(super) fn opening(problem: &str, part: &str) -> String {
    format!("{problem}\nFirst: {part}")
}

/// One problem, answered part by part.
pub(super) fn solved() -> Vec<Shot> {
    vec![
        Shot::written(&opening(SOLVED, "How many buns are baked?"), "She bakes 4 * 6 = 24 buns."),
        Shot::written("How many buns are sold?", "She sells 3 * 5 = 15 buns."),
        Shot::written(SOLVED, "24 - 15 = 9 buns are left. The answer is 9."),
    ]
}
