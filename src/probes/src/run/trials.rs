//! Selections of a run's trials, and the matrices and folds that are made of them.

use std::collections::BTreeMap;

use super::ProbedTrial;
use crate::maths::Vectors;
use crate::maths::linear::vectors;

/// The folds of every cross-validation. An item's fold is its index modulo this, under every condition.
pub const FOLDS: usize = 5;

/// A trial with the index of its item.
#[derive(Clone, Copy)]
pub struct ItemTrial<'a> {
    pub item: usize,
    pub trial: &'a ProbedTrial,
}

/// The trials of one condition that a probe can use.
pub struct TrialSet<'a> {
    pub condition: usize,
    pub trials: Vec<ItemTrial<'a>>,
}

/// One layer of each trial. There must be at least one trial, and all must have features.
pub fn layer(trials: &[ItemTrial], layer: usize) -> Vectors {
    vectors(trials.iter().map(|ItemTrial { trial, .. }| &trial.layers[layer][..]))
}

/// The last [`layer`] of each trial.
pub fn features(trials: &[ItemTrial]) -> Vectors {
    layer(trials, trials[0].trial.layers.len() - 1)
}

/// Each trial's class as an index of the sorted `classes`, or one past them if it is not there.
pub fn labels(trials: &[ItemTrial], classes: &[usize]) -> Vec<usize> {
    let label = |trial: &ProbedTrial| classes.binary_search(&trial.gold?).ok();
    trials.iter().map(|ItemTrial { trial, .. }| label(trial).unwrap_or(classes.len())).collect()
}

/// The trials to test on in one round of cross-validation.
pub fn in_fold<'a>(trials: &[ItemTrial<'a>], fold: usize) -> Vec<ItemTrial<'a>> {
    trials.iter().copied().filter(|trial| trial.item % FOLDS == fold).collect()
}

/// The trials to fit on in that round.
pub fn outside_fold<'a>(trials: &[ItemTrial<'a>], fold: usize) -> Vec<ItemTrial<'a>> {
    trials.iter().copied().filter(|trial| trial.item % FOLDS != fold).collect()
}

/// What always giving the commonest right answer would earn on these trials.
pub fn majority(trials: &[ItemTrial]) -> f64 {
    let mut counts = BTreeMap::<_, usize>::new();
    for ItemTrial { trial, .. } in trials {
        *counts.entry(trial.gold).or_default() += 1;
    }
    counts.into_values().max().unwrap_or(0) as f64 / trials.len() as f64
}
