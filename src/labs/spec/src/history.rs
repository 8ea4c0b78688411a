//! One seed's measurements over time, in a bounded amount of memory.

use crate::reading::{LabOutcome, LabReading, Metrics};
use crate::stopping::{EarlyStopping, Stops};

/// When a history has this many measurements, every other one is dropped.
pub const MAX_KEPT: usize = 400;
/// This many of the first measurements are never dropped, since a logarithmic axis gives them much room.
const ALWAYS_KEPT: usize = MAX_KEPT / 8;
/// How far a measured share may be from the true one: in `f32`, 95 of 100 comes out a little under 0.95.
const ROUNDING_ERROR: f64 = 1e-6;

/// All that has been measured of one seed of one run.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SeedHistory {
    /// In the order of their steps.
    pub measurements: Vec<Measurement>,
    /// Each arm's last reading, with its profiles and its picture.
    pub latest: Vec<LabReading>,
    /// Each arm's early-stopping rules.
    pub stopping: Vec<EarlyStopping>,
    pub diverged: Option<Divergence>,
    /// A measurement that follows the one before it by fewer steps than this is kept only until
    /// the next comes.
    pub(crate) min_gap: u32,
}

/// The values of every arm at one step.
#[derive(Clone, Debug, PartialEq)]
pub struct Measurement {
    pub step: u32,
    pub arms: Vec<Metrics>,
}

/// Where a seed's training blew up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Divergence {
    /// The step at which it was noticed.
    pub step: u32,
    /// The index of the arm that diverged.
    pub arm: usize,
}

impl SeedHistory {
    /// Only a measurement that `is_scheduled` reaches the early-stopping rules, so that stepping by hand does
    /// not move them.
    pub(crate) fn add(&mut self, step: u32, is_scheduled: bool, outcome: LabOutcome) {
        let readings = match outcome {
            LabOutcome::Measured(readings) => readings,
            LabOutcome::Diverged(arm) => {
                self.diverged.get_or_insert(Divergence { step, arm });
                return;
            }
        };
        if is_scheduled {
            self.stopping.resize_with(readings.len(), EarlyStopping::default);
            for (rules, reading) in self.stopping.iter_mut().zip(&readings) {
                rules.observe(step, &reading.values);
            }
        }
        self.make_room(step);
        let arms = readings.iter().map(|reading| reading.values.clone()).collect();
        self.measurements.push(Measurement { step, arms });
        self.latest = readings;
    }

    /// Thins the measurements out before the one at `step` is added.
    fn make_room(&mut self, step: u32) {
        if let [.., previous, last] = &self.measurements[..]
            && last.step - previous.step < self.min_gap
        {
            self.measurements.pop();
        }
        if self.measurements.len() >= MAX_KEPT {
            let mut indices = 0_usize..;
            let is_kept = |index: usize| index < ALWAYS_KEPT || index % 2 == 1;
            self.measurements.retain(|_| indices.next().is_some_and(is_kept));
            self.min_gap = step / MAX_KEPT as u32;
        }
    }

    /// Each step at which an arm has this value, and the value.
    pub fn series<'a>(&'a self, arm: usize, key: &'a str) -> impl Iterator<Item = (u32, f64)> + 'a {
        self.measurements.iter().filter_map(move |Measurement { step, arms }| {
            let value = arms.get(arm)?.get(key)?;
            Some((*step, *value))
        })
    }

    /// An arm's latest value, or zero before it has one.
    pub fn last(&self, arm: usize, key: &str) -> f64 {
        self.series(arm, key).last().map_or(0.0, |(_, value)| value)
    }

    /// The first step at which an arm's value is at least `level`.
    pub fn reaches(&self, arm: usize, key: &str, level: f64) -> Option<u32> {
        self.series(arm, key).find(|&(_, value)| value >= level - ROUNDING_ERROR).map(|(step, _)| step)
    }

    /// An arm's latest profile, which is empty before it has one.
    pub fn profile(&self, arm: usize, key: &str) -> &[[f64; 2]] {
        self.latest.get(arm).and_then(|reading| reading.profiles.get(key)).map_or(&[], |points| points)
    }

    /// Where each early-stopping rule stops an arm, unless that arm has no validation loss to watch.
    pub fn stops(&self, arm: usize) -> Option<&Stops> {
        self.stopping.get(arm)?.stops.as_ref()
    }
}
