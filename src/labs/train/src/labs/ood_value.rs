//! Fisher's rule on pooled data, many times over, beside its expected error.

use std::f64::consts::SQRT_2;

use brittle_labs_spec::setting::Settings;
use brittle_tensors::{TensorRng, matrix};
use burn::tensor::Tensor;

use super::Trial;
use crate::pictures;
use crate::readout::{Readout, note, note_profile};

/// The two classes' means are at plus and minus this.
const CLASS_MEAN: f64 = 5.0;
const CLASS_DEVIATION: f64 = 10.0;
const PICTURED_FITS: usize = 24;
/// The numbers of shifted points that are added to the target's.
const AMOUNTS: [f64; 14] =
    [0.0, 4.0, 10.0, 16.0, 24.0, 32.0, 44.0, 60.0, 80.0, 100.0, 130.0, 160.0, 200.0, 250.0];
/// How many classifiers a step fits, for each amount.
const FITS: usize = 2000;

struct OodValue {
    rng: TensorRng,
    /// `[1, amounts]`: how far the mean errors of the steps so far are above the best possible, summed.
    excess: Tensor<2>,
    steps: f32,
    /// `[fits, amounts]`, of the last step.
    thresholds: Tensor<2>,
}

pub fn start(settings: &Settings, rng: &TensorRng) -> impl Trial + use<> {
    let zeros = rng.row(AMOUNTS.len(), 0.0);
    let mut trial = OodValue { rng: rng.named("fits"), excess: zeros.clone(), steps: 0.0, thresholds: zeros };
    // The first frame needs something to show.
    trial.step(0, settings);
    trial
}

/// The error rate of a threshold, if a point's distance from it has this standard deviation.
fn error(threshold: f64, deviation: f64) -> f64 {
    let of_class = |offset: f64| libm::erfc((CLASS_MEAN - offset) / deviation / SQRT_2) / 4.0;
    [threshold, -threshold].map(of_class).iter().sum()
}

fn best_error() -> f64 {
    error(0.0, CLASS_DEVIATION)
}

impl Trial for OodValue {
    fn step(&mut self, _: u32, settings: &Settings) {
        let target_count = settings.number("examples");
        let shift = settings.number("shift");
        // With classes of equal size, the threshold is the mean of all points' noise and shift. Each amount
        // adds points to the one before, so that chance does not blur the differences between them.
        let mut thresholds = Vec::new();
        for _ in 0..FITS {
            let mut noise_sum = 0.0;
            // This makes the first draw stand for the noise of the target's points.
            let mut last_amount = -target_count;
            for amount in AMOUNTS {
                noise_sum += CLASS_DEVIATION * (amount - last_amount).sqrt() * f64::from(self.rng.normal());
                thresholds.push(((noise_sum + amount * shift) / (target_count + amount)) as f32);
                last_amount = amount;
            }
        }
        self.thresholds = matrix(thresholds, AMOUNTS.len(), &self.rng.device);
        // The formula of `error`, on the device, where there is erf but no erfc.
        let of_class =
            |sign: f64| ((self.thresholds.clone() * sign - CLASS_MEAN) / (CLASS_DEVIATION * SQRT_2)).erf();
        let excess = (of_class(1.0) + of_class(-1.0)) / 4.0 + (0.5 - best_error());
        self.excess = self.excess.clone() + excess.mean_dim(0);
        self.steps += 1.0;
    }

    fn measure(&self, settings: &Settings, with_pictures: bool) -> Vec<Readout> {
        let mut readout = Readout::default();
        let expected_error = |amount: f64| {
            let total = settings.number("examples") + amount;
            error(amount * settings.number("shift") / total, CLASS_DEVIATION * (1.0 + 1.0 / total).sqrt())
        };
        note_profile(&mut readout.from_host, "theory", &AMOUNTS, AMOUNTS.map(expected_error));
        readout.when_read(self.excess.clone() / self.steps, |excess, reading| {
            let errors: Vec<_> = excess.iter().map(|&excess| f64::from(excess) + best_error()).collect();
            note(reading, "error_alone", errors[0]);
            note(reading, "error_best", errors.iter().copied().fold(1.0, f64::min));
            note(reading, "error_most", errors[errors.len() - 1]);
            note_profile(reading, "error", &AMOUNTS, errors);
        });
        if with_pictures {
            let caption = "The thresholds of 24 classifiers (down) as shifted data is added (across). \
                           The right one, zero, is blank.";
            pictures::grid(&mut readout, caption, self.thresholds.clone().narrow(0, 0, PICTURED_FITS));
        }
        vec![readout]
    }
}
