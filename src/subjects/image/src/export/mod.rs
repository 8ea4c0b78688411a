//! What leaves a run on images and comes back: report files, spreadsheets and samples.

mod samples;
mod sheets;

use std::collections::BTreeSet;

use brittle_core::export::{MAX_BYTES, OpenError as Shared};
use brittle_core::figure::printable;
use brittle_core::format::quote;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::samples::samples;
pub use self::sheets::{classes_csv, conditions_csv, items_csv};
use crate::experiment::{Experiment, ExperimentError};
use crate::guard::Guard;
use crate::report::Summary;
use crate::result::{PhotoResult, Trial};
use crate::run::Run;

/// The newest version of the report file's format.
pub const FORMAT: u64 = 1;

/// Why a report file cannot be opened.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum OpenError {
    #[error(transparent)]
    Shared(#[from] Shared),
    #[error(transparent)]
    Experiment(#[from] ExperimentError),
}

#[derive(Serialize)]
struct Head<'a> {
    format: u64,
    brittle: &'static str,
    link: String,
    experiment: &'a Experiment,
    summaries: Vec<Summary>,
}

/// The report file for the runs of `experiment`'s models. Its head is indented for readers.
pub fn report(experiment: &Experiment, runs: &[&Run], site: &str) -> String {
    let summaries = runs.iter().map(|run| run.summary(site)).collect();
    let head = Head {
        format: FORMAT,
        brittle: env!("CARGO_PKG_VERSION"),
        link: experiment.link(site),
        experiment,
        summaries,
    };
    let head = serde_json::to_string_pretty(&head).expect("a summary is plain data");
    let runs = serde_json::to_string(runs).expect("a run is plain data");
    format!("{},\n  \"runs\": {runs}\n}}\n", head.strip_suffix("\n}").expect("it is an object"))
}

#[derive(Deserialize)]
struct Outline {
    format: Option<u64>,
    images: Option<u64>,
    experiment: Option<Value>,
}

#[derive(Deserialize)]
struct Body {
    #[serde(default)]
    runs: Vec<Run>,
}

fn parse<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T, Shared> {
    let malformed = |error: serde_json::Error| {
        Shared::Malformed(printable(&error.to_string()).chars().take(200).collect())
    };
    serde_json::from_slice(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)).map_err(malformed)
}

/// Whether a JSON file is a report on images, or such an experiment. A damaged one is known by its start.
pub fn is_of_images(bytes: &[u8]) -> bool {
    let is_so =
        |own: Outline| own.images.is_some() || own.experiment.is_some_and(|own| own.get("images").is_some());
    String::from_utf8_lossy(&bytes[..bytes.len().min(2000)]).contains("\"experiment\": {\n    \"images\":")
        || parse(bytes).is_ok_and(is_so)
}

/// Reads and validates an experiment with any runs of its models. No figure in the file is believed.
pub fn open(bytes: &[u8]) -> Result<(Experiment, Vec<Run>), OpenError> {
    if bytes.len() > MAX_BYTES {
        return Err(Shared::TooLarge.into());
    }
    let outline: Outline = parse(bytes)?;
    if let Some(format) = outline.format.filter(|&format| format > FORMAT) {
        return Err(Shared::Newer(format).into());
    }
    let experiment = outline.experiment.map_or_else(|| parse(bytes), Ok)?;
    let experiment = Experiment::from_json(experiment.to_string().as_bytes())?;
    let (Body { runs }, mut unread) = (parse(bytes)?, experiment.each().collect::<Vec<_>>());
    for run in &runs {
        let place = unread.iter().position(|own| *own == run.experiment);
        unread.remove(
            place.ok_or_else(|| Shared::Malformed("a run does not belong to its experiment".into()))?,
        );
        run.check()?;
    }
    Ok((experiment, runs))
}

impl Run {
    /// Checks what a report assumes of results that come from outside.
    pub fn check(&self) -> Result<(), OpenError> {
        let (trials, is_labelled) = (1 + self.experiment.conditions()?.len(), self.is_labelled());
        let (is_answer, mut seen) = (|answer: usize| answer < self.answers.len(), BTreeSet::new());
        let is_sound = |trial: &Trial| {
            is_answer(trial.answer)
                && trial.rival.is_none_or(is_answer)
                && [trial.confidence, trial.target].iter().all(|p| (0.0..=1.0).contains(p))
        };
        let fits = |own: &PhotoResult| {
            own.trials.len() == if own.skipped.is_some() { 0 } else { trials }
                && own.gold.map_or(!is_labelled && self.results[0].gold.is_none(), |gold| {
                    is_labelled && is_answer(gold)
                })
                && own.side > 0
                && own.repaired.values().all(|all| all.len() == trials && all.iter().copied().all(is_answer))
                && own.trials.iter().all(is_sound)
        };
        let is_within = |guard: &Guard| {
            guard.classes.iter().copied().all(is_answer)
                && guard.places.iter().all(|place| (1..trials).contains(place))
        };
        let why = match self.results.iter().find(|own| !fits(own) || !seen.insert(&own.item)) {
            Some(own) => format!("the result for {} does not fit its run", quote(&own.item)),
            None if self.results.len() > self.planned => "it has more results than images".into(),
            None if self.answers.is_empty() => "a run has no classes".into(),
            None if !self.guards.iter().all(is_within) => "it leaves out trials that it does not have".into(),
            None => return Ok(()),
        };
        Err(Shared::Malformed(why).into())
    }
}
