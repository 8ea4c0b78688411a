//! Tells numbers that stand for a missing value, such as −999, from measurements.

use brittle_base::format::{count, quote};

use super::{Column, FEW_LEVELS, Numbers};
use crate::cell::number;
use crate::notation::Notation;

/// A code lies at least this many times the other values' range beyond them.
const FAR: f64 = 1.5;
/// From here to [`FAR`], a number that comes several times could be either.
const NEAR: f64 = 0.5;
const SEVERAL: usize = 3;
/// What many data sets have in place of a label.
const HIDDEN: f64 = -1.0;

/// Whether surveys and instruments use it: nines, as in 99, −9999 and 999.9, their neighbours, and −1.
pub(super) fn is_usual(value: f64) -> bool {
    let size = value.abs();
    let repeats = |digit: f64| (2..10).map(move |length| digit * (10_f64.powi(length) - 1.0) / 9.0);
    [-1.0, -7.0, -8.0, -9.0].contains(&value)
        || [99.9, 99.99, 999.9, 999.99, 9999.9, 9999.99].contains(&size)
        || size >= 77.0
            && size.fract() == 0.0
            && (repeats(9.0).any(|nines| (0.0..=2.0).contains(&(nines - size)))
                || repeats(8.0).chain(repeats(7.0)).any(|code| code == size))
}

/// A value, and how many rows have it.
type Level = (f64, usize);

/// `values` with NaN for each code. Refuses a number that could be a code or a measurement.
pub(super) fn remove(column: &str, mut values: Vec<f64>, notation: &Notation) -> Result<Numbers, String> {
    let codes = match notation.missing.iter().find(|codes| codes.column == column) {
        Some(given) => given.values.clone(),
        None => detect(&values).map_err(|level| question(column, level))?,
    };
    let mut notes = Vec::new();
    for code in codes {
        let rows = values.iter_mut().filter(|value| **value == code).map(|value| *value = f64::NAN).count();
        notes.extend((rows > 0).then(|| note(column, (code, rows))));
    }
    Ok(Numbers { values, notes })
}

impl Column {
    /// As labels: without a rare −1 beside 0, 1…, and with a note if it had one. A −1 about as common as a class is one.
    pub fn without_hidden_labels(&self, notation: &Notation) -> Result<(Self, Vec<String>), String> {
        let unchanged = || Ok((self.clone(), Vec::new()));
        let levels =
            tally(self.cells().filter_map(number).filter(|&value| value == HIDDEN || !is_usual(value)));
        let [(HIDDEN, hidden), (0.0, _), _, ..] = levels[..] else { return unchanged() };
        let classes = &levels[1..];
        let is_answered = notation.missing.iter().any(|codes| codes.column == self.name);
        if is_answered || classes.iter().any(|&(value, rows)| value.fract() != 0.0 || 2 * hidden >= rows) {
            unchanged()
        } else if hidden == 1 || 50 * hidden < classes.iter().map(|&(_, rows)| rows).sum() {
            let cells = self.cells().map(|cell| if number(cell) == Some(HIDDEN) { "" } else { cell });
            Ok((Self::new(&self.name, cells), vec![note(&self.name, (HIDDEN, hidden))]))
        } else {
            Err(question(&self.name, (HIDDEN, hidden)))
        }
    }
}

fn note(column: &str, (code, rows): Level) -> String {
    format!("In the column {}, {code} counts as missing, in {}.", quote(column), count(rows, "row"))
}

fn question(column: &str, (value, rows): Level) -> String {
    format!(
        "The column {} has {value} in {}, which could be a real value or a code for a missing one. Give the codes for a missing value (--missing '{column}={value}', or --missing '{column}=none').",
        quote(column),
        count(rows, "row")
    )
}

/// From the lowest value up.
fn tally(values: impl Iterator<Item = f64>) -> Vec<Level> {
    let mut sorted = Vec::from_iter(values.filter(|value| !value.is_nan()));
    sorted.sort_by(f64::total_cmp);
    sorted.chunk_by(|a, b| a == b).map(|same| (same[0], same.len())).collect()
}

fn detect(values: &[f64]) -> Result<Vec<f64>, Level> {
    let levels = tally(values.iter().copied()).into_iter();
    let (suspects, others): (Vec<Level>, Vec<Level>) = levels.partition(|&(value, _)| is_usual(value));
    let [(lowest, _), .., (highest, _)] = others[..] else { return Ok(Vec::new()) };
    let commonest =
        others.iter().filter(|&&(value, _)| value != 0.0).map(|&(_, rows)| rows).fold(1, usize::max);
    let are_prices = 2 * others
        .iter()
        .filter(|(value, _)| [9.0, 9.9, 9.99].iter().any(|end| (value % 10.0 - end).abs() < 1e-6))
        .count()
        > others.len();

    let mut codes = Vec::new();
    for (value, rows) in suspects {
        let beyond = (lowest - value).max(value - highest) / (highest - lowest);
        let piles_up = rows > SEVERAL * commonest;
        let is_several = rows >= SEVERAL;
        // Lesser codes, such as 88, are too like real values to be told from one row.
        let is_likely = is_several || value.abs().to_string().chars().all(|digit| "9.".contains(digit));
        let is_code = match value {
            // It is also a grade, a sign and a temperature.
            -1.0 => others.len() > FEW_LEVELS && (lowest > 0.0 && is_several || lowest >= 0.0 && piles_up),
            -9.0..0.0 => lowest >= 0.0 && is_several || is_likely && beyond >= FAR,
            ..0.0 => {
                is_likely && (lowest >= 0.0 || beyond >= FAR && value <= FAR * lowest)
                    || piles_up && value < -100.0
            }
            _ => !are_prices && is_likely && beyond >= FAR && value >= FAR * highest,
        };
        // An oxygen saturation of 99 is no stranger among 95 and 96.
        let stands_apart = value > 1.08 * highest.max(0.0) && !are_prices || value < 1.08 * lowest.min(-9.0);
        if is_code {
            codes.push(value);
        } else if stands_apart && is_several && (beyond >= NEAR || piles_up) {
            return Err((value, rows));
        }
    }
    Ok(codes)
}
