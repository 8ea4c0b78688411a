//! What one cell says, whatever else its column holds.

pub(crate) mod date;
pub(crate) mod quantity;
pub mod spelling;

pub use self::date::DateOrder;
pub use self::quantity::{Decimal, number};

/// The marks for a missing value that people, spreadsheets, Stata, SPSS, R, pandas and databases write.
const MISSING: &[&str] = &[
    "", "?", ".", "..", "...", "-", "--", "---", "–", "—", "−", "na", "n/a", "n.a.", "<na>", "nan", "nat",
    "null", "\\n", "#n/a", "#div/0!", "#null!", "#value!", "#ref!", "#num!", "#name?",
];
/// These could be the name of a category, but not a measurement.
const UNMEASURED: &[&str] =
    &["none", "missing", "unknown", "not done", "not measured", "not recorded", "not available", "no data"];

/// Whether a cell stands for no value.
pub fn is_missing(cell: &str) -> bool {
    MISSING.iter().any(|mark| mark.eq_ignore_ascii_case(cell))
}

/// Whether a cell in a column of numbers stands for no value. In such a column, some words and Stata's `.a`
/// to `.z` count as missing too.
pub(crate) fn is_unmeasured(cell: &str) -> bool {
    is_missing(cell)
        || matches!(cell.as_bytes(), [b'.', b'a'..=b'z'])
        || UNMEASURED.iter().any(|words| words.eq_ignore_ascii_case(cell))
}
