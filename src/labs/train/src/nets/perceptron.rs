//! Networks that read one row for each example.

use brittle_tensors::TensorRng;
use brittle_tensors::kernels::reference::product;
use brittle_tensors::training::Weights;
use burn::tensor::Tensor;
use burn::tensor::activation::relu;

use super::{Net, Pass, standardize};
use crate::data::Batch;

/// One layer, with no bias.
pub struct LinearNet;

impl Net for LinearNet {
    fn forward(&self, weights: &[Tensor<2>], batch: &Batch) -> Pass {
        Pass::new(batch.x.clone(), &weights[0], None)
    }
}

/// Two layers with no biases, and a square between them.
pub struct Squaring;

impl Net for Squaring {
    fn forward(&self, weights: &[Tensor<2>], batch: &Batch) -> Pass {
        let hidden = product(batch.x.clone(), weights[0].clone());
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
    pub fn weights(self, rng: &mut TensorRng, widths: &[usize]) -> Weights {
        let mut weights = Weights::new();
        for (index, &[inputs, outputs]) in widths.array_windows().enumerate() {
            weights.push(rng.layer(inputs, outputs));
            let is_hidden = index + 2 < widths.len();
            if self.batch_norm && is_hidden {
                weights.push(rng.row(outputs, 1.0));
            }
            weights.push(rng.row(outputs, 0.0));
        }
        weights
    }
}

impl Net for Perceptron {
    fn forward(&self, weights: &[Tensor<2>], batch: &Batch) -> Pass {
        let (hidden, [head, bias]) = weights.split_last_chunk().expect("there is a last layer");
        let mut x = batch.x.clone();
        for layer in hidden.chunks(if self.batch_norm { 3 } else { 2 }) {
            let [matrix, gains @ .., hidden_bias] = layer else {
                unreachable!("a layer has weights and a bias")
            };
            x = product(x, matrix.clone());
            if let [gain] = gains {
                let shape @ [rows, width] = x.dims();
                let group = batch.ghost_size.unwrap_or(rows);
                x = standardize(x.reshape([rows / group, group, width]), 1).reshape(shape) * gain.clone();
            }
            x = relu(x + hidden_bias.clone());
        }
        Pass::new(x, head, Some(bias))
    }
}
