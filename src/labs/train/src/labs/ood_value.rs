//! Fisher's rule on pooled data, many times over, beside its expected error.

use std::f64::consts::SQRT_2;

use brittle_labs_spec::setting::Settings;
use burn::tensor::Tensor;

use super::Trial;
use crate::dice::{TensorRng, matrix};
use crate::pictures;
use crate::readout::{Readout, note, note_profile};

/// The classes' means are at plus and minus the first, and the second is their deviation.
const CLASSES: [f64; 2] = [5.0, 10.0];
const AMOUNTS: [f64; 14] =
    [0.0, 4.0, 10.0, 16.0, 24.0, 32.0, 44.0, 60.0, 80.0, 100.0, 130.0, 160.0, 200.0, 250.0];
/// The classifiers of a step, for each amount.
const FITS: usize = 2000;

struct OodValue {
    dice: TensorRng,
    /// `[1, amounts]`: how far the mean errors of the steps so far are above the best possible, summed.
    excess: Tensor<2>,
    steps: f32,
    /// `[fits, amounts]`, of the last step.
    thresholds: Tensor<2>,
}

pub fn start(settings: &Settings, dice: &TensorRng) -> impl Trial + use<> {
    let zeros = dice.row(AMOUNTS.len(), 0.0);
    let mut trial =
        OodValue { dice: dice.named("fits"), excess: zeros.clone(), steps: 0.0, thresholds: zeros };
    trial.step(0, settings);
    trial
}

/// The error of a threshold, with this deviation between it and a point.
fn error(threshold: f64, deviation: f64) -> f64 {
    [threshold, -threshold].map(|own| libm::erfc((CLASSES[0] - own) / deviation / SQRT_2) / 4.0).iter().sum()
}

impl Trial for OodValue {
    fn step(&mut self, _: u32, settings: &Settings) {
        let (own, shift, [mean, deviation]) =
            (settings.number("examples"), settings.number("shift"), CLASSES);
        // With classes of equal size, the threshold is the mean of all points' noise and shift. Each amount
        // adds points to the one before, so that chance does not blur the differences between them.
        let mut thresholds = Vec::new();
        for _ in 0..FITS {
            let (mut sum, mut before) = (0.0, -own);
            for amount in AMOUNTS {
                sum += deviation * (amount - before).sqrt() * f64::from(self.dice.normal());
                thresholds.push(((sum + amount * shift) / (own + amount)) as f32);
                before = amount;
            }
        }
        self.thresholds = matrix(thresholds, AMOUNTS.len(), &self.dice.device);
        let side = |sign: f64| ((self.thresholds.clone() * sign - mean) / (deviation * SQRT_2)).erf();
        let errors = (side(1.0) + side(-1.0)) / 4.0 + (0.5 - error(0.0, deviation));
        (self.excess, self.steps) = (self.excess.clone() + errors.mean_dim(0), self.steps + 1.0);
    }

    fn measure(&self, settings: &Settings, with_pictures: bool) -> Vec<Readout> {
        let (mut readout, own) = (Readout::default(), settings.number("examples"));
        let theory = |amount: f64| {
            error(
                amount * settings.number("shift") / (own + amount),
                CLASSES[1] * (1.0 + 1.0 / (own + amount)).sqrt(),
            )
        };
        note_profile(&mut readout.known, "theory", &AMOUNTS, AMOUNTS.map(theory));
        readout.then(self.excess.clone() / self.steps, |excess, reading| {
            let errors: Vec<_> = excess.iter().map(|&own| f64::from(own) + error(0.0, CLASSES[1])).collect();
            note(reading, "error_alone", errors[0]);
            note(reading, "error_best", errors.iter().copied().fold(1.0, f64::min));
            note(reading, "error_most", errors[errors.len() - 1]);
            note_profile(reading, "error", &AMOUNTS, errors);
        });
        if with_pictures {
            let note = "The thresholds of 24 classifiers (down) as shifted data is added (across). The right one, zero, is blank.";
            pictures::grid(&mut readout, note, self.thresholds.clone().narrow(0, 0, 24));
        }
        vec![readout]
    }
}
