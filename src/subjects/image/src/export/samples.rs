//! Every trial that counts, as JSON Lines.

use serde::Serialize;

use crate::compare::names;
use crate::result::{PhotoResult, Trial, trial_ids};
use crate::run::Run;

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

/// Those of some runs, without the logits, which a run does not keep.
pub fn samples(runs: &[&Run]) -> String {
    let lines = |(run, name): (&&Run, String)| -> String {
        let (ids, model) = (trial_ids(&run.conditions()), (runs.len() > 1).then_some(&*name));
        run.results.iter().map(|result| run.sample_lines(result, &ids, model, &[])).collect()
    };
    runs.iter().zip(names(runs)).map(lines).collect()
}

impl Run {
    /// Those of one result. `ids` has each trial's id, and `logits` has its logits or is empty.
    pub fn sample_lines(
        &self,
        result: &PhotoResult,
        ids: &[String],
        model: Option<&str>,
        logits: &[Vec<f32>],
    ) -> String {
        let line = |(place, (trial, condition)): (usize, (&Trial, &String))| {
            let line = Line {
                model,
                item: &result.item,
                condition,
                gold: result.gold,
                predicted: trial.answer,
                confidence: trial.confidence,
                edit: trial.edit.as_deref(),
                logits: logits.get(place),
            };
            serde_json::to_string(&line).expect("a sample is plain data") + "\n"
        };
        result
            .trials
            .iter()
            .zip(ids)
            .enumerate()
            .filter(|&(place, _)| self.counts(result, place))
            .map(line)
            .collect()
    }
}
