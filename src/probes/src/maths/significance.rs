//! Tests of whether a figure could be chance. Every p-value is two-sided, or twice its one tail.

use brittle_base::draw::Draws;
use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

use super::statistics::{Line, mean, ranks};

/// Up to this many points, every order is tried.
const MOST_ENUMERATED: usize = 8;
/// Of more, this many random orders are.
const SHUFFLES: usize = 1999;
/// The sign-flip test rounds sizes to this many steps of the largest.
const STEPS: f64 = 60.0;
/// Smaller differences are rounding.
const TINY: f64 = 1e-9;

/// The share of the orders of `y` whose correlation with `x` is at least as large in size as that of its own.
pub fn permutation_p(x: &[f64], y: &[f64]) -> f64 {
    let centre = mean(x.iter().copied()).unwrap_or(0.0);
    let size = |y: &[f64]| x.iter().zip(y).map(|(x, y)| (x - centre) * y).sum::<f64>().abs();
    let (observed, is_exact) = (size(y) * (1.0 - TINY), y.len() <= MOST_ENUMERATED);
    let orders = if is_exact { (1..=y.len()).product() } else { SHUFFLES };
    let mut random = Draws::new(0, "", "permutation");
    let as_large = (0..orders).filter(|&order| {
        // The digits of an order's number, in the factorial base, are Fisher and Yates's choices.
        let (mut shuffled, mut digits) = (y.to_vec(), order);
        for left in 2..=y.len() {
            shuffled.swap(left - 1, if is_exact { digits % left } else { random.below(left) });
            digits /= left;
        }
        size(&shuffled) >= observed
    });
    let itself = usize::from(!is_exact);
    (as_large.count() + itself) as f64 / (orders + itself) as f64
}

/// The chance of each sum, from zero up, of independent terms. Each is its size with its chance, and else zero.
pub fn distribution(terms: impl IntoIterator<Item = (usize, f64)>) -> Vec<f64> {
    let mut chances = vec![1.0];
    for (size, chance) in terms.into_iter().filter(|&(size, _)| size > 0) {
        chances.resize(chances.len() + size, 0.0);
        for sum in (0..chances.len()).rev() {
            let without = sum.checked_sub(size).map_or(0.0, |rest| chances[rest]);
            // Subnormal numbers are very slow.
            chances[sum] = (chances[sum] * (1.0 - chance) + without * chance).max(1e-200);
        }
    }
    chances
}

/// Fisher's exact test of a sum of independent items' values being above zero, by flipping their signs.
pub fn sign_flip_p(values: &[f64]) -> f64 {
    let largest = values.iter().fold(TINY, |largest, value| value.abs().max(largest));
    let size =
        |value: &f64| if largest > TINY { (value.abs() / largest * STEPS).round() as usize } else { 0 };
    let positive: usize = values.iter().filter(|&&value| value > 0.0).map(size).sum();
    let chances = distribution(values.iter().map(|value| (size(value), 0.5)));
    (2.0 * chances[positive..].iter().sum::<f64>()).min(1.0)
}

/// The exact test of `successes` being as many as independent trials with these `chances` would give.
pub fn poisson_binomial_p(successes: usize, chances: &[f64]) -> f64 {
    let all = distribution(chances.iter().map(|&chance| (1, chance)));
    let [below, above] = [&all[..=successes], &all[successes..]].map(|tail| tail.iter().sum::<f64>());
    (2.0 * below.min(above)).min(1.0)
}

/// The jackknife's test of an estimate being above zero, given what it is without each of two or more
/// groups of items in turn.
pub fn jackknife_p(without_each: &[f64]) -> f64 {
    let (middle, groups) = (mean(without_each.iter().copied()).unwrap_or(0.0), without_each.len() as f64);
    let spread: f64 = without_each.iter().map(|estimate| (estimate - middle).powi(2)).sum();
    let Ok(student) = StudentsT::new(0.0, 1.0, groups - 1.0) else { return 1.0 };
    let error = (spread * (groups - 1.0) / groups).sqrt().max(TINY);
    (2.0 * student.sf(middle / error)).min(1.0)
}

/// Mann and Whitney's test of positives scoring as the others do, by the normal law with ties.
pub fn mann_whitney_p(scores: &[f64], is_positive: &[bool]) -> f64 {
    let groups = Vec::from_iter(is_positive.iter().map(|&is_positive| f64::from(is_positive)));
    let correlation = Line::fit(&ranks(scores), &groups).and_then(|line| line.correlation);
    correlation.map_or(1.0, |r| 2.0 * Normal::standard().sf(r.abs() * (scores.len() as f64 - 1.0).sqrt()))
}
