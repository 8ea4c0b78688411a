//! Linear students of every amount of data, trained at once as the columns of one matrix.

use brittle_labs_spec::setting::Settings;
use brittle_tensors::training::{Optimiser, Trainer, UpdateRule, gradient_of};
use brittle_tensors::{TensorRng, matrix};
use burn::tensor::Tensor;
use nalgebra::DMatrix;

use super::Trial;
use crate::data::Batch;
use crate::pictures;
use crate::readout::{Readout, note, note_profile};

const INPUTS: usize = 100;
/// The sizes of the training sets. Each set is the start of the largest.
const SIZES: [usize; 12] = [10, 30, 50, 70, 85, 95, 100, 105, 120, 150, 200, 300];
const LARGEST_SIZE: usize = SIZES[SIZES.len() - 1];
/// The index among them of the interpolation point, where there are as many examples as inputs.
const PEAK: usize = 6;
const TEACHERS: usize = 8;
/// For each size, a student of each teacher.
const COLUMNS: usize = SIZES.len() * TEACHERS;
const VALIDATION_SIZE: usize = 200;
/// Early stopping looks after each of this many first steps, and then at intervals.
const CLOSELY_WATCHED_STEPS: u32 = 50;
const WATCH_INTERVAL: u32 = 10;
const PICTURED_INPUTS: usize = 24;

struct DoubleDescent {
    /// Its one tensor of weights is the students: `[INPUTS, COLUMNS]`.
    trainer: Trainer,
    teachers: Tensor<2>,
    noise_variance: f64,
    train: Batch,
    /// `[examples, COLUMNS]`, with a one where a student has that example.
    mask: Tensor<2>,
    validation: Batch,
    /// `[1, COLUMNS]`: each student's lowest validation error so far.
    best_validation_errors: Tensor<2>,
    /// `[1, COLUMNS]`: each student's test error at that step.
    early_stopped_errors: Tensor<2>,
    /// The exact solution, for each size.
    modes: Vec<Vec<Mode>>,
}

/// Gradient descent along one eigenvector of Σxxᵀ, where it is independent of the others.
struct Mode {
    eigenvalue: f64,
    /// The share of the teacher that is still unlearned.
    unlearned: f64,
    /// What multiplies the noise that has been fitted.
    noise_gain: f64,
}

impl Mode {
    fn step(&mut self, rate: f64, ridge: f64) {
        let kept = 1.0 - rate * (self.eigenvalue + ridge);
        self.unlearned = self.unlearned * kept + rate * ridge;
        self.noise_gain = self.noise_gain * kept + rate;
    }

    /// Squared bias plus variance.
    fn expected_error(&self, noise_variance: f64) -> f64 {
        self.unlearned * self.unlearned + noise_variance * self.eigenvalue * self.noise_gain * self.noise_gain
    }
}

pub fn start(settings: &Settings, rng: &TensorRng) -> impl Trial + use<> {
    let noise_variance = settings.number("noise");
    let teachers = rng.named("teachers").matrix([INPUTS, TEACHERS], 1.0).repeat_dim(1, SIZES.len());
    let draw_set = |name: &str, count: usize| {
        let mut rng = rng.named(name);
        let inputs = rng.normals(count * INPUTS, (INPUTS as f32).sqrt().recip());
        let x = matrix(inputs.clone(), INPUTS, &rng.device);
        let noise = rng.matrix([count, TEACHERS], noise_variance.sqrt() as f32);
        (Batch::new(x.clone(), x.matmul(teachers.clone()) + noise.repeat_dim(1, SIZES.len())), inputs)
    };
    let (train, train_inputs) = draw_set("train", LARGEST_SIZE);
    let (validation, _) = draw_set("validation", VALIDATION_SIZE);
    let modes_of_size = |&size: &usize| {
        let x = DMatrix::from_row_iterator(size, INPUTS, train_inputs.iter().copied().map(f64::from));
        let mode =
            |eigenvalue: &f64| Mode { eigenvalue: eigenvalue.max(0.0), unlearned: 1.0, noise_gain: 0.0 };
        x.tr_mul(&x).symmetric_eigenvalues().iter().map(mode).collect()
    };
    let mask = (0..LARGEST_SIZE * COLUMNS).map(|at| f32::from(at / COLUMNS < SIZES[at % COLUMNS / TEACHERS]));
    let mut trial = DoubleDescent {
        trainer: Trainer::new(vec![teachers.zeros_like()], ridge_descent(settings)),
        teachers,
        noise_variance,
        train,
        mask: matrix(mask.collect(), COLUMNS, &rng.device),
        validation,
        best_validation_errors: rng.row(COLUMNS, 1e9),
        early_stopped_errors: rng.row(COLUMNS, 0.0),
        modes: SIZES.iter().map(modes_of_size).collect(),
    };
    trial.watch_validation();
    trial
}

