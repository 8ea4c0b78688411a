//! Tests whether two domains need different rules.
//!
//! One linear model is fitted to both. If they follow one rule, nothing but noise pulls its weights one way
//! in the first domain and the opposite way in the second. Shuffling the rows between the domains shows how
//! much noise pulls, with no further model to fit. Their models' disagreement would not do as a test, since
//! domains with one rule but different inputs also disagree more than shuffled ones.

use brittle_probes::maths::statistics::probabilities;
use brittle_tensors::{TensorRng, matrix};
use burn::tensor::Device;

use crate::methods::{Fitted, read};
use crate::scores::average;

const SHUFFLES: usize = 99;

/// How hard a pair's domains pull a model's weights against each other, in standard deviations.
pub struct Conflict {
    observed: f64,
    /// The same for each shuffle of the rows between the two domains.
    shuffled: Vec<f64>,
}

impl Conflict {
    /// `model` was fitted to `rows`, which start with `first_size` of the first domain.
    pub fn measure(model: &Fitted, rows: &[usize], first_size: usize, rng: &mut TensorRng) -> Self {
        let memberships = memberships(rows.len(), first_size, rng);
        let opposition = opposition(model, rows, memberships, &rng.device);
        let mean = average(opposition.iter().copied());
        let variance = average(opposition.iter().map(|value| (value - mean).powi(2)));
        let deviation = variance.sqrt().max(f64::MIN_POSITIVE);
        let standardise = |value: &f64| (value - mean) / deviation;
        Self {
            observed: standardise(&opposition[0]),
            shuffled: opposition[1..].iter().map(standardise).collect(),
        }
    }

    /// How often a shuffle gives as much conflict in any of the `pairs`, which allows for their number.
    pub fn p_among(&self, pairs: &[Self]) -> f64 {
        let is_reached = |&shuffle: &usize| pairs.iter().any(|pair| pair.shuffled[shuffle] >= self.observed);
        (1 + (0..SHUFFLES).filter(is_reached).count()) as f64 / (SHUFFLES + 1) as f64
    }
}

/// A matrix of `[SHUFFLES + 2, rows]`, with a one for each row that counts as the first domain's: in truth,
/// then under each shuffle, and last with every row, which gives both domains' pull together.
fn memberships(rows: usize, first_size: usize, rng: &mut TensorRng) -> Vec<f32> {
    let positions = (0..rows).chain((0..SHUFFLES).flat_map(|_| rng.order(rows)));
    let mut memberships: Vec<_> = positions.map(|position| f32::from(position < first_size)).collect();
    memberships.extend(vec![1.0; rows]);
    memberships
}

/// Minus the dot product of the two domains' gradients, for the true domains and then for each shuffle.
fn opposition(model: &Fitted, rows: &[usize], memberships: Vec<f32>, device: &Device) -> Vec<f64> {
    let width = model.encoder.width;
    let memberships = matrix(memberships, rows.len(), device);
    let x = matrix(model.encoder.encode(rows), width, device);
    let answers = model.answers(rows);
    let shares: Vec<_> = answers.iter().map(|answer| probabilities(&answer.logits)).collect();
    let classes = shares[0].len();
    // With two classes, the errors of one are those of the other with their sign turned.
    let first_class = usize::from(classes == 2);

    let mut opposition = vec![0.0; SHUFFLES + 1];
    for class in first_class..classes {
        let errors = answers
            .iter()
            .zip(&shares)
            .map(|(answer, shares)| f32::from(answer.gold == class) - shares[class] as f32);
        let row_gradients = x.clone() * matrix(errors.collect(), 1, device); // [rows, width]
        let gradients = read(memberships.clone().matmul(row_gradients)); // [SHUFFLES + 2, width]
        let (of_first_domains, of_both) = gradients.split_at((SHUFFLES + 1) * width);
        for (total, of_first) in opposition.iter_mut().zip(of_first_domains.chunks(width)) {
            let products =
                of_first.iter().zip(of_both).map(|(first, both)| f64::from(first * (both - first)));
            *total -= products.sum::<f64>();
        }
    }
    opposition
}
