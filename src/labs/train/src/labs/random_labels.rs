//! The same digits with true labels and with labels drawn by lot.

use brittle_labs_spec::setting::Settings;
use brittle_tensors::TensorRng;

use super::{Trial, adam};
use crate::data::{Batch, Splits, digits};
use crate::learner::{Learner, Loss};
use crate::measuring::{Measurer, VALIDATION_SIZE};
use crate::nets::Perceptron;
use crate::readout::Readout;

const TEST_SIZE: usize = 500;

struct RandomLabels {
    /// With the true labels and with the redrawn ones, each with its training set.
    arms: [(Learner, Batch); 2],
    measurer: Measurer,
    validation: Batch,
    test: Batch,
}

pub fn start(settings: &Settings, rng: &TensorRng) -> impl Trial + use<> {
    let difficulty = digits::Difficulty { positions: 3, noise: settings.number("noise") };
    let (pixels, labels) = digits::draw(&mut rng.named("train"), settings.whole("examples"), difficulty);
    let mut lot = rng.named("lot");
    let redraw = |&label: &usize| {
        // It is drawn even if unused, so that a larger share redraws the same labels and more.
        let random_label = lot.below(digits::CLASSES);
        if lot.chance(settings.number("redrawn")) { random_label } else { label }
    };
    let redrawn = labels.iter().map(redraw).collect();
    let weights = Perceptron::PLAIN
        .weights(&mut rng.named("weights"), &[digits::PIXELS, settings.whole("width"), digits::CLASSES]);
    let learner = Learner::new(Perceptron::PLAIN, Loss::CrossEntropy, weights);
    let arm = |labels: Vec<usize>| {
        (learner.clone(), Batch::labelled(pixels.clone(), &labels, digits::CLASSES, &rng.device))
    };
    RandomLabels {
        arms: [labels, redrawn].map(arm),
        measurer: Measurer::new(&learner, rng),
        validation: digits::batch(rng, "validation", VALIDATION_SIZE, difficulty),
        test: digits::batch(rng, "test", TEST_SIZE, difficulty),
    }
}

impl Trial for RandomLabels {
    fn step(&mut self, _: u32, settings: &Settings) {
        self.arms.iter_mut().for_each(|(learner, train)| learner.learn(train, adam(settings)));
    }

    fn measure(&self, _: &Settings, with_pictures: bool) -> Vec<Readout> {
        let measure = |(learner, train): &(Learner, Batch)| {
            let splits = Splits { train, validation: &self.validation, test: &self.test };
            self.measurer.measure_digits(learner, splits, with_pictures)
        };
        self.arms.iter().map(measure).collect()
    }
}
