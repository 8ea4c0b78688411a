//! Linear students of every amount of data, trained at once as the columns of one matrix.

use brittle_labs_spec::setting::Settings;
use burn::tensor::Tensor;
use nalgebra::DMatrix;

use super::Trial;
use crate::data::Batch;
use crate::descent::gradient;
use crate::dice::{TensorRng, matrix};
use crate::pictures;
use crate::readout::{Readout, note, note_profile};

const INPUTS: usize = 100;
/// Each set is the start of the largest.
const SIZES: [usize; 12] = [10, 30, 50, 70, 85, 95, 100, 105, 120, 150, 200, 300];
/// The place among them of the interpolation point.
const PEAK: usize = 6;
const TEACHERS: usize = 8;
const COLUMNS: usize = SIZES.len() * TEACHERS;
const VALIDATION: usize = 200;

struct DoubleDescent {
    /// `[inputs, columns]`: for each size, a student of each teacher.
    students: Tensor<2>,
    teachers: Tensor<2>,
    noise: f64,
    train: Batch,
    /// A one where a student has that example.
    mask: Tensor<2>,
    validation: Batch,
    /// Each student's lowest validation error so far, and its test error then.
    best: [Tensor<2>; 2],
    /// For each size and each eigenvalue of Σxxᵀ: that, the share of the teacher still unlearned, and the
    /// gain on the noise.
    modes: Vec<Vec<[f64; 3]>>,
}

pub fn start(settings: &Settings, dice: &TensorRng) -> impl Trial + use<> {
    let (noise, device, most) = (settings.number("noise"), &dice.device, SIZES[SIZES.len() - 1]);
    let teachers = dice.named("teachers").matrix([INPUTS, TEACHERS], 1.0).repeat_dim(1, SIZES.len());
    let set = |name: &str, count: usize| {
        let mut dice = dice.named(name);
        let values = dice.normals(count * INPUTS, (INPUTS as f32).sqrt().recip());
        let (x, errors) =
            (matrix(values.clone(), INPUTS, device), dice.matrix([count, TEACHERS], noise.sqrt() as f32));
        (Batch::new(x.clone(), x.matmul(teachers.clone()) + errors.repeat_dim(1, SIZES.len())), values)
    };
    let ((train, values), (validation, _)) = (set("train", most), set("validation", VALIDATION));
    let modes = |&size: &usize| {
        let x = DMatrix::from_row_iterator(size, INPUTS, values.iter().map(|&own| f64::from(own)));
        x.tr_mul(&x).symmetric_eigenvalues().iter().map(|own| [own.max(0.0), 1.0, 0.0]).collect()
    };
    let mask = (0..most * COLUMNS).map(|at| f32::from(at / COLUMNS < SIZES[at % COLUMNS / TEACHERS]));
    let (students, best) = (teachers.zeros_like(), [1e9, 0.0].map(|own| dice.row(COLUMNS, own)));
    let (mask, modes) = (matrix(mask.collect(), COLUMNS, device), SIZES.iter().map(modes).collect());
    let mut trial = DoubleDescent { students, teachers, noise, train, mask, validation, best, modes };
    trial.keep_best();
    trial
}

fn errors(students: &Tensor<2>, set: &Batch) -> Tensor<2> {
    set.x.clone().matmul(students.clone()) - set.y.clone()
}

/// From a value for each column.
fn by_size(values: Tensor<2>) -> Tensor<2> {
    values.reshape([SIZES.len(), TEACHERS]).mean_dim(1)
}

impl DoubleDescent {
    fn test_errors(&self) -> Tensor<2> {
        (self.students.clone() - self.teachers.clone()).square().mean_dim(0) + self.noise
    }

    fn keep_best(&mut self) {
        let now = [errors(&self.students, &self.validation).square().mean_dim(0), self.test_errors()];
        let is_better = now[0].clone().lower(self.best[0].clone());
        self.best
            .iter_mut()
            .zip(now)
            .for_each(|(best, now)| *best = best.clone().mask_where(is_better.clone(), now));
    }
}

impl Trial for DoubleDescent {
    fn step(&mut self, taken: u32, settings: &Settings) {
        let (rate, ridge) = (settings.number("rate"), settings.number("ridge"));
        let loss = |students: &[Tensor<2>]| {
            let own = errors(&students[0], &self.train) * self.mask.clone();
            (own.clone() * own).sum() / 2.0
        };
        let slope = gradient(std::slice::from_ref(&self.students), loss).remove(0);
        self.students = self.students.clone() * (1.0 - rate * ridge) - slope * rate;
        for [eigenvalue, unlearned, gain] in self.modes.iter_mut().flatten() {
            let kept = 1.0 - rate * (*eigenvalue + ridge);
            (*unlearned, *gain) = (*unlearned * kept + rate * ridge, *gain * kept + rate);
        }
        if taken < 50 || taken.is_multiple_of(10) {
            self.keep_best();
        }
    }

    fn measure(&self, _: &Settings, with_pictures: bool) -> Vec<Readout> {
        let (mut readout, sizes) = (Readout::default(), Vec::from_iter(SIZES.map(|own| own as f64)));
        let mode = |[eigenvalue, unlearned, gain]: &[f64; 3]| {
            unlearned * unlearned + self.noise * eigenvalue * gain * gain
        };
        let theory: Vec<_> = self
            .modes
            .iter()
            .map(|all| self.noise + all.iter().map(mode).sum::<f64>() / INPUTS as f64)
            .collect();
        note(&mut readout.known, "test_error_theory", theory[PEAK]);
        note_profile(&mut readout.known, "theory", &sizes, theory);
        let (now, fit) =
            (by_size(self.test_errors()), errors(&self.students, &self.train).square() * self.mask.clone());
        readout.value("test_error", now.clone().narrow(0, PEAK, 1));
        readout.value("train_error", by_size(fit.sum_dim(0)).narrow(0, PEAK, 1) / SIZES[PEAK] as f32);
        readout.profile("error", sizes.clone(), now);
        readout.profile("stopped", sizes, by_size(self.best[1].clone()));
        if with_pictures {
            let wrong =
                (self.students.clone() - self.teachers.clone()).reshape([INPUTS, SIZES.len(), TEACHERS]);
            let note = "How far each weight (down) is from the teacher’s, with 10 to 300 examples (across).";
            pictures::grid(
                &mut readout,
                note,
                wrong.narrow(2, 0, 1).narrow(0, 0, 24).reshape([24, SIZES.len()]),
            );
        }
        vec![readout]
    }
}
