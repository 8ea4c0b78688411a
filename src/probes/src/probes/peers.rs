//! Several models' verdicts on the same trials.

use std::collections::{HashMap, HashSet};

use brittle_eval::probe::MIN_ITEMS;

use crate::finding::Case;
use crate::study::ProbedRun;

/// The labelled runs on a case's data, over the items and conditions that all have.
pub struct Peers<'a> {
    pub studies: Vec<&'a ProbedRun>,
    /// Where the case's own run is among them.
    pub own: usize,
    /// As indices of the own run's items.
    pub items: Vec<usize>,
    /// For each run, condition and item, whether it was right. The baseline is first and has every item.
    pub verdicts: Vec<Vec<Vec<Option<bool>>>>,
}

impl<'a> Peers<'a> {
    /// Unless there are fewer than `fewest` runs.
    pub fn of(case: &Case<'a>, fewest: usize) -> Result<Self, String> {
        let study = case.own;
        study.need_labels()?;
        // Another run of the same checkpoint is no second opinion.
        let mut seen = HashSet::from([&study.checkpoint]);
        let is_peer = |own: &&'a ProbedRun| {
            std::ptr::eq(*own, study)
                || own.data == study.data && own.is_labelled() && seen.insert(&own.checkpoint)
        };
        let studies: Vec<_> = case.all.iter().filter(is_peer).collect();
        if studies.len() < fewest {
            return Err(format!(
                "It needs {fewest} different models or more on the same data and seed, and has {}. Add models to the experiment, or compare with their reports.",
                studies.len()
            ));
        }
        let places: Vec<HashMap<_, _>> =
            studies.iter().map(|own| own.items.iter().map(|item| &item.id).zip(0..).collect()).collect();
        let verdict = |peer: usize, place: usize, item: usize| {
            studies[peer].trial(place, *places[peer].get(&study.items[item].id)?)?.is_right
        };
        let items: Vec<_> = (0..study.items.len())
            .filter(|&item| (0..studies.len()).all(|peer| verdict(peer, 0, item).is_some()))
            .collect();
        if items.len() < MIN_ITEMS {
            return Err(format!(
                "It needs {MIN_ITEMS} {}s that every model answered, and has {}.",
                study.noun,
                items.len()
            ));
        }
        let mut verdicts = vec![Vec::new(); studies.len()];
        for wanted in &study.conditions {
            let place = |own: &&ProbedRun| {
                own.conditions.iter().position(|own| (&own.id, &own.title) == (&wanted.id, &wanted.title))
            };
            let Some(at) = studies.iter().map(place).collect::<Option<Vec<_>>>() else { continue };
            let shared = |item: usize| {
                (0..studies.len()).map(|peer| verdict(peer, at[peer], item)).collect::<Option<Vec<_>>>()
            };
            let all: Vec<_> = items.iter().map(|&item| shared(item)).collect();
            for (peer, verdicts) in verdicts.iter_mut().enumerate() {
                verdicts.push(all.iter().map(|own| Some(own.as_ref()?[peer])).collect());
            }
        }
        let own = studies.iter().position(|own| std::ptr::eq(*own, study)).expect("a run is its own peer");
        Ok(Self { studies, own, items, verdicts })
    }
}
