//! A transformer that writes its answer after the input, token by token.

use brittle_labs_spec::setting::Settings;
use brittle_tensors::TensorRng;
use burn::tensor::Tensor;

use super::{Trial, adam};
use crate::data::strings::{Alphabet, StringExample};
use crate::data::{Batch, Splits, strings};
use crate::learner::{Learner, Loss};
use crate::measuring::Measurer;
use crate::nets::Transformer;
use crate::pictures;
use crate::readout::Readout;

const DIGITS: usize = 10;
/// The symbol between the input and the answer.
const EQUALS: usize = DIGITS;
/// The symbol between two numbers.
const PLUS: usize = DIGITS + 1;
const SYMBOLS: usize = DIGITS + 2;
const BATCH: usize = 32;
const TEST_SIZE: usize = 48;

/// A digit of an input or of an answer. Numbers are written with their lowest digit first.
#[derive(Clone, Copy)]
struct Digit {
    value: usize,
    /// The column of the input that it is in, or that it comes from.
    column: usize,
}

/// A token that the network reads.
struct Token {
    symbol: usize,
    /// What a hint would point to: an input digit's column, or that of the answer's next digit.
    column: Option<usize>,
}

impl From<&Digit> for Token {
    fn from(digit: &Digit) -> Self {
        Self { symbol: digit.value, column: Some(digit.column) }
    }
}

/// Makes a task's examples. A token's inputs are its symbol, then any position, then any hint, each one-hot.
struct Generator {
    settings: Settings,
    longest_trained: usize,
    longest_tested: usize,
}

impl Generator {
    fn new(settings: &Settings) -> Self {
        let longest_trained = settings.whole("longest");
        Self { settings: settings.clone(), longest_trained, longest_tested: 2 * longest_trained }
    }

    /// How many inputs say where a token is.
    fn position_inputs(&self) -> usize {
        match (self.settings.get("positions"), self.settings.get("task")) {
            ("learned" | "random", "add") => 3 * self.longest_tested + 2,
            ("learned" | "random", _) => 2 * self.longest_tested,
            _ => 0,
        }
    }

    /// How many inputs hint at a token's column.
    fn hint_inputs(&self) -> usize {
        if self.settings.get("format") == "hints" { self.longest_tested + 1 } else { 0 }
    }

    fn alphabet(&self) -> Alphabet {
        Alphabet { inputs: SYMBOLS + self.position_inputs() + self.hint_inputs(), classes: DIGITS }
    }

    /// An input and its answer.
    fn problem(&self, rng: &mut TensorRng, length: usize) -> (Vec<Token>, Vec<Digit>) {
        let task = self.settings.get("task");
        let base = if task == "parity" { 2 } else { DIGITS };
        let mut number =
            || -> Vec<_> { (0..length).map(|column| Digit { value: rng.below(base), column }).collect() };
        let first = number();
        let mut input: Vec<_> = first.iter().map(Token::from).collect();
        let answer = match task {
            "copy" => first,
            "reverse" => first.into_iter().rev().collect(),
            // A scratchpad shows the parity after every bit, and not only after the last.
            "parity" if self.settings.get("scratchpad") == "on" => running_parity(first),
            "parity" => running_parity(first).split_off(length - 1),
            _ => {
                let second = number();
                input.push(Token { symbol: PLUS, column: None });
                input.extend(second.iter().map(Token::from));
                sum(&first, &second)
            }
        };
        (input, answer)
    }

    fn example(&self, rng: &mut TensorRng, length: usize) -> StringExample {
        let (mut tokens, answer) = self.problem(rng, length);
        // Each digit of the answer is predicted at the symbol before it.
        let symbols_before = [EQUALS].into_iter().chain(answer.iter().map(|digit| digit.value));
        tokens.extend(
            symbols_before.zip(&answer).map(|(symbol, next)| Token { symbol, column: Some(next.column) }),
        );

        let position_inputs = self.position_inputs();
        let mut positions: Vec<_> = (0..position_inputs).collect();
        if self.settings.get("positions") == "random" {
            positions = rng.order(position_inputs)[..tokens.len()].to_vec();
            positions.sort_unstable();
        }
        // Hints start anywhere that leaves room, so that short inputs train all of them.
        let first_hint = SYMBOLS + position_inputs + rng.below(self.longest_tested - length + 1);
        let has_hints = self.hint_inputs() > 0;
        let inputs = |(index, Token { symbol, column }): (usize, Token)| {
            let position = positions.get(index).map(|position| SYMBOLS + position);
            let hint = column.filter(|_| has_hints).map(|column| first_hint + column);
            [symbol].into_iter().chain(position).chain(hint).collect()
        };
        StringExample {
            tokens: tokens.into_iter().enumerate().map(inputs).collect(),
            answers: answer.into_iter().map(|digit| digit.value).collect(),
        }
    }

