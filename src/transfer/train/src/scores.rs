//! A model's answers, and how good they are.

use brittle_base::figure::Share;
use brittle_base::stats::wilson;
use brittle_probes::maths::statistics::{argmax, auroc, mean, probabilities};
use serde::Serialize;

/// What a model says of one row.
#[derive(Clone, Debug, PartialEq)]
pub struct Answer {
    /// Its place in the sheet.
    pub row: usize,
    /// Its class.
    pub gold: usize,
    /// One for each class.
    pub logits: Vec<f64>,
}

impl Answer {
    /// The likeliest class.
    pub fn guess(&self) -> usize {
        argmax(&self.logits)
    }

    pub(crate) fn is_right(&self) -> bool {
        self.guess() == self.gold
    }

    pub(crate) fn confidence(&self) -> f64 {
        probabilities(&self.logits)[self.guess()]
    }
}

/// Of at least one answer.
pub fn accuracy<'a>(answers: impl IntoIterator<Item = &'a Answer>) -> f64 {
    average(answers.into_iter().map(|own| f64::from(own.is_right())))
}

/// Of at least one value.
pub fn average(values: impl IntoIterator<Item = f64>) -> f64 {
    mean(values).expect("there is a value")
}

/// How often two models differ on the same rows.
pub fn disagreement(first: &[Answer], second: &[Answer]) -> f64 {
    average(first.iter().zip(second).map(|(a, b)| f64::from(a.guess() != b.guess())))
}

/// The last two need two classes among the rows, and are means over those that are there.
#[derive(Clone, Copy, Serialize)]
pub struct Score {
    pub n: usize,
    pub accuracy: f64,
    /// Wilson's, over the rows.
    pub interval: [f64; 2],
    pub balanced_accuracy: Option<f64>,
    pub auroc: Option<f64>,
}

impl Score {
    /// Of at least one answer.
    pub fn of(answers: &[Answer]) -> Self {
        let (n, right) = (answers.len(), answers.iter().filter(|own| own.is_right()).count());
        let classes = Vec::from_iter(
            (0..answers[0].logits.len()).filter(|&class| answers.iter().any(|own| own.gold == class)),
        );
        let shares = Vec::from_iter(answers.iter().map(|own| probabilities(&own.logits)));
        let recall = |&class: &usize| accuracy(answers.iter().filter(|own| own.gold == class));
        let ranking = |&class: &usize| {
            let is_positive = Vec::from_iter(answers.iter().map(|own| own.gold == class));
            auroc(&Vec::from_iter(shares.iter().map(|own| own[class])), &is_positive)
        };
        Self {
            n,
            accuracy: right as f64 / n as f64,
            interval: wilson(right as f64, n),
            balanced_accuracy: mean(classes.iter().map(recall)).filter(|_| classes.len() > 1),
            auroc: mean(classes.iter().filter_map(ranking)),
        }
    }

    pub fn share(&self) -> Option<Share> {
        Some(Share { value: self.accuracy, interval: Some(self.interval) })
    }
}
