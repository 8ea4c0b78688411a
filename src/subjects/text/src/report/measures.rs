//! The further figures that some perturbations declare.

use brittle_base::format::{percent, points, range};
use brittle_base::stats::{Paired, wilson};
use brittle_eval::summary::Warning;
use serde::Serialize;

use super::tally::MIN_ITEMS_TO_WARN;
use crate::perturb::{Measure, Observe};
use crate::result::ItemResult;

/// What a measure's value is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Unit {
    Share,
    /// A difference of two shares.
    Difference,
}

/// The value of one measure.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct MeasureSummary {
    /// Such as `boolean/true-share`.
    pub id: String,
    /// Its name in a table.
    pub label: &'static str,
    /// How to read it.
    pub help: &'static str,
    pub unit: Unit,
    /// Items observed. Each counts once, however many queries it made.
    pub n: usize,
    pub value: f64,
    /// Wilson's interval for a share, Tango's for a difference.
    pub interval: [f64; 2],
}

impl MeasureSummary {
    /// The headings of a table of measures.
    pub const COLUMNS: [&str; 3] = ["Measure", "Value", "95% interval"];

    /// Its row under [`COLUMNS`](Self::COLUMNS).
    pub fn cells(&self) -> [String; 3] {
        match self.unit {
            Unit::Share => [self.label.into(), percent(self.value), range(self.interval, percent)],
            Unit::Difference => {
                [self.label.into(), format!("{} points", points(self.value)), range(self.interval, points)]
            }
        }
    }
}

#[derive(Clone)]
pub(super) struct MeasureTally {
    id: String,
    measure: &'static Measure,
    /// For a share: how many items were observed, and the sum of their values.
    observed: usize,
    share_sum: f64,
    /// For a difference.
    pairs: Paired,
}

impl MeasureTally {
    pub fn new(perturbation: &str, measure: &'static Measure) -> Self {
        Self {
            id: format!("{perturbation}/{}", measure.id),
            measure,
            observed: 0,
            share_sum: 0.0,
            pairs: Paired::default(),
        }
    }

    pub fn add(&mut self, result: &ItemResult) {
        match self.measure.observe {
            Observe::Share(observe) => {
                if let Some(share) = observe(result) {
                    self.observed += 1;
                    self.share_sum += share;
                }
            }
            Observe::Difference(observe) => {
                if let Some((first, second)) = observe(result) {
                    self.pairs.add(first, second);
                }
            }
        }
    }

    pub fn summary(&self) -> Option<MeasureSummary> {
        let Measure { label, help, observe, .. } = *self.measure;
        let summary = |unit, n: usize, value, interval| {
            (n > 0).then(|| MeasureSummary { id: self.id.clone(), label, help, unit, n, value, interval })
        };
        match observe {
            Observe::Share(_) => {
                let n = self.observed;
                summary(Unit::Share, n, self.share_sum / n as f64, wilson(self.share_sum, n))
            }
            Observe::Difference(_) => {
                summary(Unit::Difference, self.pairs.n, self.pairs.delta(), self.pairs.interval())
            }
        }
    }

    pub fn warning(&self) -> Option<Warning> {
        let summary = self.summary().filter(|summary| summary.n >= MIN_ITEMS_TO_WARN)?;
        Some(Warning { message: self.measure.warn?(summary.value)?, id: summary.id })
    }
}
