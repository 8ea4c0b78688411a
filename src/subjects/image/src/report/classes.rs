//! One condition, class by class and slice by slice.

use std::collections::{BTreeMap, BTreeSet};

use brittle_core::figure::Table;
use brittle_core::format::{p_value, percent, points};
use brittle_core::order::sort;
use brittle_core::report::Change;
use brittle_core::result::{BASELINE, BASELINE_LABEL};
use brittle_core::slices::{Slices, of_pairs};
use brittle_core::stats::Paired;
use serde::Serialize;

use super::table;
use crate::result::PhotoResult;
use crate::run::Run;

/// The most classes in a table.
const SHOWN: usize = 20;

/// Which classes a condition hurts, and where their answers go.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ByClass {
    /// The condition's id.
    pub condition: String,
    /// The classes that lost most.
    pub drops: Table,
    /// The answers that gained most.
    pub magnets: Table,
}

/// One class under one condition.
#[derive(Clone, Debug, PartialEq)]
pub struct ClassDrop {
    /// Its name.
    pub class: String,
    /// Its images.
    pub n: usize,
    /// Against the unchanged images, with Holm's correction over the classes.
    pub change: Change,
    /// The two answers that its images moved to most, with their counts.
    pub taken_for: String,
}

/// Each answer with its count, the commonest first.
fn ranked(answers: impl Iterator<Item = usize>) -> Vec<(usize, usize)> {
    let mut counts = BTreeMap::new();
    answers.for_each(|answer| *counts.entry(answer).or_default() += 1);
    let mut counts: Vec<(usize, usize)> = counts.into_iter().collect();
    sort(&mut counts, |a, b| b.1.cmp(&a.1));
    counts
}

/// The answers that these images wrongly got at `place`, [`ranked`].
fn strays<'a>(results: impl Iterator<Item = &'a PhotoResult>, place: usize) -> Vec<(usize, usize)> {
    ranked(results.filter(|result| !result.holds(place)).map(|result| result.trials[place].answer))
}

impl Run {
    fn names(&self, place: usize) -> (String, String) {
        let condition = place.checked_sub(1).map(|index| self.conditions()[index]);
        condition.map_or((BASELINE.into(), BASELINE_LABEL.into()), |own| (own.id(), own.title()))
    }

    /// Each class under the trial at `place`, those that lost most images first. Without labels, an image's
    /// class is its unchanged answer.
    pub fn class_drops(&self, place: usize) -> Vec<ClassDrop> {
        let mut classes: BTreeMap<usize, Vec<&PhotoResult>> = BTreeMap::new();
        self.under(place).for_each(|result| classes.entry(result.target()).or_default().push(result));
        let drop = |(class, results): (usize, Vec<&PhotoResult>)| {
            let mut pairs = Paired::default();
            results.iter().for_each(|result| pairs.add(result.holds(0), result.holds(place)));
            let taken = strays(results.into_iter(), place).into_iter().take(2);
            let taken =
                Vec::from_iter(taken.map(|(answer, count)| format!("{} ({count})", self.answers[answer])));
            let class = self.answers[class].clone();
            Some(ClassDrop { class, n: pairs.n, change: Change::of(pairs)?, taken_for: taken.join(", ") })
        };
        let mut drops = Vec::from_iter(classes.into_iter().filter_map(drop));
        Change::adjust(drops.iter_mut().map(|drop| &mut drop.change));
        sort(&mut drops, |a, b| (a.change.gained + b.change.lost).cmp(&(b.change.gained + a.change.lost)));
        drops
    }

    /// The same as tables.
    pub fn by_class(&self, place: usize) -> ByClass {
        let mut columns =
            vec!["Class", "Images", BASELINE_LABEL, self.measure(), "Change, points", "Taken for"];
        let mut note = "Up to 20 classes, those that lost most images first.".to_owned();
        // Without labels an answer can only be lost, so there is no luck to test against.
        if self.is_labelled() {
            columns.extend(["Holm p", "Verdict"]);
            note += " The test allows for the number of classes, so one with few images is seldom clear.";
        }
        let row = |ClassDrop { class, n, change, taken_for }: ClassDrop| {
            let [before, after] =
                [0.0, change.delta].map(|delta| percent((change.baseline_accuracy + delta).max(0.0)));
            let (p, verdict) = (p_value(change.p_holm), change.verdict().label().into());
            let cells = [class, n.to_string(), before, after, points(change.delta), taken_for, p, verdict];
            cells.into_iter().take(columns.len()).collect()
        };
        let magnet = |(answer, count): (usize, usize)| {
            let given =
                |at: usize| self.under(place).filter(|result| result.trials[at].answer == answer).count();
            let [before, after] =
                [0, place].map(|at| percent(given(at) as f64 / self.under(place).count() as f64));
            vec![self.answers[answer].clone(), count.to_string(), before, after]
        };
        let (condition, title) = self.names(place);
        ByClass {
            condition,
            drops: table(
                &format!("{title}: the drop for each class"),
                &note,
                &columns,
                self.class_drops(place).into_iter().take(SHOWN).map(row),
            ),
            magnets: table(
                "Where the answers go",
                "The answers that drew most images from other classes, with their share of all answers.",
                &["Answer", "Images drawn", "Share, unchanged", "Share, changed"],
                strays(self.under(place), place).into_iter().take(5).map(magnet),
            ),
        }
    }

    /// The names of the tags that it can be sliced by. That takes labels.
    pub fn columns(&self) -> BTreeSet<&String> {
        self.scored().filter(|result| result.gold.is_some()).flat_map(|result| result.tags.keys()).collect()
    }

    /// The trial at `place`, by the values of a tag.
    pub fn slices(&self, column: &str, place: usize) -> Slices {
        let (id, title) = self.names(place);
        let mut pairs = self
            .under(place)
            .map(|own| (own.tags.get(column).map(String::as_str), [own.holds(0), own.holds(place)]));
        of_pairs(column, (&id, &title), "image", &mut pairs)
    }
}