    fn batch(&self, rng: &mut TensorRng, length: usize, count: usize) -> Batch {
        let examples: Vec<_> = (0..count).map(|_| self.example(rng, length)).collect();
        strings::batch(&examples, self.alphabet(), &rng.device)
    }
}

fn running_parity(mut bits: Vec<Digit>) -> Vec<Digit> {
    let mut parity = 0;
    for bit in &mut bits {
        parity ^= bit.value;
        bit.value = parity;
    }
    bits
}

/// The sum has one digit more than each number, which may be a zero.
fn sum(first: &[Digit], second: &[Digit]) -> Vec<Digit> {
    let column_sums = first.iter().zip(second).map(|(a, b)| a.value + b.value).chain([0]);
    let mut digits = Vec::new();
    let mut carry = 0;
    for (column, column_sum) in column_sums.enumerate() {
        digits.push(Digit { value: (column_sum + carry) % DIGITS, column });
        carry = (column_sum + carry) / DIGITS;
    }
    digits
}

struct Length {
    learner: Learner,
    measurer: Measurer,
    generator: Generator,
    training_rng: TensorRng,
    /// One for each length from one up.
    tests: Vec<Batch>,
    validation: Batch,
}

pub fn start(settings: &Settings, rng: &TensorRng) -> impl Trial + use<> {
    let generator = Generator::new(settings);
    let net = Transformer { distance_bias: settings.get("positions") == "distance" };
    let weights = Transformer::weights(&mut rng.named("weights"), generator.alphabet());
    let learner = Learner::new(net, Loss::CrossEntropy, weights);
    let mut test_rng = rng.named("test");
    let test_of_length = |length| generator.batch(&mut test_rng, length, TEST_SIZE);
    Length {
        measurer: Measurer::new(&learner, rng),
        learner,
        training_rng: rng.named("train"),
        tests: (1..=generator.longest_tested).map(test_of_length).collect(),
        validation: generator.batch(&mut rng.named("validation"), generator.longest_tested, TEST_SIZE),
        generator,
    }
}

impl Trial for Length {
    fn step(&mut self, _: u32, settings: &Settings) {
        let length = 1 + self.training_rng.below(self.generator.longest_trained);
        self.learner.learn(&self.generator.batch(&mut self.training_rng, length, BATCH), adam(settings));
    }

    fn measure(&self, _: &Settings, with_pictures: bool) -> Vec<Readout> {
        let Generator { longest_trained, longest_tested, .. } = self.generator;
        let splits = Splits {
            train: &self.tests[longest_trained - 1],
            validation: &self.validation,
            test: &self.tests[longest_tested - 1],
        };
        let mut readout = self.measurer.measure(&self.learner, splits);
        // Greedy writing is wholly right just when every token is right after the right ones before it.
        let exact_share =
            |set: &Batch| self.learner.hits_on(set).reshape([TEST_SIZE, set.answers()]).min_dim(1).mean();
        let exact_shares: Vec<_> = self.tests.iter().map(exact_share).collect();
        readout.value("train_accuracy", exact_shares[longest_trained - 1].clone());
        readout.value("test_accuracy", exact_shares[longest_tested - 1].clone());
        let lengths = (1..=longest_tested).map(|length| length as f64).collect();
        readout.profile("exact", lengths, Tensor::cat(exact_shares, 0));
        if with_pictures {
            pictures::reading_of_string(&mut readout, &self.learner, splits.test);
        }
        vec![readout]
    }
}
