//! A column's values for every row, before any model has seen them.

use crate::words::{Counts, MAX_WORDS};

/// The most numbers that all the rows may come to, as a model sees them.
const MAX_VALUES: usize = 40_000_000;

/// A column that a model sees.
pub(crate) struct Feature {
    /// The column's index in the sheet.
    pub column: usize,
    pub values: FeatureValues,
}

pub(crate) enum FeatureValues {
    /// `width` numbers for each row in turn, where NaN is missing.
    Numbers {
        width: usize,
        values: Vec<f64>,
    },
    /// For each row, the index of its category, unless that is missing.
    Categories(Vec<Option<usize>>),
    Words(Counts),
}

impl Feature {
    /// The most numbers that a row of it can be encoded as.
    pub fn max_width(&self) -> usize {
        match &self.values {
            FeatureValues::Numbers { width, .. } => *width,
            // A missing value is one more category.
            FeatureValues::Categories(categories) => {
                categories.iter().flatten().max().map_or(1, |last| last + 2)
            }
            FeatureValues::Words(counts) => {
                let vocabulary = counts.iter().flatten().map(|entry| entry.word as usize + 1).max();
                vocabulary.unwrap_or(0).min(MAX_WORDS)
            }
        }
    }
}

/// Refuses more numbers than a browser can be trusted to hold.
pub(crate) fn check_size(rows: usize, width: usize) -> Result<(), String> {
    if rows.saturating_mul(width) <= MAX_VALUES {
        return Ok(());
    }
    let limit = MAX_VALUES / 1_000_000;
    Err(format!(
        "{rows} rows of {width} features are more than the limit of {limit} million numbers. Use fewer rows \
         or columns."
    ))
}
