//! Three ways to go on when more data arrives.

use brittle_labs_spec::setting::Settings;

use super::Trial;
use crate::data::Batch;
use crate::descent::{Rule, moved};
use crate::dice::TensorRng;
use crate::learner::{Learner, Loss};
use crate::nets::{Perceptron, Weights};
use crate::pictures;
use crate::readout::Readout;
use crate::traces::{Tracer, VALIDATION};

const TESTS: usize = 2000;
/// The share of fresh weights that shrink-and-perturb adds.
const PERTURB: f64 = 0.1;

struct WarmStart {
    /// One until the rest of the data arrives, and then one for each arm.
    learners: Vec<Learner>,
    fresh: Weights,
    tracer: Tracer,
    /// The data so far.
    train: Batch,
    sets: [Batch; 3],
}

fn learner(weights: Weights) -> Learner {
    Learner::new(Perceptron::PLAIN, Loss::CrossEntropy, weights)
}

pub fn start(settings: &Settings, dice: &TensorRng) -> impl Trial + use<> {
    let (inputs, count) = (settings.whole("inputs"), settings.whole("examples"));
    let set = |(name, count): (&str, usize)| {
        let mut dice = dice.named(name);
        let x: Vec<_> = (0..count * inputs).map(|_| dice.sign()).collect();
        let labels: Vec<_> = x.chunks(inputs).map(|row| usize::from(row[0] == row[1])).collect();
        Batch::labelled(x, &labels, 2, &dice.device)
    };
    let sets = [("train", count), ("validation", VALIDATION), ("test", TESTS)].map(set);
    let [first, fresh] = ["weights", "fresh"].map(|name| {
        let weights = Perceptron::PLAIN.weights(&mut dice.named(name), &[inputs, settings.whole("width"), 2]);
        Vec::from_iter(weights.into_iter().map(|own| own * settings.number("start")))
    });
    let (first, train) =
        (learner(first), sets[0].first((settings.number("first") * count as f64).round() as usize));
    WarmStart { tracer: Tracer::new(&first, dice), learners: vec![first], fresh, train, sets }
}

impl Trial for WarmStart {
    fn step(&mut self, taken: u32, settings: &Settings) {
        if taken as usize == settings.whole("arrival") {
            let old = self.learners[0].weights.clone();
            let shrunk = moved(
                &Vec::from_iter(old.iter().map(|own| own.clone() * settings.number("shrink"))),
                &self.fresh,
                PERTURB,
            );
            self.learners = [self.fresh.clone(), old, shrunk].map(learner).into();
            self.train = self.sets[0].clone();
        }
        self.learners
            .iter_mut()
            .for_each(|learner| learner.learn(&self.train, Rule::Momentum { rate: settings.number("rate") }));
    }

    fn measure(&self, _: &Settings, with_pictures: bool) -> Vec<Readout> {
        let measure = |learner: &Learner| {
            let mut readout = self.tracer.measure(learner, [&self.train, &self.sets[1], &self.sets[2]]);
            if with_pictures {
                let layer = learner.weights[0].clone();
                let note = "The weights of 16 hidden units (down) on each input (across). Only the first two inputs matter.";
                pictures::grid(&mut readout, note, layer.narrow(1, 0, 16).transpose());
            }
            readout
        };
        self.learners.iter().cycle().take(3).map(measure).collect()
    }
}
