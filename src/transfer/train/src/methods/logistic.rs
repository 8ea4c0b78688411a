//! scikit-learn's logistic regression with C = 1, by burn's L-BFGS. Two classes share one row of weights.

use brittle_labs_train::dice::matrix;
use burn::module::{Param, ParamId};
use burn::tensor::{Device, Tensor};
use burn_optim::{GradientsParams, LBFGSConfig, LineSearchFn};

use super::{Examples, read};

const MAX_STEPS: usize = 300;
/// It stops when no weight's slope is larger. scikit-learn's default.
const TOLERANCE: f64 = 1e-4;

/// For each row of `x`, one for each class.
pub fn scores(weights: &Tensor<2>, x: &Tensor<2>) -> Vec<f32> {
    let all = read(x.clone().matmul(weights.clone().transpose()));
    if weights.dims()[0] == 1 {
        all.into_iter().flat_map(|own| [-own / 2.0, own / 2.0]).collect()
    } else {
        all
    }
}

/// The summed cross-entropy, and each row's slopes along its outputs. In double precision, since the line
/// search compares losses that differ in their seventh digit.
fn errors(scores: &[f32], labels: &[usize], classes: usize) -> (f64, Vec<f32>) {
    let (mut loss, mut slopes, mut powers) = (0.0, Vec::new(), vec![0.0; classes]);
    for (row, &label) in scores.chunks(classes).zip(labels) {
        let largest = row.iter().copied().fold(f32::MIN, f32::max);
        powers.iter_mut().zip(row).for_each(|(power, own)| *power = f64::from(own - largest).exp());
        let total: f64 = powers.iter().sum();
        loss += total.ln() - f64::from(row[label] - largest);
        slopes.extend(
            (usize::from(classes == 2)..classes)
                .map(|class| (powers[class] / total - f64::from(class == label)) as f32),
        );
    }
    (loss, slopes)
}

/// `[outputs, width]`. With a `prior`, the penalty is on the distance from that, the intercept's included.
pub fn fit(
    Examples { x, width, labels, classes, .. }: Examples,
    prior: Option<&Tensor<2>>,
    device: &Device,
) -> Tensor<2> {
    let (x, count, outputs) =
        (matrix(x, width, device), labels.len() as f64, if classes == 2 { 1 } else { classes });
    let start = prior.cloned().unwrap_or_else(|| matrix(vec![0.0; outputs * width], width, device));
    let is_penalised =
        matrix((0..width).map(|at| f32::from(at + 1 < width || prior.is_some())).collect(), width, device);
    let objective = |weights: Param<Tensor<2>>| {
        let own = weights.val().inner();
        let (loss, slopes) = errors(&scores(&own, &x), &labels, classes);
        let away = (own - start.clone()) * is_penalised.clone();
        let penalty: f64 = read(away.clone()).into_iter().map(|own| f64::from(own).powi(2) / 2.0).sum();
        let mut gradients = GradientsParams::new();
        gradients.register(
            weights.id,
            (matrix(slopes, outputs, device).transpose().matmul(x.clone()) + away) / count,
        );
        ((loss + penalty) / count, gradients)
    };
    let config =
        LBFGSConfig::new().with_max_iter(MAX_STEPS).with_history_size(10).with_tolerance_grad(TOLERANCE);
    let mut solver = config.with_line_search_fn(LineSearchFn::StrongWolfe).init();
    // The solver takes only tensors that could be traced, although these slopes are written out.
    solver
        .step(1.0, Param::initialized(ParamId::from(0), start.clone().autodiff()), objective)
        .0
        .val()
        .inner()
}
