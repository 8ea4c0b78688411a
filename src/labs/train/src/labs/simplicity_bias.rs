//! Shah et al.'s LMS-5: one linear coordinate, and others of five slabs.

use brittle_labs_spec::setting::Settings;
use burn::tensor::Tensor;

use super::{Trial, descent};
use crate::data::{Batch, Deck};
use crate::dice::TensorRng;
use crate::learner::{Learner, Loss, hits};
use crate::nets::Perceptron;
use crate::pictures;
use crate::readout::Readout;
use crate::traces::{Tracer, VALIDATION};

const SIZES: [usize; 2] = [5000, 1000];
const BATCH: usize = 128;

struct SimplicityBias {
    learner: Learner,
    tracer: Tracer,
    deck: Deck,
    /// The training, validation and test sets with the line, and the same with noise in its place.
    sets: [[Batch; 3]; 2],
    /// The test set with its slabs shuffled.
    slabs_shuffled: [Batch; 2],
}

fn slab(dice: &mut TensorRng, label: usize) -> f32 {
    let [low, high] = match label {
        1 => [0.32, 0.56],
        _ if dice.chance(0.75) => [0.0, 0.12],
        _ => [0.76, 1.0],
    };
    dice.sign() * dice.between(low, high)
}

/// With these of its coordinates taken from other examples.
fn shuffled(set: &Batch, dice: &TensorRng, [line, slabs]: [bool; 2]) -> Batch {
    let part = |name: &str, is_shuffled: bool| {
        if is_shuffled { set.pick(&dice.named(name).order(set.len())).x } else { set.x.clone() }
    };
    let parts =
        vec![part("line", line).narrow(1, 0, 1), part("slabs", slabs).narrow(1, 1, set.x.dims()[1] - 1)];
    Batch::new(Tensor::cat(parts, 1), set.y.clone())
}

pub fn start(settings: &Settings, dice: &TensorRng) -> impl Trial + use<> {
    let (slabs, width) = (settings.whole("slabs"), settings.whole("width"));
    let set = |name: &str, count: usize| {
        let (mut dice, mut x, labels) =
            (dice.named(name), Vec::new(), Vec::from_iter((0..count).map(|at| at % 2)));
        for &label in &labels {
            x.push([-1.0, 1.0][label] * dice.between(0.1, 1.0));
            x.extend((0..slabs).map(|_| slab(&mut dice, label)));
        }
        Batch::labelled(x, &labels, 2, &dice.device)
    };
    let whole = [set("train", SIZES[0]), set("validation", VALIDATION), set("test", SIZES[1])];
    let sets = [whole.clone(), whole.map(|own| shuffled(&own, dice, [true, false]))];
    let slabs_shuffled = sets.each_ref().map(|[.., test]| shuffled(test, dice, [false, true]));
    let weights = Perceptron::PLAIN.weights(&mut dice.named("weights"), &[1 + slabs, width, width, 2]);
    let learner = Learner::new(Perceptron::PLAIN, Loss::CrossEntropy, weights);
    SimplicityBias {
        tracer: Tracer::new(&learner, dice),
        learner,
        deck: Deck::new(dice),
        sets,
        slabs_shuffled,
    }
}

fn variant(settings: &Settings) -> usize {
    usize::from(settings.get("line") == "noise")
}

impl Trial for SimplicityBias {
    fn step(&mut self, _: u32, settings: &Settings) {
        self.learner.learn(&self.deck.deal(&self.sets[variant(settings)][0], BATCH), descent(settings));
    }

    fn measure(&self, settings: &Settings, with_pictures: bool) -> Vec<Readout> {
        let (learner, [train, validation, test]) = (&self.learner, &self.sets[variant(settings)]);
        let mut readout = self.tracer.measure(learner, [&train.first(SIZES[1]), validation, test]);
        for (key, set) in
            [("line_shuffled", &self.sets[1][2]), ("slabs_shuffled", &self.slabs_shuffled[variant(settings)])]
        {
            readout.value(key, hits(learner.pass(set).scores, &set.y));
        }
        if with_pictures {
            // Along the diagonal on which every slab feature has the same value.
            let (mut tied, layer) = (learner.clone(), learner.weights[0].clone());
            let slabs = layer.clone().narrow(0, 1, layer.dims()[0] - 1).sum_dim(0);
            tied.weights[0] = Tensor::cat(vec![layer.narrow(0, 0, 1), slabs], 0);
            let note = "Its answer as the line feature (across) and all slab features together (up) vary, with training points.";
            pictures::boundary(&mut readout, note, &tied, (train, [1.05; 2]));
        }
        vec![readout]
    }
}
