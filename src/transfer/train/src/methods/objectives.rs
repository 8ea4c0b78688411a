//! What each method has the MLP minimise.

use brittle_probes::maths::statistics::probabilities;
use brittle_tensors::training::{Objective, Weights, gradient_of};
use brittle_tensors::{TensorRng, matrix};
use burn::tensor::Tensor;
use burn::tensor::activation::softmax;

use super::examples::{DomainBatch, Examples};
use super::mlp::{Mlp, MlpPass};
use super::{read, sensitivity};
use crate::scores::average;

/// Pseudo-domains are mapped anew at intervals of this many steps.
const REMAP_INTERVAL: usize = 50;
/// GroupDRO's step on the logarithm of a domain's weight.
const DRO_RATE: f64 = 0.01;
/// The weight of IRM's penalty after its warm-up. Until then it is one.
const IRM_PENALTY: f64 = 100.0;
/// Mixup draws its shares from Beta(α, α), with this α.
const MIXUP_ALPHA: f32 = 0.2;

/// How a batch's domains make one loss.
pub enum DomainLoss {
    /// The mean of their cross-entropies.
    Mean,
    /// A weighted mean. The logarithm of a domain's weight grows while its loss is high.
    GroupDro { log_weights: Vec<f64> },
    /// The mean, plus [`coral_penalty`].
    Coral,
    /// The mean, plus [`irm_penalty`].
    Irm { warm_up_steps: usize },
    /// The mean, on [`blend`]s of rows.
    Mixup(TensorRng),
    /// The mean, plus the penalty of [`sensitivity`].
    DspReg,
}

/// A loss of the MLP, on a new batch at each step.
pub struct DomainObjective<'a> {
    pub mlp: Mlp,
    pub examples: &'a Examples,
    pub loss: DomainLoss,
    pub batch_rng: TensorRng,
}

impl Objective for DomainObjective<'_> {
    fn gradient(&mut self, weights: &[Tensor<2>], step: usize) -> Weights {
        if step.is_multiple_of(REMAP_INTERVAL) {
            self.mlp.remap_clusters(weights);
        }
        let mut batch = self.examples.draw_batch(&mut self.batch_rng);
        if let DomainLoss::Mixup(rng) = &mut self.loss {
            batch = blend(&batch, rng);
        }
        if let DomainLoss::DspReg = self.loss {
            return sensitivity::regularised_gradient(&self.mlp, weights, &batch);
        }
        gradient_of(weights, |weights| {
            let MlpPass { features, scores } = self.mlp.pass(weights, &batch.x);
            let losses = batch.losses(scores.clone());
            match &mut self.loss {
                DomainLoss::GroupDro { log_weights } => group_dro(losses, log_weights, &batch),
                DomainLoss::Coral if batch.domains.len() > 1 => {
                    losses.mean() + coral_penalty(batch.by_domain(features))
                }
                DomainLoss::Irm { warm_up_steps } if step < *warm_up_steps => {
                    losses.mean() + irm_penalty(scores, &batch)
                }
                // The whole is divided by the penalty's weight, as in the paper's code, to keep its size.
                DomainLoss::Irm { .. } => losses.mean() / IRM_PENALTY + irm_penalty(scores, &batch),
                DomainLoss::Mean | DomainLoss::Coral | DomainLoss::Mixup(_) | DomainLoss::DspReg => {
                    losses.mean()
                }
            }
        })
    }
}

/// Updates the weights of the batch's domains from their `[domains, 1]` losses, and gives the weighted loss.
fn group_dro(losses: Tensor<2>, log_weights: &mut [f64], batch: &DomainBatch) -> Tensor<1> {
    let values: Vec<_> = read(losses.clone()).into_iter().map(f64::from).collect();
    // Each step is from the batch's mean, so that no domain gains by being drawn more often.
    let mean = average(values.iter().copied());
    let rate = DRO_RATE * log_weights.len() as f64 / values.len() as f64;
    for (&domain, loss) in batch.domains.iter().zip(values) {
        log_weights[domain] += rate * (loss - mean);
    }
    let of_batch: Vec<_> = batch.domains.iter().map(|&domain| log_weights[domain]).collect();
    let shares = probabilities(&of_batch).into_iter().map(|share| share as f32).collect();
    (losses * matrix(shares, 1, &batch.x.device())).sum()
}

/// The mean squared difference of two domains' means, plus that of their covariances, over all pairs.
/// `features` is `[domains, rows, width]`.
fn coral_penalty(features: Tensor<3>) -> Tensor<1> {
    let [domains, rows, _] = features.dims();
    let means = features.clone().mean_dim(1);
    let centred = features - means.clone();
    let covariances = centred.clone().swap_dims(1, 2).matmul(centred) / (rows - 1) as f64;
    let variance_over_domains = |values: Tensor<3>| {
        let deviations = values.clone() - values.mean_dim(0);
        (deviations.clone() * deviations).mean()
    };
    // The mean squared difference over pairs is twice the unbiased variance.
    (variance_over_domains(means) + variance_over_domains(covariances))
        * (2.0 * domains as f64 / (domains - 1) as f64)
}

/// The squared gradient of each domain's loss along a factor on the scores. It is taken as the product of two
/// halves' gradients, which estimates the square without bias.
fn irm_penalty(scores: Tensor<2>, batch: &DomainBatch) -> Tensor<1> {
    let of_rows = ((softmax(scores.clone(), 1) - batch.y.clone()) * scores).sum_dim(1);
    let of_halves = of_rows.reshape([batch.domains.len() as i32, 2, -1]).mean_dim(2);
    (of_halves.clone().narrow(1, 0, 1) * of_halves.narrow(1, 1, 1)).mean()
}

/// Blends each domain's rows with another's. With only one domain, its halves are blended.
fn blend(batch: &DomainBatch, rng: &mut TensorRng) -> DomainBatch {
    let [rows, _] = batch.x.dims();
    let domains = batch.domains.len();
    let rows_per_domain = rows / domains;
    // Each row's partner is this many rows further on, going round at the end.
    let offset = if domains > 1 { rows_per_domain * (1 + rng.below(domains - 1)) } else { rows / 2 };
    let shares = (0..domains).flat_map(|_| vec![draw_beta(rng); rows_per_domain]).collect();
    let shares = matrix(shares, 1, &rng.device);
    let [x, y] = [&batch.x, &batch.y].map(|values| {
        let later = values.clone().narrow(0, offset, rows - offset);
        let partners = Tensor::cat(vec![later, values.clone().narrow(0, 0, offset)], 0);
        (values.clone() - partners.clone()) * shares.clone() + partners
    });
    DomainBatch { x, y, domains: batch.domains.clone() }
}

/// A draw from Beta(α, α), by Jöhnk's method.
fn draw_beta(rng: &mut TensorRng) -> f32 {
    loop {
        let [first, second] = [(); 2].map(|()| (1.0 - rng.between(0.0, 1.0)).powf(MIXUP_ALPHA.recip()));
        if first + second <= 1.0 {
            return first / (first + second);
        }
    }
}
