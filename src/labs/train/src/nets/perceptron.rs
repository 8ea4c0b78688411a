//! Networks that read one row for each example.

use burn::tensor::Tensor;
use burn::tensor::activation::relu;

use super::{Net, Pass, Weights, standardize};
use crate::data::Batch;
use crate::dice::TensorRng;

/// One layer, with no bias.
pub struct Linear;

impl Net for Linear {
    fn forward(&self, weights: &[Tensor<2>], batch: &Batch) -> Pass {
        Pass::new(batch.x.clone(), &weights[0], None)
    }
}

/// Two layers with no biases, and a square between them.
pub struct Squaring;

impl Net for Squaring {
    fn forward(&self, weights: &[Tensor<2>], batch: &Batch) -> Pass {
        let hidden = batch.x.clone().matmul(weights[0].clone());
        Pass::new(hidden.clone() * hidden, &weights[1], None)
    }
}

/// Layers with ReLUs between. Each has its weights, a gain if it is normalised, and a bias.
#[derive(Clone, Copy)]
pub struct Perceptron {
    pub batch_norm: bool,
}

impl Perceptron {
    pub const PLAIN: Self = Self { batch_norm: false };

    /// `widths` begin with the inputs and end with the outputs.
    pub fn weights(self, dice: &mut TensorRng, widths: &[usize]) -> Weights {
        let mut weights = Weights::new();
        for (index, pair) in widths.windows(2).enumerate() {
            weights.push(dice.layer(pair[0], pair[1]));
            weights.extend((self.batch_norm && index + 2 < widths.len()).then(|| dice.row(pair[1], 1.0)));
            weights.push(dice.row(pair[1], 0.0));
        }
        weights
    }
}

impl Net for Perceptron {
    fn forward(&self, weights: &[Tensor<2>], batch: &Batch) -> Pass {
        let (hidden, [head, bias]) = weights.split_last_chunk().expect("there is a last layer");
        let layer = |x: Tensor<2>, own: &[Tensor<2>]| {
            let mut x = x.matmul(own[0].clone());
            if self.batch_norm {
                let shape @ [rows, width] = x.dims();
                let ghost = batch.ghost.unwrap_or(rows);
                x = standardize(x.reshape([rows / ghost, ghost, width]), 1).reshape(shape) * own[1].clone();
            }
            relu(x + own[own.len() - 1].clone())
        };
        let features = hidden.chunks(2 + usize::from(self.batch_norm)).fold(batch.x.clone(), layer);
        Pass::new(features, head, Some(bias))
    }
}
