//! A linear model with a shortcut, trained plainly and by memorization-aware training.

use brittle_labs_spec::setting::Settings;
use brittle_tensors::training::UpdateRule;
use brittle_tensors::{TensorRng, matrix};
use burn::tensor::Tensor;
use burn::tensor::activation::softmax;

use super::{Trial, descent};
use crate::data::{Batch, Splits};
use crate::learner::{Learner, Loss};
use crate::measuring::{Measurer, VALIDATION_SIZE};
use crate::nets::LinearNet;
use crate::pictures::{self, Plane};
use crate::readout::Readout;

const TEST_SIZE: usize = 600;
const TWIN_STEPS: usize = 150;
const TWIN_RULE: UpdateRule = UpdateRule::descent(0.01);
/// It sharpens the twins' held-out scores into guesses.
const TEMPERATURE: f32 = 0.1;
/// How much larger the shortcut feature is than the true one.
const SHORTCUT_SIZE: f32 = 5.0;
/// The standard deviation of both those features, as a share of their size.
const FEATURE_SPREAD: f32 = 0.12;
/// In validation and test, the shortcut is of no use.
const HELD_OUT_EXCEPTIONS: f64 = 0.5;

/// Examples whose inputs are the true feature, the shortcut, and then noise.
struct MarkedSet {
    batch: Batch,
    /// `[examples, 1]`, with a one for each example that the shortcut is wrong on.
    is_exception: Tensor<2>,
}

struct Spurious {
    plain: Learner,
    aware: Learner,
    measurer: Measurer,
    sets: Splits<MarkedSet>,
    /// `[training examples, 2]`: what the aware model's scores gain in training.
    score_shift: Tensor<2>,
}

fn draw(mut rng: TensorRng, count: usize, exception_share: f64, settings: &Settings) -> MarkedSet {
    let labels: Vec<_> = (0..count).map(|index| index % 2).collect();
    // Exceptions come in evenly spread pairs, so that each class and each half of the set has its share.
    let exceptional_pairs = |pairs: usize| (exception_share * pairs as f64).floor();
    let is_exception = |index: usize| exceptional_pairs(index / 2 + 1) > exceptional_pairs(index / 2);
    let mut x = Vec::new();
    for (index, &label) in labels.iter().enumerate() {
        let sizes = [1.0, if is_exception(index) { -SHORTCUT_SIZE } else { SHORTCUT_SIZE }];
        x.extend(sizes.map(|size| size * [-1.0, 1.0][label] * (1.0 + FEATURE_SPREAD * rng.normal())));
        x.extend(rng.normals(settings.whole("features"), settings.number("noise") as f32));
    }
    MarkedSet {
        batch: Batch::labelled(x, &labels, 2, &rng.device),
        is_exception: matrix(
            (0..count).map(|index| f32::from(is_exception(index))).collect(),
            1,
            &rng.device,
        ),
    }
}

/// Each example's scores from the twin that did not train on it. Each twin trains on one half, whose labels
/// give way to the other twin's guesses the more often, the surer those are.
fn held_out_scores(untrained: &Learner, train: &Batch, mut rng: TensorRng) -> Tensor<2> {
    let middle = train.len() / 2;
    let mut halves = [0..middle, middle..train.len()].map(|rows| train.pick_range(rows));
    let mut twins = [untrained.clone(), untrained.clone()];
    for _ in 0..TWIN_STEPS {
        twins.iter_mut().zip(&halves).for_each(|(twin, half)| twin.learn(half, TWIN_RULE));
        for (half, other_twin) in halves.iter_mut().zip(twins.iter().rev()) {
            let chance_of_one = softmax(other_twin.pass(half).scores, 1).narrow(1, 1, 1);
            let confidence = (chance_of_one.clone() * 2.0 - 1.0).abs();
            let uniform = matrix((0..half.len()).map(|_| rng.between(0.0, 1.0)).collect(), 1, &rng.device);
            let gives_way = confidence.greater(uniform).float();
            let guesses_one = chance_of_one.greater_scalar(0.5).float();
            let guesses = Tensor::cat(vec![-guesses_one.clone() + 1.0, guesses_one], 1);
            half.y = half.y.clone() + (guesses - half.y.clone()) * gives_way;
        }
    }
    let scores = halves.iter().zip(twins.iter().rev()).map(|(half, other_twin)| other_twin.pass(half).scores);
    Tensor::cat(scores.collect(), 0)
}

/// For each training example, the log-probability of each true label, given the twins' guess for it.
fn score_shift(untrained: &Learner, train: &Batch, rng: TensorRng) -> Tensor<2> {
    let guesses = softmax(held_out_scores(untrained, train, rng) / TEMPERATURE, 1);
    // [guess, true label]
    let counts = guesses.clone().transpose().matmul(train.y.clone());
    (guesses.matmul(counts.clone() / (counts.sum_dim(1) + 1e-6)) + 1e-6).log()
}

pub fn start(settings: &Settings, rng: &TensorRng) -> impl Trial + use<> {
    let sets = Splits {
        train: draw(rng.named("train"), settings.whole("examples"), settings.number("exceptions"), settings),
        validation: draw(rng.named("validation"), VALIDATION_SIZE, HELD_OUT_EXCEPTIONS, settings),
        test: draw(rng.named("test"), TEST_SIZE, HELD_OUT_EXCEPTIONS, settings),
    };
    let train = &sets.train.batch;
    let weights = vec![rng.named("weights").matrix([train.x.dims()[1], 2], 1e-3)];
    let untrained = Learner::new(LinearNet, Loss::CrossEntropy, weights);
    Spurious {
        score_shift: score_shift(&untrained, train, rng.named("twins")),
        measurer: Measurer::new(&untrained, rng),
        plain: untrained.clone(),
        aware: untrained,
        sets,
    }
}

impl Trial for Spurious {
    fn step(&mut self, _: u32, settings: &Settings) {
        let train = &self.sets.train.batch;
        self.plain.learn(train, descent(settings));
        let shifted_loss = self.aware.loss_on(train).with_score_shift(&self.score_shift);
        self.aware.minimise(shifted_loss, descent(settings));
    }

    fn measure(&self, _: &Settings, with_pictures: bool) -> Vec<Readout> {
        let splits = self.sets.as_ref().map(|_, set| &set.batch);
        let measure = |learner: &Learner| {
            let mut readout = self.measurer.measure(learner, splits);
            for (key, set) in [("train_exceptions", &self.sets.train), ("test_exceptions", &self.sets.test)] {
                let right = (learner.hits_on(&set.batch) * set.is_exception.clone()).sum();
                readout.value(key, right / set.is_exception.clone().sum().clamp_min(1.0));
            }
            if with_pictures {
                let caption = "Its answer by the true feature (across) and the shortcut (up), without the \
                               noise features, with training points.";
                let plane = Plane::of_first_inputs(learner, [1.6, 8.0]);
                pictures::boundary(&mut readout, caption, learner, plane, splits.train);
            }
            readout
        };
        [&self.plain, &self.aware].map(measure).into()
    }
}
