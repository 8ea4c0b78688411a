//! A linear model with a shortcut, trained plainly and by memorization-aware training.

use brittle_labs_spec::setting::Settings;
use burn::tensor::Tensor;
use burn::tensor::activation::softmax;

use super::{Trial, descent};
use crate::data::Batch;
use crate::descent::Rule;
use crate::dice::{TensorRng, matrix};
use crate::learner::{Learner, Loss, hits};
use crate::nets::Linear;
use crate::pictures;
use crate::readout::Readout;
use crate::traces::{Tracer, VALIDATION};

const TESTS: usize = 600;
const TWIN_STEPS: usize = 150;
const TWIN_RULE: Rule = Rule::Descent { rate: 0.01 };
const TEMPERATURE: f32 = 0.1;

/// Examples, and a column with a one for each that the shortcut is wrong on.
struct Set(Batch, Tensor<2>);

struct Spurious {
    learners: [Learner; 2],
    tracer: Tracer,
    sets: [Set; 2],
    validation: Batch,
    /// What the aware model's scores gain in training.
    shift: Tensor<2>,
}

fn draw(mut dice: TensorRng, count: usize, exceptions: f64, settings: &Settings) -> Set {
    let (labels, mut x) = (Vec::from_iter((0..count).map(|at| at % 2)), Vec::new());
    // Evenly spread, so that each class and each half has its share.
    let rare = |pair: usize| (exceptions * (pair + 1) as f64).floor() > (exceptions * pair as f64).floor();
    for (at, &label) in labels.iter().enumerate() {
        let sizes = [1.0, if rare(at / 2) { -5.0 } else { 5.0 }];
        x.extend(sizes.map(|size| size * [-1.0, 1.0][label] * (1.0 + 0.12 * dice.normal())));
        x.extend(dice.normals(settings.whole("features"), settings.number("noise") as f32));
    }
    let marks = matrix((0..count).map(|at| f32::from(rare(at / 2))).collect(), 1, &dice.device);
    Set(Batch::labelled(x, &labels, 2, &dice.device), marks)
}

/// Each example's scores from the twin that did not train on it, as the twins come to trust each other.
fn held_out_scores(fresh: &Learner, train: &Batch, mut dice: TensorRng) -> Tensor<2> {
    let half = train.len() / 2;
    let mut halves = [0..half, half..train.len()].map(|rows| train.pick(&Vec::from_iter(rows)));
    let mut twins = [fresh.clone(), fresh.clone()];
    for _ in 0..TWIN_STEPS {
        twins.iter_mut().zip(&halves).for_each(|(twin, own)| twin.learn(own, TWIN_RULE));
        for (own, other) in halves.iter_mut().zip(twins.iter().rev()) {
            let second = softmax(other.pass(own).scores, 1).narrow(1, 1, 1);
            let luck = matrix((0..own.len()).map(|_| dice.between(0.0, 1.0)).collect(), 1, &dice.device);
            let yields = (second.clone() * 2.0 - 1.0).abs().greater(luck).float();
            let guess = second.greater_scalar(0.5).float();
            own.y =
                own.y.clone() + (Tensor::cat(vec![-guess.clone() + 1.0, guess], 1) - own.y.clone()) * yields;
        }
    }
    Tensor::cat(halves.iter().zip(twins.iter().rev()).map(|(own, other)| other.pass(own).scores).collect(), 0)
}

pub fn start(settings: &Settings, dice: &TensorRng) -> impl Trial + use<> {
    let train =
        draw(dice.named("train"), settings.whole("examples"), settings.number("exceptions"), settings);
    let weights = vec![dice.named("weights").matrix([train.0.x.dims()[1], 2], 1e-3)];
    let fresh = Learner::new(Linear, Loss::CrossEntropy, weights);
    let guesses = softmax(held_out_scores(&fresh, &train.0, dice.named("twins")) / TEMPERATURE, 1);
    // The probability of each true label, given each guess.
    let counts = guesses.clone().transpose().matmul(train.0.y.clone());
    let shift = (guesses.matmul(counts.clone() / (counts.sum_dim(1) + 1e-6)) + 1e-6).log();
    let sets = [train, draw(dice.named("test"), TESTS, 0.5, settings)];
    let Set(validation, _) = draw(dice.named("validation"), VALIDATION, 0.5, settings);
    Spurious { tracer: Tracer::new(&fresh, dice), learners: [fresh.clone(), fresh], sets, validation, shift }
}

impl Trial for Spurious {
    fn step(&mut self, _: u32, settings: &Settings) {
        let ([plain, aware], train) = (&mut self.learners, &self.sets[0].0);
        plain.learn(train, descent(settings));
        aware.follow(aware.gradient_shifted(train, &self.shift), descent(settings));
    }

    fn measure(&self, _: &Settings, with_pictures: bool) -> Vec<Readout> {
        let measure = |learner: &Learner| {
            let mut readout =
                self.tracer.measure(learner, [&self.sets[0].0, &self.validation, &self.sets[1].0]);
            for (key, Set(set, rare)) in ["train_exceptions", "test_exceptions"].into_iter().zip(&self.sets) {
                let right = (hits(learner.pass(set).scores, &set.y) * rare.clone()).sum();
                readout.value(key, right / rare.clone().sum().clamp_min(1.0));
            }
            if with_pictures {
                let note = "Its answer by the true feature (across) and the shortcut (up), without the noise features, with training points.";
                pictures::boundary(&mut readout, note, learner, (&self.sets[0].0, [1.6, 8.0]));
            }
            readout
        };
        self.learners.iter().map(measure).collect()
    }
}
