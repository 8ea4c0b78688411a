//! A model's answers, and how good they are.

use brittle_base::figure::Share;
use brittle_base::stats::wilson;
use brittle_probes::maths::statistics::{argmax, auroc, mean, probabilities};
use serde::Serialize;

/// What a model says of one row.
#[derive(Clone, Debug, PartialEq)]
pub struct Answer {
    /// The row's index in the sheet.
    pub row: usize,
    /// The row's true class.
    pub gold: usize,
    /// One for each class.
    pub logits: Vec<f64>,
}

impl Answer {
    /// The likeliest class.
    pub fn prediction(&self) -> usize {
        argmax(&self.logits)
    }

    pub(crate) fn is_right(&self) -> bool {
        self.prediction() == self.gold
    }

    pub(crate) fn confidence(&self) -> f64 {
        probabilities(&self.logits)[self.prediction()]
    }
}

/// Panics without any answer.
pub fn accuracy<'a>(answers: impl IntoIterator<Item = &'a Answer>) -> f64 {
    average(answers.into_iter().map(|answer| f64::from(answer.is_right())))
}

/// The mean of values of which there is known to be at least one.
pub fn average(values: impl IntoIterator<Item = f64>) -> f64 {
    mean(values).expect("there is a value")
}

/// How often two models differ on the same rows.
pub fn disagreement(first: &[Answer], second: &[Answer]) -> f64 {
    average(first.iter().zip(second).map(|(a, b)| f64::from(a.prediction() != b.prediction())))
}

/// How good some answers are.
#[derive(Clone, Copy, Serialize)]
pub struct Metrics {
    pub n: usize,
    pub accuracy: f64,
    /// Wilson's 95% interval of the accuracy.
    pub interval: [f64; 2],
    /// The mean recall of the classes among the rows, if there are at least two.
    pub balanced_accuracy: Option<f64>,
    /// The mean over those classes of the AUROC of one against the rest.
    pub auroc: Option<f64>,
}

impl Metrics {
    /// Panics without any answer.
    pub fn of(answers: &[Answer]) -> Self {
        let n = answers.len();
        let right = answers.iter().filter(|answer| answer.is_right()).count();
        let is_present = |&class: &usize| answers.iter().any(|answer| answer.gold == class);
        let classes: Vec<_> = (0..answers[0].logits.len()).filter(is_present).collect();
        let shares: Vec<_> = answers.iter().map(|answer| probabilities(&answer.logits)).collect();
        let recall = |&class: &usize| accuracy(answers.iter().filter(|answer| answer.gold == class));
        let one_against_rest = |&class: &usize| {
            let scores: Vec<_> = shares.iter().map(|row| row[class]).collect();
            let is_positive: Vec<_> = answers.iter().map(|answer| answer.gold == class).collect();
            auroc(&scores, &is_positive)
        };
        Self {
            n,
            accuracy: right as f64 / n as f64,
            interval: wilson(right as f64, n),
            balanced_accuracy: mean(classes.iter().map(recall)).filter(|_| classes.len() > 1),
            auroc: mean(classes.iter().filter_map(one_against_rest)),
        }
    }

    /// The accuracy, for a chart.
    pub fn share(&self) -> Option<Share> {
        Some(Share { value: self.accuracy, interval: Some(self.interval) })
    }
}
