//! XOR clusters in 40,000 dimensions, drawn in a basis that needs only a few hundred.

use brittle_labs_spec::setting::Settings;
use burn::tensor::Tensor;
use burn::tensor::activation::relu;

use super::Trial;
use crate::data::Batch;
use crate::descent::Rule;
use crate::dice::{TensorRng, matrix};
use crate::learner::{Learner, Loss};
use crate::nets::{Net, Pass};
use crate::pictures;
use crate::readout::Readout;
use crate::traces::{Tracer, VALIDATION};

const DIMENSIONS: usize = 40_000;
/// These stand in for the dimensions in which no training point lies.
const REST: usize = 64;
const TESTS: usize = 400;
/// The deviation of the first weights, and the step. Scores stay so small that only their ratio matters.
const SCALES: (f32, f64) = (1e-9, 1e-6);

/// ReLUs under a last layer that is never trained.
struct FixedHead(Tensor<2>);

impl Net for FixedHead {
    fn forward(&self, weights: &[Tensor<2>], batch: &Batch) -> Pass {
        Pass::new(relu(batch.x.clone().matmul(weights[0].clone())), &self.0, None)
    }
}

struct Xor {
    learner: Learner,
    tracer: Tracer,
    sets: [Batch; 3],
    /// How far each cluster is from the origin.
    distance: f32,
}

pub fn start(settings: &Settings, dice: &TensorRng) -> impl Trial + use<> {
    let (count, width) = (settings.whole("examples"), settings.whole("width"));
    let distance = settings.number("signal") as f32 * (DIMENSIONS as f32 / count as f32).sqrt();
    let inputs = 2 + count + REST;
    let set = |name: &str, size: usize| {
        let (mut dice, mut x, mut labels) = (dice.named(name), Vec::new(), Vec::new());
        for index in 0..size {
            let (label, is_training) = (index % 2, name == "train");
            let mut point = dice.normals(2 + if is_training { index } else { count }, 1.0);
            point[label] += distance * [1.0, -1.0][index / 2 % 2];
            if is_training {
                // Bartlett: what is new in this point lies along one more axis, and its length is χ-distributed.
                point.push(((DIMENSIONS - point.len()) as f32 - 0.5).sqrt() + dice.normal() * 0.5_f32.sqrt());
            } else {
                point.extend(dice.normals(REST, ((DIMENSIONS - 2 - count) as f32 / REST as f32).sqrt()));
            }
            point.resize(inputs, 0.0);
            x.extend(point);
            labels.push(label ^ usize::from(dice.chance(settings.number("flipped")) && is_training));
        }
        Batch::labelled(x, &labels, 2, &dice.device)
    };
    // Two scores of half the size make the cross-entropy the logistic loss.
    let head = (0..width)
        .flat_map(|unit| [1.0, -1.0].map(|sign| sign * [0.5, -0.5][unit % 2] / (width as f32).sqrt()));
    let weights = vec![dice.named("weights").matrix([inputs, width], SCALES.0)];
    let learner =
        Learner::new(FixedHead(matrix(head.collect(), 2, &dice.device)), Loss::CrossEntropy, weights);
    Xor {
        tracer: Tracer::new(&learner, dice),
        learner,
        sets: [set("train", count), set("validation", VALIDATION), set("test", TESTS)],
        distance,
    }
}

impl Trial for Xor {
    fn step(&mut self, _: u32, settings: &Settings) {
        self.learner.learn(&self.sets[0], Rule::Descent { rate: SCALES.1 * settings.number("step") });
    }

    fn measure(&self, _: &Settings, with_pictures: bool) -> Vec<Readout> {
        let mut readout = self.tracer.measure(&self.learner, self.sets.each_ref());
        if with_pictures {
            let note = "Its answer in the plane of the four clusters, with training points in the colours of their given labels.";
            pictures::boundary(&mut readout, note, &self.learner, (&self.sets[0], [1.3 * self.distance; 2]));
        }
        vec![readout]
    }
}
