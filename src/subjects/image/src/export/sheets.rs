//! Results as CSV. Shares run from 0 to 1.

use std::collections::BTreeSet;

use brittle_core::export::Sheet;
use brittle_core::probe::RepairRow;
use brittle_core::report::{Change, Verdict};

use crate::compare::{compare, names};
use crate::report::ClassDrop;
use crate::result::trial_ids;
use crate::run::Run;

/// A row for each condition and test-time repair of each run, and for each paired test between runs.
/// `repairs` has each run's, if any.
pub fn conditions_csv(runs: &[&Run], repairs: &[Vec<RepairRow>]) -> String {
    let mut sheet = Sheet::new(&format!("{},answer_changed,{}", headings(), Sheet::JUDGMENT));
    sheet.end_row();
    let (names, tests) = (names(runs), compare(runs).map(|comparison| comparison.tests).unwrap_or_default());
    for (place, (run, name)) in runs.iter().zip(&names).enumerate() {
        let summary = run.summary("");
        let end_row = |sheet: &mut Sheet, changed: Option<f64>, kind: &str, verdict: Option<Verdict>| {
            sheet.number(changed);
            sheet.judge(kind, verdict, summary.majority, [summary.finished, summary.planned]);
            sheet.end_row();
        };
        for row in &summary.conditions {
            sheet.condition(name, &row.figures);
            let verdict = row.figures.change.as_ref().map(Change::verdict);
            end_row(&mut sheet, row.changed.map(|share| share.value), "condition", verdict);
        }
        for row in repairs.get(place).into_iter().flatten() {
            sheet.repair(name, row);
            end_row(&mut sheet, None, "repair", row.verdict.map(|_| Verdict::of(row.delta, row.p_holm)));
        }
        for test in tests.iter().filter(|test| test.run == place) {
            let row = summary.conditions.iter().find(|row| row.figures.id == test.condition);
            let title = row.expect("a test is of a shared condition").figures.title();
            let [id, label] =
                [&test.condition, &title].map(|condition| format!("{condition} against {}", names[0]));
            sheet.paired(name, [&id, &label], test.n, &test.change);
            end_row(&mut sheet, None, "comparison", Some(test.change.verdict()));
        }
    }
    sheet.finish()
}

fn headings() -> String {
    Sheet::CONDITION.replace("questions", "images")
}

/// A row for each class under each perturbed condition of each run. Without labels, an image's class is its
/// unchanged answer, and nothing is tested.
pub fn classes_csv(runs: &[&Run]) -> String {
    let mut sheet = Sheet::new(
        "model,condition,class,images,baseline_accuracy,accuracy,change,lost,gained,change_low,change_high,p,p_holm,verdict,taken_for,finished,planned",
    );
    sheet.end_row();
    for (run, name) in runs.iter().zip(names(runs)) {
        let is_tested = run.is_labelled();
        for (place, id) in trial_ids(&run.conditions()).iter().enumerate().skip(1) {
            for ClassDrop { class, n, change, taken_for } in run.class_drops(place) {
                let Change { baseline_accuracy, delta, interval: [low, high], p, p_holm, gained, lost } =
                    change;
                [&name, id, &class].into_iter().for_each(|text| sheet.text(text));
                for number in
                    [n as f64, baseline_accuracy, change.accuracy(), delta, lost as f64, gained as f64]
                {
                    sheet.number(Some(number));
                }
                [low, high, p, p_holm]
                    .into_iter()
                    .for_each(|number| sheet.number(is_tested.then_some(number)));
                sheet.text(if is_tested { change.verdict().label() } else { "" });
                sheet.text(&taken_for);
                [run.results.len(), run.planned]
                    .into_iter()
                    .for_each(|images| sheet.number(Some(images as f64)));
                sheet.end_row();
            }
        }
    }
    sheet.finish()
}

/// A row for each image under each condition of each run, with a column for each tag.
pub fn items_csv(runs: &[&Run]) -> String {
    let tags: BTreeSet<_> =
        runs.iter().flat_map(|run| &run.results).flat_map(|result| result.tags.keys()).collect();
    let mut sheet =
        Sheet::new("model,item,condition,answer,right_answer,edit,right,confidence,right_probability");
    tags.iter().for_each(|tag| sheet.text(&format!("tag:{tag}")));
    sheet.end_row();
    for (run, name) in runs.iter().zip(names(runs)) {
        let ids = trial_ids(&run.conditions());
        for result in &run.results {
            let gold = result.gold.map_or("", |gold| &run.answers[gold]);
            let trials = result.trials.iter().zip(&ids).enumerate();
            for (_, (trial, id)) in trials.filter(|&(place, _)| run.counts(result, place)) {
                let edit = trial.edit.as_deref().unwrap_or_default();
                [&name, &result.item, id, &run.answers[trial.answer], gold, edit]
                    .into_iter()
                    .for_each(|text| sheet.text(text));
                sheet.number(result.gold.map(|gold| (gold == trial.answer).into()));
                sheet.number(Some(trial.confidence.into()));
                sheet.number(result.gold.map(|_| trial.target.into()));
                tags.iter().for_each(|&tag| sheet.text(result.tags.get(tag).map_or("", String::as_str)));
                sheet.end_row();
            }
        }
    }
    sheet.finish()
}
