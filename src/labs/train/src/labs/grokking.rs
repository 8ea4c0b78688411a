//! A table of modular arithmetic, and a network that squares.

use brittle_labs_spec::setting::Settings;
use brittle_labs_spec::stopping::UNWATCHED;
use burn::tensor::Tensor;

use super::{Trial, adam};
use crate::data::{Batch, one_hot};
use crate::dice::TensorRng;
use crate::learner::{Learner, Loss, hits};
use crate::nets::Squaring;
use crate::pictures;
use crate::readout::Readout;
use crate::traces::Tracer;

struct Grokking {
    learner: Learner,
    tracer: Tracer,
    /// Every pair, in a random order. A share of it is its start.
    table: Batch,
    train: Batch,
    /// What lies past the largest share so far.
    test: Batch,
    waves: [Tensor<2>; 2],
}

pub fn start(settings: &Settings, dice: &TensorRng) -> impl Trial + use<> {
    let (modulus, width) = (settings.whole("modulus"), settings.whole("width"));
    let pairs =
        dice.named("pairs").order(modulus * modulus).into_iter().map(|own| [own / modulus, own % modulus]);
    let pairs: Vec<_> = pairs.collect();
    let answer = |&[a, b]: &[usize; 2]| match settings.get("operation") {
        "add" => (a + b) % modulus,
        "subtract" => (a + modulus - b) % modulus,
        _ => a * b % modulus,
    };
    let x = one_hot(pairs.as_flattened(), modulus, &dice.device).reshape([pairs.len(), 2 * modulus]);
    let table = Batch::new(x, one_hot(&Vec::from_iter(pairs.iter().map(answer)), modulus, &dice.device));
    let mut draws = dice.named("weights");
    let weights = vec![draws.layer(2 * modulus, width), draws.layer(width, modulus)];
    let learner = Learner::new(Squaring, Loss::Squared, weights);
    let (tracer, waves) = (Tracer::new(&learner, dice), pictures::waves(modulus, &dice.device));
    let mut trial = Grokking { learner, tracer, train: table.clone(), test: table.clone(), table, waves };
    trial.split(settings);
    trial
}

impl Grokking {
    fn split(&mut self, settings: &Settings) {
        let all = self.table.len();
        let count = (settings.number("share") * all as f64).round() as usize;
        if count != self.train.len() {
            self.train = self.table.first(count);
        }
        if all - count < self.test.len() {
            self.test = self.table.pick(&Vec::from_iter(count..all));
        }
    }
}

impl Trial for Grokking {
    fn step(&mut self, _: u32, settings: &Settings) {
        self.split(settings);
        self.learner.learn(&self.train, adam(settings));
    }

    fn measure(&self, _: &Settings, with_pictures: bool) -> Vec<Readout> {
        // The table has no other pairs to validate on.
        let watched = self.test.len() / 3;
        let (validation, rest) =
            (self.test.first(watched), self.test.pick(&Vec::from_iter(watched..self.test.len())));
        let mut readout = self.tracer.measure(&self.learner, [&self.train, &validation, &self.test]);
        readout.value(UNWATCHED, hits(self.learner.pass(&rest).scores, &rest.y));
        if with_pictures {
            let (modulus, layer) = (self.table.y.dims()[1], &self.learner.weights[0]);
            let of_a = layer.clone().narrow(0, 0, modulus).narrow(1, 0, layer.dims()[1].min(32));
            let [real, imaginary] =
                self.waves.clone().map(|own| own.narrow(0, 1, modulus / 2).matmul(of_a.clone()).square());
            let note = "How much of each frequency (down) is in each hidden unit’s weights for a (across). One spot in a column is a pure wave.";
            pictures::grid(&mut readout, note, (real + imaginary).sqrt());
        }
        vec![readout]
    }
}
