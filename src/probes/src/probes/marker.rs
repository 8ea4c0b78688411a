//! A measure that needs no labels, set against accuracy.

use brittle_base::figure::{Axis, Chart, Scale};
use brittle_base::format::capitalize;
use brittle_eval::probe::MIN_CONDITIONS;

use super::correlation::{Correlation, Measure};
use crate::run::{ProbedRun, TrialSet};
use crate::show::{dots, number, plot, point, shares, tested};

/// A measure of each condition that needs no labels, and that may foretell accuracy.
pub struct Marker {
    pub name: &'static str,
    /// The baseline's first.
    pub rows: Vec<MarkerRow>,
    /// Over the perturbed conditions, if there are enough.
    correlation: Option<Correlation>,
}

/// A marker under one condition.
#[derive(Clone, Copy)]
pub struct MarkerRow {
    pub condition: usize,
    /// The marker's value.
    pub value: f64,
    /// The run's [`score`](ProbedRun::score), which is accuracy if there are labels.
    pub score: f64,
}

impl Marker {
    /// `measure` is given each of `sets` with `count`. A set that it has no value for is left out.
    pub fn new(
        name: &'static str,
        run: &ProbedRun,
        sets: &[TrialSet],
        count: usize,
        measure: Measure,
    ) -> Self {
        let mut rows = Vec::new();
        let mut perturbed_sets = Vec::new();
        let mut perturbed_values = Vec::new();
        for &TrialSet { condition, ref trials } in sets {
            let Some(value) = measure(trials, count) else { continue };
            rows.push(MarkerRow { condition, value, score: run.score(trials) });
            if condition > 0 {
                perturbed_sets.push(&trials[..]);
                perturbed_values.push(value);
            }
        }
        Self { name, rows, correlation: Correlation::test(run, &perturbed_sets, &perturbed_values, measure) }
    }

    pub fn perturbed_rows(&self) -> impl Iterator<Item = &MarkerRow> {
        self.rows.iter().filter(|row| row.condition > 0)
    }

    /// The score against the marker, with a mark for each condition.
    pub fn chart(&self, run: &ProbedRun) -> Chart {
        let mark = |row: &MarkerRow| point([row.value, row.score], run.title(row.condition));
        let traces = vec![
            dots(
                &capitalize(run.baseline_term()),
                self.rows.iter().filter(|row| row.condition == 0).map(mark),
            ),
            dots(&capitalize(run.perturbed_term()), self.perturbed_rows().map(mark)),
        ];
        let metric = run.metric_label();
        let title = format!("{} against {}", self.name, metric.to_lowercase());
        Chart::Plot(plot(&title, [Axis::new(self.name, Scale::Numbers), shares(metric)], traces))
    }

    pub fn spearman(&self) -> Option<f64> {
        self.correlation.map(|correlation| correlation.rho)
    }

    pub fn spearman_p(&self) -> Option<f64> {
        self.correlation.map(|correlation| correlation.p)
    }

    /// Says how well it follows the score, or that this run cannot tell.
    pub fn verdict(&self, run: &ProbedRun) -> String {
        let conditions = self.perturbed_rows().count();
        let metric = run.metric_in_words();
        if let Some(Correlation { rho, p }) = self.correlation {
            let rho = number(rho, 2);
            format!("Over {conditions} conditions, its rank correlation with {metric} is {rho}{}.", tested(p))
        } else if conditions >= MIN_CONDITIONS {
            format!("It or {metric} is the same under every condition, so they have no correlation.")
        } else if run.has_domains {
            format!("To see whether it follows {metric} takes {MIN_CONDITIONS} held-out domains.")
        } else {
            format!(
                "To see whether it follows {metric}, run at least {MIN_CONDITIONS} conditions, as a sweep \
                 does."
            )
        }
    }
}
