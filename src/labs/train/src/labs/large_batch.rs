//! One network under a small batch, and under a large one with each remedy in turn.

use brittle_labs_spec::setting::Settings;

use super::Trial;
use crate::data::{Batch, Deck, digits};
use crate::descent::Rule;
use crate::dice::TensorRng;
use crate::learner::{Learner, Loss};
use crate::nets::Perceptron;
use crate::readout::Readout;
use crate::traces::{Tracer, VALIDATION};

const SMALL: usize = 32;
const SIZES: [usize; 2] = [2048, 1000];
const NET: Perceptron = Perceptron { batch_norm: true };

struct LargeBatch {
    arms: [(Learner, Deck); 5],
    tracer: Tracer,
    sets: [Batch; 3],
}

pub fn start(settings: &Settings, dice: &TensorRng) -> impl Trial + use<> {
    let weights =
        NET.weights(&mut dice.named("weights"), &[digits::PIXELS, settings.whole("width"), digits::CLASSES]);
    let learner = Learner::new(NET, Loss::CrossEntropy, weights);
    let style = digits::Style { places: 4, noise: settings.number("noise") };
    let sets = [("train", SIZES[0]), ("validation", VALIDATION), ("test", SIZES[1])]
        .map(|(name, count)| digits::batch(dice, name, count, style));
    LargeBatch {
        tracer: Tracer::new(&learner, dice),
        arms: std::array::from_fn(|_| (learner.clone(), Deck::new(dice))),
        sets,
    }
}

impl Trial for LargeBatch {
    fn step(&mut self, _: u32, settings: &Settings) {
        let (large, rate) = (settings.whole("batch"), settings.number("rate"));
        let (ratio, ghost) = (large / SMALL, Some(SMALL));
        let scaled = rate * (ratio as f64).sqrt();
        let recipes = [
            (SMALL, ratio, rate, None),
            (large, 1, rate, None),
            (large, 1, scaled, None),
            (large, 1, scaled, ghost),
            (large, ratio, scaled, ghost),
        ];
        for ((learner, deck), (size, updates, rate, ghost)) in self.arms.iter_mut().zip(recipes) {
            for _ in 0..updates {
                learner.learn(&Batch { ghost, ..deck.deal(&self.sets[0], size) }, Rule::Momentum { rate });
            }
        }
    }

    fn measure(&self, _: &Settings, with_pictures: bool) -> Vec<Readout> {
        let sets = [&self.sets[0].first(SIZES[1]), &self.sets[1], &self.sets[2]];
        self.arms
            .iter()
            .map(|(learner, _)| self.tracer.measure_digits(learner, sets, with_pictures))
            .collect()
    }
}
