//! The ways in which people and programs write one label or answer.

use unicode_normalization::UnicodeNormalization;

use crate::classes::plain;

/// What `Positive.`, `positive` and `ｐｏｓｉｔｉｖｅ` share, and `1.0` and `1`.
pub(crate) fn fold(label: &str) -> String {
    let lower = match label.is_ascii() {
        true => label.to_ascii_lowercase(),
        false => String::from_iter(label.nfkc()).to_lowercase().replace('−', "-"),
    };
    let words = lower.split_whitespace().collect::<Vec<_>>().join(" ");
    plain(words.strip_suffix('.').filter(|rest| !rest.is_empty()).unwrap_or(&words)).into()
}

/// Whether it is how exporters and spreadsheets write that there is no value. `None` may be a class.
pub(crate) fn is_missing(cell: &str) -> bool {
    const MARKS: [&str; 9] = ["nan", "n/a", "<na>", "null", "-", "–", "—", "?", "."];
    const ERRORS: [&str; 7] = ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"];
    MARKS.iter().chain(&ERRORS).any(|mark| mark.eq_ignore_ascii_case(cell))
}

/// The number that a cell shows as `0.5`, `50%`, `1/2` or `$0.50`.
pub(crate) fn value(cell: &str) -> Option<f64> {
    let number = |text: &str| text.trim().parse::<f64>().ok().filter(|number| number.is_finite());
    let bare = cell.replace(['$', '€', '£', '¥', ','], "");
    match (bare.strip_suffix('%'), bare.split_once('/')) {
        (Some(percent), _) => Some(number(percent)? / 100.0),
        (_, Some((above, below))) => Some(number(above)? / number(below)?),
        _ => number(&bare),
    }
}
