//! Summaries of lists of numbers. One that is undefined for its input is `None`.

use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

use super::significance::distribution;

/// The mean.
pub fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.into_iter().fold((0.0, 0), |(sum, count), value| (sum + value, count + 1));
    (count > 0).then(|| sum / f64::from(count))
}

/// The index of the first of the largest values.
pub fn argmax(values: &[f64]) -> usize {
    (0..values.len()).fold(0, |best, own| if values[own] > values[best] { own } else { best })
}

/// The logarithm of the sum of the exponentials, which is minus the energy.
pub fn log_sum_exp(scores: &[f64]) -> f64 {
    let largest = scores[argmax(scores)];
    largest + scores.iter().map(|score| (score - largest).exp()).sum::<f64>().ln()
}

/// The softmax.
pub fn probabilities(scores: &[f64]) -> Vec<f64> {
    let total = log_sum_exp(scores);
    scores.iter().map(|score| (score - total).exp()).collect()
}

/// In nats.
pub fn entropy(probabilities: &[f64]) -> f64 {
    probabilities.iter().filter(|&&p| p > 0.0).map(|p| -p * p.ln()).sum()
}

/// The indices of `values`, from the smallest value up.
pub fn order(values: &[f64]) -> Vec<usize> {
    let mut order: Vec<_> = (0..values.len()).collect();
    order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    order
}

/// From 1. Ties share their mean rank.
pub fn ranks(values: &[f64]) -> Vec<f64> {
    let (mut ranks, mut below) = (vec![0.0; values.len()], 0);
    for tied in order(values).chunk_by(|&a, &b| values[a] == values[b]) {
        tied.iter().for_each(|&index| ranks[index] = below as f64 + (tied.len() + 1) as f64 / 2.0);
        below += tied.len();
    }
    ranks
}

/// A least-squares line.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "the names say it")]
pub struct Line {
    pub slope: f64,
    pub intercept: f64,
    /// Pearson's, unless every height is the same.
    pub correlation: Option<f64>,
}

impl Line {
    /// The line of `y` on `x`, unless every `x` is the same.
    pub fn fit(x: &[f64], y: &[f64]) -> Option<Self> {
        let varies = |values: &[f64]| values.iter().any(|own| (own - values[0]).abs() > 1e-12 * own.abs());
        let (middle, height) = (mean(x.iter().copied())?, mean(y.iter().copied())?);
        let sum = |term: &dyn Fn(f64, f64) -> f64| {
            x.iter().zip(y).map(|(x, y)| term(x - middle, y - height)).sum::<f64>()
        };
        let (xx, xy, yy) = (sum(&|x, _| x * x), sum(&|x, y| x * y), sum(&|_, y| y * y));
        let correlation = varies(y).then(|| (xy / (xx * yy).sqrt()).clamp(-1.0, 1.0));
        varies(x).then(|| Self { slope: xy / xx, intercept: height - xy / xx * middle, correlation })
    }

    /// Its height at `x`.
    pub fn at(self, x: f64) -> f64 {
        self.intercept + self.slope * x
    }

    /// The share of the variance that it explains.
    pub fn r_squared(self) -> Option<f64> {
        self.correlation.map(|r| r * r)
    }
}

/// Spearman's rank correlation.
pub fn spearman(x: &[f64], y: &[f64]) -> Option<f64> {
    Line::fit(&ranks(x), &ranks(y))?.correlation
}

/// Student's 95% interval for the mean of values between −1 and 1. If all are the same, it reaches 3/n each
/// way, which is how often something unseen could still happen.
pub fn mean_interval(values: &[f64]) -> Option<[f64; 2]> {
    let (middle, n) = (mean(values.iter().copied())?, values.len() as f64);
    let error = (values.iter().map(|own| (own - middle).powi(2)).sum::<f64>() / (n - 1.0) / n).sqrt();
    let t = StudentsT::new(0.0, 1.0, n - 1.0).ok()?.inverse_cdf(0.975);
    let reach = if error > 1e-12 { t * error } else { 3.0 / n };
    Some([middle - reach, middle + reach].map(|end| end.clamp(-1.0, 1.0)))
}

/// The chance that a positive scores higher than a negative, with half for a tie.
pub fn auroc(scores: &[f64], is_positive: &[bool]) -> Option<f64> {
    let ranks: Vec<_> = ranks(scores).into_iter().zip(is_positive).filter(|own| *own.1).collect();
    let (positives, negatives) = (ranks.len() as f64, (scores.len() - ranks.len()) as f64);
    let wins = ranks.iter().map(|(rank, _)| rank).sum::<f64>() - positives * (positives + 1.0) / 2.0;
    (positives * negatives > 0.0).then(|| wins / (positives * negatives))
}

/// The standard normal quantile of an accuracy over `n` items, kept half an item away from 0 and 1.
pub fn probit(accuracy: f64, n: usize) -> f64 {
    Normal::standard().inverse_cdf(accuracy.clamp(0.5 / n as f64, 1.0 - 0.5 / n as f64))
}

/// The share that has this probit.
pub fn from_probit(value: f64) -> f64 {
    Normal::standard().cdf(value)
}

/// The answers whose confidence is in one tenth of its range.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bin {
    /// How many there are.
    pub n: usize,
    /// How many are right.
    pub right: usize,
    /// The sum of their confidences.
    pub confidence: f64,
}

fn tenth(confidence: f64) -> usize {
    ((confidence * 10.0).ceil() as usize).clamp(1, 10) - 1
}

/// The ten bins of a reliability diagram. Each includes its upper end.
pub fn reliability(confidences: &[f64], is_right: &[bool]) -> [Bin; 10] {
    let mut bins = [Bin::default(); 10];
    for (&confidence, &is_right) in confidences.iter().zip(is_right) {
        let bin = &mut bins[tenth(confidence)];
        *bin = Bin {
            n: bin.n + 1,
            right: bin.right + usize::from(is_right),
            confidence: bin.confidence + confidence,
        };
    }
    bins
}

/// The expected calibration error of bins that are not all empty.
pub fn calibration_error(bins: &[Bin]) -> f64 {
    let gaps: f64 = bins.iter().map(|bin| (bin.right as f64 - bin.confidence).abs()).sum();
    gaps / bins.iter().map(|bin| bin.n).sum::<usize>() as f64
}

/// The mean [`calibration_error`] of a calibrated model that gives answers with these confidences.
pub fn calibration_error_by_chance(confidences: &[f64]) -> f64 {
    let gap = |bin: usize| {
        let members = || confidences.iter().copied().filter(move |&confidence| tenth(confidence) == bin);
        let (expected, chances) = (members().sum::<f64>(), distribution(members().map(|sure| (1, sure))));
        chances
            .iter()
            .enumerate()
            .map(|(right, chance)| chance * (right as f64 - expected).abs())
            .sum::<f64>()
    };
    (0..10).map(gap).sum::<f64>() / confidences.len() as f64
}
