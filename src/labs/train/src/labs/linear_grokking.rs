//! A linear student of a linear teacher, beside the exact solution of its descent.

use brittle_labs_spec::setting::Settings;
use brittle_tensors::{TensorRng, matrix};
use burn::tensor::Tensor;
use nalgebra::DMatrix;

use super::{Trial, descent};
use crate::data::{Batch, Splits};
use crate::learner::{Learner, Loss};
use crate::measuring::{Measurer, VALIDATION_SIZE};
use crate::nets::LinearNet;
use crate::pictures;
use crate::readout::{Readout, note};

/// An answer is right if its squared error is under this.
const TOLERANCE: f64 = 1e-3;
const TEST_SIZE: usize = 2000;

struct LinearGrokking {
    learner: Learner,
    measurer: Measurer,
    teacher: Tensor<2>,
    sets: Splits,
    modes: Vec<Mode>,
}

/// The exact solution along one eigenvector of the training inputs' covariance.
struct Mode {
    eigenvalue: f64,
    /// How far the student is from the teacher in that direction.
    error: f64,
}

pub fn start(settings: &Settings, rng: &TensorRng) -> impl Trial + use<> {
    let inputs = settings.whole("inputs");
    let count = settings.whole("examples");
    let [teacher, student] =
        ["teacher", "weights"].map(|name| rng.named(name).normals(inputs, (0.5 / inputs as f32).sqrt()));
    let sizes = Splits { train: count, validation: VALIDATION_SIZE, test: TEST_SIZE };
    let values = sizes.map(|name, size| rng.named(name).normals(size * inputs, 1.0));

    let x = DMatrix::from_row_iterator(count, inputs, values.train.iter().copied().map(f64::from));
    let eigen = (x.tr_mul(&x) / count as f64).symmetric_eigen();
    let errors = DMatrix::from_fn(inputs, 1, |row, _| f64::from(student[row]) - f64::from(teacher[row]));
    let errors_by_mode = eigen.eigenvectors.tr_mul(&errors);
    let modes = eigen.eigenvalues.iter().zip(&errors_by_mode);
    let modes = modes.map(|(&eigenvalue, &error)| Mode { eigenvalue, error }).collect();

    let teacher = matrix(teacher, 1, &rng.device);
    let sets = values.map(|_, values| {
        let x = matrix(values, inputs, &rng.device);
        Batch::new(x.clone(), x.matmul(teacher.clone()))
    });
    let learner = Learner::new(LinearNet, Loss::Squared, vec![matrix(student, 1, &rng.device)]);
    LinearGrokking { measurer: Measurer::new(&learner, rng), learner, teacher, sets, modes }
}

impl Trial for LinearGrokking {
    fn step(&mut self, _: u32, settings: &Settings) {
        let rate = settings.number("rate");
        self.learner.learn(&self.sets.train, descent(settings));
        self.modes.iter_mut().for_each(|mode| mode.error *= 1.0 - 2.0 * rate * mode.eigenvalue);
    }

    fn measure(&self, _: &Settings, with_pictures: bool) -> Vec<Readout> {
        let mut readout = self.measurer.measure(&self.learner, self.sets.as_ref());
        let [train, test] = [&self.sets.train, &self.sets.test]
            .map(|set| (self.learner.pass(set).scores - set.y.clone()).square());
        let error = self.learner.weights()[0].clone() - self.teacher.clone();
        readout.value("train_accuracy", train.clone().lower_scalar(TOLERANCE).float());
        readout.value("test_accuracy", test.lower_scalar(TOLERANCE).float());
        readout.value("train_error", train);
        readout.value("test_error", error.clone().square().sum());
        // In the training loss a mode counts by its eigenvalue. On new inputs, all modes count alike.
        for (set, power) in [("train", 1), ("test", 0)] {
            let of_mode = |mode: &Mode| mode.eigenvalue.max(0.0).powi(power) * mode.error * mode.error;
            let loss: f64 = self.modes.iter().map(of_mode).sum();
            // An answer's error is normal, with the loss as its variance.
            let accuracy = libm::erf((TOLERANCE / (2.0 * loss)).sqrt());
            note(&mut readout.from_host, &format!("{set}_error_theory"), loss);
            note(&mut readout.from_host, &format!("{set}_accuracy_theory"), accuracy);
        }
        if with_pictures {
            let rows = [self.teacher.clone(), self.learner.weights()[0].clone(), error];
            let caption = "The teacher’s weights, the student’s under them, and their difference.";
            pictures::grid(&mut readout, caption, Tensor::cat(rows.into(), 1).transpose());
        }
        vec![readout]
    }
}
