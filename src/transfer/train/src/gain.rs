//! The one test behind every comparison of two accuracies on the same rows.

use std::collections::BTreeMap;

use brittle_base::format::{points, range};
use brittle_base::stats::{ALPHA, holm, is_clear};
use brittle_probes::show::doubt;
use serde::Serialize;
use statrs::distribution::{ContinuousCDF, Normal};

use crate::scores::{Answer, average};

/// One fold's or domain's test rows train the models of the others, so rows are not quite independent. In
/// simulations without an effect, gains varied up to 1.14 times as much as their rows alone would have it.
const SHARED_TRAINING: f64 = 1.2;

/// For each domain, how often each of its rows was answered, and how often rightly.
#[derive(Clone)]
pub struct Marks(Vec<BTreeMap<usize, Mark>>);

#[derive(Clone, Copy, Default)]
struct Mark {
    right: f64,
    tries: f64,
}

impl Marks {
    /// For this many domains. Each needs an answer before anything is asked of them.
    pub fn new(domains: usize) -> Self {
        Self(vec![BTreeMap::new(); domains])
    }

    /// Of each domain's answers.
    pub fn of(answers: &[Vec<Answer>]) -> Self {
        let mut marks = Self::new(answers.len());
        answers.iter().enumerate().for_each(|(domain, answers)| marks.add(domain, answers));
        marks
    }

    /// A row may be answered several times, as under several seeds. It still counts as one row.
    pub fn add(&mut self, domain: usize, answers: &[Answer]) {
        for answer in answers {
            let mark = self.0[domain].entry(answer.row).or_default();
            (mark.right, mark.tries) = (mark.right + f64::from(answer.is_right()), mark.tries + 1.0);
        }
    }

    /// What a rule that needs no model earns on the same rows.
    pub fn instead(&self, is_right: impl Fn(usize) -> bool) -> Self {
        let remark = |(&row, mark): (&usize, &Mark)| {
            (row, Mark { right: mark.tries * f64::from(is_right(row)), ..*mark })
        };
        Self(self.0.iter().map(|rows| rows.iter().map(remark).collect()).collect())
    }

    /// Each domain's accuracy.
    pub fn by_domain(&self) -> Vec<f64> {
        let right = |rows: &BTreeMap<usize, Mark>| rows.values().map(|mark| mark.right).sum::<f64>();
        self.0.iter().map(|rows| right(rows) / tries(rows)).collect()
    }

    /// The mean of those, so that each domain counts the same.
    pub fn accuracy(&self) -> f64 {
        average(self.by_domain())
    }
}

fn tries(rows: &BTreeMap<usize, Mark>) -> f64 {
    rows.values().map(|mark| mark.tries).sum()
}

/// A difference of two accuracies, paired over the rows of these domains.
#[derive(Clone, Copy, Serialize)]
pub struct Gain {
    pub mean: f64,
    /// At 95%, for this gain alone.
    pub interval: [f64; 2],
    pub p: f64,
    /// Among the gains that are looked at together.
    pub p_holm: f64,
    /// The verdict, which every sentence and table follows.
    pub is_clear: bool,
}

impl Gain {
    /// Of `after` less `before`, which are of the same rows.
    pub fn of(before: &Marks, after: &Marks) -> Self {
        let mean = after.accuracy() - before.accuracy();
        let (mut variance, mut squared_weights) = (0.0, 0.0);
        for (first, second) in before.0.iter().zip(&after.0) {
            let all_tries = tries(second) * after.0.len() as f64;
            for (row, mark) in second {
                let (weight, earlier) = (mark.tries / all_tries, first[row]);
                variance +=
                    (weight * (mark.right / mark.tries - earlier.right / earlier.tries - mean)).powi(2);
                squared_weights += weight * weight;
            }
        }
        // Bonett and Price's one more row changed each way, which leaves a width when all rows change alike.
        let error = SHARED_TRAINING * (variance + 2.0 * squared_weights * squared_weights).sqrt();
        let (reach, p) = (error * Normal::standard().inverse_cdf(1.0 - ALPHA / 2.0), two_sided(mean / error));
        let interval = [mean - reach, mean + reach].map(|end| end.clamp(-1.0, 1.0));
        Self { mean, interval, p, p_holm: p, is_clear: is_clear(p) }
    }

    /// The same positive gain, which stays clear only if `control` is clearly positive too.
    pub fn confirmed_by(self, control: Self) -> Self {
        let p = if control.mean > 0.0 { self.p.max(control.p) } else { 1.0 };
        let interval = [self.interval[0].min(control.interval[0]), self.interval[1]];
        Self { interval, p, p_holm: p, is_clear: is_clear(p), ..self }
    }

    /// Corrects gains that are looked at together, as when the largest is picked out.
    pub fn correct<'a>(gains: impl IntoIterator<Item = &'a mut Self>) {
        let gains = Vec::from_iter(gains);
        let corrected = holm(&Vec::from_iter(gains.iter().map(|gain| gain.p)));
        for (gain, p_holm) in gains.into_iter().zip(corrected) {
            (gain.p_holm, gain.is_clear) = (p_holm, is_clear(p_holm));
        }
    }

    /// Whether it is clearly above zero.
    pub fn is_positive(self) -> bool {
        self.is_clear && self.mean > 0.0
    }

    /// As a table has it: `+1.5 (−0.2 to +3.2), which could be chance`.
    pub fn in_points(self) -> String {
        format!("{} ({}){}", points(self.mean), range(self.interval, points), doubt(self.is_clear))
    }
}

/// The p-value of a standard normal statistic.
pub fn two_sided(z: f64) -> f64 {
    2.0 * Normal::standard().sf(z.abs())
}
