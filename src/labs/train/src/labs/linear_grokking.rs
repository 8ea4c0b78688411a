//! A linear student of a linear teacher, beside the exact solution of its descent.

use brittle_labs_spec::setting::Settings;
use burn::tensor::Tensor;
use nalgebra::DMatrix;

use super::{Trial, descent};
use crate::data::Batch;
use crate::dice::{TensorRng, matrix};
use crate::learner::{Learner, Loss};
use crate::nets::Linear;
use crate::pictures;
use crate::readout::{Readout, note};
use crate::traces::{Tracer, VALIDATION};

/// An answer is right if its squared error is under this.
const TOLERANCE: f64 = 1e-3;
const TESTS: usize = 2000;

struct LinearGrokking {
    learner: Learner,
    tracer: Tracer,
    teacher: Tensor<2>,
    sets: [Batch; 3],
    /// Each eigenvalue of the inputs' covariance, and the student's error along its eigenvector, by formula.
    modes: Vec<[f64; 2]>,
}

pub fn start(settings: &Settings, dice: &TensorRng) -> impl Trial + use<> {
    let (inputs, count, device) = (settings.whole("inputs"), settings.whole("examples"), &dice.device);
    let [teacher, student] =
        ["teacher", "weights"].map(|name| dice.named(name).normals(inputs, (0.5 / inputs as f32).sqrt()));
    let sets = [("train", count), ("validation", VALIDATION), ("test", TESTS)]
        .map(|(name, count)| dice.named(name).normals(count * inputs, 1.0));

    let x = DMatrix::from_row_iterator(count, inputs, sets[0].iter().map(|&own| f64::from(own)));
    let eigen = (x.tr_mul(&x) / count as f64).symmetric_eigen();
    let error = DMatrix::from_fn(inputs, 1, |row, _| f64::from(student[row]) - f64::from(teacher[row]));
    let modes = eigen
        .eigenvalues
        .iter()
        .zip(&eigen.eigenvectors.tr_mul(&error))
        .map(|(&own, &error)| [own, error])
        .collect();

    let teacher = matrix(teacher, 1, device);
    let sets =
        sets.map(|x| matrix(x, inputs, device)).map(|x| Batch::new(x.clone(), x.matmul(teacher.clone())));
    let learner = Learner::new(Linear, Loss::Squared, vec![matrix(student, 1, device)]);
    LinearGrokking { tracer: Tracer::new(&learner, dice), learner, teacher, sets, modes }
}

impl Trial for LinearGrokking {
    fn step(&mut self, _: u32, settings: &Settings) {
        let rate = settings.number("rate");
        self.learner.learn(&self.sets[0], descent(settings));
        self.modes.iter_mut().for_each(|[eigenvalue, error]| *error *= 1.0 - 2.0 * rate * *eigenvalue);
    }

    fn measure(&self, _: &Settings, with_pictures: bool) -> Vec<Readout> {
        let mut readout = self.tracer.measure(&self.learner, self.sets.each_ref());
        let [train, test] = [&self.sets[0], &self.sets[2]]
            .map(|set| (self.learner.pass(set).scores - set.y.clone()).square());
        let error = self.learner.weights[0].clone() - self.teacher.clone();
        readout.value("train_accuracy", train.clone().lower_scalar(TOLERANCE).float());
        readout.value("test_accuracy", test.lower_scalar(TOLERANCE).float());
        readout.value("train_error", train);
        readout.value("test_error", error.clone().square().sum());
        for (set, power) in [("train", 1), ("test", 0)] {
            let loss: f64 = self
                .modes
                .iter()
                .map(|[eigenvalue, error]| eigenvalue.max(0.0).powi(power) * error * error)
                .sum();
            note(&mut readout.known, &format!("{set}_error_theory"), loss);
            note(
                &mut readout.known,
                &format!("{set}_accuracy_theory"),
                libm::erf((TOLERANCE / (2.0 * loss)).sqrt()),
            );
        }
        if with_pictures {
            let rows = [self.teacher.clone(), self.learner.weights[0].clone(), error];
            let note = "The teacher’s weights, the student’s under them, and their difference.";
            pictures::grid(&mut readout, note, Tensor::cat(rows.into(), 1).transpose());
        }
        vec![readout]
    }
}
