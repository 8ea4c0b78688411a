//! scikit-learn's logistic regression with C = 1, by burn's L-BFGS. Two classes share one row of weights.

use brittle_tensors::matrix;
use burn::module::{Param, ParamId};
use burn::tensor::{Device, Tensor};
use burn_optim::{GradientsParams, LBFGSConfig, LineSearchFn};

use super::examples::Examples;
use super::read;

const MAX_STEPS: usize = 300;
/// How many past steps L-BFGS remembers.
const HISTORY: usize = 10;
/// It stops when no weight's gradient is larger than this, which is scikit-learn's default.
const TOLERANCE: f64 = 1e-4;

/// `[rows, classes]`, row by row.
pub fn scores(weights: &Tensor<2>, x: &Tensor<2>) -> Vec<f32> {
    let outputs = read(x.clone().matmul(weights.clone().transpose()));
    if weights.dims()[0] == 1 {
        // The one output is the log-odds of the second class.
        outputs.into_iter().flat_map(|log_odds| [-log_odds / 2.0, log_odds / 2.0]).collect()
    } else {
        outputs
    }
}

/// The summed cross-entropy, and its gradient along each row's outputs. It is in double precision, since the
/// line search compares losses that differ in their seventh digit.
fn cross_entropy(scores: &[f32], labels: &[usize], classes: usize) -> (f64, Vec<f32>) {
    let first_with_output = usize::from(classes == 2);
    let mut loss = 0.0;
    let mut gradient = Vec::new();
    let mut powers = vec![0.0; classes];
    for (row, &label) in scores.chunks(classes).zip(labels) {
        let largest = row.iter().copied().fold(f32::MIN, f32::max);
        powers.iter_mut().zip(row).for_each(|(power, score)| *power = f64::from(score - largest).exp());
        let total: f64 = powers.iter().sum();
        loss += total.ln() - f64::from(row[label] - largest);
        let along_output = |class: usize| (powers[class] / total - f64::from(class == label)) as f32;
        gradient.extend((first_with_output..classes).map(along_output));
    }
    (loss, gradient)
}

/// Gives `[outputs, width]` weights, whose last column is the intercept.
///
/// Without a `prior`, the penalty is on their size and spares the intercept. With one, it is on their
/// distance from the prior, the intercept's included.
pub fn fit(examples: Examples, prior: Option<&Tensor<2>>, device: &Device) -> Tensor<2> {
    let Examples { x, width, labels, classes, .. } = examples;
    let x = matrix(x, width, device);
    let count = labels.len() as f64;
    let outputs = if classes == 2 { 1 } else { classes };
    let start = prior.cloned().unwrap_or_else(|| matrix(vec![0.0; outputs * width], width, device));
    let is_penalised = (0..width).map(|column| f32::from(column + 1 < width || prior.is_some()));
    let is_penalised = matrix(is_penalised.collect(), width, device);
    let objective = |parameter: Param<Tensor<2>>| {
        let weights = parameter.val().inner();
        let (loss, along_outputs) = cross_entropy(&scores(&weights, &x), &labels, classes);
        let offsets = (weights - start.clone()) * is_penalised.clone();
        let penalty: f64 =
            read(offsets.clone()).into_iter().map(|offset| f64::from(offset).powi(2) / 2.0).sum();
        let loss_gradient = matrix(along_outputs, outputs, device).transpose().matmul(x.clone());
        let mut gradients = GradientsParams::new();
        gradients.register(parameter.id, (loss_gradient + offsets) / count);
        ((loss + penalty) / count, gradients)
    };
    let mut solver = LBFGSConfig::new()
        .with_max_iter(MAX_STEPS)
        .with_history_size(HISTORY)
        .with_tolerance_grad(TOLERANCE)
        .with_line_search_fn(LineSearchFn::StrongWolfe)
        .init();
    // The solver takes only tensors that could be traced, although this gradient is written out.
    let parameter = Param::initialized(ParamId::from(0), start.clone().autodiff());
    let (solution, _) = solver.step(1.0, parameter, objective);
    solution.val().inner()
}
