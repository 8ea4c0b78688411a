//! One condition, class by class.

use std::collections::BTreeMap;

use brittle_base::figure::Table;
use brittle_base::format::{p_value, percent, points};
use brittle_base::order::sort;
use brittle_base::stats::Paired;
use brittle_eval::change::Change;
use brittle_eval::condition::BASELINE_LABEL;
use brittle_eval::summary::ConditionSummary;
use serde::Serialize;

use super::table;
use crate::ImageRun;
use crate::result::PhotoResult;
use crate::run::ImageResults;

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

/// Each class under the trial at `place`, those that lost most images first. Without labels, an image's
/// class is its unchanged answer.
pub fn class_drops(run: &ImageRun, place: usize) -> Vec<ClassDrop> {
    let mut classes: BTreeMap<usize, Vec<&PhotoResult>> = BTreeMap::new();
    run.under(place).for_each(|result| classes.entry(result.target()).or_default().push(result));
    let drop = |(class, results): (usize, Vec<&PhotoResult>)| {
        let mut pairs = Paired::default();
        results.iter().for_each(|result| pairs.add(result.holds(0), result.holds(place)));
        let taken = strays(results.into_iter(), place).into_iter().take(2);
        let taken =
            Vec::from_iter(taken.map(|(answer, count)| format!("{} ({count})", run.details.answers[answer])));
        let class = run.details.answers[class].clone();
        Some(ClassDrop { class, n: pairs.n, change: Change::of(pairs)?, taken_for: taken.join(", ") })
    };
    let mut drops = Vec::from_iter(classes.into_iter().filter_map(drop));
    Change::adjust(drops.iter_mut().map(|drop| &mut drop.change));
    sort(&mut drops, |a, b| (a.change.gained + b.change.lost).cmp(&(b.change.gained + a.change.lost)));
    drops
}

/// The same as tables.
pub fn by_class(run: &ImageRun, place: usize) -> ByClass {
    let mut columns =
        vec!["Class", "Images", BASELINE_LABEL, run.metric().label, "Change, points", "Taken for"];
    let mut note = "Up to 20 classes, those that lost most images first.".to_owned();
    // Without labels an answer can only be lost, so there is no luck to test against.
    if run.is_labelled() {
        columns.extend(["Holm p", "Verdict"]);
        note += " The test allows for the number of classes, so one with few images is seldom clear.";
    }
    let row = |ClassDrop { class, n, change, taken_for }: ClassDrop| {
        let [before, after] = [0.0, change.delta].map(|delta| percent((change.before + delta).max(0.0)));
        let (p, verdict) = (p_value(change.p_holm), change.verdict().label().into());
        let cells = [class, n.to_string(), before, after, points(change.delta), taken_for, p, verdict];
        cells.into_iter().take(columns.len()).collect()
    };
    let magnet = |(answer, count): (usize, usize)| {
        let given = |at: usize| run.under(place).filter(|result| result.trials[at].answer == answer).count();
        let [before, after] =
            [0, place].map(|at| percent(given(at) as f64 / run.under(place).count() as f64));
        vec![run.details.answers[answer].clone(), count.to_string(), before, after]
    };
    let condition = ConditionSummary::empty(run.conditions().swap_remove(place), run.metric());
    let title = condition.title();
    ByClass {
        condition: condition.id,
        drops: table(
            &format!("{title}: the drop for each class"),
            &note,
            &columns,
            class_drops(run, place).into_iter().take(SHOWN).map(row),
        ),
        magnets: table(
            "Where the answers go",
            "The answers that drew most images from other classes, with their share of all answers.",
            &["Answer", "Images drawn", "Share, unchanged", "Share, changed"],
            strays(run.under(place), place).into_iter().take(5).map(magnet),
        ),
    }
}
