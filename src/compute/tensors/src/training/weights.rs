//! A network's weights, taken together as one vector.

use burn::tensor::Tensor;

/// A network's weights, or a direction among them such as a gradient. A bias or a gain is one row.
pub type Weights = Vec<Tensor<2>>;

/// The gradient of `loss` at `weights`. It is zero for a tensor that the loss does not depend on.
pub fn gradient_of(weights: &[Tensor<2>], loss: impl FnOnce(&[Tensor<2>]) -> Tensor<1>) -> Weights {
    let traced: Weights = weights.iter().map(|weight| weight.clone().autodiff().require_grad()).collect();
    let mut gradients = loss(&traced).backward();
    traced
        .iter()
        .zip(weights)
        .map(|(traced, plain)| traced.grad_remove(&mut gradients).unwrap_or_else(|| plain.zeros_like()))
        .collect()
}

/// `weights + factor · direction`
pub fn add_scaled(weights: &[Tensor<2>], direction: &[Tensor<2>], factor: f64) -> Weights {
    weights.iter().zip(direction).map(|(weight, step)| weight.clone() + step.clone() * factor).collect()
}

/// The Euclidean norm of all the tensors together, as a tensor of one value.
pub fn norm(weights: &[Tensor<2>]) -> Tensor<1> {
    let squares = weights.iter().map(|weight| weight.clone().square().sum());
    Tensor::cat(squares.collect(), 0).sum().sqrt()
}
