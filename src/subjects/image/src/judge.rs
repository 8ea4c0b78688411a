//! From a model's logits to its answer.

use serde::{Deserialize, Serialize};

use crate::result::ImageTrial;

/// How answers are found, and which of them each label is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct AnswerRule {
    /// The model's outputs for each possible answer; none if each output is an answer.
    pub groups: Vec<Vec<usize>>,
    /// The answer that each of the album's classes is; none without labels.
    pub labels: Vec<usize>,
}

impl AnswerRule {
    /// The answer that a label is.
    pub fn gold(&self, label: Option<usize>) -> Option<usize> {
        self.labels.get(label?).copied()
    }

    /// A logit for each answer. A group's is the logarithm of its outputs' mean exponential, so that
    /// groups are compared by their mean probability, as Geirhos et al. do.
    pub fn scores(&self, logits: &[f32]) -> Vec<f32> {
        let pooled = |group: &Vec<usize>| {
            let largest = group.iter().map(|&output| logits[output]).fold(f32::MIN, f32::max);
            let sum: f32 = group.iter().map(|&output| (logits[output] - largest).exp()).sum();
            largest + (sum / group.len() as f32).ln()
        };
        if self.groups.is_empty() { logits.to_vec() } else { self.groups.iter().map(pooled).collect() }
    }

    /// The weight of each logit in a sum of [`scores`](Self::scores) with these weights, near `logits`.
    pub fn spread(&self, logits: &[f32], weights: Vec<f32>) -> Vec<f32> {
        if self.groups.is_empty() {
            return weights;
        }
        let mut spread = vec![0.0; logits.len()];
        for (group, weight) in self.groups.iter().zip(weights) {
            let shares = probabilities(&Vec::from_iter(group.iter().map(|&output| logits[output])));
            group.iter().zip(shares).for_each(|(&output, share)| spread[output] += weight * share);
        }
        spread
    }
}

/// The softmax of `scores`.
pub fn probabilities(scores: &[f32]) -> Vec<f32> {
    let largest = scores.iter().copied().fold(f32::MIN, f32::max);
    let weights: Vec<f32> = scores.iter().map(|score| (score - largest).exp()).collect();
    let total: f32 = weights.iter().sum();
    weights.iter().map(|weight| weight / total).collect()
}

impl ImageTrial {
    /// The first of the best answers. Without a `target`, that answer is the target.
    pub fn of(scores: &[f32], target: Option<usize>) -> Self {
        let answer =
            (0..scores.len()).fold(0, |best, own| if scores[own] > scores[best] { own } else { best });
        let shares = probabilities(scores);
        Self {
            answer,
            confidence: shares[answer],
            target: shares[target.unwrap_or(answer)],
            edit: None,
            rival: None,
        }
    }
}
