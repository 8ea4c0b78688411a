//! From rows to the numbers that a model sees. All that it knows is from the rows that it was fitted on.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use crate::data::{Feature, Values};
use crate::words::Counts;

/// A text is reduced to this many of its commonest words.
const MAX_WORDS: usize = 2000;
/// In standard deviations. It keeps a wild value from overflowing.
const FARTHEST: f64 = 1e4;

pub struct Encoder<'a> {
    parts: Vec<(Part<'a>, Range<usize>)>,
    /// The last of these is always one, and so gives a model its intercept.
    pub width: usize,
}

enum Part<'a> {
    /// With each one's mean, and the reciprocal of its deviation.
    Numbers(&'a [f64], Vec<[f64; 2]>),
    /// With the known ones in order. Missing is a category.
    Categories(&'a [Option<usize>], Vec<Option<usize>>),
    /// With the known ones in order, and their inverse document frequencies.
    Words(&'a Counts, Vec<(u32, f32)>),
}

/// The most numbers that a row of it can become.
pub fn widest(feature: &Feature) -> usize {
    match &feature.values {
        Values::Numbers(width, _) => *width,
        Values::Categories(all) => all.iter().flatten().max().map_or(1, |last| last + 2),
        Values::Words(all) => {
            all.iter().flatten().map(|own| own.0 as usize + 1).max().unwrap_or(0).min(MAX_WORDS)
        }
    }
}

/// As after mean imputation. A constant is given no weight.
fn standard(values: impl Iterator<Item = f64> + Clone, rows: usize) -> [f64; 2] {
    let known = values.filter(|own| !own.is_nan());
    let (sum, count) = known.clone().fold((0.0, 0), |(sum, count), own| (sum + own, count + 1));
    let mean = sum / f64::from(count.max(1));
    let deviation = (known.map(|own| (own - mean) * (own - mean)).sum::<f64>() / rows as f64).sqrt();
    [mean, if deviation > 1e-10 * mean.abs() { deviation.recip() } else { 0.0 }]
}

fn vocabulary(all: &Counts, rows: &[usize]) -> Vec<(u32, f32)> {
    let mut seen = BTreeMap::<u32, [u32; 2]>::new();
    for &(word, count) in rows.iter().flat_map(|&row| &all[row]) {
        let [total, texts] = seen.entry(word).or_default();
        (*total, *texts) = (*total + count, *texts + 1);
    }
    let mut commonest = Vec::from_iter(seen);
    commonest.sort_by_key(|(_, [total, _])| std::cmp::Reverse(*total));
    commonest.truncate(MAX_WORDS);
    commonest.sort();
    let rarity = |texts: u32| 1.0 + ((1 + rows.len()) as f32 / (1 + texts) as f32).ln();
    commonest.into_iter().map(|(word, [_, texts])| (word, rarity(texts))).collect()
}

impl<'a> Encoder<'a> {
    pub fn fit(features: &[&'a Feature], rows: &[usize]) -> Self {
        let (mut parts, mut width) = (Vec::new(), 0);
        for feature in features {
            let (size, part) = match &feature.values {
                Values::Numbers(size, all) => {
                    let scale = |at: usize| standard(rows.iter().map(|row| all[row * size + at]), rows.len());
                    (*size, Part::Numbers(all, (0..*size).map(scale).collect()))
                }
                Values::Categories(all) => {
                    let known = BTreeSet::from_iter(rows.iter().map(|&row| all[row]));
                    (known.len(), Part::Categories(all, Vec::from_iter(known)))
                }
                Values::Words(all) => {
                    let known = vocabulary(all, rows);
                    (known.len(), Part::Words(all, known))
                }
            };
            parts.push((part, width..width + size));
            width += size;
        }
        Self { parts, width: width + 1 }
    }

    /// Where a feature lies in a row.
    pub fn place(&self, feature: usize) -> Range<usize> {
        self.parts[feature].1.clone()
    }

    /// Row by row. An unknown category or word counts for nothing.
    pub fn encode(&self, rows: &[usize]) -> Vec<f32> {
        let mut values = vec![0.0; rows.len() * self.width];
        for (whole, &row) in values.chunks_mut(self.width).zip(rows) {
            whole[self.width - 1] = 1.0;
            self.parts.iter().for_each(|(part, place)| part.write(row, &mut whole[place.clone()]));
        }
        values
    }
}

impl Part<'_> {
    fn write(&self, row: usize, out: &mut [f32]) {
        match self {
            Self::Numbers(all, scales) => {
                for ((out, own), [mean, scale]) in out.iter_mut().zip(&all[row * scales.len()..]).zip(scales)
                {
                    *out = if own.is_nan() {
                        0.0
                    } else {
                        ((own - mean) * scale).clamp(-FARTHEST, FARTHEST) as f32
                    };
                }
            }
            Self::Categories(all, known) => {
                known.binary_search(&all[row]).into_iter().for_each(|at| out[at] = 1.0)
            }
            Self::Words(all, known) => {
                let weigh = |&(word, count): &(u32, u32)| {
                    known
                        .binary_search_by_key(&word, |own| own.0)
                        .ok()
                        .map(|at| (at, count as f32 * known[at].1))
                };
                let weights = Vec::from_iter(all[row].iter().filter_map(weigh));
                let length = weights.iter().map(|own| own.1 * own.1).sum::<f32>().sqrt();
                weights.into_iter().for_each(|(at, weight)| out[at] = weight / length);
            }
        }
    }
}
