//! What a probe or a repair declares, what it is given, and what it gives back.

use brittle_base::figure::{Chart, Table};
use brittle_base::paper::Paper;
use brittle_eval::probe::RepairRow;
use serde_json::Value;

use crate::run::{ProbedRun, TrialSet};

/// The declaration of a probe or a repair. Its name and its needs are in
/// [`Method`](brittle_eval::probe::Method), under the same id.
pub struct Probe {
    pub id: &'static str,
    /// One plain sentence on how to read its figure.
    pub how_to_read: &'static str,
    /// Where it departs from its source, or could not be checked against it.
    pub caveat: &'static str,
    pub sources: &'static [Paper],
    /// An error is a sentence on why the run cannot show it.
    pub examine: fn(&ProbeInput) -> Result<ProbeOutput, String>,
}

/// What a probe is given.
pub struct ProbeInput<'a> {
    /// The id of the probe itself.
    pub method_id: &'static str,
    /// The run to examine.
    pub run: &'a ProbedRun,
    /// Every run at hand, including `run`.
    pub all_runs: &'a [ProbedRun],
    /// The id of the condition that the user wants to look at closest. It may be empty.
    pub chosen_condition: &'a str,
}

/// What a probe gives.
pub struct ProbeOutput {
    /// The result in a few sentences.
    pub statement: String,
    pub chart: Chart,
    pub tables: Vec<Table>,
    /// The numbers, for programs.
    pub values: Value,
    /// Only a repair has any.
    pub repair_rows: Vec<RepairRow>,
}

impl ProbeInput<'_> {
    /// The index among `sets` of the perturbed set to look at closest: the chosen one, or else the one in
    /// which most answers changed. The choice sees no label.
    pub fn focus(&self, sets: &[TrialSet]) -> Option<usize> {
        let changed_share = |&index: &usize| {
            let trials = &sets[index].trials;
            let changed = trials.iter().filter(|trial| !self.run.has_baseline_answer(trial));
            changed.count() as f64 / trials.len() as f64
        };
        let chosen =
            (1..sets.len()).find(|&index| self.run.id(sets[index].condition) == self.chosen_condition);
        // Reversed, so that the first of equals wins.
        chosen.or_else(|| (1..sets.len()).rev().max_by(|a, b| changed_share(a).total_cmp(&changed_share(b))))
    }

    /// The indices among `sets` of the baseline's and of any [`focus`](Self::focus).
    pub fn baseline_and_focus(&self, sets: &[TrialSet]) -> Vec<usize> {
        [0].into_iter().chain(self.focus(sets)).collect()
    }
}
