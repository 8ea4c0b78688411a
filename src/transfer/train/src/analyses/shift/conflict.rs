//! Tests whether two domains need different rules.
//!
//! One linear model is fitted to both. If they follow one rule, nothing but noise pulls its weights one way in
//! the first domain and the opposite way in the second. Shuffling the rows between the domains shows how much
//! noise pulls, with no further model to fit. Their models' disagreement would not do as a test, since
//! domains with one rule but different inputs also disagree more than shuffled ones.

use brittle_labs_train::dice::{TensorRng, matrix};
use brittle_probes::maths::statistics::probabilities;

use crate::Fitted;
use crate::methods::read;
use crate::scores::average;

const SHUFFLES: usize = 99;

/// How hard a pair's domains pull against each other, in standard deviations: as they are, and then shuffled.
pub struct Conflict(Vec<f64>);

impl Conflict {
    /// `model` was fitted to `rows`, which start with `first_size` of the first domain.
    pub fn measure(model: &Fitted, rows: &[usize], first_size: usize, dice: &mut TensorRng) -> Self {
        let orders =
            [Vec::from_iter(0..rows.len())].into_iter().chain((0..SHUFFLES).map(|_| dice.order(rows.len())));
        let mut members = Vec::from_iter(orders.flatten().map(|place| f32::from(place < first_size)));
        // The last line of the product is then both domains' pull.
        members.extend(vec![1.0; rows.len()]);
        let width = model.encoder.width;
        let (members, x) = (
            matrix(members, rows.len(), &dice.device),
            matrix(model.encoder.encode(rows), width, &dice.device),
        );

        let answers = model.answers(rows);
        let shares = Vec::from_iter(answers.iter().map(|answer| probabilities(&answer.logits)));
        let mut opposition = vec![0.0; SHUFFLES + 1];
        // With two classes, one's errors are the other's turned round.
        for class in usize::from(shares[0].len() == 2)..shares[0].len() {
            let errors = answers
                .iter()
                .zip(&shares)
                .map(|(answer, shares)| f32::from(answer.gold == class) - shares[class] as f32);
            let pulls = read(members.clone().matmul(x.clone() * matrix(errors.collect(), 1, &dice.device)));
            let (firsts, both) = pulls.split_at((SHUFFLES + 1) * width);
            for (total, first) in opposition.iter_mut().zip(firsts.chunks(width)) {
                *total -= first
                    .iter()
                    .zip(both)
                    .map(|(first, both)| f64::from(first * (both - first)))
                    .sum::<f64>();
            }
        }
        let mean = average(opposition.iter().copied());
        let deviation =
            average(opposition.iter().map(|value| (value - mean).powi(2))).sqrt().max(f64::MIN_POSITIVE);
        Self(opposition.iter().map(|value| (value - mean) / deviation).collect())
    }

    /// How often a shuffle gives as much conflict in any of `all`, which allows for their number.
    pub fn p_among(&self, all: &[Self]) -> f64 {
        let is_reached = |&shuffle: &usize| all.iter().any(|pair| pair.0[shuffle] >= self.0[0]);
        (1 + (1..=SHUFFLES).filter(is_reached).count()) as f64 / (SHUFFLES + 1) as f64
    }
}
