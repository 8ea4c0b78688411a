//! A regression with weights u² − v², under SGD, SAM and gradient regularization.

use brittle_labs_spec::setting::Settings;
use burn::tensor::Tensor;

use super::{Trial, descent};
use crate::data::{Batch, Deck};
use crate::descent::{length, moved};
use crate::dice::{TensorRng, matrix};
use crate::learner::{Learner, Loss};
use crate::nets::{Net, Pass, Weights};
use crate::pictures;
use crate::readout::Readout;
use crate::traces::{Tracer, VALIDATION};

const INPUTS: usize = 100;
const SIZES: [usize; 2] = [50, 200];
/// The inputs that each teacher uses.
const USED: [usize; 2] = [5, INPUTS];

struct Diagonal;

impl Net for Diagonal {
    fn forward(&self, weights: &[Tensor<2>], batch: &Batch) -> Pass {
        let [u, v] = [0, 1].map(|index| weights[index].clone() * weights[index].clone());
        Pass::new(batch.x.clone(), &(u - v), None)
    }
}

/// A teacher with its three students.
struct Class {
    teacher: Tensor<2>,
    sets: [Batch; 3],
    deck: Deck,
    students: [Learner; 3],
}

struct Flatness([Class; 2], Tracer);

pub fn start(settings: &Settings, dice: &TensorRng) -> impl Trial + use<> {
    let start = matrix(vec![settings.number("start") as f32; INPUTS], 1, &dice.device);
    let learner = Learner::new(Diagonal, Loss::Squared, vec![start.clone(), start]);
    let class = |used: usize| {
        let mut signs = dice.named("teacher");
        let teacher = (0..INPUTS).map(|input| signs.sign() * f32::from(input < used) / (used as f32).sqrt());
        let teacher = matrix(teacher.collect(), 1, &dice.device);
        let inputs = [("train", SIZES[0]), ("validation", VALIDATION), ("test", SIZES[1])]
            .map(|(name, count)| dice.named(name).matrix([count, INPUTS], 1.0));
        let sets = inputs.map(|x| Batch::new(x.clone(), x.matmul(teacher.clone())));
        Class { teacher, sets, deck: Deck::new(dice), students: std::array::from_fn(|_| learner.clone()) }
    };
    Flatness(USED.map(class), Tracer::new(&learner, dice))
}

/// The gradient at θ + ρg/‖g‖.
fn sharpness_aware(learner: &Learner, batch: &Batch, radius: f64) -> Weights {
    let gradient = learner.gradient_at(&learner.weights, batch);
    let size = (length(&gradient) + 1e-12).reshape([1, 1]);
    let uphill: Weights = gradient.into_iter().map(|own| own / size.clone()).collect();
    learner.gradient_at(&moved(&learner.weights, &uphill, radius), batch)
}

/// g + (γ/ε)(∇L(θ + εg) − g)
fn regularized(learner: &Learner, batch: &Batch, penalty: f64, difference: f64) -> Weights {
    let gradient = learner.gradient_at(&learner.weights, batch);
    let ahead = learner.gradient_at(&moved(&learner.weights, &gradient, difference), batch);
    moved(&gradient, &moved(&ahead, &gradient, -1.0), penalty / difference)
}

impl Trial for Flatness {
    fn step(&mut self, _: u32, settings: &Settings) {
        let [radius, penalty, difference] = ["radius", "penalty", "difference"].map(|id| settings.number(id));
        for Class { sets, deck, students: [plain, aware, penalized], .. } in &mut self.0 {
            let (batch, rule) = (deck.deal(&sets[0], settings.whole("batch")), descent(settings));
            plain.learn(&batch, rule);
            aware.follow(sharpness_aware(aware, &batch, radius), rule);
            penalized.follow(regularized(penalized, &batch, penalty, difference), rule);
        }
    }

    fn measure(&self, _: &Settings, with_pictures: bool) -> Vec<Readout> {
        let measure = |Class { teacher, sets: sets @ [train, ..], .. }: &Class, learner: &Learner| {
            let (mut readout, learned) = (self.1.measure(learner, sets.each_ref()), learner.pass(train).head);
            readout.value("train_error", learner.loss_at(&learner.weights, train));
            readout.value("test_error", (learned.clone() - teacher.clone()).square().sum());
            // Twice the mean squared gradient of the output.
            let sizes = learner.weights[0].clone().square() + learner.weights[1].clone().square();
            readout.value("curvature", train.x.clone().square().matmul(sizes) * 8.0);
            if with_pictures {
                let both = Tensor::cat(vec![teacher.clone(), learned], 1).narrow(0, 0, 40).transpose();
                pictures::grid(
                    &mut readout,
                    "The first 40 true weights, and the learned ones under them.",
                    both,
                );
            }
            readout
        };
        self.0.iter().flat_map(|class| class.students.iter().map(|learner| measure(class, learner))).collect()
    }
}
