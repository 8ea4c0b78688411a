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

/// For each domain and each of its rows, how often the row was answered, and how often rightly.
#[derive(Clone)]
pub struct Grades(Vec<GradesByRow>);

type GradesByRow = BTreeMap<usize, Grade>;

#[derive(Clone, Copy, Default)]
struct Grade {
    right: f64,
    tries: f64,
}

impl Grade {
    fn accuracy(self) -> f64 {
        self.right / self.tries
    }
}

impl Grades {
    /// No grades yet, for this many domains. Each domain needs an answer before anything is computed.
    pub fn new(domains: usize) -> Self {
        Self(vec![BTreeMap::new(); domains])
    }

    /// Grades each domain's answers.
    pub fn of(answers_by_domain: &[Vec<Answer>]) -> Self {
        let mut grades = Self::new(answers_by_domain.len());
        for (domain, answers) in answers_by_domain.iter().enumerate() {
            grades.add(domain, answers);
        }
        grades
    }

    /// A row may be answered several times, as under several seeds. It still counts as one row.
    pub fn add(&mut self, domain: usize, answers: &[Answer]) {
        for answer in answers {
            let grade = self.0[domain].entry(answer.row).or_default();
            grade.right += f64::from(answer.is_right());
            grade.tries += 1.0;
        }
    }

    /// What a rule that needs no model earns on the same rows. `is_right` gets a row's index.
    pub fn of_rule(&self, is_right: impl Fn(usize) -> bool) -> Self {
        let regrade = |(&row, grade): (&usize, &Grade)| {
            (row, Grade { right: grade.tries * f64::from(is_right(row)), tries: grade.tries })
        };
        Self(self.0.iter().map(|rows| rows.iter().map(regrade).collect()).collect())
    }

    /// Each domain's accuracy.
    pub fn by_domain(&self) -> Vec<f64> {
        let right = |rows: &GradesByRow| rows.values().map(|grade| grade.right).sum::<f64>();
        self.0.iter().map(|rows| right(rows) / tries(rows)).collect()
    }

    /// The mean of the domains' accuracies, so that each domain counts the same.
    pub fn accuracy(&self) -> f64 {
        average(self.by_domain())
    }
}

fn tries(rows: &GradesByRow) -> f64 {
    rows.values().map(|grade| grade.tries).sum()
}

/// A difference of two accuracies, paired over the rows of these domains.
#[derive(Clone, Copy, Serialize)]
pub struct Gain {
    pub mean: f64,
    /// The 95% interval of this gain alone, without any correction.
    pub interval: [f64; 2],
    pub p: f64,
    /// The p-value after Holm's correction for the gains that are looked at together.
    pub p_holm: f64,
    /// The verdict, which every sentence and table follows.
    pub is_clear: bool,
}

impl Gain {
    /// The accuracy of `after` less that of `before`, which must grade the same rows.
    pub fn of(before: &Grades, after: &Grades) -> Self {
        let mean = after.accuracy() - before.accuracy();
        let mut variance = 0.0;
        let mut squared_weights = 0.0;
        for (rows_before, rows_after) in before.0.iter().zip(&after.0) {
            // A row's weight is its share of its domain, over the number of domains.
            let total = tries(rows_after) * after.0.len() as f64;
            for (row, grade) in rows_after {
                let weight = grade.tries / total;
                let change = grade.accuracy() - rows_before[row].accuracy();
                variance += (weight * (change - mean)).powi(2);
                squared_weights += weight * weight;
            }
        }
        // Bonett and Price's one more row changed each way, which leaves a width when all rows change alike.
        let standard_error = SHARED_TRAINING * (variance + 2.0 * squared_weights * squared_weights).sqrt();
        let margin = standard_error * Normal::standard().inverse_cdf(1.0 - ALPHA / 2.0);
        let interval = [mean - margin, mean + margin].map(|end| end.clamp(-1.0, 1.0));
        let p = two_sided(mean / standard_error);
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
        let gains: Vec<_> = gains.into_iter().collect();
        let p_values: Vec<_> = gains.iter().map(|gain| gain.p).collect();
        for (gain, p_holm) in gains.into_iter().zip(holm(&p_values)) {
            gain.p_holm = p_holm;
            gain.is_clear = is_clear(p_holm);
        }
    }

    /// Whether it is clearly above zero.
    pub fn is_positive(self) -> bool {
        self.is_clear && self.mean > 0.0
    }

    /// The gain as a table has it: `+1.5 (−0.2 to +3.2), which could be chance`.
    pub fn in_points(self) -> String {
        format!("{} ({}){}", points(self.mean), range(self.interval, points), doubt(self.is_clear))
    }
}

/// The p-value of a standard normal statistic.
pub fn two_sided(z: f64) -> f64 {
    2.0 * Normal::standard().sf(z.abs())
}
