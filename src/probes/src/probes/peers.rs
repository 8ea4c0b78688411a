//! Whether each of several models was right on the same trials.

use std::collections::{HashMap, HashSet};
use std::ptr;

use brittle_eval::probe::MIN_ITEMS;

use crate::method::ProbeInput;
use crate::run::{ProbedCondition, ProbedRun};

/// The labelled runs on the examined run's data, over the items and conditions that all of them have.
pub struct Peers<'a> {
    pub runs: Vec<&'a ProbedRun>,
    /// The index of the examined run among `runs`.
    pub examined: usize,
    /// The shared items, as indices of the examined run's items.
    pub items: Vec<usize>,
    /// `[run][condition][item]`. It is `None` for every run where any run lacks the trial. The baseline is
    /// first and has every item.
    pub is_right: Vec<Vec<Vec<Option<bool>>>>,
}

impl<'a> Peers<'a> {
    /// An error says that there are fewer than `min_runs` runs, or that they share too few items.
    pub fn of(input: &ProbeInput<'a>, min_runs: usize) -> Result<Self, String> {
        let run = input.run;
        run.require_labels()?;
        let runs = comparable_runs(input);
        if runs.len() < min_runs {
            return Err(format!(
                "It needs {min_runs} different models or more on the same data and seed, and has {}. Add \
                 models to the experiment, or compare with their reports.",
                runs.len()
            ));
        }
        let item_indices: Vec<HashMap<_, _>> =
            runs.iter().map(|peer| peer.items.iter().map(|item| &item.id).zip(0..).collect()).collect();
        // Whether each run was right on an item, given the condition's index in each,
        // unless one lacks the trial.
        let outcomes = |conditions: &[usize], item: usize| -> Option<Vec<bool>> {
            let id = &run.items[item].id;
            let outcome =
                |peer: usize| runs[peer].trial(conditions[peer], *item_indices[peer].get(id)?)?.is_right;
            (0..runs.len()).map(outcome).collect()
        };
        let baselines = vec![0; runs.len()];
        let items: Vec<_> =
            (0..run.items.len()).filter(|&item| outcomes(&baselines, item).is_some()).collect();
        if items.len() < MIN_ITEMS {
            return Err(format!(
                "It needs {MIN_ITEMS} {}s that every model answered, and has {}.",
                run.noun,
                items.len()
            ));
        }
        let mut is_right = vec![Vec::new(); runs.len()];
        for conditions in run.conditions.iter().filter_map(|condition| index_in_each(&runs, condition)) {
            let by_item: Vec<_> = items.iter().map(|&item| outcomes(&conditions, item)).collect();
            for (peer, by_condition) in is_right.iter_mut().enumerate() {
                by_condition.push(by_item.iter().map(|by_run| Some(by_run.as_ref()?[peer])).collect());
            }
        }
        let examined = runs.iter().position(|&peer| ptr::eq(peer, run)).expect("a run is its own peer");
        Ok(Self { runs, examined, items, is_right })
    }

    pub fn condition_count(&self) -> usize {
        self.is_right[0].len()
    }

    pub fn is_right_unchanged(&self, run: usize, item: usize) -> bool {
        self.is_right[run][0][item] == Some(true)
    }
}

/// The examined run, and one labelled run on its data of each other checkpoint. Another run of the same
/// checkpoint would be no second opinion.
fn comparable_runs<'a>(input: &ProbeInput<'a>) -> Vec<&'a ProbedRun> {
    let run = input.run;
    let mut checkpoints = HashSet::from([&run.checkpoint]);
    let is_peer = |&other: &&'a ProbedRun| {
        ptr::eq(other, run)
            || other.data == run.data && other.is_labelled() && checkpoints.insert(&other.checkpoint)
    };
    input.all_runs.iter().filter(is_peer).collect()
}

/// The condition's index in each run, if all have it. One id with other settings has another title.
fn index_in_each(runs: &[&ProbedRun], wanted: &ProbedCondition) -> Option<Vec<usize>> {
    let is_wanted =
        |condition: &ProbedCondition| condition.id == wanted.id && condition.title == wanted.title;
    runs.iter().map(|run| run.conditions.iter().position(is_wanted)).collect()
}
