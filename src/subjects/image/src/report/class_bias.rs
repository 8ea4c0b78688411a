//! Which factors of a scene, such as its background, a model relies on for each class.

use std::collections::BTreeMap;

use brittle_base::figure::Table;
use brittle_base::format::points;
use brittle_base::stats::{holm, is_clear};
use serde::Serialize;

use super::{sign_test_p, table};
use crate::ImageRun;
use crate::run::ImageResults;

/// An edit that was made less often is neither tested nor named as a class's worst.
const MIN_EDITS: usize = 3;

/// What counterfactual edits do to the probability of a class, on images of that class.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ClassBias {
    /// The class's name.
    pub class: String,
    /// How many images it has.
    pub n: usize,
    /// Each factor, with the mean change in probability when it is edited.
    pub factors: Vec<(&'static str, f64)>,
    /// The edit with the largest mean fall, and that change.
    pub worst: Option<(String, f64)>,
    /// The factors and edits that clearly move the probability one way: by a sign test over the images, with
    /// Holm's correction over the tests of all classes.
    pub clear: Vec<String>,
}

/// The test of whether a factor or an edit moves one class's probability.
struct Test {
    factor_or_edit: String,
    p: f64,
}

impl Test {
    fn new(factor_or_edit: &str, changes: &[f64]) -> Self {
        let rises = changes.iter().filter(|&&change| change > 0.0).count();
        let falls = changes.iter().filter(|&&change| change < 0.0).count();
        // The table shows the mean. If a few images pull that the other way, it is not what the test found.
        let agrees_with_mean = (rises > falls) == (mean(changes) > 0.0);
        let p = if agrees_with_mean { sign_test_p(rises, falls) } else { 1.0 };
        Self { factor_or_edit: factor_or_edit.into(), p }
    }
}

fn mean(changes: &[f64]) -> f64 {
    changes.iter().sum::<f64>() / changes.len() as f64
}

impl ClassBias {
    /// One for each class that has images, if the run made counterfactual edits.
    pub(super) fn of_run(run: &ImageRun) -> Vec<Self> {
        let factors: Vec<_> = (1..)
            .zip(run.perturbed_conditions())
            .filter(|(_, condition)| condition.perturbation.id == "counterfactual")
            .map(|(index, condition)| (index, condition.level_id()))
            .collect();
        if factors.is_empty() {
            return Vec::new();
        }
        let (mut biases, tests): (Vec<_>, Vec<_>) =
            (0..run.details.answers.len()).filter_map(|class| Self::of_class(run, class, &factors)).unzip();
        let p_values: Vec<_> = tests.iter().flatten().map(|test| test.p).collect();
        let mut adjusted = holm(&p_values).into_iter();
        for (bias, class_tests) in biases.iter_mut().zip(tests) {
            for test in class_tests {
                if adjusted.next().is_some_and(is_clear) {
                    bias.clear.push(test.factor_or_edit);
                }
            }
        }
        biases
    }

    /// One class's figures, with the tests that decide what is clear. `factors` has each condition's index
    /// and the factor that it edits.
    fn of_class(
        run: &ImageRun,
        class: usize,
        factors: &[(usize, &'static str)],
    ) -> Option<(Self, Vec<Test>)> {
        let results: Vec<_> = run.scored().filter(|result| result.gold == Some(class)).collect();
        if results.is_empty() {
            return None;
        }
        let mut tests = Vec::new();
        let mut factor_means = Vec::new();
        let mut changes_by_edit = BTreeMap::<&str, Vec<f64>>::new();
        for &(condition, factor) in factors {
            let mut changes = Vec::new();
            for result in &results {
                let trial = &result.trials[condition];
                let change = f64::from(trial.target - result.trials[0].target);
                changes.push(change);
                if let Some(edit) = &trial.edit {
                    changes_by_edit.entry(edit).or_default().push(change);
                }
            }
            tests.push(Test::new(factor, &changes));
            factor_means.push((factor, mean(&changes)));
        }
        changes_by_edit.retain(|_, changes| changes.len() >= MIN_EDITS);
        tests.extend(changes_by_edit.iter().map(|(edit, changes)| Test::new(edit, changes)));
        let worst = changes_by_edit
            .iter()
            .map(|(&edit, changes)| (edit.to_owned(), mean(changes)))
            .filter(|&(_, change)| change < 0.0)
            .min_by(|(_, a), (_, b)| a.total_cmp(b));
        let class = run.details.answers[class].clone();
        Some((Self { class, n: results.len(), factors: factor_means, worst, clear: Vec::new() }, tests))
    }

    pub(super) fn table(biases: &[Self]) -> Table {
        let mut columns = vec!["Class", "Images"];
        if let Some(first) = biases.first() {
            columns.extend(first.factors.iter().map(|&(factor, _)| factor));
        }
        columns.push("Worst edit");
        let note = "The mean change in the right class’s probability, in points, when one factor is \
                    edited. A star marks a clear change, allowing for all that are tested; the others \
                    could be luck. The worst edit is picked after the fact, among those made at least \
                    three times, so it overstates.";
        table("The bias of each class", note, &columns, biases.iter().map(Self::cells))
    }

    fn cells(&self) -> Vec<String> {
        let starred = |factor_or_edit: &str, change: f64| {
            points(change) + if self.clear.iter().any(|clear| clear == factor_or_edit) { " *" } else { "" }
        };
        let worst = self.worst.as_ref().map(|(edit, change)| format!("{edit} ({})", starred(edit, *change)));
        let mut cells = vec![self.class.clone(), self.n.to_string()];
        cells.extend(self.factors.iter().map(|&(factor, change)| starred(factor, change)));
        cells.push(worst.unwrap_or_default());
        cells
    }
}
