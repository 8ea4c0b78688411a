//! The networks, as functions of their weights. A weight with one row is a bias or a gain, and not a layer.

mod perceptron;
mod recurrent;
mod transformer;

use burn::tensor::Tensor;

pub use self::perceptron::{Linear, Perceptron, Squaring};
pub use self::recurrent::{Cell, Recurrent};
pub use self::transformer::Transformer;
use crate::data::Batch;
pub use crate::descent::Weights;

/// PyTorch's, for both kinds of normalisation.
const EPSILON: f32 = 1e-5;

pub trait Net {
    fn forward(&self, weights: &[Tensor<2>], batch: &Batch) -> Pass;
}

/// What a network makes of a batch.
pub struct Pass {
    /// `[answers, width]`, which the last layer reads.
    pub features: Tensor<2>,
    /// That layer: `[width, outputs]`.
    pub head: Tensor<2>,
    /// `[answers, outputs]`
    pub scores: Tensor<2>,
    /// A transformer's last, as `[examples, heads, tokens, tokens]`.
    pub attention: Option<Tensor<4>>,
}

impl Pass {
    pub fn new(features: Tensor<2>, head: &Tensor<2>, bias: Option<&Tensor<2>>) -> Self {
        let scores = bias.into_iter().cloned().fold(features.clone().matmul(head.clone()), Tensor::add);
        Self { features, head: head.clone(), scores, attention: None }
    }
}

/// To mean zero and variance one along a dimension.
pub fn standardize<const D: usize>(x: Tensor<D>, along: usize) -> Tensor<D> {
    let centred = x.clone() - x.mean_dim(along);
    centred.clone() * ((centred.clone() * centred).mean_dim(along) + EPSILON).sqrt().recip()
}
