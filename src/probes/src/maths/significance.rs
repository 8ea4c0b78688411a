//! Tests of whether a figure could be chance. Every p-value is two-sided, or twice its one tail.

use brittle_base::draw::Draws;
use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

use super::statistics::{Line, mean, ranks};

/// For up to this many points, the permutation test tries every order.
const MAX_ENUMERATED: usize = 8;
/// For more points, it tries this many random orders.
const SHUFFLES: usize = 1999;
/// The sign-flip test rounds each size to a whole number of steps, of which the largest has this many.
const SIGN_FLIP_STEPS: f64 = 60.0;
/// A smaller difference is taken for a rounding error.
const TINY: f64 = 1e-9;
/// No chance is allowed below this, because subnormal numbers are very slow.
const SMALLEST_CHANCE: f64 = 1e-200;

/// The permutation test of a correlation: the share of the orders of `y` whose correlation with `x` is at
/// least as large in size as the observed one.
pub fn permutation_p(x: &[f64], y: &[f64]) -> f64 {
    let mean_x = mean(x.iter().copied()).unwrap_or(0.0);
    // Reordering `y` changes no variance, so the covariance ranks the orders as the correlation does.
    let covariance = |y: &[f64]| x.iter().zip(y).map(|(x, y)| (x - mean_x) * y).sum::<f64>().abs();
    let observed = covariance(y) * (1.0 - TINY);
    let is_exact = y.len() <= MAX_ENUMERATED;
    let orders = if is_exact { (1..=y.len()).product() } else { SHUFFLES };
    let mut rng = Draws::new(0, "", "permutation");
    let mut as_large = 0;
    for order in 0..orders {
        // The digits of an order's number, in the factorial base, are the choices of a Fisher–Yates shuffle.
        let mut shuffled = y.to_vec();
        let mut digits = order;
        for length in 2..=y.len() {
            shuffled.swap(length - 1, if is_exact { digits % length } else { rng.below(length) });
            digits /= length;
        }
        as_large += usize::from(covariance(&shuffled) >= observed);
    }
    // Among random orders the observed one counts too, so that p is never zero.
    let observed_order = usize::from(!is_exact);
    (as_large + observed_order) as f64 / (orders + observed_order) as f64
}

/// The chance of each sum, from zero up, of independent terms. A term `(size, chance)` is `size` with that
/// chance, and otherwise zero.
pub(super) fn distribution_of_sum(terms: impl IntoIterator<Item = (usize, f64)>) -> Vec<f64> {
    let mut chances = vec![1.0];
    for (size, chance) in terms.into_iter().filter(|&(size, _)| size > 0) {
        chances.resize(chances.len() + size, 0.0);
        for sum in (0..chances.len()).rev() {
            let before_term = sum.checked_sub(size).map_or(0.0, |smaller| chances[smaller]);
            chances[sum] = (chances[sum] * (1.0 - chance) + before_term * chance).max(SMALLEST_CHANCE);
        }
    }
    chances
}

/// Fisher's exact test of a sum of independent items' values being above zero, by flipping their signs.
pub fn sign_flip_p(values: &[f64]) -> f64 {
    let largest = values.iter().fold(TINY, |largest, value| value.abs().max(largest));
    let size = |value: &f64| {
        if largest > TINY { (value.abs() / largest * SIGN_FLIP_STEPS).round() as usize } else { 0 }
    };
    let positive: usize = values.iter().filter(|&&value| value > 0.0).map(size).sum();
    let chances = distribution_of_sum(values.iter().map(|value| (size(value), 0.5)));
    (2.0 * chances[positive..].iter().sum::<f64>()).min(1.0)
}

/// The exact test of `successes` being as many as independent trials with these `chances` would give.
pub fn poisson_binomial_p(successes: usize, chances: &[f64]) -> f64 {
    let distribution = distribution_of_sum(chances.iter().map(|&chance| (1, chance)));
    let [below, above] =
        [&distribution[..=successes], &distribution[successes..]].map(|tail| tail.iter().sum::<f64>());
    (2.0 * below.min(above)).min(1.0)
}

/// The jackknife's test of an estimate being above zero, given what it is without each of two or more
/// groups of items in turn.
pub fn jackknife_p(without_each: &[f64]) -> f64 {
    let mean_estimate = mean(without_each.iter().copied()).unwrap_or(0.0);
    let groups = without_each.len() as f64;
    let squared_deviations: f64 =
        without_each.iter().map(|estimate| (estimate - mean_estimate).powi(2)).sum();
    let Ok(student) = StudentsT::new(0.0, 1.0, groups - 1.0) else { return 1.0 };
    let standard_error = (squared_deviations * (groups - 1.0) / groups).sqrt().max(TINY);
    (2.0 * student.sf(mean_estimate / standard_error)).min(1.0)
}

/// The Mann–Whitney test of whether the positives score as the others do. It takes the normal approximation
/// with the correction for ties, whose z is `r · √(n − 1)` for the correlation `r` between the
/// ranks and the groups.
pub fn mann_whitney_p(scores: &[f64], is_positive: &[bool]) -> f64 {
    let groups: Vec<_> = is_positive.iter().map(|&is_positive| f64::from(is_positive)).collect();
    let correlation = Line::fit(&ranks(scores), &groups).and_then(|line| line.correlation);
    correlation.map_or(1.0, |r| 2.0 * Normal::standard().sf(r.abs() * (scores.len() as f64 - 1.0).sqrt()))
}
