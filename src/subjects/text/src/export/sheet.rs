//! Results as CSV that is safe to open in a spreadsheet.

use std::collections::BTreeSet;

use super::{Saved, verdict};
use crate::compare::{CompareError, compare, names};
use crate::probe::RepairRow;
use crate::report::{Change, ConditionSummary, Summary, Verdict};
use crate::result::{Answer, BASELINE};
use crate::stats::wilson;
use crate::written;

/// CSV as RFC 4180 has it, after the byte-order mark by which Excel knows UTF-8.
pub struct Sheet(String);

impl Sheet {
    /// The headings of a table of conditions.
    pub const CONDITION: &str = "model,condition,label,questions,left_out,accuracy,accuracy_low,accuracy_high,chance,baseline_accuracy,change,change_low,change_high,p,p_holm,lost,gained";

    /// The headings that follow those in a table of results, for [`judge`](Self::judge).
    pub const JUDGMENT: &str = "kind,verdict,majority,finished,planned,status";

    /// A sheet whose first row starts with these headings, which have commas between them.
    pub fn new(headings: &str) -> Self {
        Self(format!("\u{feff}{headings},"))
    }

    /// Adds text, after an apostrophe if a spreadsheet could take it for a formula.
    pub fn text(&mut self, text: &str) {
        let text = text.replace(|c: char| c.is_control() && c != '\n', " ");
        let is_number = text.parse::<f64>().is_ok_and(f64::is_finite);
        let is_formula =
            !is_number && text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
        self.0 += &format!("\"{}{}\",", if is_formula { "'" } else { "" }, text.replace('"', "\"\""));
    }

    /// Adds a number, or an empty cell.
    pub fn number(&mut self, number: Option<f64>) {
        match number {
            Some(tiny) if tiny != 0.0 && tiny.abs() < 1e-6 => self.0 += &format!("{tiny:e},"),
            Some(number) => self.0 += &format!("{number},"),
            None => self.0.push(','),
        }
    }

    /// Adds the cells of a model's condition, under [`CONDITION`](Self::CONDITION).
    pub fn condition(&mut self, model: &str, row: &ConditionSummary) {
        [model, &row.id, &row.title()].into_iter().for_each(|text| self.text(text));
        let [n, left_out] = [row.n, row.left_out.values().sum()].map(|count| Some(count as f64));
        let [low, high] = row.accuracy_interval.map(|end| row.accuracy.and(Some(end)));
        let change = row.change.as_ref().map_or([None; 8], |change| {
            let ([low, high], lost, gained) = (change.interval, change.lost as f64, change.gained as f64);
            [change.baseline_accuracy, change.delta, low, high, change.p, change.p_holm, lost, gained]
                .map(Some)
        });
        for number in [n, left_out, row.accuracy, low, high, row.chance].into_iter().chain(change) {
            self.number(number);
        }
    }

    /// Adds the same cells for any paired test on `n` items, such as that of one model against another.
    pub fn paired(&mut self, model: &str, [id, label]: [&str; 2], n: usize, change: &Change) {
        let accuracy = change.accuracy();
        let row = ConditionSummary {
            id: id.into(),
            label: label.into(),
            method: String::new(),
            params: Default::default(),
            n,
            accuracy: Some(accuracy),
            accuracy_interval: wilson((accuracy * n as f64).min(n as f64), n),
            chance: None,
            left_out: Default::default(),
            change: Some(change.clone()),
        };
        self.condition(model, &row);
    }

    /// Adds the same cells for a test-time repair against the unrepaired model.
    pub fn repair(&mut self, model: &str, row: &RepairRow) {
        let &RepairRow { unrepaired, delta, interval, p, p_holm, gained, lost, .. } = row;
        let change = Change { baseline_accuracy: unrepaired, delta, interval, p, p_holm, gained, lost };
        let (id, label) =
            (format!("{}~{}", row.id, row.repair), format!("{}, with {}", row.title, row.repair));
        self.paired(model, [&id, &label], row.n, &change);
    }

    /// Adds the cells under [`JUDGMENT`](Self::JUDGMENT): what the row compares, its verdict, what the
    /// commonest class earns, and how far the run has come.
    pub fn judge(
        &mut self,
        kind: &str,
        verdict: Option<Verdict>,
        majority: Option<f64>,
        [finished, planned]: [usize; 2],
    ) {
        self.text(kind);
        self.text(verdict.map_or("", Verdict::label));
        [majority, Some(finished as f64), Some(planned as f64)]
            .into_iter()
            .for_each(|number| self.number(number));
        self.text(if finished < planned { "so far" } else { "finished" });
    }

    /// Starts the next row.
    pub fn end_row(&mut self) {
        self.0.pop();
        self.0 += "\r\n";
    }

