//! DSP-Reg: a penalty on each weight's squared slope, by how much its sensitivity differs between domains.

use brittle_labs_train::descent::{Weights, gradient, length, moved};
use burn::tensor::Tensor;
use burn::tensor::activation::softmax;

use super::network::{Batch, Network, Pass};
use super::objectives::losses;
use super::read;

const PENALTY: f64 = 0.1;
/// The length of the finite difference that stands in for the Hessian.
const REACH: f64 = 0.05;

/// For each weight, the coefficient of variation over the domains of its rows' mean squared slope.
fn variation(network: &Network, batch: &Batch) -> Weights {
    let Pass { features, scores } = network.pass(&network.weights, &batch.x);
    let outer = softmax(scores, 1) - batch.y.clone();
    let inner = outer.clone().matmul(network.weights[1].clone().transpose())
        * features.clone().greater_elem(0.0).float();
    let ones = outer.clone().narrow(1, 0, 1).ones_like();
    let layer = |(inputs, slopes): (Tensor<2>, Tensor<2>)| {
        let shape = [inputs.dims()[1], slopes.dims()[1]];
        let each = batch.by_domain(inputs.square()).swap_dims(1, 2).matmul(batch.by_domain(slopes.square()));
        let mean = each.clone().mean_dim(0);
        ((each - mean.clone()).square().mean_dim(0).sqrt() / (mean + 1e-12)).reshape(shape)
    };
    [(batch.x.clone(), inner), (features, outer.clone()), (ones, outer)].map(layer).into()
}

/// The gradient of L + λ Σ c·g², which is g + 2λ·H(c·g).
pub fn regularised(network: &Network, batch: &Batch) -> Weights {
    let at = |weights: &[Tensor<2>]| {
        gradient(weights, |own| losses(network.pass(own, &batch.x).scores, batch).mean())
    };
    let slopes = at(&network.weights);
    let way: Weights =
        variation(network, batch).into_iter().zip(&slopes).map(|(own, slope)| own * slope.clone()).collect();
    let step = REACH / (f64::from(read(length(&way))[0]) + 1e-12);
    let change = moved(&at(&moved(&network.weights, &way, step)), &slopes, -1.0);
    moved(&slopes, &change, 2.0 * PENALTY / step)
}
