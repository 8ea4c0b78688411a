//! What an item's nearest neighbours among remembered ones say of it.

use std::collections::{BTreeMap, BTreeSet};

use super::linear::{Principal, Vectors, directions, inner};
use super::statistics::{order, probabilities};

/// The temperature of AdaNPC's vote.
const TEMPERATURE: f64 = 0.1;
/// SAGE's latent width and neighbours.
const LATENT: usize = 32;
const NEAREST: usize = 25;

/// AdaNPC's class for each test item in turn.
///
/// The voters are the square root of the labelled memory, and at most as many as a class has on average, so
/// that one class can fill their seats. Among k classes the winner always has 1/k of the vote; an item
/// joins the memory if its winner has come at least half of the way from there to all of it.
pub fn adanpc(memory: &Vectors, labels: &[usize], tests: &Vectors) -> Vec<usize> {
    let tests = directions(tests.clone());
    let (to_memory, to_tests) = (inner(&directions(memory.clone()), &tests), inner(&tests, &tests));
    let classes = BTreeSet::from_iter(labels).len();
    let seats = labels.len().isqrt().min(labels.len() / classes);
    let admission = (1.0 + 1.0 / classes as f64) / 2.0;
    let (mut labels, mut admitted) = (labels.to_vec(), Vec::<usize>::new());
    let answer = |test: usize| {
        let later = admitted.iter().map(|&own| to_tests[(own, test)]);
        let likeness: Vec<f64> = to_memory.column(test).iter().copied().chain(later).collect();
        let voters: Vec<_> = order(&likeness).into_iter().rev().take(seats).collect();
        let weights = probabilities(&Vec::from_iter(voters.iter().map(|&own| likeness[own] / TEMPERATURE)));
        let mut votes = BTreeMap::<usize, f64>::new();
        voters
            .iter()
            .zip(weights)
            .for_each(|(&own, weight)| *votes.entry(labels[own]).or_default() += weight);
        let (class, share) =
            votes.into_iter().rev().max_by(|a, b| a.1.total_cmp(&b.1)).expect("the memory has an item");
        if share >= admission {
            labels.push(class);
            admitted.push(test);
        }
        class
    };
    (0..tests.ncols()).map(answer).collect()
}

/// Each test item's distance to its nearest remembered one, with all at length one.
pub fn nearest_distances(memory: &Vectors, tests: &Vectors) -> Vec<f64> {
    let likeness = inner(&directions(memory.clone()), &directions(tests.clone()));
    likeness.column_iter().map(|own| (2.0 - 2.0 * own.max()).max(0.0).sqrt()).collect()
}

/// A linear autoencoder, with the latents of the items that it was fitted on.
pub struct Familiar {
    coder: Principal,
    latents: Vectors,
}

impl Familiar {
    /// Unless the items do not vary. With few of them, the latent is narrower and the neighbours are fewer.
    pub fn fit(x: &Vectors) -> Option<Self> {
        let coder = Principal::fit(x, LATENT.min(x.ncols() / 4).min(x.nrows() / 2).max(1))?;
        Some(Self { latents: coder.encode(x).0, coder })
    }

    /// For each item, its mean L1 distance to the nearest latents, and its reconstruction error.
    pub fn strangeness(&self, x: &Vectors) -> Vec<[f64; 2]> {
        let ((latents, errors), count) =
            (self.coder.encode(x), NEAREST.min(self.latents.ncols().div_ceil(4)));
        let (width, known) = (latents.nrows(), self.latents.as_slice());
        let distance = |own: &[f64]| {
            let apart = |other: &[f64]| own.iter().zip(other).map(|(a, b)| (a - b).abs()).sum::<f64>();
            let mut all: Vec<_> = known.chunks(width).map(apart).collect();
            all.sort_by(f64::total_cmp);
            all[..count].iter().sum::<f64>() / count as f64
        };
        latents.as_slice().chunks(width).zip(errors).map(|(own, error)| [distance(own), error]).collect()
    }
}

/// The geometric mean, over three measures, of the share of `usual` values that are at least as large.
/// The item counts as one of them, so that no share is zero.
pub fn sage(measures: [f64; 3], usual: &[[f64; 3]]) -> f64 {
    let share = |at: usize| {
        (1 + usual.iter().filter(|own| own[at] >= measures[at]).count()) as f64 / (1 + usual.len()) as f64
    };
    (share(0) * share(1) * share(2)).cbrt()
}