    /// The file's text.
    pub fn finish(self) -> String {
        self.0
    }
}

/// A row for each condition, remedy and test-time repair of each run, and for each paired test between
/// runs. `test_time` has each run's test-time repairs, if any. Shares run from 0 to 1.
pub fn results_csv(runs: &[Saved], test_time: &[Vec<RepairRow>]) -> Result<String, CompareError> {
    let mut sheet = Sheet::new(&format!("{},{}", Sheet::CONDITION, Sheet::JUDGMENT));
    sheet.end_row();
    let names = names(&runs.iter().map(|run| &run.experiment).collect::<Vec<_>>());
    let comparison = (runs.len() > 1).then(|| compare(runs)).transpose()?;
    for (place, (run, name)) in runs.iter().zip(&names).enumerate() {
        let Summary { conditions, repairs, majority, finished, planned, .. } = run.summary("")?;
        let end_row = |sheet: &mut Sheet, kind: &str, verdict: Option<Verdict>| {
            sheet.judge(kind, verdict, majority, [finished, planned]);
            sheet.end_row();
        };
        for row in &conditions {
            sheet.condition(name, row);
            end_row(&mut sheet, "condition", row.change.as_ref().map(Change::verdict));
        }
        for row in repairs.iter().flat_map(|repairs| &repairs.rows) {
            let (id, label) =
                (format!("{}~{}", row.condition, row.repair), format!("{}, with “{}”", row.title, row.label));
            if let Some(change) = &row.change {
                sheet.paired(name, [&id, &label], row.n, change);
                end_row(&mut sheet, "repair", Some(change.verdict()));
            }
            if let Some(change) = &row.remaining {
                sheet.paired(
                    name,
                    [&format!("{id} against {BASELINE}~{}", row.repair), &label],
                    row.remaining_n,
                    change,
                );
                end_row(&mut sheet, "remaining", Some(change.verdict()));
            }
        }
        for row in test_time.get(place).into_iter().flatten() {
            sheet.repair(name, row);
            end_row(&mut sheet, "repair", row.verdict.map(|_| Verdict::of(row.delta, row.p_holm)));
        }
        if let Some(comparison) = &comparison {
            for row in comparison.differences.iter().filter(|difference| difference.run == place) {
                let [id, label] = [&row.condition, &comparison.figure.categories[row.category]]
                    .map(|condition| format!("{condition} against {}", names[0]));
                sheet.paired(name, [&id, &label], row.n, &row.change);
                end_row(&mut sheet, "comparison", Some(row.change.verdict()));
            }
        }
    }
    Ok(sheet.0)
}

/// A row for each item under each condition of each run, with a column for each tag.
pub fn items_csv(runs: &[Saved]) -> String {
    let tags: BTreeSet<_> =
        runs.iter().flat_map(|run| &run.results).flat_map(|result| result.tags.keys()).collect();
    let mut sheet = Sheet::new(
        "model,item,condition,right,left_out,answer,right_answer,right_probability,question,written",
    );
    tags.iter().for_each(|tag| sheet.text(&format!("tag:{tag}")));
    sheet.end_row();
    let experiments: Vec<_> = runs.iter().map(|run| &run.experiment).collect();
    for (run, name) in runs.iter().zip(names(&experiments)) {
        for result in &run.results {
            for trial in &result.trials {
                let answers = trial.outcome.as_deref().unwrap_or_default();
                let right = trial.outcome.as_deref().ok().and_then(verdict);
                let joined = |part: fn(&Answer) -> Option<String>| {
                    answers.iter().filter_map(part).collect::<Vec<_>>().join(" | ")
                };
                let probability = answers.iter().map(|answer| answer.probabilities.get(answer.query.gold));
                [&name, &result.item, &trial.condition].into_iter().for_each(|text| sheet.text(text));
                sheet.number(right.map(f64::from));
                sheet.text(trial.outcome.as_ref().err().map_or("", |why| why.reason()));
                sheet.text(&joined(given));
                let key = joined(|answer| answer.query.options.get(answer.query.gold).cloned());
                sheet.text(if right.is_some() { &key } else { "" });
                sheet.number(right.and(probability.product()));
                sheet.text(&joined(|answer| Some(answer.query.question.clone())));
                sheet.text(&joined(|answer| answer.written.clone()));
                tags.iter().for_each(|&tag| sheet.text(result.tags.get(tag).map_or("", String::as_str)));
                sheet.end_row();
            }
        }
    }
    sheet.0
}

/// The option that the model chose, or the answer that its writing arrives at.
fn given(answer: &Answer) -> Option<String> {
    match &answer.written {
        Some(text) => written::extract(answer.query.form, text),
        None => answer.query.options.get(answer.predicted).cloned(),
    }
}
