//! Whether a measure follows accuracy over a run's conditions by more than chance would have it.
//!
//! Conditions share their items, and a sweep's also share their edits, so that chance alone can draw a steady
//! trend. A correlation is therefore clear only if few orders of the conditions match it, and both of its
//! sides hold up when the items are resampled.

use brittle_eval::probe::MIN_CONDITIONS;

use crate::maths::significance::{jackknife_p, permutation_p, sign_flip_p};
use crate::maths::statistics::{mean, order, ranks, spearman};
use crate::study::{FOLDS, ProbedRun, Trials, split};

/// The most conditions that a measure is taken of again, which can be slow.
const REMEASURED: usize = 6;

/// A measure of some trials. One that depends on their number takes only as many as the second argument.
pub type Measure<'a> = &'a dyn Fn(&Trials, usize) -> Option<f64>;

/// Spearman's, with the largest p-value of its tests.
#[derive(Clone, Copy)]
pub struct Correlation {
    pub rho: f64,
    pub p: f64,
}

impl Correlation {
    /// Of the `values` that `measure` gave for some perturbed `sets`, if there are enough and both sides vary.
    pub fn test(study: &ProbedRun, sets: &[&Trials], values: &[f64], measure: Measure) -> Option<Self> {
        let shares = Vec::from_iter(sets.iter().map(|trials| study.share(trials)));
        let rho = spearman(values, &shares).filter(|_| sets.len() >= MIN_CONDITIONS)?;
        let mut p = permutation_p(&ranks(values), &ranks(&shares));
        // Domains have items of their own, so their order alone is a fair test.
        if !study.has_domains {
            p = p.max(accuracy_trend_p(study, sets, &contrast(values, rho)));
            p = p.max(measure_trend_p(sets, &shares, rho, measure).unwrap_or(1.0));
        }
        Some(Self { rho, p })
    }
}

/// Weights that sum to zero, and rise with `values` if `rho` is positive.
fn contrast(values: &[f64], rho: f64) -> Vec<f64> {
    ranks(values).iter().map(|rank| (rank - (values.len() + 1) as f64 / 2.0) * rho.signum()).collect()
}

/// Whether items are right more often under the sets that have the greater weights.
fn accuracy_trend_p(study: &ProbedRun, sets: &[&Trials], weights: &[f64]) -> f64 {
    let mut outcomes = vec![Vec::new(); study.items.len()];
    for (trials, &weight) in sets.iter().zip(weights) {
        trials.iter().for_each(|trial| outcomes[trial.0].push((weight, f64::from(study.holds(trial)))));
    }
    let trend = |outcomes: &Vec<(f64, f64)>| {
        let usual = mean(outcomes.iter().map(|&(_, holds)| holds))?;
        Some(outcomes.iter().map(|(weight, holds)| weight * (holds - usual)).sum::<f64>())
    };
    sign_flip_p(&Vec::from_iter(outcomes.iter().filter_map(trend)))
}

/// Whether the measure still moves with the shares when each fold of the items is left out in turn.
fn measure_trend_p(sets: &[&Trials], shares: &[f64], rho: f64, measure: Measure) -> Option<f64> {
    let (by_share, taken) = (order(shares), sets.len().min(REMEASURED));
    let spread = Vec::from_iter((0..taken).map(|step| by_share[step * (sets.len() - 1) / (taken - 1)]));
    let weights = contrast(&Vec::from_iter(spread.iter().map(|&set| shares[set])), rho);
    let trend = |fold: usize| {
        let rest = Vec::from_iter(spread.iter().map(|&set| split(sets[set], fold).0));
        let count = rest.iter().map(Vec::len).min().filter(|&count| count > 0)?;
        rest.iter().zip(&weights).map(|(trials, weight)| Some(weight * measure(trials, count)?)).sum()
    };
    Some(jackknife_p(&(0..FOLDS).map(trend).collect::<Option<Vec<f64>>>()?))
}
