//! One network under a small batch, and under a large one with each repair added in turn.

use brittle_labs_spec::setting::Settings;
use brittle_tensors::TensorRng;
use brittle_tensors::training::UpdateRule;

use super::Trial;
use crate::data::{Minibatches, Splits, digits};
use crate::learner::{Learner, Loss};
use crate::measuring::{Measurer, VALIDATION_SIZE};
use crate::nets::Perceptron;
use crate::readout::Readout;

const SMALL_BATCH: usize = 32;
const SIZES: Splits<usize> = Splits { train: 2048, validation: VALIDATION_SIZE, test: 1000 };
const NET: Perceptron = Perceptron { batch_norm: true };

struct LargeBatch {
    arms: [(Learner, Minibatches); 5],
    measurer: Measurer,
    sets: Splits,
}

/// What an arm does in one step of the lab.
#[derive(Clone, Copy)]
struct Regime {
    batch_size: usize,
    updates: usize,
    rate: f64,
    ghost_size: Option<usize>,
}

pub fn start(settings: &Settings, rng: &TensorRng) -> impl Trial + use<> {
    let weights =
        NET.weights(&mut rng.named("weights"), &[digits::PIXELS, settings.whole("width"), digits::CLASSES]);
    let learner = Learner::new(NET, Loss::CrossEntropy, weights);
    let difficulty = digits::Difficulty { positions: 4, noise: settings.number("noise") };
    let sets = SIZES.map(|name, count| digits::batch(rng, name, count, difficulty));
    LargeBatch {
        measurer: Measurer::new(&learner, rng),
        arms: std::array::from_fn(|_| (learner.clone(), Minibatches::new(rng))),
        sets,
    }
}

impl Trial for LargeBatch {
    fn step(&mut self, _: u32, settings: &Settings) {
        let batch_size = settings.whole("batch");
        let rate = settings.number("rate");
        let ratio = batch_size / SMALL_BATCH;
        let small = Regime { batch_size: SMALL_BATCH, updates: ratio, rate, ghost_size: None };
        let large = Regime { batch_size, updates: 1, ..small };
        let scaled_rate = Regime { rate: rate * (ratio as f64).sqrt(), ..large };
        let ghost_norm = Regime { ghost_size: Some(SMALL_BATCH), ..scaled_rate };
        let as_many_updates = Regime { updates: ratio, ..ghost_norm };
        let regimes = [small, large, scaled_rate, ghost_norm, as_many_updates];
        for ((learner, minibatches), regime) in self.arms.iter_mut().zip(regimes) {
            for _ in 0..regime.updates {
                let mut batch = minibatches.next(&self.sets.train, regime.batch_size);
                batch.ghost_size = regime.ghost_size;
                learner.learn(&batch, UpdateRule::momentum(regime.rate));
            }
        }
    }

    fn measure(&self, _: &Settings, with_pictures: bool) -> Vec<Readout> {
        let splits = Splits { train: &self.sets.train.first(SIZES.test), ..self.sets.as_ref() };
        self.arms
            .iter()
            .map(|(learner, _)| self.measurer.measure_digits(learner, splits, with_pictures))
            .collect()
    }
}
