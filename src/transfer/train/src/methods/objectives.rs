//! What each method has the MLP minimise.

use brittle_labs_train::descent::{Weights, gradient};
use brittle_labs_train::dice::{TensorRng, matrix};
use brittle_probes::maths::statistics::probabilities;
use burn::tensor::Tensor;
use burn::tensor::activation::{log_softmax, softmax};

use super::network::{Batch, Network, Pass, STEPS};
use super::{read, sensitivity};
use crate::scores::average;

/// GroupDRO's step on the logarithm of a domain's weight.
const DRO_STEP: f64 = 0.01;
/// IRM's penalty after the first third of the steps. Until then it is one.
const IRM_PENALTY: f64 = 100.0;
/// Of the beta distribution that mixup draws from.
const ALPHA: f32 = 0.2;

pub enum Objective {
    Plain,
    /// With the logarithm of each domain's weight.
    GroupDro(Vec<f64>),
    Coral,
    Irm,
    Mixup(TensorRng),
    Sensitivity,
}

/// `[domains, 1]`, of the cross-entropy.
pub fn losses(scores: Tensor<2>, batch: &Batch) -> Tensor<2> {
    -batch
        .by_domain(log_softmax(scores, 1) * batch.y.clone())
        .sum_dim(2)
        .mean_dim(1)
        .reshape([batch.domains.len(), 1])
}

impl Objective {
    pub fn new(method: &str, domains: usize, dice: &TensorRng) -> Self {
        match method {
            "group-dro" => Self::GroupDro(vec![0.0; domains]),
            "coral" => Self::Coral,
            "irm" => Self::Irm,
            "mixup" => Self::Mixup(dice.named("mixup")),
            "dsp-reg" => Self::Sensitivity,
            _ => Self::Plain,
        }
    }

    pub fn gradient(&mut self, network: &Network, mut batch: Batch, step: usize) -> Weights {
        match self {
            Self::Sensitivity => return sensitivity::regularised(network, &batch),
            Self::Mixup(dice) => batch = blend(&batch, dice),
            _ => {}
        }
        gradient(&network.weights, |weights| {
            let Pass { features, scores } = network.pass(weights, &batch.x);
            let losses = losses(scores.clone(), &batch);
            match self {
                Self::GroupDro(logs) => {
                    // Each step is from the batch's mean, so that no domain gains by being dealt more often.
                    let found = Vec::from_iter(read(losses.clone()).into_iter().map(f64::from));
                    let usual = average(found.iter().copied());
                    let step = DRO_STEP * logs.len() as f64 / found.len() as f64;
                    batch
                        .domains
                        .iter()
                        .zip(found)
                        .for_each(|(&domain, loss)| logs[domain] += step * (loss - usual));
                    let present = Vec::from_iter(batch.domains.iter().map(|&domain| logs[domain]));
                    let shares = probabilities(&present).into_iter().map(|share| share as f32).collect();
                    (losses * matrix(shares, 1, &batch.x.device())).sum()
                }
                Self::Coral if batch.domains.len() > 1 => losses.mean() + coral(batch.by_domain(features)),
                Self::Irm if step < STEPS / 3 => losses.mean() + irm(scores, &batch),
                // Divided by the penalty, as in the paper's code, which keeps the gradient's size.
                Self::Irm => losses.mean() / IRM_PENALTY + irm(scores, &batch),
                _ => losses.mean(),
            }
        })
    }
}

/// The mean squared difference of two domains' means, plus that of their covariances, over all pairs.
fn coral(features: Tensor<3>) -> Tensor<1> {
    let ([domains, rows, _], means) = (features.dims(), features.clone().mean_dim(1));
    let centred = features - means.clone();
    let covariances = centred.clone().swap_dims(1, 2).matmul(centred) / (rows - 1) as f64;
    let spread = |own: Tensor<3>| {
        let away = own.clone() - own.mean_dim(0);
        (away.clone() * away).mean()
    };
    (spread(means) + spread(covariances)) * (2.0 * domains as f64 / (domains - 1) as f64)
}

/// The squared slope of each domain's loss along a factor on the scores, as the product of two halves'.
fn irm(scores: Tensor<2>, batch: &Batch) -> Tensor<1> {
    let slopes = ((softmax(scores.clone(), 1) - batch.y.clone()) * scores).sum_dim(1);
    let halves = slopes.reshape([batch.domains.len() as i32, 2, -1]).mean_dim(2);
    (halves.clone().narrow(1, 0, 1) * halves.narrow(1, 1, 1)).mean()
}

/// Blends each domain's rows with another's, or with one domain each row with another row.
fn blend(batch: &Batch, dice: &mut TensorRng) -> Batch {
    let rows = batch.x.dims()[0];
    let each = rows / batch.domains.len();
    let turn =
        if batch.domains.len() > 1 { each * (1 + dice.below(batch.domains.len() - 1)) } else { rows / 2 };
    let shares =
        matrix((0..batch.domains.len()).flat_map(|_| vec![beta(dice); each]).collect(), 1, &dice.device);
    let [x, y] = [&batch.x, &batch.y].map(|own| {
        let other =
            Tensor::cat(vec![own.clone().narrow(0, turn, rows - turn), own.clone().narrow(0, 0, turn)], 0);
        (own.clone() - other.clone()) * shares.clone() + other
    });
    Batch { x, y, domains: batch.domains.clone() }
}

/// By Jöhnk's method.
fn beta(dice: &mut TensorRng) -> f32 {
    loop {
        let [first, second] = [(); 2].map(|()| (1.0 - dice.between(0.0, 1.0)).powf(ALPHA.recip()));
        if first + second <= 1.0 {
            return first / (first + second);
        }
    }
}
