//! Four architectures on Delétang et al.'s tasks. The answer is read at blank tokens after the input.

use brittle_labs_spec::setting::Settings;
use burn::tensor::Tensor;

use super::{Trial, adam};
use crate::data::strings::Line;
use crate::data::{Batch, strings};
use crate::dice::TensorRng;
use crate::learner::{Learner, Loss, hits};
use crate::nets::{Cell, Recurrent, Transformer};
use crate::pictures;
use crate::readout::Readout;
use crate::traces::Tracer;

/// The inputs and the classes. The last input is the blank.
const SIZES: [usize; 2] = [6, 5];
const BATCH: usize = 32;
const TESTS: usize = 64;
/// The lengths that are tested, in halves of the longest in training.
const HALVES: [usize; 6] = [1, 2, 3, 4, 6, 8];

fn line(task: &str, dice: &mut TensorRng, length: usize) -> Line {
    let mut draw = |count: usize, kinds: usize| Vec::from_iter((0..count).map(|_| dice.below(kinds)));
    let mut input = draw(length, if task == "cycle" { 3 } else { 2 });
    let answers = match task {
        "parity" => vec![input.iter().sum::<usize>() % 2],
        // Back, stay and on, round five places.
        "cycle" => vec![input.iter().map(|step| step + 4).sum::<usize>() % 5],
        "reverse" => input.iter().rev().copied().collect(),
        // A stack of bits, and then actions: 2 pops, and 3 and 4 push a bit. It is read from the top, and 2 fills up.
        _ => {
            let mut stack = input[..1 + draw(1, length)[0]].to_vec();
            let actions = draw(length - stack.len(), 3).into_iter().map(|own| own + 2);
            input = stack.iter().copied().chain(actions).collect();
            for &action in &input[stack.len()..] {
                if action == 2 {
                    stack.truncate(stack.len().saturating_sub(1))
                } else {
                    stack.push(action - 3)
                }
            }
            stack.into_iter().rev().chain(std::iter::repeat(2)).take(length).collect()
        }
    };
    input.resize(length + answers.len(), SIZES[0] - 1);
    Line { tokens: input.into_iter().map(|symbol| vec![symbol]).collect(), answers }
}

fn batch(settings: &Settings, dice: &mut TensorRng, length: usize, count: usize) -> Batch {
    strings::batch(
        &Vec::from_iter((0..count).map(|_| line(settings.get("task"), dice, length))),
        SIZES,
        &dice.device,
    )
}

struct Chomsky {
    arms: Vec<(Learner, Tracer)>,
    dice: TensorRng,
    lengths: [usize; HALVES.len()],
    tests: [Batch; HALVES.len()],
    validation: Batch,
}

pub fn start(settings: &Settings, dice: &TensorRng) -> impl Trial + use<> {
    let recurrent = |cell: Cell| {
        let net = Recurrent { cell, width: settings.whole("width") };
        let weights = net.weights(&mut dice.named("weights"), SIZES);
        Learner::new(net, Loss::CrossEntropy, weights)
    };
    let weights = Transformer::weights(&mut dice.named("weights"), SIZES);
    let transformer = Learner::new(Transformer { distance_bias: true }, Loss::CrossEntropy, weights);
    let learners = [Cell::Plain, Cell::Lstm, Cell::Stack].map(recurrent).into_iter().chain([transformer]);
    let (lengths, mut tests) =
        (HALVES.map(|halves| halves * settings.whole("longest") / 2), dice.named("test"));
    Chomsky {
        arms: learners.map(|learner| (learner.clone(), Tracer::new(&learner, dice))).collect(),
        dice: dice.named("train"),
        tests: lengths.map(|length| batch(settings, &mut tests, length, TESTS)),
        validation: batch(settings, &mut dice.named("validation"), lengths[2], TESTS),
        lengths,
    }
}

impl Trial for Chomsky {
    fn step(&mut self, _: u32, settings: &Settings) {
        let length = 1 + self.dice.below(settings.whole("longest"));
        let batch = batch(settings, &mut self.dice, length, BATCH);
        for (learner, _) in &mut self.arms {
            // Clipped to length one, as in the paper.
            let gradient = learner.gradient_at(&learner.weights, &batch);
            let size = crate::descent::length(&gradient).clamp_min(1.0).reshape([1, 1]);
            learner.follow(gradient.into_iter().map(|own| own / size.clone()).collect(), adam(settings));
        }
    }

    fn measure(&self, _: &Settings, with_pictures: bool) -> Vec<Readout> {
        let measure = |(learner, tracer): &(Learner, Tracer)| {
            let mut readout = tracer.measure(learner, [&self.tests[1], &self.validation, &self.tests[2]]);
            let shares = Tensor::cat(
                self.tests.iter().map(|set| hits(learner.pass(set).scores, &set.y).mean()).collect(),
                0,
            );
            readout.value("test_accuracy", shares.clone().narrow(0, 2, HALVES.len() - 2));
            let commonest = self.tests[2..].iter().map(|set| set.y.clone().mean_dim(0).max());
            readout.value("majority", Tensor::cat(commonest.collect(), 0));
            readout.profile("accuracy", self.lengths.map(|own| own as f64).into(), shares);
            if with_pictures {
                pictures::inside(&mut readout, learner, &self.tests[3]);
            }
            readout
        };
        self.arms.iter().map(measure).collect()
    }
}
