//! Tells numbers that stand for a missing value, such as −999, from measurements.

use brittle_base::format::{count, quote};

use super::{Column, FEW_LEVELS};
use crate::cell::number;
use crate::notation::Notation;

/// A code lies at least this many times the other values' range beyond them.
const FAR: f64 = 1.5;
/// From here to [`FAR`], a number that comes several times could be a code or a measurement.
const NEAR: f64 = 0.5;
/// This many rows with one value are no accident.
const SEVERAL: usize = 3;
/// A value stands apart if it is this many times the most extreme of the others. An oxygen saturation of 99
/// does not among 95 and 96.
const APART: f64 = 1.08;
/// What many data sets have in place of a label.
const HIDDEN_LABEL: f64 = -1.0;

/// What a label of −1 means beside the classes 0, 1 and so on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MinusOne {
    /// It is about as common as some class, and so is a class too.
    Class,
    /// It is rare, and so marks the rows that have no label.
    NoLabel,
    /// It could be either, and the user must say.
    Unclear,
}

impl MinusOne {
    /// Decides by the number of `rows` that have −1, and the number that each class has.
    pub fn judge(rows: usize, class_sizes: impl Iterator<Item = usize> + Clone) -> Self {
        if class_sizes.clone().any(|size| 2 * rows >= size) {
            Self::Class
        } else if rows == 1 || 50 * rows < class_sizes.sum() {
            Self::NoLabel
        } else {
            Self::Unclear
        }
    }
}

/// A value, and how many rows have it.
#[derive(Clone, Copy)]
struct Level {
    value: f64,
    rows: usize,
}

/// Whether surveys and instruments use this value as a code: nines, as in 99, −9999 and 999.9, their
/// neighbours, sevens, eights, and −1.
pub(super) fn is_usual_code(value: f64) -> bool {
    let size = value.abs();
    let repeated = |digit: f64| (2..10).map(move |length| digit * (10_f64.powi(length) - 1.0) / 9.0);
    let is_repeated_digit = || {
        repeated(9.0).any(|nines| (0.0..=2.0).contains(&(nines - size)))
            || repeated(8.0).chain(repeated(7.0)).any(|code| code == size)
    };
    [-1.0, -7.0, -8.0, -9.0].contains(&value)
        || [99.9, 99.99, 999.9, 999.99, 9999.9, 9999.99].contains(&size)
        || (size >= 77.0 && size.fract() == 0.0 && is_repeated_digit())
}

/// Puts NaN in place of each code among `values`, and returns a note on each. Refuses a number that could be
/// a code or a measurement, unless `notation` gives the column's codes.
pub(super) fn blank_out(
    column: &str,
    values: &mut [f64],
    notation: &Notation,
) -> Result<Vec<String>, String> {
    let codes = match notation.missing.iter().find(|codes| codes.column == column) {
        Some(given) => given.values.clone(),
        None => detect(values).map_err(|level| question(column, level))?,
    };
    let mut notes = Vec::new();
    for code in codes {
        let mut rows = 0;
        for value in values.iter_mut().filter(|value| **value == code) {
            *value = f64::NAN;
            rows += 1;
        }
        if rows > 0 {
            notes.push(note(column, Level { value: code, rows }));
        }
    }
    Ok(notes)
}

impl Column {
    /// The column as labels, with an empty cell for each −1 that [means no label](MinusOne),
    /// and a note on those.
    pub fn without_hidden_labels(&self, notation: &Notation) -> Result<(Self, Vec<String>), String> {
        let unchanged = || Ok((self.clone(), Vec::new()));
        let values = self.cells().filter_map(number);
        let levels = tally(values.filter(|&value| value == HIDDEN_LABEL || !is_usual_code(value)));
        let [hidden @ Level { value: HIDDEN_LABEL, .. }, Level { value: 0.0, .. }, _, ..] = levels[..] else {
            return unchanged();
        };
        let classes = &levels[1..];
        let is_answered = notation.missing.iter().any(|codes| codes.column == self.name);
        if is_answered || classes.iter().any(|class| class.value.fract() != 0.0) {
            return unchanged();
        }
        match MinusOne::judge(hidden.rows, classes.iter().map(|class| class.rows)) {
            MinusOne::Class => unchanged(),
            MinusOne::NoLabel => {
                let cells =
                    self.cells().map(|cell| if number(cell) == Some(HIDDEN_LABEL) { "" } else { cell });
                Ok((Self::new(&self.name, cells), vec![note(&self.name, hidden)]))
            }
            MinusOne::Unclear => Err(question(&self.name, hidden)),
        }
    }
}

