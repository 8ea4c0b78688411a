//! Tells numbers that stand for a missing value, such as −999, from measurements.

use brittle_core::format::{count, quote};

use super::{FEW_LEVELS, Numbers};
use crate::notation::Notation;

/// A code lies at least this many times the other values' range beyond them.
const FAR: f64 = 1.5;
/// From here to [`FAR`], a number that comes several times could be either.
const NEAR: f64 = 0.5;
const SEVERAL: usize = 3;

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
    let name = quote(column);
    let codes = match notation.missing.iter().find(|codes| codes.column == column) {
        Some(given) => given.values.clone(),
        None => detect(&values).map_err(|(value, rows)| {
            format!(
                "The column {name} has {value} in {}, which could be a real value or a code for a missing one. Give the codes for a missing value (--missing '{column}={value}', or --missing '{column}=none').",
                count(rows, "row")
            )
        })?,
    };
    let mut notes = Vec::new();
    for code in codes {
        let rows = values.iter_mut().filter(|value| **value == code).map(|value| *value = f64::NAN).count();
        notes.extend(
            (rows > 0).then(|| {
                format!("In the column {name}, {code} counts as missing, in {}.", count(rows, "row"))
            }),
        );
    }
    Ok(Numbers { values, notes })
}

fn detect(values: &[f64]) -> Result<Vec<f64>, Level> {
    let mut sorted = Vec::from_iter(values.iter().copied().filter(|value| !value.is_nan()));
    sorted.sort_by(f64::total_cmp);
    let levels = sorted.chunk_by(|a, b| a == b).map(|same| (same[0], same.len()));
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
