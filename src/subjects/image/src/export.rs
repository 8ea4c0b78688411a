//! What the exports of a run on images hold.

use brittle_base::csv::CsvWriter;
use brittle_eval::change::Change;
use brittle_eval::compare::names;
use brittle_eval::export::{Cell, Exported};
use serde::Serialize;

use crate::report::{ClassDrop, class_drops};
use crate::result::{ImageTrial, PhotoResult, trial_ids};
use crate::run::ImageResults;
use crate::{ImageRun, Images};

impl Exported for Images {
    fn item_columns(_: &ImageRun) -> Vec<&'static str> {
        vec!["answer", "right_answer", "edit", "right", "confidence", "right_probability"]
    }

    fn item_rows(run: &ImageRun, result: &PhotoResult, condition_ids: &[String]) -> Vec<(String, Vec<Cell>)> {
        let answers = &run.details.answers;
        let row = |(place, trial): (usize, &ImageTrial)| {
            let cells = vec![
                answers[trial.answer].as_str().into(),
                result.gold.map_or("", |gold| &answers[gold]).into(),
                trial.edit.as_deref().unwrap_or_default().into(),
                Cell::Number(result.gold.map(|gold| (gold == trial.answer).into())),
                Cell::Number(Some(trial.confidence.into())),
                Cell::Number(result.gold.map(|_| trial.target.into())),
            ];
            (condition_ids[place].clone(), cells)
        };
        counted_trials(run, result).map(row).collect()
    }

    /// They lack the logits, which a run does not keep.
    fn sample_lines(run: &ImageRun, result: &PhotoResult, model: Option<&str>) -> String {
        sample_lines_with_logits(run, result, model, &[])
    }
}

/// Each trial of a result that counts, with its place.
fn counted_trials<'a>(
    run: &'a ImageRun,
    result: &'a PhotoResult,
) -> impl Iterator<Item = (usize, &'a ImageTrial)> {
    result.trials.iter().enumerate().filter(|&(place, _)| run.counts(result, place))
}

/// A result's lines of the samples file. `logits` has those of each trial, or is empty.
pub fn sample_lines_with_logits(
    run: &ImageRun,
    result: &PhotoResult,
    model: Option<&str>,
    logits: &[Vec<f32>],
) -> String {
    #[derive(Serialize)]
    struct Line<'a> {
        #[serde(skip_serializing_if = "Option::is_none")]
        model: Option<&'a str>,
        item: &'a str,
        condition: &'a str,
        gold: Option<usize>,
        predicted: usize,
        confidence: f32,
        #[serde(skip_serializing_if = "Option::is_none")]
        edit: Option<&'a str>,
        #[serde(skip_serializing_if = "Option::is_none")]
        logits: Option<&'a Vec<f32>>,
    }
    let ids = trial_ids(&run.perturbed_conditions());
    let line = |(place, trial): (usize, &ImageTrial)| {
        let line = Line {
            model,
            item: &result.item,
            condition: &ids[place],
            gold: result.gold,
            predicted: trial.answer,
            confidence: trial.confidence,
            edit: trial.edit.as_deref(),
            logits: logits.get(place),
        };
        serde_json::to_string(&line).expect("a sample is plain data") + "\n"
    };
    counted_trials(run, result).map(line).collect()
}

/// A row for each class under each perturbed condition of each run. Without labels, an image's class is its
/// unchanged answer, and nothing is tested.
pub fn classes_csv(runs: &[ImageRun]) -> String {
    let mut sheet = CsvWriter::new(
        "model,condition,class,images,baseline_accuracy,accuracy,change,lost,gained,change_low,change_high,p,p_holm,verdict,taken_for,finished,planned",
    );
    sheet.end_row();
    for (run, name) in runs.iter().zip(names(runs)) {
        let is_tested = run.is_labelled();
        for (place, id) in trial_ids(&run.perturbed_conditions()).iter().enumerate().skip(1) {
            for ClassDrop { class, n, change, taken_for } in class_drops(run, place) {
                let Change { before, delta, interval: [low, high], p, p_holm, gained, lost, .. } = change;
                [&name, id, &class].into_iter().for_each(|text| sheet.text(text));
                for number in [n as f64, before, change.after(), delta, lost as f64, gained as f64] {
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
