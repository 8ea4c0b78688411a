//! A transformer that writes its answer after the input, token by token.

use brittle_labs_spec::setting::Settings;
use burn::tensor::Tensor;

use super::{Trial, adam};
use crate::data::strings::Line;
use crate::data::{Batch, strings};
use crate::dice::TensorRng;
use crate::learner::{Learner, Loss, hits};
use crate::nets::Transformer;
use crate::pictures;
use crate::readout::Readout;
use crate::traces::Tracer;

const DIGITS: usize = 10;
/// The symbol between input and answer, and between two numbers.
const MARKS: [usize; 2] = [DIGITS, DIGITS + 1];
const SYMBOLS: usize = DIGITS + 2;
const BATCH: usize = 32;
const TESTS: usize = 48;

/// How examples are made and written.
struct Format {
    settings: Settings,
    /// The longest input that is tested.
    most: usize,
}

/// A token's symbol, and the place in the input that it stands for or, if an answer follows it, that that does.
type Token = (usize, Option<usize>);

impl Format {
    /// The inputs that say where a token is, and those that hint at its place.
    fn extras(&self) -> [usize; 2] {
        let is_learned = matches!(self.settings.get("positions"), "learned" | "random");
        let tokens = if self.settings.get("task") == "add" { 3 * self.most + 2 } else { 2 * self.most };
        [
            tokens * usize::from(is_learned),
            (self.most + 1) * usize::from(self.settings.get("format") == "hints"),
        ]
    }

    fn sizes(&self) -> [usize; 2] {
        [SYMBOLS + self.extras().iter().sum::<usize>(), DIGITS]
    }

    /// An input, and each token of its answer with the place that it comes from.
    fn problem(&self, dice: &mut TensorRng, length: usize) -> (Vec<Token>, Vec<(usize, usize)>) {
        let task = self.settings.get("task");
        let mut number = || {
            Vec::from_iter(
                (0..length).map(|place| (dice.below(if task == "parity" { 2 } else { DIGITS }), place)),
            )
        };
        let (first, mut carried) = (number(), 0);
        let placed =
            |own: &[(usize, usize)]| Vec::from_iter(own.iter().map(|&(digit, place)| (digit, Some(place))));
        let mut input = placed(&first);
        let answer = match task {
            "copy" => first,
            "reverse" => first.into_iter().rev().collect(),
            "parity" => {
                let running = first.into_iter().map(|(bit, place)| {
                    carried ^= bit;
                    (carried, place)
                });
                running.skip(if self.settings.get("scratchpad") == "on" { 0 } else { length - 1 }).collect()
            }
            _ => {
                let second = number();
                input.extend([(MARKS[1], None)].into_iter().chain(placed(&second)));
                let sums = first.iter().zip(&second).map(|(a, b)| a.0 + b.0).chain([0]).enumerate();
                let digit = |(place, sum): (usize, usize)| {
                    carried = sum + carried / DIGITS;
                    (carried % DIGITS, place)
                };
                sums.map(digit).collect()
            }
        };
        (input, answer)
    }

    fn line(&self, dice: &mut TensorRng, length: usize) -> Line {
        let ((mut tokens, answer), [positions, hints]) = (self.problem(dice, length), self.extras());
        let before = [MARKS[0]].into_iter().chain(answer.iter().map(|&(symbol, _)| symbol));
        tokens.extend(before.zip(&answer).map(|(symbol, &(_, place))| (symbol, Some(place))));
        let mut places: Vec<_> = (0..positions).collect();
        if self.settings.get("positions") == "random" {
            places = dice.order(positions)[..tokens.len()].to_vec();
            places.sort_unstable();
        }
        // Hints start anywhere that leaves room, so that short inputs train all of them.
        let first_hint = SYMBOLS + positions + dice.below(self.most - length + 1);
        let inputs = |(index, (symbol, place)): (usize, Token)| {
            let hint = place.filter(|_| hints > 0).map(|place| first_hint + place);
            [symbol].into_iter().chain(places.get(index).map(|own| SYMBOLS + own)).chain(hint).collect()
        };
        Line {
            tokens: tokens.into_iter().enumerate().map(inputs).collect(),
            answers: answer.into_iter().map(|own| own.0).collect(),
        }
    }

    fn batch(&self, dice: &mut TensorRng, length: usize, count: usize) -> Batch {
        strings::batch(
            &Vec::from_iter((0..count).map(|_| self.line(dice, length))),
            self.sizes(),
            &dice.device,
        )
    }
}

struct Length {
    learner: Learner,
    tracer: Tracer,
    format: Format,
    dice: TensorRng,
    /// One for each length from one up.
    tests: Vec<Batch>,
    validation: Batch,
}

pub fn start(settings: &Settings, dice: &TensorRng) -> impl Trial + use<> {
    let (format, mut tests) =
        (Format { settings: settings.clone(), most: 2 * settings.whole("longest") }, dice.named("test"));
    let net = Transformer { distance_bias: settings.get("positions") == "distance" };
    let learner = Learner::new(
        net,
        Loss::CrossEntropy,
        Transformer::weights(&mut dice.named("weights"), format.sizes()),
    );
    let tests = (1..=format.most).map(|length| format.batch(&mut tests, length, TESTS)).collect();
    let validation = format.batch(&mut dice.named("validation"), format.most, TESTS);
    Length {
        tracer: Tracer::new(&learner, dice),
        learner,
        format,
        dice: dice.named("train"),
        tests,
        validation,
    }
}

impl Trial for Length {
    fn step(&mut self, _: u32, settings: &Settings) {
        let length = 1 + self.dice.below(self.format.most / 2);
        self.learner.learn(&self.format.batch(&mut self.dice, length, BATCH), adam(settings));
    }

    fn measure(&self, _: &Settings, with_pictures: bool) -> Vec<Readout> {
        let (most, longest) = (self.format.most, self.format.most / 2);
        let mut readout = self
            .tracer
            .measure(&self.learner, [&self.tests[longest - 1], &self.validation, &self.tests[most - 1]]);
        // Greedy writing is wholly right just when every token is right after the right ones before it.
        let exact = |set: &Batch| {
            hits(self.learner.pass(set).scores, &set.y).reshape([TESTS, set.answers()]).min_dim(1).mean()
        };
        let exact: Vec<_> = self.tests.iter().map(exact).collect();
        readout.value("train_accuracy", exact[longest - 1].clone());
        readout.value("test_accuracy", exact[most - 1].clone());
        readout.profile("exact", (1..=most).map(|own| own as f64).collect(), Tensor::cat(exact, 0));
        if with_pictures {
            pictures::inside(&mut readout, &self.learner, &self.tests[most - 1]);
        }
        vec![readout]
    }
}