fn note(column: &str, Level { value, rows }: Level) -> String {
    format!("In the column {}, {value} counts as missing, in {}.", quote(column), count(rows, "row"))
}

fn question(column: &str, Level { value, rows }: Level) -> String {
    format!(
        "The column {} has {value} in {}, which could be a real value or a code for a missing one. Give the \
         codes for a missing value (--missing '{column}={value}', or --missing '{column}=none').",
        quote(column),
        count(rows, "row")
    )
}

/// The different values but NaN, from the lowest up.
fn tally(values: impl Iterator<Item = f64>) -> Vec<Level> {
    let mut sorted: Vec<_> = values.filter(|value| !value.is_nan()).collect();
    sorted.sort_by(f64::total_cmp);
    sorted.chunk_by(|a, b| a == b).map(|same| Level { value: same[0], rows: same.len() }).collect()
}

/// The codes among `values`, or else the first value that could be either a code or a measurement.
fn detect(values: &[f64]) -> Result<Vec<f64>, Level> {
    let levels = tally(values.iter().copied()).into_iter();
    let (suspects, others): (Vec<_>, Vec<_>) = levels.partition(|level| is_usual_code(level.value));
    let Some(ordinary) = OrdinaryValues::of(&others) else { return Ok(Vec::new()) };
    let mut codes = Vec::new();
    for suspect in suspects {
        if ordinary.show_code(suspect) {
            codes.push(suspect.value);
        } else if ordinary.leave_doubt(suspect) {
            return Err(suspect);
        }
    }
    Ok(codes)
}

/// A summary of a column's values that do not look like codes, against which the others are judged.
struct OrdinaryValues {
    lowest: f64,
    highest: f64,
    levels: usize,
    /// The number of rows with the commonest value but zero.
    most_rows: usize,
    /// Whether most of them end in nines, as prices do.
    are_prices: bool,
}

impl OrdinaryValues {
    /// `None` for fewer than two `levels`, which have no range.
    fn of(levels: &[Level]) -> Option<Self> {
        let [lowest, .., highest] = levels else { return None };
        let is_price =
            |level: &&Level| [9.0, 9.9, 9.99].iter().any(|end| (level.value % 10.0 - end).abs() < 1e-6);
        let nonzero = levels.iter().filter(|level| level.value != 0.0);
        Some(Self {
            lowest: lowest.value,
            highest: highest.value,
            levels: levels.len(),
            most_rows: nonzero.map(|level| level.rows).fold(1, usize::max),
            are_prices: 2 * levels.iter().filter(is_price).count() > levels.len(),
        })
    }

    /// How far a value lies outside their range, in multiples of that range.
    fn distance(&self, value: f64) -> f64 {
        (self.lowest - value).max(value - self.highest) / (self.highest - self.lowest)
    }

    /// Whether a value with this many rows is far commoner than any of them.
    fn piles_up(&self, rows: usize) -> bool {
        rows > SEVERAL * self.most_rows
    }

    /// Whether they show that a suspect is a code.
    fn show_code(&self, Level { value, rows }: Level) -> bool {
        let Self { lowest, highest, .. } = *self;
        let is_far = self.distance(value) >= FAR;
        let is_several = rows >= SEVERAL;
        let piles_up = self.piles_up(rows);
        // Lesser codes, such as 88, are too like real values to be told from one row.
        let is_likely = is_several || value.abs().to_string().chars().all(|digit| "9.".contains(digit));
        match value {
            // It is also a grade, a sign and a temperature.
            -1.0 => self.levels > FEW_LEVELS && ((lowest > 0.0 && is_several) || (lowest >= 0.0 && piles_up)),
            -9.0..0.0 => (lowest >= 0.0 && is_several) || (is_likely && is_far),
            ..0.0 => {
                let is_outside = lowest >= 0.0 || (is_far && value <= FAR * lowest);
                (is_likely && is_outside) || (piles_up && value < -100.0)
            }
            _ => !self.are_prices && is_likely && is_far && value >= FAR * highest,
        }
    }

    /// Whether a suspect that they do not show to be a code is still too odd to be taken as a measurement.
    fn leave_doubt(&self, Level { value, rows }: Level) -> bool {
        let is_above = value > APART * self.highest.max(0.0) && !self.are_prices;
        let is_below = value < APART * self.lowest.min(-9.0);
        (is_above || is_below) && rows >= SEVERAL && (self.distance(value) >= NEAR || self.piles_up(rows))
    }
}
