//! Four architectures on Delétang et al.'s tasks. The answer is read at blank tokens after the input.

use brittle_labs_spec::setting::Settings;
use brittle_tensors::TensorRng;
use brittle_tensors::training::{Weights, norm};
use burn::tensor::Tensor;

use super::{Trial, adam};
use crate::data::strings::{Alphabet, StringExample};
use crate::data::{Batch, Splits, strings};
use crate::learner::{Learner, Loss};
use crate::measuring::Measurer;
use crate::nets::{Cell, Recurrent, Transformer};
use crate::pictures;
use crate::readout::Readout;

const ALPHABET: Alphabet = Alphabet { inputs: 6, classes: 5 };
const BLANK: usize = ALPHABET.inputs - 1;
/// In the stack task, the action that pops. The two after it push a 0 and a 1.
const POP: usize = 2;
/// In the stack task, the answer that follows the bottom of the stack.
const EMPTY: usize = 2;
const BATCH: usize = 32;
const TEST_SIZE: usize = 64;
/// The lengths that are tested, in halves of the longest in training.
const HALVES: [usize; 6] = [1, 2, 3, 4, 6, 8];
/// Indices into those: the longest trained length, the first beyond it, and the one that is drawn.
const LONGEST_TRAINED: usize = 1;
const FIRST_UNTRAINED: usize = 2;
const PICTURED: usize = 3;

fn symbols(rng: &mut TensorRng, count: usize, kinds: usize) -> Vec<usize> {
    (0..count).map(|_| rng.below(kinds)).collect()
}

fn example(task: &str, rng: &mut TensorRng, length: usize) -> StringExample {
    let mut input = symbols(rng, length, if task == "cycle" { 3 } else { 2 });
    let answers = match task {
        "parity" => vec![input.iter().sum::<usize>() % 2],
        // The moves are back, stay and on, round a circle of five. Adding 4 is subtracting 1 there.
        "cycle" => vec![input.iter().map(|step| step + 4).sum::<usize>() % 5],
        "reverse" => input.iter().rev().copied().collect(),
        // The input is a stack of bits and then actions. The answer is the final stack, from its top.
        _ => {
            input.truncate(1 + rng.below(length));
            let mut stack = input.clone();
            for action in symbols(rng, length - input.len(), 3) {
                input.push(POP + action);
                match action.checked_sub(1) {
                    Some(bit) => stack.push(bit),
                    None => _ = stack.pop(),
                }
            }
            stack.into_iter().rev().chain(std::iter::repeat(EMPTY)).take(length).collect()
        }
    };
    input.resize(length + answers.len(), BLANK);
    StringExample { tokens: input.into_iter().map(|symbol| vec![symbol]).collect(), answers }
}

fn batch(settings: &Settings, rng: &mut TensorRng, length: usize, count: usize) -> Batch {
    let examples: Vec<_> = (0..count).map(|_| example(settings.get("task"), rng, length)).collect();
    strings::batch(&examples, ALPHABET, &rng.device)
}

/// Scales a gradient down to a norm of at most one, as in the paper.
fn clipped(gradient: Weights) -> Weights {
    let divisor = norm(&gradient).clamp_min(1.0).reshape([1, 1]);
    gradient.into_iter().map(|part| part / divisor.clone()).collect()
}

struct Chomsky {
    arms: Vec<(Learner, Measurer)>,
    training_rng: TensorRng,
    lengths: [usize; HALVES.len()],
    /// One for each of `lengths`.
    tests: [Batch; HALVES.len()],
    validation: Batch,
}

pub fn start(settings: &Settings, rng: &TensorRng) -> impl Trial + use<> {
    let recurrent = |cell: Cell| {
        let net = Recurrent { cell, width: settings.whole("width") };
        let weights = net.weights(&mut rng.named("weights"), ALPHABET);
        Learner::new(net, Loss::CrossEntropy, weights)
    };
    let weights = Transformer::weights(&mut rng.named("weights"), ALPHABET);
    let transformer = Learner::new(Transformer { distance_bias: true }, Loss::CrossEntropy, weights);
    let learners = [Cell::Plain, Cell::Lstm, Cell::Stack].map(recurrent).into_iter().chain([transformer]);
    let lengths = HALVES.map(|halves| halves * settings.whole("longest") / 2);
    let mut test_rng = rng.named("test");
    Chomsky {
        arms: learners.map(|learner| (learner.clone(), Measurer::new(&learner, rng))).collect(),
        training_rng: rng.named("train"),
        tests: lengths.map(|length| batch(settings, &mut test_rng, length, TEST_SIZE)),
        validation: batch(settings, &mut rng.named("validation"), lengths[FIRST_UNTRAINED], TEST_SIZE),
        lengths,
    }
}

impl Trial for Chomsky {
    fn step(&mut self, _: u32, settings: &Settings) {
        let length = 1 + self.training_rng.below(settings.whole("longest"));
        let batch = batch(settings, &mut self.training_rng, length, BATCH);
        for (learner, _) in &mut self.arms {
            let loss = learner.loss_on(&batch);
            learner.minimise(|weights: &[Tensor<2>], _| clipped(loss.gradient_at(weights)), adam(settings));
        }
    }

    fn measure(&self, _: &Settings, with_pictures: bool) -> Vec<Readout> {
        let splits = Splits {
            train: &self.tests[LONGEST_TRAINED],
            validation: &self.validation,
            test: &self.tests[FIRST_UNTRAINED],
        };
        let untrained = &self.tests[FIRST_UNTRAINED..];
        let measure = |(learner, measurer): &(Learner, Measurer)| {
            let mut readout = measurer.measure(learner, splits);
            let accuracies =
                Tensor::cat(self.tests.iter().map(|set| learner.hits_on(set).mean()).collect(), 0);
            readout.value("test_accuracy", accuracies.clone().narrow(0, FIRST_UNTRAINED, untrained.len()));
            let commonest_shares = untrained.iter().map(|set| set.y.clone().mean_dim(0).max());
            readout.value("majority", Tensor::cat(commonest_shares.collect(), 0));
            readout.profile("accuracy", self.lengths.map(|length| length as f64).into(), accuracies);
            if with_pictures {
                pictures::reading_of_string(&mut readout, learner, &self.tests[PICTURED]);
            }
            readout
        };
        self.arms.iter().map(measure).collect()
    }
}
