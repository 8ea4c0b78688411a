//! Three ways to go on when more data arrives.

use brittle_labs_spec::setting::Settings;
use brittle_tensors::TensorRng;
use brittle_tensors::training::{UpdateRule, Weights, add_scaled};
use burn::tensor::Tensor;

use super::Trial;
use crate::data::{Batch, Splits};
use crate::learner::{Learner, Loss};
use crate::measuring::{Measurer, VALIDATION_SIZE};
use crate::nets::Perceptron;
use crate::pictures;
use crate::readout::Readout;

const TEST_SIZE: usize = 2000;
/// The share of fresh weights that shrink-and-perturb adds.
const FRESH_SHARE: f64 = 0.1;

/// A fresh start, a warm start, and shrink-and-perturb.
const ARMS: usize = 3;
const PICTURED_UNITS: usize = 16;

struct WarmStart {
    /// One until the rest of the data arrives, and then one for each arm.
    learners: Vec<Learner>,
    /// The weights of a fresh start.
    fresh: Weights,
    measurer: Measurer,
    /// The part of the training set that has arrived.
    arrived: Batch,
    sets: Splits,
}

fn learner(weights: Weights) -> Learner {
    Learner::new(Perceptron::PLAIN, Loss::CrossEntropy, weights)
}

fn scaled(weights: &[Tensor<2>], factor: f64) -> Weights {
    weights.iter().map(|weight| weight.clone() * factor).collect()
}

pub fn start(settings: &Settings, rng: &TensorRng) -> impl Trial + use<> {
    let inputs = settings.whole("inputs");
    let sizes = Splits { train: settings.whole("examples"), validation: VALIDATION_SIZE, test: TEST_SIZE };
    // Each input is ±1, and the label is whether the first two agree.
    let sets = sizes.map(|name, count| {
        let mut rng = rng.named(name);
        let x: Vec<_> = (0..count * inputs).map(|_| rng.sign()).collect();
        let labels: Vec<_> = x.chunks(inputs).map(|row| usize::from(row[0] == row[1])).collect();
        Batch::labelled(x, &labels, 2, &rng.device)
    });
    let draw_weights = |name: &str| {
        let weights = Perceptron::PLAIN.weights(&mut rng.named(name), &[inputs, settings.whole("width"), 2]);
        scaled(&weights, settings.number("start"))
    };
    let first_learner = learner(draw_weights("weights"));
    WarmStart {
        measurer: Measurer::new(&first_learner, rng),
        learners: vec![first_learner],
        fresh: draw_weights("fresh"),
        arrived: sets.train.first((settings.number("first") * sizes.train as f64).round() as usize),
        sets,
    }
}

impl Trial for WarmStart {
    fn step(&mut self, taken: u32, settings: &Settings) {
        if taken as usize == settings.whole("arrival") {
            let warm = self.learners[0].weights().to_vec();
            let shrunk = add_scaled(&scaled(&warm, settings.number("shrink")), &self.fresh, FRESH_SHARE);
            self.learners = [self.fresh.clone(), warm, shrunk].map(learner).into();
            self.arrived = self.sets.train.clone();
        }
        for learner in &mut self.learners {
            learner.learn(&self.arrived, UpdateRule::momentum(settings.number("rate")));
        }
    }

    fn measure(&self, _: &Settings, with_pictures: bool) -> Vec<Readout> {
        let splits = Splits { train: &self.arrived, ..self.sets.as_ref() };
        let measure = |learner: &Learner| {
            let mut readout = self.measurer.measure(learner, splits);
            if with_pictures {
                let units = learner.weights()[0].clone().narrow(1, 0, PICTURED_UNITS);
                let caption = "The weights of 16 hidden units (down) on each input (across). \
                               Only the first two inputs matter.";
                pictures::grid(&mut readout, caption, units.transpose());
            }
            readout
        };
        // Until the data arrives, the one learner stands for every arm.
        self.learners.iter().cycle().take(ARMS).map(measure).collect()
    }
}
