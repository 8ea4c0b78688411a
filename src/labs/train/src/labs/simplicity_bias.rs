//! Shah et al.'s LMS-5: one linear coordinate, and others of five slabs.

use brittle_labs_spec::setting::Settings;
use brittle_tensors::TensorRng;
use burn::tensor::Tensor;

use super::{Trial, descent};
use crate::data::{Batch, Minibatches, Splits};
use crate::learner::{Learner, Loss};
use crate::measuring::{Measurer, VALIDATION_SIZE};
use crate::nets::Perceptron;
use crate::pictures::{self, Plane};
use crate::readout::Readout;

const SIZES: Splits<usize> = Splits { train: 5000, validation: VALIDATION_SIZE, test: 1000 };
const BATCH: usize = 128;

struct SimplicityBias {
    learner: Learner,
    measurer: Measurer,
    minibatches: Minibatches,
    with_line: Data,
    /// The same examples, with the linear coordinate shuffled into noise.
    without_line: Data,
}

struct Data {
    sets: Splits,
    test_with_slabs_shuffled: Batch,
}

impl Data {
    fn new(sets: Splits, rng: &TensorRng) -> Self {
        let test = &sets.test;
        let test_with_slabs_shuffled = joined(&test.x, &shuffled_inputs(test, rng, "slabs"), test);
        Self { sets, test_with_slabs_shuffled }
    }
}

/// A coordinate of five slabs. Class 1 is in the second and fourth, and class 0 in the others.
fn slab(rng: &mut TensorRng, label: usize) -> f32 {
    let [low, high] = match label {
        1 => [0.32, 0.56],
        _ if rng.chance(0.75) => [0.0, 0.12],
        _ => [0.76, 1.0],
    };
    rng.sign() * rng.between(low, high)
}

/// A set's inputs, in the order that the stream of this name gives.
fn shuffled_inputs(set: &Batch, rng: &TensorRng, name: &str) -> Tensor<2> {
    set.pick(&rng.named(name).order(set.len())).x
}

/// The linear coordinate of one set of inputs and the slabs of another, with the labels of `labelled`.
fn joined(for_line: &Tensor<2>, for_slabs: &Tensor<2>, labelled: &Batch) -> Batch {
    let line = for_line.clone().narrow(1, 0, 1);
    let slabs = for_slabs.clone().narrow(1, 1, for_slabs.dims()[1] - 1);
    Batch::new(Tensor::cat(vec![line, slabs], 1), labelled.y.clone())
}

pub fn start(settings: &Settings, rng: &TensorRng) -> impl Trial + use<> {
    let slabs = settings.whole("slabs");
    let width = settings.whole("width");
    let sets = SIZES.map(|name, count| {
        let mut rng = rng.named(name);
        let labels: Vec<_> = (0..count).map(|index| index % 2).collect();
        let mut x = Vec::new();
        for &label in &labels {
            x.push([-1.0, 1.0][label] * rng.between(0.1, 1.0));
            x.extend((0..slabs).map(|_| slab(&mut rng, label)));
        }
        Batch::labelled(x, &labels, 2, &rng.device)
    });
    let without_line = sets.as_ref().map(|_, set| joined(&shuffled_inputs(set, rng, "line"), &set.x, set));
    let weights = Perceptron::PLAIN.weights(&mut rng.named("weights"), &[1 + slabs, width, width, 2]);
    let learner = Learner::new(Perceptron::PLAIN, Loss::CrossEntropy, weights);
    SimplicityBias {
        measurer: Measurer::new(&learner, rng),
        learner,
        minibatches: Minibatches::new(rng),
        with_line: Data::new(sets, rng),
        without_line: Data::new(without_line, rng),
    }
}

impl SimplicityBias {
    fn data(&self, settings: &Settings) -> &Data {
        if settings.get("line") == "noise" { &self.without_line } else { &self.with_line }
    }

    /// The plane of the linear coordinate, and of the diagonal on which every slab has the same value.
    fn plane(&self) -> Plane {
        let layer = self.learner.weights()[0].clone();
        let along_diagonal = layer.clone().narrow(0, 1, layer.dims()[0] - 1).sum_dim(0);
        Plane { first_layer: Tensor::cat(vec![layer.narrow(0, 0, 1), along_diagonal], 0), reach: [1.05; 2] }
    }
}

impl Trial for SimplicityBias {
    fn step(&mut self, _: u32, settings: &Settings) {
        let train = self.data(settings).sets.train.clone();
        self.learner.learn(&self.minibatches.next(&train, BATCH), descent(settings));
    }

    fn measure(&self, settings: &Settings, with_pictures: bool) -> Vec<Readout> {
        let Data { sets, test_with_slabs_shuffled } = self.data(settings);
        let splits = Splits { train: &sets.train.first(SIZES.test), ..sets.as_ref() };
        let mut readout = self.measurer.measure(&self.learner, splits);
        readout.value("line_shuffled", self.learner.hits_on(&self.without_line.sets.test));
        readout.value("slabs_shuffled", self.learner.hits_on(test_with_slabs_shuffled));
        if with_pictures {
            let caption = "Its answer as the line feature (across) and all slab features together (up) vary, \
                           with training points.";
            pictures::boundary(&mut readout, caption, &self.learner, self.plane(), &sets.train);
        }
        vec![readout]
    }
}
