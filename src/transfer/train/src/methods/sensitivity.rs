//! DSP-Reg: a penalty on each weight's squared gradient, by how much its sensitivity differs between domains.

use brittle_tensors::training::{Weights, add_scaled, gradient_of, norm};
use burn::tensor::Tensor;
use burn::tensor::activation::softmax;

use super::examples::DomainBatch;
use super::mlp::{Mlp, MlpPass};
use super::read;

/// λ in the formula below.
const PENALTY: f64 = 0.1;
/// The length of the finite difference that stands in for the Hessian.
const DIFFERENCE: f64 = 0.05;

/// For each weight, the coefficient of variation of its sensitivity over the domains. Its sensitivity in a
/// domain is the mean of its squared gradient over that domain's rows.
fn variation(mlp: &Mlp, weights: &[Tensor<2>], batch: &DomainBatch) -> Weights {
    // Backpropagation is written out, because autodiff would sum the gradients before they are squared.
    let MlpPass { features, scores } = mlp.pass(weights, &batch.x);
    let along_scores = softmax(scores, 1) - batch.y.clone();
    let is_active = features.clone().greater_elem(0.0).float();
    let along_hidden = along_scores.clone().matmul(weights[1].clone().transpose()) * is_active;
    let bias_inputs = along_scores.clone().narrow(1, 0, 1).ones_like();
    // A row's gradient for a layer is the outer product of its inputs and the gradient along its outputs.
    let of_layer = |inputs: Tensor<2>, along_outputs: Tensor<2>| {
        let shape = [inputs.dims()[1], along_outputs.dims()[1]];
        // [domains, inputs, outputs]
        let sensitivities =
            batch.by_domain(inputs.square()).swap_dims(1, 2).matmul(batch.by_domain(along_outputs.square()));
        let mean = sensitivities.clone().mean_dim(0);
        ((sensitivities - mean.clone()).square().mean_dim(0).sqrt() / (mean + 1e-12)).reshape(shape)
    };
    vec![
        of_layer(batch.x.clone(), along_hidden),
        of_layer(features, along_scores.clone()),
        of_layer(bias_inputs, along_scores),
    ]
}

/// The gradient of L + λ Σ c·g², which is g + 2λ·H(c·g). Here g is the gradient of L, H its Hessian, and
/// c the [`variation`].
pub fn regularised_gradient(mlp: &Mlp, weights: &[Tensor<2>], batch: &DomainBatch) -> Weights {
    let gradient_at = |weights: &[Tensor<2>]| {
        gradient_of(weights, |traced| batch.losses(mlp.pass(traced, &batch.x).scores).mean())
    };
    let gradient = gradient_at(weights);
    let variation = variation(mlp, weights, batch);
    let direction: Weights = variation.into_iter().zip(&gradient).map(|(c, g)| c * g.clone()).collect();
    let step = DIFFERENCE / (f64::from(read(norm(&direction))[0]) + 1e-12);
    let change = add_scaled(&gradient_at(&add_scaled(weights, &direction, step)), &gradient, -1.0);
    add_scaled(&gradient, &change, 2.0 * PENALTY / step)
}
