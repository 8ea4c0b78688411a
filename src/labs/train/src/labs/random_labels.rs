//! The same digits with true labels and with labels drawn by lot.

use brittle_labs_spec::setting::Settings;

use super::{Trial, adam};
use crate::data::{Batch, digits};
use crate::dice::TensorRng;
use crate::learner::{Learner, Loss};
use crate::nets::Perceptron;
use crate::readout::Readout;
use crate::traces::{Tracer, VALIDATION};

const TESTS: usize = 500;

struct RandomLabels {
    /// Each with its training set.
    arms: [(Learner, Batch); 2],
    tracer: Tracer,
    validation: Batch,
    test: Batch,
}

pub fn start(settings: &Settings, dice: &TensorRng) -> impl Trial + use<> {
    let (style, mut lot) = (digits::Style { places: 3, noise: settings.number("noise") }, dice.named("lot"));
    let (pixels, labels) = digits::draw(&mut dice.named("train"), settings.whole("examples"), style);
    let redraw = |&label: &usize| {
        [label, lot.below(digits::CLASSES)][usize::from(lot.chance(settings.number("redrawn")))]
    };
    let redrawn = labels.iter().map(redraw).collect();
    let weights = Perceptron::PLAIN
        .weights(&mut dice.named("weights"), &[digits::PIXELS, settings.whole("width"), digits::CLASSES]);
    let learner = Learner::new(Perceptron::PLAIN, Loss::CrossEntropy, weights);
    let arm = |labels: Vec<usize>| {
        (learner.clone(), Batch::labelled(pixels.clone(), &labels, digits::CLASSES, &dice.device))
    };
    RandomLabels {
        arms: [labels, redrawn].map(arm),
        tracer: Tracer::new(&learner, dice),
        validation: digits::batch(dice, "validation", VALIDATION, style),
        test: digits::batch(dice, "test", TESTS, style),
    }
}

impl Trial for RandomLabels {
    fn step(&mut self, _: u32, settings: &Settings) {
        self.arms.iter_mut().for_each(|(learner, train)| learner.learn(train, adam(settings)));
    }

    fn measure(&self, _: &Settings, with_pictures: bool) -> Vec<Readout> {
        self.arms
            .iter()
            .map(|(learner, train)| {
                self.tracer.measure_digits(learner, [train, &self.validation, &self.test], with_pictures)
            })
            .collect()
    }
}
