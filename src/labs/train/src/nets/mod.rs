//! The networks, as functions of their weights. A weight with one row is a bias or a gain, and not a layer.

mod perceptron;
mod recurrent;
mod transformer;

use burn::tensor::Tensor;

pub use self::perceptron::{LinearNet, Perceptron, Squaring};
pub use self::recurrent::{Cell, Recurrent};
pub use self::transformer::Transformer;
use crate::data::Batch;

/// Added to a variance. It is PyTorch's default for both batch and layer normalisation.
const EPSILON: f32 = 1e-5;

/// An architecture. Its weights are kept apart, so that it can be run with any weights.
pub trait Net {
    fn forward(&self, weights: &[Tensor<2>], batch: &Batch) -> Pass;
}

/// What a network makes of a batch.
pub struct Pass {
    /// `[answers, width]`, which the last layer reads.
    pub features: Tensor<2>,
    /// `[width, outputs]`: the last layer's weights.
    pub head: Tensor<2>,
    /// `[answers, outputs]`
    pub scores: Tensor<2>,
    /// The attention weights of a transformer's last layer, as `[examples, heads, tokens, tokens]`.
    pub attention: Option<Tensor<4>>,
}

impl Pass {
    /// Finishes a pass by applying the last layer.
    pub fn new(features: Tensor<2>, head: &Tensor<2>, bias: Option<&Tensor<2>>) -> Self {
        let mut scores = features.clone().matmul(head.clone());
        if let Some(bias) = bias {
            scores = scores + bias.clone();
        }
        Self { features, head: head.clone(), scores, attention: None }
    }
}

/// Shifts and scales to mean zero and variance one along a dimension.
pub fn standardize<const D: usize>(x: Tensor<D>, along: usize) -> Tensor<D> {
    let centred = x.clone() - x.mean_dim(along);
    centred.clone() * ((centred.clone() * centred).mean_dim(along) + EPSILON).sqrt().recip()
}
