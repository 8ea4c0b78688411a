//! A table of modular arithmetic, and a network that squares.

use brittle_labs_spec::setting::Settings;
use brittle_labs_spec::stopping::UNWATCHED;
use brittle_tensors::TensorRng;
use burn::tensor::Tensor;

use super::{Trial, adam};
use crate::data::{Batch, Splits, one_hot};
use crate::learner::{Learner, Loss};
use crate::measuring::Measurer;
use crate::nets::Squaring;
use crate::pictures;
use crate::readout::Readout;

const PICTURED_UNITS: usize = 32;

struct Grokking {
    learner: Learner,
    measurer: Measurer,
    /// Every pair, in a random order. The training set is its start.
    table: Batch,
    train: Batch,
    /// The pairs that have never been trained on, even when the training share was larger.
    test: Batch,
    fourier_basis: [Tensor<2>; 2],
}

pub fn start(settings: &Settings, rng: &TensorRng) -> impl Trial + use<> {
    let modulus = settings.whole("modulus");
    let width = settings.whole("width");
    let order = rng.named("pairs").order(modulus * modulus);
    let pairs: Vec<_> = order.into_iter().map(|cell| [cell / modulus, cell % modulus]).collect();
    let answer = |&[a, b]: &[usize; 2]| match settings.get("operation") {
        "add" => (a + b) % modulus,
        "subtract" => (a + modulus - b) % modulus,
        _ => a * b % modulus,
    };
    let x = one_hot(pairs.as_flattened(), modulus, &rng.device).reshape([pairs.len(), 2 * modulus]);
    let answers: Vec<_> = pairs.iter().map(answer).collect();
    let table = Batch::new(x, one_hot(&answers, modulus, &rng.device));
    let mut weight_rng = rng.named("weights");
    let weights = vec![weight_rng.layer(2 * modulus, width), weight_rng.layer(width, modulus)];
    let learner = Learner::new(Squaring, Loss::Squared, weights);
    let mut trial = Grokking {
        measurer: Measurer::new(&learner, rng),
        learner,
        train: table.clone(),
        test: table.clone(),
        table,
        fourier_basis: pictures::fourier_basis(modulus, &rng.device),
    };
    trial.split(settings);
    trial
}

impl Grokking {
    /// Follows the training share, which can change during a run.
    fn split(&mut self, settings: &Settings) {
        let total = self.table.len();
        let count = (settings.number("share") * total as f64).round() as usize;
        if count != self.train.len() {
            self.train = self.table.first(count);
        }
        if total - count < self.test.len() {
            self.test = self.table.pick_range(count..total);
        }
    }

    /// `[frequencies, units]`: the Fourier amplitudes of the first units' weights for the first operand.
    fn spectra(&self) -> Tensor<2> {
        let [_, modulus] = self.table.y.dims();
        let layer = &self.learner.weights()[0];
        let weights = layer.clone().narrow(0, 0, modulus).narrow(1, 0, layer.dims()[1].min(PICTURED_UNITS));
        let squared_part =
            |basis: Tensor<2>| basis.narrow(0, 1, modulus / 2).matmul(weights.clone()).square();
        let [real, imaginary] = self.fourier_basis.clone().map(squared_part);
        (real + imaginary).sqrt()
    }
}

impl Trial for Grokking {
    fn step(&mut self, _: u32, settings: &Settings) {
        self.split(settings);
        self.learner.learn(&self.train, adam(settings));
    }

    fn measure(&self, _: &Settings, with_pictures: bool) -> Vec<Readout> {
        // The table has no other pairs, so early stopping watches a third of the test set.
        let watched = self.test.len() / 3;
        let splits = Splits { train: &self.train, validation: &self.test.first(watched), test: &self.test };
        let mut readout = self.measurer.measure(&self.learner, splits);
        readout.value(UNWATCHED, self.learner.hits_on(&self.test.pick_range(watched..self.test.len())));
        if with_pictures {
            let caption = "How much of each frequency (down) is in each hidden unit’s weights for a \
                           (across). One spot in a column is a pure wave.";
            pictures::grid(&mut readout, caption, self.spectra());
        }
        vec![readout]
    }
}
