//! XOR clusters in 40,000 dimensions, drawn in a basis that needs only a few hundred.
//!
//! The first two axes hold the clusters. Each training point then adds one axis, along the part of its noise
//! that no earlier point spans. A few last axes stand in for all the other dimensions.

use brittle_labs_spec::setting::Settings;
use brittle_tensors::training::UpdateRule;
use brittle_tensors::{TensorRng, matrix};
use burn::tensor::Tensor;
use burn::tensor::activation::relu;

use super::Trial;
use crate::data::{Batch, Splits};
use crate::learner::{Learner, Loss};
use crate::measuring::{Measurer, VALIDATION_SIZE};
use crate::nets::{Net, Pass};
use crate::pictures::{self, Plane};
use crate::readout::Readout;

const DIMENSIONS: usize = 40_000;
/// These axes stand in for the dimensions in which no training point lies.
const STAND_IN_AXES: usize = 64;
const TEST_SIZE: usize = 400;
/// The standard deviation of the first weights. Scores stay so small that only its ratio to the rate matters.
const INITIAL_DEVIATION: f32 = 1e-9;
const BASE_RATE: f64 = 1e-6;

/// ReLUs under a last layer that is never trained.
struct FixedHead(Tensor<2>);

impl Net for FixedHead {
    fn forward(&self, weights: &[Tensor<2>], batch: &Batch) -> Pass {
        Pass::new(relu(batch.x.clone().matmul(weights[0].clone())), &self.0, None)
    }
}

struct Xor {
    learner: Learner,
    measurer: Measurer,
    sets: Splits,
    /// How far each cluster is from the origin.
    distance: f32,
}

pub fn start(settings: &Settings, rng: &TensorRng) -> impl Trial + use<> {
    let count = settings.whole("examples");
    let width = settings.whole("width");
    let distance = settings.number("signal") as f32 * (DIMENSIONS as f32 / count as f32).sqrt();
    let inputs = 2 + count + STAND_IN_AXES;
    let sizes = Splits { train: count, validation: VALIDATION_SIZE, test: TEST_SIZE };
    let sets = sizes.map(|name, size| {
        let is_training = name == "train";
        let mut rng = rng.named(name);
        let mut x = Vec::new();
        let mut labels = Vec::new();
        for index in 0..size {
            let label = index % 2;
            let mut point = rng.normals(2 + if is_training { index } else { count }, 1.0);
            point[label] += distance * [1.0, -1.0][index / 2 % 2];
            if is_training {
                // By Bartlett's decomposition, the length along the new axis is χ-distributed. With so many
                // dimensions, that is close to this normal distribution.
                let mean_length = ((DIMENSIONS - point.len()) as f32 - 0.5).sqrt();
                point.push(mean_length + rng.normal() * 0.5_f32.sqrt());
            } else {
                let deviation = ((DIMENSIONS - 2 - count) as f32 / STAND_IN_AXES as f32).sqrt();
                point.extend(rng.normals(STAND_IN_AXES, deviation));
            }
            point.resize(inputs, 0.0);
            x.extend(point);
            let is_flipped = rng.chance(settings.number("flipped")) && is_training;
            labels.push(label ^ usize::from(is_flipped));
        }
        Batch::labelled(x, &labels, 2, &rng.device)
    });
    // Two scores of half the size make the cross-entropy the logistic loss.
    let head = (0..width)
        .flat_map(|unit| [1.0, -1.0].map(|sign| sign * [0.5, -0.5][unit % 2] / (width as f32).sqrt()));
    let weights = vec![rng.named("weights").matrix([inputs, width], INITIAL_DEVIATION)];
    let learner =
        Learner::new(FixedHead(matrix(head.collect(), 2, &rng.device)), Loss::CrossEntropy, weights);
    Xor { measurer: Measurer::new(&learner, rng), learner, sets, distance }
}

impl Trial for Xor {
    fn step(&mut self, _: u32, settings: &Settings) {
        self.learner.learn(&self.sets.train, UpdateRule::descent(BASE_RATE * settings.number("step")));
    }

    fn measure(&self, _: &Settings, with_pictures: bool) -> Vec<Readout> {
        let mut readout = self.measurer.measure(&self.learner, self.sets.as_ref());
        if with_pictures {
            let caption = "Its answer in the plane of the four clusters, with training points in the colours \
                           of their given labels.";
            let plane = Plane::of_first_inputs(&self.learner, [1.3 * self.distance; 2]);
            pictures::boundary(&mut readout, caption, &self.learner, plane, &self.sets.train);
        }
        vec![readout]
    }
}
