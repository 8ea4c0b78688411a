//! Reads the files that `--log_samples` writes.

use std::collections::BTreeMap;

use brittle_base::data::form::MAX_OPTIONS;
use brittle_base::device::DeviceInfo;
use brittle_base::link::LinkError;
use brittle_base::model::{ModelRef, Precision};
use brittle_eval::experiment::Subject;
use brittle_eval::report_file::{MAX_BYTES, OpenError};
use brittle_eval::run::NoDetails;
use serde::Deserialize;
use serde_json::Value;

use super::{Head, Ticket, continuations};
use crate::experiment::Prompt;
use crate::plan::TextPlan;
use crate::query::Query;
use crate::result::{Answer, ItemResult, Trial};
use crate::step::{Tokenized, screen};
use crate::{Text, TextExperiment, TextRun};

/// Why logs cannot be read.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum ImportError {
    #[error("Line {line} of file {file} {why}.")]
    Line { file: usize, line: usize, why: &'static str },
    #[error(
        "No question has all its answers in these logs. Give every samples file of the run, and raise any --limit."
    )]
    Incomplete,
    #[error("The model needs a name.")]
    Unnamed,
    #[error("The experiment in these logs cannot be read. {0}")]
    Experiment(#[from] LinkError),
    #[error(transparent)]
    Report(#[from] OpenError),
}

#[derive(Deserialize)]
struct Line {
    doc: Document,
    arguments: Value,
    filtered_resps: Vec<Value>,
}

#[derive(Deserialize)]
struct Document {
    brittle: String,
    /// Absent where the task's loader had no tokenizer.
    tokenized: Option<Tokenized<String>>,
}

/// One query as it was logged.
struct Logged {
    file: usize,
    line: usize,
    ticket: Ticket,
    tokenized: Option<Tokenized<String>>,
    arguments: Value,
    responses: Vec<Value>,
}

/// The run in the samples `files` of an exported task, by the model called `ID` or `ID@REVISION`.
///
/// Lines may come in any order and more than once. An item that lacks an answer is unfinished.
pub fn import(files: &[&[u8]], model: &str) -> Result<TextRun, ImportError> {
    let (id, revision) = model.trim().split_once('@').unwrap_or((model.trim(), super::NO_REVISION));
    if id.is_empty() {
        return Err(ImportError::Unnamed);
    }
    let logged = read(files)?;
    let heads = || logged.values().filter_map(|own| Some((own.ticket.place[0], own.ticket.head.as_ref()?)));
    let (_, first) = heads().next().ok_or(ImportError::Incomplete)?;
    let model = ModelRef { id: id.into(), revision: revision.into() };
    let experiment =
        TextExperiment { model, others: Vec::new(), ..TextExperiment::from_link(&first.experiment)? }
            .with_precision(Precision::Exact);

    let (plan, mut answers) = (TextPlan::new(experiment.clone()).map_err(OpenError::from)?, BTreeMap::new());
    for (&place, own) in &logged {
        let refuse = |why| ImportError::Line { file: own.file, line: own.line, why };
        answers.insert(place, (answer(own, experiment.options).map_err(refuse)?, &own.tokenized));
    }
    let result = |(index, head): (usize, &Head)| {
        let mut own = (0..).map(|place| answers.remove(&[index, place]));
        let trial = |(condition, count): &(String, Result<usize, _>)| {
            let outcome = match *count {
                Ok(count) => Ok(own.by_ref().take(count).collect::<Option<_>>()?),
                Err(why) => Err(why),
            };
            Some(Trial { condition: condition.clone(), outcome })
        };
        let mut trials: Vec<Trial<_>> = head.trials.iter().map(trial).collect::<Option<_>>()?;
        // It stops at once for a log that says nothing of tokens.
        screen(&plan, &mut trials, |&(_, tokenized): &(Answer, &Option<_>)| tokenized.clone().ok_or(())).ok();
        let answered = |Trial { condition, outcome }: Trial<(Answer, _)>| Trial {
            condition,
            outcome: outcome.map(|answers| answers.into_iter().map(|(answer, _)| answer).collect()),
        };
        let trials = trials.into_iter().map(answered).collect();
        Some(ItemResult { item: head.item.clone(), trials, tags: head.tags.clone(), readings: Vec::new() })
    };
    let results: Vec<_> = heads().filter_map(result).collect();
    if results.is_empty() {
        return Err(ImportError::Incomplete);
    }
    let device = Some(DeviceInfo { gpu: false, description: "lm-evaluation-harness".into() });
    let run =
        TextRun { device, ..TextRun::new(experiment, first.planned, NoDetails {}).with_results(results) };
    run.experiment.validate().map_err(OpenError::from)?;
    run.check().map_err(|damage| OpenError::damaged(damage, Text::NOUN))?;
    Ok(run)
}

fn read(files: &[&[u8]]) -> Result<BTreeMap<[usize; 2], Logged>, ImportError> {
    if files.iter().map(|bytes| bytes.len() as u64).sum::<u64>() > MAX_BYTES as u64 {
        return Err(OpenError::TooLarge.into());
    }
    let mut logged: BTreeMap<_, Logged> = BTreeMap::new();
    for (file, bytes) in (1..).zip(files) {
        let lines = (1..).zip(bytes.split(|&byte| byte == b'\n'));
        for (line, text) in lines.filter(|(_, text)| !text.trim_ascii().is_empty()) {
            let refuse = |why| ImportError::Line { file, line, why };
            let foreign = |_| {
                refuse(
                    "is not a sample of a task from Brittle. Give the whole samples_….jsonl files that --log_samples writes",
                )
            };
            let Line { doc, arguments, filtered_resps: responses } =
                serde_json::from_slice(text).map_err(foreign)?;
            let ticket: Ticket = serde_json::from_str(&doc.brittle).map_err(foreign)?;
            if logged.values().next().is_some_and(|other| other.ticket.export != ticket.export) {
                return Err(refuse("is from another export. Give the files of one run"));
            }
            // A repeat within a file is padding, whose scores may differ with its batch.
            match logged.get(&ticket.place) {
                None => {
                    let tokenized = doc.tokenized;
                    logged
                        .insert(ticket.place, Logged { file, line, ticket, tokenized, arguments, responses });
                }
                Some(other) if other.file == file || other.responses == responses => {}
                Some(_) => {
                    return Err(refuse("has another answer than an earlier file. Give the files of one run"));
                }
            }
        }
    }
    Ok(logged)
}

/// Checks that the model was asked what Brittle would ask, and picks its answer.
fn answer(logged: &Logged, prompt: Prompt) -> Result<Answer, &'static str> {
    let query: Query = logged.ticket.query.clone();
    if query.options.len() > MAX_OPTIONS || query.gold >= query.options.len() {
        return Err("has a damaged question");
    }
    let mut request = query.request(prompt.scoring);
    let argument = |index: usize, part: &str| logged.arguments[format!("gen_args_{index}")][part].as_str();
    let asked = argument(0, "arg_0").ok_or("has no prompt")?;
    let expected: Vec<String> = continuations(&request, prompt.chat_template).map(String::from).collect();
    if prompt.chat_template && asked == request.prompt {
        return Err("lacks the experiment’s chat template. Run the harness with --apply_chat_template");
    }
    let is_same =
        if prompt.chat_template { asked.contains(request.prompt.trim()) } else { asked == request.prompt };
    if !is_same || expected.iter().enumerate().any(|(index, text)| argument(index, "arg_1") != Some(text)) {
        return Err(
            "does not have the experiment’s prompt. Run the harness as the task’s README says, adding no template, examples or instruction",
        );
    }
    (request.prompt, request.continuations) = (asked.into(), expected);
    if query.form.is_written() {
        let text = logged.responses.first().and_then(Value::as_str).ok_or("has no written answer")?;
        return Ok(Answer::written(query, request, text.into()));
    }
    let score = |response: &Value| {
        let score = response[0].as_f64().or_else(|| response[0].as_str()?.parse().ok())? as f32;
        score.is_finite().then_some(score)
    };
    let scores: Option<Vec<_>> = logged.responses.iter().map(score).collect();
    let scores = scores.filter(|scores| scores.len() == query.options.len());
    Ok(Answer::new(
        query,
        request,
        scores.ok_or("does not have a finite score for each option")?,
        prompt.scoring,
    ))
}
