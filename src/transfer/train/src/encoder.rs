//! From rows to the numbers that a model sees. An encoder knows only the rows that it was fitted on.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use crate::feature::{Feature, FeatureValues};
use crate::words::{Counts, MAX_WORDS, WordCount};

/// Standardised values are clamped to this many standard deviations, so that a wild one cannot overflow.
const MAX_DEVIATIONS: f64 = 1e4;

/// Standardises numbers, and turns categories into one-hot vectors and texts into TF-IDF.
pub struct Encoder<'a> {
    /// Each feature's encoder, and the part of an encoded row that it writes.
    parts: Vec<(FeatureEncoder<'a>, Range<usize>)>,
    /// The length of an encoded row. Its last number is always one, which gives a model its intercept.
    pub width: usize,
}

enum FeatureEncoder<'a> {
    Numbers {
        values: &'a [f64],
        scalers: Vec<Scaler>,
    },
    /// `seen` is sorted, and a missing value is a category too.
    Categories {
        values: &'a [Option<usize>],
        seen: Vec<Option<usize>>,
    },
    /// `vocabulary` is sorted by the words' numbers.
    Words {
        counts: &'a Counts,
        vocabulary: Vec<Term>,
    },
}

/// Standardises one number of a row.
struct Scaler {
    mean: f64,
    /// The reciprocal of the standard deviation, or zero for a constant.
    scale: f64,
}

/// A word of the vocabulary.
struct Term {
    word: u32,
    /// Its inverse document frequency, smoothed as in scikit-learn.
    idf: f32,
}

impl Scaler {
    /// The deviation is over all `rows`, as if each missing value had been replaced by the mean.
    fn fit(values: impl Iterator<Item = f64> + Clone, rows: usize) -> Self {
        let present = values.filter(|value| !value.is_nan());
        let (sum, count) = present.clone().fold((0.0, 0), |(sum, count), value| (sum + value, count + 1));
        let mean = sum / f64::from(count.max(1));
        let squares: f64 = present.map(|value| (value - mean) * (value - mean)).sum();
        let deviation = (squares / rows as f64).sqrt();
        Self { mean, scale: if deviation > 1e-10 * mean.abs() { deviation.recip() } else { 0.0 } }
    }

    fn apply(&self, value: f64) -> f32 {
        if value.is_nan() {
            return 0.0;
        }
        ((value - self.mean) * self.scale).clamp(-MAX_DEVIATIONS, MAX_DEVIATIONS) as f32
    }
}

/// The commonest words of these rows.
fn vocabulary(counts: &Counts, rows: &[usize]) -> Vec<Term> {
    #[derive(Default)]
    struct Usage {
        occurrences: u32,
        texts: u32,
    }
    let mut usages = BTreeMap::<u32, Usage>::new();
    for &WordCount { word, count } in rows.iter().flat_map(|&row| &counts[row]) {
        let usage = usages.entry(word).or_default();
        usage.occurrences += count;
        usage.texts += 1;
    }
    let mut commonest: Vec<_> = usages.into_iter().collect();
    commonest.sort_by_key(|(_, usage)| Reverse(usage.occurrences));
    commonest.truncate(MAX_WORDS);
    commonest.sort_by_key(|(word, _)| *word);
    let idf = |texts: u32| 1.0 + ((1 + rows.len()) as f32 / (1 + texts) as f32).ln();
    commonest.into_iter().map(|(word, usage)| Term { word, idf: idf(usage.texts) }).collect()
}

impl<'a> Encoder<'a> {
    pub fn fit(features: &[&'a Feature], rows: &[usize]) -> Self {
        let mut parts = Vec::new();
        let mut start = 0;
        for feature in features {
            let encoder = FeatureEncoder::fit(feature, rows);
            let end = start + encoder.width();
            parts.push((encoder, start..end));
            start = end;
        }
        Self { parts, width: start + 1 }
    }

    /// Where the feature with this index lies in an encoded row.
    pub fn range_of(&self, feature: usize) -> Range<usize> {
        self.parts[feature].1.clone()
    }

    /// A matrix of `[rows, width]`. A category or a word that the encoder has not seen counts for nothing.
    pub fn encode(&self, rows: &[usize]) -> Vec<f32> {
        let mut matrix = vec![0.0; rows.len() * self.width];
        for (encoded, &row) in matrix.chunks_mut(self.width).zip(rows) {
            for (encoder, range) in &self.parts {
                encoder.write(row, &mut encoded[range.clone()]);
            }
            encoded[self.width - 1] = 1.0;
        }
        matrix
    }
}

impl<'a> FeatureEncoder<'a> {
    fn fit(feature: &'a Feature, rows: &[usize]) -> Self {
        match &feature.values {
            FeatureValues::Numbers { width, values } => {
                let scaler = |index: usize| {
                    Scaler::fit(rows.iter().map(|row| values[row * width + index]), rows.len())
                };
                Self::Numbers { values, scalers: (0..*width).map(scaler).collect() }
            }
            FeatureValues::Categories(values) => {
                let seen: BTreeSet<_> = rows.iter().map(|&row| values[row]).collect();
                Self::Categories { values, seen: seen.into_iter().collect() }
            }
            FeatureValues::Words(counts) => Self::Words { counts, vocabulary: vocabulary(counts, rows) },
        }
    }

    fn width(&self) -> usize {
        match self {
            Self::Numbers { scalers, .. } => scalers.len(),
            Self::Categories { seen, .. } => seen.len(),
            Self::Words { vocabulary, .. } => vocabulary.len(),
        }
    }

    /// Encodes one row into `output`, which holds zeros.
    fn write(&self, row: usize, output: &mut [f32]) {
        match self {
            Self::Numbers { values, scalers } => {
                let values = &values[row * scalers.len()..];
                for ((slot, &value), scaler) in output.iter_mut().zip(values).zip(scalers) {
                    *slot = scaler.apply(value);
                }
            }
            Self::Categories { values, seen } => {
                if let Ok(index) = seen.binary_search(&values[row]) {
                    output[index] = 1.0;
                }
            }
            Self::Words { counts, vocabulary } => {
                let tf_idf = |&WordCount { word, count }: &WordCount| {
                    let index = vocabulary.binary_search_by_key(&word, |term| term.word).ok()?;
                    Some((index, count as f32 * vocabulary[index].idf))
                };
                let weights: Vec<_> = counts[row].iter().filter_map(tf_idf).collect();
                let length = weights.iter().map(|(_, weight)| weight * weight).sum::<f32>().sqrt();
                for (index, weight) in weights {
                    output[index] = weight / length;
                }
            }
        }
    }
}
