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

const SHOWN_CLASSES: usize = 20;
const SHOWN_WRONG_ANSWERS: usize = 5;

/// Which classes a condition hurts, and where their answers go.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ByClass {
    /// The condition's id.
    pub condition: String,
    /// The classes that lost most.
    pub drops: Table,
    /// The wrong answers that drew most images from other classes.
    pub magnets: Table,
}

/// One class under one condition.
#[derive(Clone, Debug, PartialEq)]
pub struct ClassDrop {
    /// The class's name.
    pub class: String,
    /// How many images it has.
    pub n: usize,
    /// Against the unchanged images, with Holm's correction over the classes.
    pub change: Change,
    /// The two answers that its images moved to most, with their counts.
    pub taken_for: String,
}

/// The wrong answers that these images got under a condition, with their counts, the commonest first.
fn wrong_answers<'a>(
    results: impl Iterator<Item = &'a PhotoResult>,
    condition: usize,
) -> Vec<(usize, usize)> {
    let mut counts = BTreeMap::new();
    for result in results.filter(|result| !result.holds(condition)) {
        *counts.entry(result.trials[condition].answer).or_default() += 1;
    }
    let mut counts: Vec<(usize, usize)> = counts.into_iter().collect();
    sort(&mut counts, |(_, a), (_, b)| b.cmp(a));
    counts
}

/// Each class under the condition with this index, those that lost most images first. Without labels, an
/// image's class is its unchanged answer.
pub fn class_drops(run: &ImageRun, condition: usize) -> Vec<ClassDrop> {
    let answers = &run.details.answers;
    let mut results_by_class: BTreeMap<usize, Vec<&PhotoResult>> = BTreeMap::new();
    for result in run.under(condition) {
        results_by_class.entry(result.target()).or_default().push(result);
    }
    let class_drop = |(class, results): (usize, Vec<&PhotoResult>)| {
        let mut pairs = Paired::default();
        for result in &results {
            pairs.add(result.holds(0), result.holds(condition));
        }
        let commonest = wrong_answers(results.into_iter(), condition).into_iter().take(2);
        let taken_for: Vec<_> =
            commonest.map(|(answer, count)| format!("{} ({count})", answers[answer])).collect();
        Some(ClassDrop {
            class: answers[class].clone(),
            n: pairs.n,
            change: Change::of(pairs)?,
            taken_for: taken_for.join(", "),
        })
    };
    let mut drops: Vec<_> = results_by_class.into_iter().filter_map(class_drop).collect();
    Change::adjust(drops.iter_mut().map(|drop| &mut drop.change));
    let net_gain = |drop: &ClassDrop| drop.change.gained as isize - drop.change.lost as isize;
    sort(&mut drops, |a, b| net_gain(a).cmp(&net_gain(b)));
    drops
}

/// The tables of the classes under the condition with this index.
pub fn by_class(run: &ImageRun, condition: usize) -> ByClass {
    let row = ConditionSummary::empty(run.conditions().swap_remove(condition), run.metric());
    ByClass {
        drops: drops_table(run, condition, &row.title()),
        magnets: wrong_answers_table(run, condition),
        condition: row.id,
    }
}

fn drops_table(run: &ImageRun, condition: usize, title: &str) -> Table {
    let mut columns =
        vec!["Class", "Images", BASELINE_LABEL, run.metric().label, "Change, points", "Taken for"];
    let mut note = format!("Up to {SHOWN_CLASSES} classes, those that lost most images first.");
    // Without labels an answer can only be lost, so there is no luck to test against.
    if run.is_labelled() {
        columns.extend(["Holm p", "Verdict"]);
        note += " The test allows for the number of classes, so one with few images is seldom clear.";
    }
    let row = |ClassDrop { class, n, change, taken_for }: ClassDrop| {
        let cells = [
            class,
            n.to_string(),
            percent(change.before),
            percent(change.after()),
            points(change.delta),
            taken_for,
            p_value(change.p_holm),
            change.verdict().label().into(),
        ];
        cells.into_iter().take(columns.len()).collect()
    };
    let rows = class_drops(run, condition).into_iter().take(SHOWN_CLASSES).map(row);
    table(&format!("{title}: the drop for each class"), &note, &columns, rows)
}

fn wrong_answers_table(run: &ImageRun, condition: usize) -> Table {
    let results = run.under(condition);
    let row = |(answer, count): (usize, usize)| {
        let [before, after] = [0, condition].map(|trial| {
            let given = results.clone().filter(|result| result.trials[trial].answer == answer).count();
            percent(given as f64 / results.clone().count() as f64)
        });
        vec![run.details.answers[answer].clone(), count.to_string(), before, after]
    };
    table(
        "Where the answers go",
        "The answers that drew most images from other classes, with their share of all answers.",
        &["Answer", "Images drawn", "Share, unchanged", "Share, changed"],
        wrong_answers(results.clone(), condition).into_iter().take(SHOWN_WRONG_ANSWERS).map(row),
    )
}