fn ridge_descent(settings: &Settings) -> UpdateRule {
    let optimiser = Optimiser::Descent { weight_decay: settings.number("ridge") };
    UpdateRule::at_constant_rate(optimiser, settings.number("rate"))
}

/// `[examples, COLUMNS]`
fn residuals(students: &Tensor<2>, set: &Batch) -> Tensor<2> {
    set.x.clone().matmul(students.clone()) - set.y.clone()
}

/// From `[1, COLUMNS]` to `[sizes, 1]`, by the mean over the teachers.
fn by_size(values: Tensor<2>) -> Tensor<2> {
    values.reshape([SIZES.len(), TEACHERS]).mean_dim(1)
}

impl DoubleDescent {
    fn students(&self) -> &Tensor<2> {
        &self.trainer.weights()[0]
    }

    /// `[1, COLUMNS]`: the expected squared error on a new example.
    fn test_errors(&self) -> Tensor<2> {
        (self.students().clone() - self.teachers.clone()).square().mean_dim(0) + self.noise_variance
    }

    fn watch_validation(&mut self) {
        let errors = residuals(self.students(), &self.validation).square().mean_dim(0);
        let is_better = errors.clone().lower(self.best_validation_errors.clone());
        self.best_validation_errors =
            self.best_validation_errors.clone().mask_where(is_better.clone(), errors);
        self.early_stopped_errors =
            self.early_stopped_errors.clone().mask_where(is_better, self.test_errors());
    }
}

impl Trial for DoubleDescent {
    fn step(&mut self, taken: u32, settings: &Settings) {
        let loss = |students: &[Tensor<2>]| {
            let residuals = residuals(&students[0], &self.train) * self.mask.clone();
            (residuals.clone() * residuals).sum() / 2.0
        };
        self.trainer.rule = ridge_descent(settings);
        self.trainer.step(&mut |students: &[Tensor<2>], _| gradient_of(students, loss));
        let rate = settings.number("rate");
        let ridge = settings.number("ridge");
        self.modes.iter_mut().flatten().for_each(|mode| mode.step(rate, ridge));
        if taken < CLOSELY_WATCHED_STEPS || taken.is_multiple_of(WATCH_INTERVAL) {
            self.watch_validation();
        }
    }

    fn measure(&self, _: &Settings, with_pictures: bool) -> Vec<Readout> {
        let mut readout = Readout::default();
        let sizes = SIZES.map(|size| size as f64).to_vec();
        let expected_error = |modes: &Vec<Mode>| {
            let total: f64 = modes.iter().map(|mode| mode.expected_error(self.noise_variance)).sum();
            self.noise_variance + total / INPUTS as f64
        };
        let theory: Vec<_> = self.modes.iter().map(expected_error).collect();
        note(&mut readout.from_host, "test_error_theory", theory[PEAK]);
        note_profile(&mut readout.from_host, "theory", &sizes, theory);

        let test_errors = by_size(self.test_errors());
        let squared_residuals = residuals(self.students(), &self.train).square() * self.mask.clone();
        let summed_train_errors = by_size(squared_residuals.sum_dim(0));
        readout.value("test_error", test_errors.clone().narrow(0, PEAK, 1));
        readout.value("train_error", summed_train_errors.narrow(0, PEAK, 1) / SIZES[PEAK] as f32);
        readout.profile("error", sizes.clone(), test_errors);
        readout.profile("stopped", sizes, by_size(self.early_stopped_errors.clone()));
        if with_pictures {
            let gaps =
                (self.students().clone() - self.teachers.clone()).reshape([INPUTS, SIZES.len(), TEACHERS]);
            let of_first_teacher = gaps.narrow(2, 0, 1).narrow(0, 0, PICTURED_INPUTS);
            let caption =
                "How far each weight (down) is from the teacher’s, with 10 to 300 examples (across).";
            pictures::grid(&mut readout, caption, of_first_teacher.reshape([PICTURED_INPUTS, SIZES.len()]));
        }
        vec![readout]
    }
}
