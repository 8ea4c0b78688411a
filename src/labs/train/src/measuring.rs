//! What is measured of every network: its losses and accuracies, and the traces that training leaves in it.

use brittle_probes::maths::linear::vectors;
use brittle_probes::maths::null_space::OutputLayer;
use brittle_tensors::TensorRng;
use brittle_tensors::training::{Weights, add_scaled, norm};
use burn::tensor::Tensor;

use crate::data::{Batch, Splits};
use crate::learner::{Learner, hits};
use crate::pictures;
use crate::readout::{Readout, note};

/// The examples in a validation set, where they are cheap.
pub const VALIDATION_SIZE: usize = 400;
/// The most training answers that coherence and sharpness look at.
const TRAINING_SAMPLE: usize = 256;
/// The most test answers that the null-space angle looks at.
const ANGLE_SAMPLE: usize = 32;
/// How many random directions sharpness averages over.
const DIRECTIONS: usize = 4;
/// How far sharpness steps, as a share of the root mean square of the weights.
const RELATIVE_STEP: f32 = 0.02;

/// Measures learners whose weights have the same shapes.
pub struct Measurer {
    /// Standard normal directions. They are drawn once, so that a curve of sharpness is smooth.
    directions: Vec<Weights>,
}

impl Measurer {
    pub fn new(learner: &Learner, rng: &TensorRng) -> Self {
        let mut rng = rng.named("sharpness");
        let direction = |_| learner.weights().iter().map(|weight| rng.matrix(weight.dims(), 1.0)).collect();
        Self { directions: (0..DIRECTIONS).map(direction).collect() }
    }

    /// Accuracies are measured only if the answers are classes.
    pub fn measure(&self, learner: &Learner, Splits { train, validation, test }: Splits<&Batch>) -> Readout {
        let mut readout = Readout::default();
        let on_train = learner.pass(train);
        let on_test = learner.pass(test);
        for (loss_key, accuracy_key, batch, pass) in [
            ("train_loss", "train_accuracy", train, &on_train),
            ("test_loss", "test_accuracy", test, &on_test),
        ] {
            readout.value(loss_key, learner.loss.of(pass.scores.clone(), &batch.y));
            if batch.y.dims()[1] > 1 {
                readout.value(accuracy_key, hits(pass.scores.clone(), &batch.y));
            }
        }
        readout.value("validation_loss", learner.loss_on(validation).at(learner.weights()));

        let score_gradients = learner.loss.score_gradients(on_train.scores, &train.y);
        coherence(
            &mut readout,
            first_rows(on_train.features, TRAINING_SAMPLE),
            first_rows(score_gradients, TRAINING_SAMPLE),
        );
        null_angle(&mut readout, first_rows(on_test.features, ANGLE_SAMPLE), on_test.head);
        self.sharpness(&mut readout, learner, &train.first(TRAINING_SAMPLE.div_ceil(train.tokens)));
        readout.value("distance", norm(&add_scaled(learner.weights(), &learner.initial_weights, -1.0)));
        layer_rotation(&mut readout, learner);
        readout
    }

    /// Measures a network that reads digits, and draws its first layer if a picture is wanted.
    pub fn measure_digits(&self, learner: &Learner, splits: Splits<&Batch>, with_picture: bool) -> Readout {
        let mut readout = self.measure(learner, splits);
        if with_picture {
            pictures::filters(&mut readout, learner);
        }
        readout
    }

