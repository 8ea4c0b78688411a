//! Varma et al.'s toy: a circuit that generalizes and one that memorizes compete for the same logit.

use brittle_labs_spec::setting::Settings;
use burn::tensor::Tensor;

use super::Trial;
use crate::descent::{gradient, moved};
use crate::dice::{TensorRng, matrix};
use crate::nets::Weights;
use crate::readout::Readout;

/// The wrong answers, as in addition modulo 113.
const OTHERS: f32 = 112.0;
const DECAY: f32 = 0.005;
/// A circuit's logit grows as its norm to the power 1.2, and decay acts on the squared norm.
const POWER: f32 = 5.0 / 3.0;

/// Two rows of factors. Their product is the logit of the generalizing circuit and of the memorizing one.
struct Circuits(Weights);

pub fn start(dice: &TensorRng) -> impl Trial + use<> {
    Circuits([[0.0, 0.0], [0.005, 1.0]].map(|row| matrix(row.into(), 2, &dice.device)).into())
}

fn logits(factors: &[Tensor<2>]) -> Tensor<2> {
    factors[0].clone() * factors[1].clone()
}

impl Trial for Circuits {
    fn step(&mut self, _: u32, settings: &Settings) {
        let costs = matrix(vec![1.0, settings.number("cost").powi(2) as f32], 2, &self.0[0].device());
        let slopes = gradient(&self.0, |factors| {
            let logits = logits(factors);
            ((-logits.clone().sum()).exp() * OTHERS).log1p()
                + (logits.abs().powf_scalar(POWER) * costs).sum() * DECAY
        });
        self.0 = moved(&self.0, &slopes, -settings.number("rate"));
    }

    fn measure(&self, _: &Settings, _: bool) -> Vec<Readout> {
        let mut readout = Readout::default();
        readout.then(logits(&self.0), |own, reading| {
            let ([general, memorized], others) = ([own[0], own[1]].map(f64::from), f64::from(OTHERS));
            // On a new input, the memorizing circuit backs a wrong answer.
            let rivals = (others - 1.0) * libm::exp(-general) + libm::exp(memorized - general);
            let values = [
                ("train_accuracy", 1.0 / (1.0 + others * libm::exp(-general - memorized))),
                ("test_accuracy", 1.0 / (1.0 + rivals)),
                ("generalizing", general),
                ("memorizing", memorized),
            ];
            reading.values.extend(values.map(|(key, value)| (key.into(), value)));
        });
        vec![readout]
    }
}
