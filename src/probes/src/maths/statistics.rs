//! Summaries of lists of numbers. One that is undefined for its input is `None`.

use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

pub fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.into_iter().fold((0.0, 0), |(sum, count), value| (sum + value, count + 1));
    (count > 0).then(|| sum / f64::from(count))
}

/// The index of the first of the largest values.
pub fn argmax(values: &[f64]) -> usize {
    (0..values.len()).fold(0, |best, index| if values[index] > values[best] { index } else { best })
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

/// Shannon's entropy, in nats.
pub fn entropy(probabilities: &[f64]) -> f64 {
    probabilities.iter().filter(|&&p| p > 0.0).map(|p| -p * p.ln()).sum()
}

/// The indices of `values`, from the smallest value up.
pub fn order(values: &[f64]) -> Vec<usize> {
    let mut order: Vec<_> = (0..values.len()).collect();
    order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    order
}

/// The rank of each value, counting from 1. Ties share their mean rank.
pub fn ranks(values: &[f64]) -> Vec<f64> {
    let mut ranks = vec![0.0; values.len()];
    let mut below = 0;
    for tied in order(values).chunk_by(|&a, &b| values[a] == values[b]) {
        tied.iter().for_each(|&index| ranks[index] = below as f64 + (tied.len() + 1) as f64 / 2.0);
        below += tied.len();
    }
    ranks
}

/// A least-squares line.
#[derive(Clone, Copy, Debug)]
pub struct Line {
    pub slope: f64,
    pub intercept: f64,
    /// Pearson's correlation, unless every `y` is the same.
    pub correlation: Option<f64>,
}

impl Line {
    /// The line of `y` on `x`, unless every `x` is the same.
    pub fn fit(x: &[f64], y: &[f64]) -> Option<Self> {
        let varies =
            |values: &[f64]| values.iter().any(|value| (value - values[0]).abs() > 1e-12 * value.abs());
        let mean_x = mean(x.iter().copied())?;
        let mean_y = mean(y.iter().copied())?;
        let deviations = x.iter().zip(y).map(|(x, y)| (x - mean_x, y - mean_y));
        let sum_xx: f64 = deviations.clone().map(|(x, _)| x * x).sum();
        let sum_xy: f64 = deviations.clone().map(|(x, y)| x * y).sum();
        let sum_yy: f64 = deviations.map(|(_, y)| y * y).sum();
        let correlation = varies(y).then(|| (sum_xy / (sum_xx * sum_yy).sqrt()).clamp(-1.0, 1.0));
        let slope = sum_xy / sum_xx;
        varies(x).then_some(Self { slope, intercept: mean_y - slope * mean_x, correlation })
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
    let centre = mean(values.iter().copied())?;
    let n = values.len() as f64;
    let variance = values.iter().map(|value| (value - centre).powi(2)).sum::<f64>() / (n - 1.0);
    let standard_error = (variance / n).sqrt();
    let quantile = StudentsT::new(0.0, 1.0, n - 1.0).ok()?.inverse_cdf(0.975);
    let margin = if standard_error > 1e-12 { quantile * standard_error } else { 3.0 / n };
    Some([centre - margin, centre + margin].map(|end| end.clamp(-1.0, 1.0)))
}

/// The area under the ROC curve: the chance that a positive scores higher than a negative,
/// with half for a tie.
pub fn auroc(scores: &[f64], is_positive: &[bool]) -> Option<f64> {
    let ranked = ranks(scores).into_iter().zip(is_positive);
    let positive_ranks: Vec<_> =
        ranked.filter_map(|(rank, is_positive)| is_positive.then_some(rank)).collect();
    let positives = positive_ranks.len() as f64;
    let negatives = (scores.len() - positive_ranks.len()) as f64;
    // The positives' ranks among themselves sum to n(n + 1)/2. Anything more comes from negatives below them.
    let wins = positive_ranks.iter().sum::<f64>() - positives * (positives + 1.0) / 2.0;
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
