//! Whether a measure follows accuracy over a run's conditions by more than chance would have it.
//!
//! Conditions share their items, and a sweep's also share their edits, so that chance alone can draw a steady
//! trend. A correlation is therefore clear only if few orders of the conditions match it, and both of its
//! sides hold up when the items are resampled.

use brittle_eval::probe::MIN_CONDITIONS;

use crate::maths::significance::{jackknife_p, permutation_p, sign_flip_p};
use crate::maths::statistics::{mean, order, ranks, spearman};
use crate::run::{FOLDS, ItemTrial, ProbedRun, outside_fold};

/// The most conditions that are measured again for the jackknife, since measuring can be slow.
const MAX_REMEASURED: usize = 6;

/// A measure of some trials. If it depends on their number, it takes only as many as the
/// second argument says.
pub type Measure<'a> = &'a dyn Fn(&[ItemTrial], usize) -> Option<f64>;

/// Spearman's correlation between a measure and accuracy.
#[derive(Clone, Copy)]
pub struct Correlation {
    pub rho: f64,
    /// The largest p-value of its tests.
    pub p: f64,
}

impl Correlation {
    /// Tests the `values` that `measure` gave for some perturbed `sets`, if there are enough
    /// and both sides vary.
    pub fn test(run: &ProbedRun, sets: &[&[ItemTrial]], values: &[f64], measure: Measure) -> Option<Self> {
        let scores: Vec<_> = sets.iter().map(|trials| run.score(trials)).collect();
        let rho = spearman(values, &scores).filter(|_| sets.len() >= MIN_CONDITIONS)?;
        let mut p = permutation_p(&ranks(values), &ranks(&scores));
        // Domains have items of their own, so their order alone is a fair test.
        if !run.has_domains {
            p = p.max(accuracy_trend_p(run, sets, &contrast(values, rho)));
            p = p.max(measure_trend_p(sets, &scores, rho, measure).unwrap_or(1.0));
        }
        Some(Self { rho, p })
    }
}

/// Weights that sum to zero. They rise with `values` if `rho` is positive, and fall with them otherwise.
fn contrast(values: &[f64], rho: f64) -> Vec<f64> {
    let mean_rank = (values.len() + 1) as f64 / 2.0;
    ranks(values).iter().map(|rank| (rank - mean_rank) * rho.signum()).collect()
}

/// Tests whether items are right more often under the sets that have the greater weights.
fn accuracy_trend_p(run: &ProbedRun, sets: &[&[ItemTrial]], weights: &[f64]) -> f64 {
    let mut outcomes_by_item = vec![Vec::new(); run.items.len()];
    for (trials, &weight) in sets.iter().zip(weights) {
        for trial in *trials {
            outcomes_by_item[trial.item].push((weight, f64::from(run.succeeds(trial))));
        }
    }
    let item_trend = |outcomes: &Vec<(f64, f64)>| {
        let item_mean = mean(outcomes.iter().map(|&(_, success)| success))?;
        Some(outcomes.iter().map(|(weight, success)| weight * (success - item_mean)).sum::<f64>())
    };
    let trends: Vec<_> = outcomes_by_item.iter().filter_map(item_trend).collect();
    sign_flip_p(&trends)
}

/// Tests whether the measure still moves with the sets' `scores` when each fold of the items
/// is left out in turn.
fn measure_trend_p(sets: &[&[ItemTrial]], scores: &[f64], rho: f64, measure: Measure) -> Option<f64> {
    // A few sets are picked at even steps, from the lowest score to the highest.
    let by_score = order(scores);
    let count = sets.len().min(MAX_REMEASURED);
    let picked: Vec<_> = (0..count).map(|step| by_score[step * (sets.len() - 1) / (count - 1)]).collect();
    let picked_scores: Vec<_> = picked.iter().map(|&set| scores[set]).collect();
    let weights = contrast(&picked_scores, rho);
    let trend_without = |fold: usize| {
        let remaining: Vec<_> = picked.iter().map(|&set| outside_fold(sets[set], fold)).collect();
        let fewest = remaining.iter().map(Vec::len).min().filter(|&fewest| fewest > 0)?;
        remaining.iter().zip(&weights).map(|(trials, weight)| Some(weight * measure(trials, fewest)?)).sum()
    };
    let trends: Vec<f64> = (0..FOLDS).map(trend_without).collect::<Option<_>>()?;
    Some(jackknife_p(&trends))
}
