//! What is measured of every network: its losses and accuracies, and the traces of its training.

use brittle_probes::maths::linear::vectors;
use brittle_probes::maths::null_space::OutputLayer;
use burn::tensor::Tensor;

use crate::data::Batch;
use crate::descent::{length, moved};
use crate::dice::TensorRng;
use crate::learner::{Learner, hits};
use crate::nets::Weights;
use crate::readout::{Readout, note};

/// The examples in a validation set, where they are cheap.
pub const VALIDATION: usize = 400;
/// The most training answers that coherence and sharpness look at, and held-out ones that the angle does.
const SAMPLES: [usize; 2] = [256, 32];
const DIRECTIONS: usize = 4;
/// How far sharpness steps, as a share of the root mean square of the weights.
const REACH: f32 = 0.02;

/// Measures learners whose weights have the same shapes.
pub struct Tracer {
    /// Of standard normal values.
    directions: Vec<Weights>,
}

impl Tracer {
    pub fn new(learner: &Learner, dice: &TensorRng) -> Self {
        let mut dice = dice.named("sharpness");
        let direction = |_| learner.weights.iter().map(|own| dice.matrix(own.dims(), 1.0)).collect();
        Self { directions: (0..DIRECTIONS).map(direction).collect() }
    }

    /// With accuracies, if the answers are classes. Early stopping watches `validation`, which is drawn as
    /// `test` is.
    pub fn measure(&self, learner: &Learner, [train, validation, test]: [&Batch; 3]) -> Readout {
        let (mut readout, passes) = (Readout::default(), [train, test].map(|batch| learner.pass(batch)));
        let keys = [["train_loss", "train_accuracy"], ["test_loss", "test_accuracy"]];
        for (([loss, accuracy], batch), pass) in keys.into_iter().zip([train, test]).zip(&passes) {
            readout.value(loss, learner.loss.of(pass.scores.clone(), &batch.y));
            if batch.y.dims()[1] > 1 {
                readout.value(accuracy, hits(pass.scores.clone(), &batch.y));
            }
        }
        readout.value("validation_loss", learner.loss_at(&learner.weights, validation));
        let first = |rows: Tensor<2>, most: usize| rows.clone().narrow(0, 0, rows.dims()[0].min(most));
        let [trained, held_out] = passes;
        let slopes = learner.loss.slopes(trained.scores, &train.y);
        coherence(&mut readout, first(trained.features, SAMPLES[0]), first(slopes, SAMPLES[0]));
        null_angle(&mut readout, first(held_out.features, SAMPLES[1]), held_out.head);
        self.sharpness(&mut readout, learner, &train.first(SAMPLES[0].div_ceil(train.tokens)));
        travel(&mut readout, learner);
        readout
    }

    /// The same for a network that reads digits, with a picture of its first layer if that is wanted.
    pub fn measure_digits(&self, learner: &Learner, sets: [&Batch; 3], with_picture: bool) -> Readout {
        let mut readout = self.measure(learner, sets);
        if with_picture {
            crate::pictures::filters(&mut readout, learner);
        }
        readout
    }

    /// The mean of (L(θ + σv) + L(θ − σv) − 2L(θ)) / σ², whose expectation is the trace of the Hessian.
    fn sharpness(&self, readout: &mut Readout, learner: &Learner, batch: &Batch) {
        let count: usize = learner.weights.iter().map(|own| own.shape().num_elements()).sum();
        let reach = (length(&learner.weights) * (REACH / (count as f32).sqrt())).reshape([1, 1]);
        let mut losses = vec![reach.clone().reshape([1]), learner.loss_at(&learner.weights, batch)];
        for direction in &self.directions {
            let step: Weights = direction.iter().map(|own| own.clone() * reach.clone()).collect();
            losses.extend(
                [1.0, -1.0].map(|sign| learner.loss_at(&moved(&learner.weights, &step, sign), batch)),
            );
        }
        readout.then(Tensor::cat(losses, 0), |own, reading| {
            let rise = own[2..].iter().map(|&loss| f64::from(loss - own[1])).sum::<f64>() / DIRECTIONS as f64;
            // A smaller rise is lost in the rounding of the loss.
            if rise > 1e-6 * f64::from(own[1]) && own[0] > 0.0 {
                note(reading, "sharpness", rise / f64::from(own[0]).powi(2));
            }
        });
    }
}

/// m‖mean g‖² / mean ‖g‖², where an example's gradient g at the last layer is its features times its slopes.
fn coherence(readout: &mut Readout, features: Tensor<2>, slopes: Tensor<2>) {
    let together = features.clone().transpose().matmul(slopes.clone()).square().sum();
    let apart = (features.square().sum_dim(1) * slopes.square().sum_dim(1)).sum();
    readout.then(Tensor::cat(vec![together, apart], 0), |own, reading| {
        if own[1] > 1e-25 {
            note(reading, "coherence", f64::from(own[0]) / f64::from(own[1]));
        }
    });
}

fn null_angle(readout: &mut Readout, features: Tensor<2>, head: Tensor<2>) {
    let [width, outputs] = head.dims();
    readout.then(Tensor::cat(vec![head.transpose(), features], 0), move |own, reading| {
        let (rows, features) = own.split_at(width * outputs);
        let Some(layer) = OutputLayer::new(vectors(rows.chunks(width))) else { return };
        let angles: Vec<_> = features.chunks(width).filter_map(|own| Some(layer.angles(own)?.null)).collect();
        if !angles.is_empty() {
            note(reading, "null_angle", angles.iter().sum::<f64>() / angles.len() as f64);
        }
    });
}

/// Layer rotation, and the distance from the start.
fn travel(readout: &mut Readout, Learner { weights, start, .. }: &Learner) {
    readout.value("distance", length(&moved(weights, start, -1.0)));
    let layers = weights.iter().zip(start).filter(|(own, _)| own.dims()[0] > 1);
    let products = layers.flat_map(|(now, then)| [[now, then], [now, now], [then, then]]);
    let products = products.map(|[a, b]| (a.clone() * b.clone()).sum());
    readout.then(Tensor::cat(products.collect(), 0), |own, reading| {
        let turn = |own: &[f32; 3]| {
            let [both, now, then] = own.map(f64::from);
            (now * then > 0.0).then(|| (1.0 - both / (now * then).sqrt()).max(0.0))
        };
        let turns: Vec<_> = own.as_chunks().0.iter().filter_map(turn).collect();
        if !turns.is_empty() {
            note(reading, "rotation", turns.iter().sum::<f64>() / turns.len() as f64);
        }
        if turns.len() > 1 {
            note(reading, "least_rotation", turns.into_iter().fold(f64::MAX, f64::min));
        }
    });
}
