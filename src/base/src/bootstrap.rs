//! Seeded intervals and tests for scores that are not simply right or wrong.
//!
//! A metric here is a ratio of sums over items. A word error rate is errors over words, and a mean is the
//! case in which every weight is 1.

use serde::{Deserialize, Serialize};

use crate::draw::Draws;
use crate::order::sort;
use crate::stats::ALPHA;

/// Enough for the smallest p-value, 1 in 10,000, to survive Holm's correction over a run's conditions.
const RESAMPLES: usize = 9_999;

/// One item's share of a metric.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Score {
    /// What it adds to the numerator, such as its errors.
    pub value: f64,
    /// What it adds to the denominator, such as its words.
    pub weight: f64,
}

impl Score {
    /// An item's score in a mean.
    pub fn of(value: f64) -> Self {
        Self { value, weight: 1.0 }
    }

    fn add(&mut self, other: Self) {
        self.value += other.value;
        self.weight += other.weight;
    }

    fn ratio(self) -> f64 {
        self.value / self.weight
    }
}

impl From<bool> for Score {
    fn from(is_right: bool) -> Self {
        Self::of(is_right.into())
    }
}

/// The metric before a change and after it, given each item's two scores.
pub fn ratios(pairs: impl IntoIterator<Item = [Score; 2]>) -> [f64; 2] {
    let mut totals = [Score::default(); 2];
    for [before, after] in pairs {
        totals[0].add(before);
        totals[1].add(after);
    }
    totals.map(Score::ratio)
}

/// The percentile bootstrap's interval for a `statistic` of the two [`ratios`], resampling whole items.
/// It is widened by Bonferroni's rule so that `count` such intervals hold together.
///
/// Both ends are NaN unless there are two items or more, since one item shows no spread.
pub fn interval(pairs: &[[Score; 2]], statistic: fn([f64; 2]) -> f64, count: usize) -> [f64; 2] {
    let mut rng = SplitMix::new("interval");
    let mut resample = || statistic(ratios((0..pairs.len()).map(|_| pairs[rng.below(pairs.len())])));
    // A resample may have only items without weight, and then no ratio.
    let mut values: Vec<f64> = (0..RESAMPLES).map(|_| resample()).filter(|value| value.is_finite()).collect();
    if pairs.len() < 2 || values.is_empty() {
        return [f64::NAN; 2];
    }
    sort(&mut values, f64::total_cmp);
    let outside = (ALPHA / 2.0 / count.max(1) as f64 * values.len() as f64) as usize;
    [values[outside], values[values.len() - 1 - outside]]
}

/// The two-sided paired permutation test: how often swapping each item's two scores at random gives as large
/// a difference. Unlike a p-value from the bootstrap, it is valid for any number of items.
pub fn permutation_p(pairs: &[[Score; 2]]) -> f64 {
    let size = |[before, after]: [f64; 2]| (after - before).abs();
    // Sums in another order differ in their last digits, and such ties must count as ties.
    let observed = size(ratios(pairs.iter().copied())) * (1.0 - 1e-9);
    let mut rng = SplitMix::new("permutation");
    let mut swapped = |&[a, b]: &[Score; 2]| if rng.below(2) == 0 { [a, b] } else { [b, a] };
    let smaller = (0..RESAMPLES).filter(|_| size(ratios(pairs.iter().map(&mut swapped))) < observed).count();
    (RESAMPLES - smaller + 1) as f64 / (RESAMPLES + 1) as f64
}

/// The SplitMix64 generator of Steele, Lea and Flood.
/// [`Draws`] would need a hash for each of millions of draws.
struct SplitMix(u64);

impl SplitMix {
    fn new(purpose: &str) -> Self {
        Self(Draws::new(0, "bootstrap", purpose).bits())
    }

    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let bits = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((bits ^ (bits >> 31)) % bound as u64) as usize
    }
}
