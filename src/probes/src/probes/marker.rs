//! A measure that needs no labels, set against accuracy.

use brittle_base::figure::{Axis, Chart, Scale};
use brittle_base::format::capitalize;
use brittle_eval::probe::MIN_CONDITIONS;

use super::correlation::{Correlation, Measure};
use crate::finding::Case;
use crate::show::{dots, number, plot, point, shares, tested};
use crate::study::{ProbedRun, Trials};

/// A measure of each condition that needs no labels, beside how often its answers hold.
pub struct Marker {
    pub name: &'static str,
    /// A condition's place, its measure and its share, the baseline's first.
    pub rows: Vec<(usize, f64, f64)>,
    /// Over the perturbed conditions, if there are enough.
    correlation: Option<Correlation>,
}

impl Marker {
    /// `measure` is given each of `sets` with `count`. A set that it has no value for is left out.
    pub fn new(
        name: &'static str,
        study: &ProbedRun,
        sets: &[(usize, Trials)],
        count: usize,
        measure: Measure,
    ) -> Self {
        let (mut rows, mut perturbed, mut values) = (Vec::new(), Vec::new(), Vec::new());
        for (place, trials) in sets {
            let Some(value) = measure(trials, count) else { continue };
            rows.push((*place, value, study.share(trials)));
            if *place > 0 {
                perturbed.push(trials);
                values.push(value);
            }
        }
        Self { name, rows, correlation: Correlation::test(study, &perturbed, &values, measure) }
    }

    pub fn chart(&self, case: &Case) -> Chart {
        let marks = |is_baseline: bool| {
            let rows = self.rows.iter().filter(move |row| (row.0 == 0) == is_baseline);
            rows.map(|&(place, value, share)| point([value, share], case.title(place)))
        };
        let [usual, other] = case.own.terms().map(capitalize);
        let (measure, traces) =
            (case.own.measure(), vec![dots(&usual, marks(true)), dots(&other, marks(false))]);
        let title = format!("{} against {}", self.name, measure.to_lowercase());
        Chart::Plot(plot(&title, [Axis::new(self.name, Scale::Numbers), shares(measure)], traces))
    }

    pub fn spearman(&self) -> Option<f64> {
        self.correlation.map(|correlation| correlation.rho)
    }

    pub fn spearman_p(&self) -> Option<f64> {
        self.correlation.map(|correlation| correlation.p)
    }

    /// Says how well it follows the share, or that this run cannot tell.
    pub fn verdict(&self, case: &Case) -> String {
        let (count, measure) = (self.rows.iter().filter(|row| row.0 > 0).count(), truth(case));
        match self.correlation {
            Some(Correlation { rho, p }) => {
                format!(
                    "Over {count} conditions, its rank correlation with {measure} is {}{}.",
                    number(rho, 2),
                    tested(p)
                )
            }
            None if count < MIN_CONDITIONS && case.own.has_domains => {
                format!("To see whether it follows {measure} takes {MIN_CONDITIONS} held-out domains.")
            }
            None if count < MIN_CONDITIONS => format!(
                "To see whether it follows {measure}, run at least {MIN_CONDITIONS} conditions, as a sweep does."
            ),
            None => {
                format!("It or {measure} is the same under every condition, so they have no correlation.")
            }
        }
    }
}

/// What a run's shares are, in a sentence.
pub fn truth(case: &Case) -> &'static str {
    if case.own.is_labelled() { "accuracy" } else { "the share of answers that stay" }
}
