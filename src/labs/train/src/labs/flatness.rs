//! A regression with weights u² − v², under SGD, SAM and gradient regularization.

use brittle_labs_spec::setting::Settings;
use brittle_tensors::training::{Weights, add_scaled, norm};
use brittle_tensors::{TensorRng, matrix};
use burn::tensor::Tensor;

use super::{Trial, descent};
use crate::data::{Batch, Minibatches, Splits};
use crate::learner::{BatchLoss, Learner, Loss};
use crate::measuring::{Measurer, VALIDATION_SIZE};
use crate::nets::{Net, Pass};
use crate::pictures;
use crate::readout::Readout;

const INPUTS: usize = 100;
const SIZES: Splits<usize> = Splits { train: 50, validation: VALIDATION_SIZE, test: 200 };
/// How many inputs the sparse teacher uses, and the dense one.
const USED_INPUTS: [usize; 2] = [5, INPUTS];
const PICTURED_INPUTS: usize = 40;

/// A diagonal linear network, whose weights are u and v, each `[INPUTS, 1]`.
struct Diagonal;

impl Net for Diagonal {
    fn forward(&self, weights: &[Tensor<2>], batch: &Batch) -> Pass {
        let [u, v] = [0, 1].map(|index| weights[index].clone() * weights[index].clone());
        Pass::new(batch.x.clone(), &(u - v), None)
    }
}

/// A teacher with its three students.
struct Regression {
    teacher: Tensor<2>,
    sets: Splits,
    minibatches: Minibatches,
    /// Under plain SGD, SAM and gradient regularization.
    students: [Learner; 3],
}

struct Flatness {
    regressions: [Regression; 2],
    measurer: Measurer,
}

pub fn start(settings: &Settings, rng: &TensorRng) -> impl Trial + use<> {
    let start = matrix(vec![settings.number("start") as f32; INPUTS], 1, &rng.device);
    let learner = Learner::new(Diagonal, Loss::Squared, vec![start.clone(), start]);
    let regression = |used: usize| {
        let mut signs = rng.named("teacher");
        let teacher = (0..INPUTS).map(|input| signs.sign() * f32::from(input < used) / (used as f32).sqrt());
        let teacher = matrix(teacher.collect(), 1, &rng.device);
        let sets = SIZES.map(|name, count| {
            let x = rng.named(name).matrix([count, INPUTS], 1.0);
            Batch::new(x.clone(), x.matmul(teacher.clone()))
        });
        let students = std::array::from_fn(|_| learner.clone());
        Regression { teacher, sets, minibatches: Minibatches::new(rng), students }
    };
    Flatness { regressions: USED_INPUTS.map(regression), measurer: Measurer::new(&learner, rng) }
}

/// SAM's gradient, which is that at θ + ρg/‖g‖, where ρ is the radius.
fn sharpness_aware(loss: &BatchLoss, weights: &[Tensor<2>], radius: f64) -> Weights {
    let gradient = loss.gradient_at(weights);
    let length = (norm(&gradient) + 1e-12).reshape([1, 1]);
    let uphill: Weights = gradient.into_iter().map(|part| part / length.clone()).collect();
    loss.gradient_at(&add_scaled(weights, &uphill, radius))
}

/// g + (γ/ε)(∇L(θ + εg) − g), where γ is the penalty and ε the finite difference.
fn regularized(loss: &BatchLoss, weights: &[Tensor<2>], penalty: f64, difference: f64) -> Weights {
    let gradient = loss.gradient_at(weights);
    let ahead = loss.gradient_at(&add_scaled(weights, &gradient, difference));
    add_scaled(&gradient, &add_scaled(&ahead, &gradient, -1.0), penalty / difference)
}

impl Flatness {
    fn measure_student(&self, regression: &Regression, student: &Learner, with_picture: bool) -> Readout {
        let Regression { teacher, sets, .. } = regression;
        let mut readout = self.measurer.measure(student, sets.as_ref());
        let learned = student.pass(&sets.train).head;
        readout.value("train_error", student.loss_on(&sets.train).at(student.weights()));
        readout.value("test_error", (learned.clone() - teacher.clone()).square().sum());
        // Twice the mean squared gradient of the output, which is 8 Σ x²(u² + v²).
        let squares = student.weights()[0].clone().square() + student.weights()[1].clone().square();
        readout.value("curvature", sets.train.x.clone().square().matmul(squares) * 8.0);
        if with_picture {
            let both = Tensor::cat(vec![teacher.clone(), learned], 1).narrow(0, 0, PICTURED_INPUTS);
            let caption = "The first 40 true weights, and the learned ones under them.";
            pictures::grid(&mut readout, caption, both.transpose());
        }
        readout
    }
}

impl Trial for Flatness {
    fn step(&mut self, _: u32, settings: &Settings) {
        let [radius, penalty, difference] = ["radius", "penalty", "difference"].map(|id| settings.number(id));
        let rule = descent(settings);
        for Regression { sets, minibatches, students: [plain, aware, penalized], .. } in &mut self.regressions
        {
            let batch = minibatches.next(&sets.train, settings.whole("batch"));
            // All three have the same architecture, and so the same loss function.
            let loss = plain.loss_on(&batch);
            plain.learn(&batch, rule);
            aware.minimise(|weights: &[Tensor<2>], _| sharpness_aware(&loss, weights, radius), rule);
            penalized
                .minimise(|weights: &[Tensor<2>], _| regularized(&loss, weights, penalty, difference), rule);
        }
    }

    fn measure(&self, _: &Settings, with_pictures: bool) -> Vec<Readout> {
        let mut readouts = Vec::new();
        for regression in &self.regressions {
            for student in &regression.students {
                readouts.push(self.measure_student(regression, student, with_pictures));
            }
        }
        readouts
    }
}
