//! One seed's measurements over time, in a bounded amount of memory.

use crate::frame::{LabOutcome, LabReading, Values};
use crate::lab::Lab;
use crate::stopping::Watch;

/// Past this many measurements, every other one is dropped.
pub const MAX_KEPT: usize = 400;
/// How far a measured share may be from the true one: 95 of 100 comes out a little under 0.95.
const SINGLE_PRECISION: f64 = 1e-6;

/// One seed of one run.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Trail {
    /// Each step that is kept, with every arm's values.
    pub kept: Vec<(u32, Vec<Values>)>,
    /// Every arm's last reading, whole.
    pub latest: Vec<LabReading>,
    /// Every arm's early-stopping rules.
    pub watches: Vec<Watch>,
    /// The step by which it had blown up, and the arm that did.
    pub diverged: Option<(u32, usize)>,
    /// Measurements that are closer than this to the one before are kept only while they are the last.
    gap: u32,
}

impl Trail {
    pub(crate) fn add(&mut self, lab: &Lab, step: u32, outcome: LabOutcome) {
        let readings = match outcome {
            LabOutcome::Measured(readings) => readings,
            LabOutcome::Diverged(arm) => return self.diverged = self.diverged.or(Some((step, arm))),
        };
        // So that stepping by hand does not move the rules.
        if step == 0 || lab.measured_after(step - 1) == step {
            self.watches.resize_with(readings.len(), Watch::default);
            self.watches.iter_mut().zip(&readings).for_each(|(watch, own)| watch.observe(step, &own.values));
        }
        if let [.., (before, _), (last, _)] = self.kept[..]
            && last - before < self.gap
        {
            self.kept.pop();
        }
        if self.kept.len() >= MAX_KEPT {
            // The start stays whole, since a logarithmic axis gives it much room.
            let mut places = 0_usize..;
            self.kept.retain(|_| places.next().is_some_and(|at| at < MAX_KEPT / 8 || at % 2 == 1));
            self.gap = step / MAX_KEPT as u32;
        }
        self.kept.push((step, readings.iter().map(|reading| reading.values.clone()).collect()));
        self.latest = readings;
    }

    /// An arm's value at each step that has it.
    pub fn series<'a>(&'a self, arm: usize, key: &'a str) -> impl Iterator<Item = (u32, f64)> + 'a {
        self.kept.iter().filter_map(move |(step, arms)| Some((*step, *arms.get(arm)?.get(key)?)))
    }

    /// An arm's latest value, or zero before it has one.
    pub fn last(&self, arm: usize, key: &str) -> f64 {
        self.series(arm, key).last().map_or(0.0, |(_, value)| value)
    }

    /// The first step at which an arm's value is at least `level`.
    pub fn reaches(&self, arm: usize, key: &str, level: f64) -> Option<u32> {
        self.series(arm, key).find(|&(_, value)| value >= level - SINGLE_PRECISION).map(|(step, _)| step)
    }

    /// An arm's latest profile; empty before it has one.
    pub fn profile(&self, arm: usize, key: &str) -> &[[f64; 2]] {
        self.latest.get(arm).and_then(|reading| reading.profiles.get(key)).map_or(&[], |points| points)
    }
}