    /// The mean of (L(θ + σv) + L(θ − σv) − 2L(θ)) / σ², whose expectation is the trace of the Hessian.
    fn sharpness(&self, readout: &mut Readout, learner: &Learner, batch: &Batch) {
        let weights = learner.weights();
        let loss = learner.loss_on(batch);
        let count: usize = weights.iter().map(|weight| weight.shape().num_elements()).sum();
        let sigma = (norm(weights) * (RELATIVE_STEP / (count as f32).sqrt())).reshape([1, 1]);
        let mut values = vec![sigma.clone().reshape([1]), loss.at(weights)];
        for direction in &self.directions {
            let step: Weights = direction.iter().map(|part| part.clone() * sigma.clone()).collect();
            values.extend([1.0, -1.0].map(|sign| loss.at(&add_scaled(weights, &step, sign))));
        }
        readout.when_read(Tensor::cat(values, 0), |values, reading| {
            let (&[sigma, here], nearby) = values.split_first_chunk().expect("σ and L(θ) come first");
            let rise = nearby.iter().map(|&loss| f64::from(loss - here)).sum::<f64>() / DIRECTIONS as f64;
            // A smaller rise is lost in the rounding of the loss.
            if rise > 1e-6 * f64::from(here) && sigma > 0.0 {
                note(reading, "sharpness", rise / f64::from(sigma).powi(2));
            }
        });
    }
}

fn first_rows(rows: Tensor<2>, most: usize) -> Tensor<2> {
    let count = rows.dims()[0].min(most);
    rows.narrow(0, 0, count)
}

/// How far m examples pull the same way: m‖mean g‖² / mean ‖g‖². An example's gradient g at the last layer is
/// the outer product of its row of `features` and its row of `score_gradients`.
fn coherence(readout: &mut Readout, features: Tensor<2>, score_gradients: Tensor<2>) {
    let square_of_sum = features.clone().transpose().matmul(score_gradients.clone()).square().sum();
    let sum_of_squares = (features.square().sum_dim(1) * score_gradients.square().sum_dim(1)).sum();
    readout.when_read(Tensor::cat(vec![square_of_sum, sum_of_squares], 0), |values, reading| {
        let &[square_of_sum, sum_of_squares] = values else { unreachable!("two values were read") };
        if sum_of_squares > 1e-25 {
            note(reading, "coherence", f64::from(square_of_sum) / f64::from(sum_of_squares));
        }
    });
}

/// The mean null-space angle of `[answers, width]` features, for a `[width, outputs]` last layer.
fn null_angle(readout: &mut Readout, features: Tensor<2>, head: Tensor<2>) {
    let [width, outputs] = head.dims();
    readout.when_read(Tensor::cat(vec![head.transpose(), features], 0), move |values, reading| {
        let (head_rows, features) = values.split_at(width * outputs);
        let Some(layer) = OutputLayer::new(vectors(head_rows.chunks(width))) else { return };
        let angles: Vec<_> = features.chunks(width).filter_map(|row| Some(layer.angles(row)?.null)).collect();
        if !angles.is_empty() {
            note(reading, "null_angle", angles.iter().sum::<f64>() / angles.len() as f64);
        }
    });
}

/// Each layer's cosine distance from its initial weights: the mean, and the least. Biases are left out.
fn layer_rotation(readout: &mut Readout, learner: &Learner) {
    let layers = learner.weights().iter().zip(&learner.initial_weights).filter(|(now, _)| now.dims()[0] > 1);
    let pairs = layers.flat_map(|(now, initial)| [[now, initial], [now, now], [initial, initial]]);
    let dot_products = pairs.map(|[a, b]| (a.clone() * b.clone()).sum());
    readout.when_read(Tensor::cat(dot_products.collect(), 0), |dot_products, reading| {
        let cosine_distance = |of_layer: &[f32; 3]| {
            let [between, now, initial] = of_layer.map(f64::from);
            (now * initial > 0.0).then(|| (1.0 - between / (now * initial).sqrt()).max(0.0))
        };
        let rotations: Vec<_> = dot_products.as_chunks().0.iter().filter_map(cosine_distance).collect();
        if !rotations.is_empty() {
            note(reading, "rotation", rotations.iter().sum::<f64>() / rotations.len() as f64);
        }
        if rotations.len() > 1 {
            note(reading, "least_rotation", rotations.into_iter().fold(f64::MAX, f64::min));
        }
    });
}
