//! Varma et al.'s toy: a circuit that generalizes and one that memorizes compete for the same logit.

use brittle_labs_spec::setting::Settings;
use brittle_tensors::training::{Trainer, gradient_of};
use brittle_tensors::{TensorRng, matrix};
use burn::tensor::Tensor;

use super::{Trial, descent};
use crate::readout::Readout;

/// How many wrong answers there are, as in addition modulo 113.
const WRONG_ANSWERS: f32 = 112.0;
const DECAY: f32 = 0.005;
/// A circuit's logit grows as its norm to the power 1.2, and decay acts on the squared norm.
const POWER: f32 = 5.0 / 3.0;

/// The weights are two rows of factors. Their product is the logit of the generalizing circuit, and that of
/// the memorizing one.
struct Circuits(Trainer);

pub fn start(settings: &Settings, rng: &TensorRng) -> impl Trial + use<> {
    // The generalizing circuit's small second factor is what makes it slow to learn.
    let factors = [[0.0, 0.0], [0.005, 1.0]].map(|row| matrix(row.into(), 2, &rng.device));
    Circuits(Trainer::new(factors.into(), descent(settings)))
}

fn logits(factors: &[Tensor<2>]) -> Tensor<2> {
    factors[0].clone() * factors[1].clone()
}

impl Trial for Circuits {
    fn step(&mut self, _: u32, settings: &Settings) {
        let device = self.0.weights()[0].device();
        let costs = matrix(vec![1.0, settings.number("cost").powi(2) as f32], 2, &device);
        let loss = |factors: &[Tensor<2>]| {
            let logits = logits(factors);
            let cross_entropy = ((-logits.clone().sum()).exp() * WRONG_ANSWERS).log1p();
            cross_entropy + (logits.abs().powf_scalar(POWER) * costs.clone()).sum() * DECAY
        };
        self.0.rule = descent(settings);
        self.0.step(&mut |factors: &[Tensor<2>], _| gradient_of(factors, loss));
    }

    fn measure(&self, _: &Settings, _: bool) -> Vec<Readout> {
        let mut readout = Readout::default();
        readout.when_read(logits(self.0.weights()), |logits, reading| {
            let general = f64::from(logits[0]);
            let memorized = f64::from(logits[1]);
            let wrong_answers = f64::from(WRONG_ANSWERS);
            // On a new input, the memorizing circuit backs a wrong answer.
            let rivals = (wrong_answers - 1.0) * libm::exp(-general) + libm::exp(memorized - general);
            let values = [
                ("train_accuracy", 1.0 / (1.0 + wrong_answers * libm::exp(-general - memorized))),
                ("test_accuracy", 1.0 / (1.0 + rivals)),
                ("generalizing", general),
                ("memorizing", memorized),
            ];
            reading.values.extend(values.map(|(key, value)| (key.into(), value)));
        });
        vec![readout]
    }
}
