//! Gradients, and the optimisers that follow them.

use burn::tensor::Tensor;
use burn_optim::momentum::MomentumConfig;
use burn_optim::{AdamWConfig, AdamWState, Optimizer, SgdConfig, SgdState};

/// A network's weights, or a direction among them.
pub type Weights = Vec<Tensor<2>>;

/// How the weights move.
#[derive(Clone, Copy)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Rule {
    Descent {
        rate: f64,
    },
    /// With a momentum of 0.9.
    Momentum {
        rate: f64,
    },
    /// With betas of 0.9 and 0.98.
    AdamW {
        rate: f64,
        decay: f64,
    },
}

/// For each weight, what either rule remembers.
#[derive(Clone, Default)]
pub struct Optimiser(Vec<(Option<SgdState<2>>, Option<AdamWState<2>>)>);

impl Optimiser {
    /// Takes one step against `gradient`.
    pub fn step(&mut self, weights: &mut Weights, gradient: Weights, rule: Rule) {
        self.0.resize(weights.len(), (None, None));
        let each = std::mem::take(weights).into_iter().zip(gradient).zip(&mut self.0);
        for ((weight, slope), (velocity, moments)) in each {
            let moved;
            match rule {
                Rule::Descent { rate } => moved = weight - slope * rate,
                Rule::Momentum { rate } => {
                    let config =
                        SgdConfig::new().with_momentum(Some(MomentumConfig::new().with_dampening(0.0)));
                    (moved, *velocity) = config.build().step(rate, weight, slope, velocity.take());
                }
                Rule::AdamW { rate, decay } => {
                    let config = AdamWConfig::new()
                        .with_beta_2(0.98)
                        .with_epsilon(1e-8)
                        .with_weight_decay(decay as f32);
                    (moved, *moments) = config.build().step(rate, weight, slope, moments.take());
                }
            }
            weights.push(moved);
        }
    }
}

/// Of `loss`, at `weights`. It is zero for a weight that the loss does not depend on.
pub fn gradient(weights: &[Tensor<2>], loss: impl FnOnce(&[Tensor<2>]) -> Tensor<1>) -> Weights {
    let traced: Weights = weights.iter().map(|own| own.clone().autodiff().require_grad()).collect();
    let mut all = loss(&traced).backward();
    traced
        .iter()
        .zip(weights)
        .map(|(own, plain)| own.grad_remove(&mut all).unwrap_or_else(|| plain.zeros_like()))
        .collect()
}

/// `weights + factor · direction`
pub fn moved(weights: &[Tensor<2>], direction: &[Tensor<2>], factor: f64) -> Weights {
    weights.iter().zip(direction).map(|(own, way)| own.clone() + way.clone() * factor).collect()
}

/// The Euclidean length of all of them together.
pub fn length(weights: &[Tensor<2>]) -> Tensor<1> {
    Tensor::cat(weights.iter().map(|own| own.clone().square().sum()).collect(), 0).sum().sqrt()
}
