//! The report file: a run's manifest, its summary for readers, and the results that it opens from.

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::check;
use crate::compare::names;
use crate::experiment::{Experiment, ExperimentError, MAX_MODELS};
use crate::figure::printable;
use crate::link;
use crate::message::DeviceInfo;
use crate::plan::Plan;
use crate::report::{Report, Summary};
use crate::result::ItemResult;

/// The newest version of the report file's format.
pub const FORMAT: u64 = 1;
/// The largest report file, and the most that logs may have together, in bytes.
pub const MAX_BYTES: usize = 500_000_000;

/// One model's run, with all that is needed to show it without the model or the data.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Saved {
    /// The experiment of this model alone, as [`Experiment::each`] gives it.
    pub experiment: Experiment,
    /// Items in the run; more than the results if it was stopped.
    pub planned: usize,
    /// Where it ran.
    pub device: Option<DeviceInfo>,
    /// One for each finished item.
    pub results: Vec<ItemResult>,
}

/// What a file holds.
#[derive(Clone, Debug, PartialEq)]
pub enum Opened {
    /// An experiment and the runs of its models: at least one.
    Runs(Box<Experiment>, Vec<Saved>),
    /// An experiment without results, alone or in a summary.
    Experiment(Box<Experiment>),
}

/// Why a report file cannot be opened.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum OpenError {
    #[error("It is larger than the limit of {} MB.", MAX_BYTES / 1_000_000)]
    TooLarge,
    #[error(
        "It was made by a newer version of Brittle (report format {0}; this one reads up to {FORMAT}). Update Brittle to open it."
    )]
    Newer(u64),
    #[error("It is not a Brittle report, or it is damaged: {0}.")]
    Malformed(String),
    #[error("The result for question {item} is damaged: {why}.")]
    Result { item: String, why: &'static str },
    #[error(transparent)]
    Experiment(#[from] ExperimentError),
}

impl Saved {
    /// Folds the results, with a link to the page at `site`.
    pub fn summary(&self, site: &str) -> Result<Summary, ExperimentError> {
        let mut report = Report::new(Plan::new(self.experiment.clone())?, self.planned);
        self.results.iter().for_each(|result| report.add(result));
        Ok(Summary { device: self.device.clone(), ..report.summary(site) })
    }
}

/// Every model query of the runs, as JSON Lines. With several runs, each line names its own.
pub fn samples(runs: &[Saved]) -> String {
    let names = names(&runs.iter().map(|run| &run.experiment).collect::<Vec<_>>());
    let lines = |(run, name): (&Saved, String)| -> String {
        run.results.iter().map(|result| result.sample_lines((runs.len() > 1).then_some(&name))).collect()
    };
    runs.iter().zip(names).map(lines).collect()
}

#[derive(Serialize)]
struct Head<'a> {
    format: u64,
    manifest: Manifest<'a>,
    #[serde(flatten)]
    summary: &'a Summary,
}

#[derive(Serialize)]
struct Manifest<'a> {
    brittle: &'static str,
    link: String,
    experiment: &'a Experiment,
    device: &'a Option<DeviceInfo>,
}

/// The report file for the runs of `experiment`'s models, of which there must be at least one.
///
/// The first run is the top level, with the `experiment` and `link` of all; the rest are its `others`.
pub fn write(experiment: &Experiment, runs: &[Saved], site: &str) -> Result<String, ExperimentError> {
    if !(1..=MAX_MODELS).contains(&runs.len()) {
        return Err(ExperimentError::Models);
    }
    let mut json = String::new();
    for (index, run) in runs.iter().enumerate() {
        let mut summary = run.summary(site)?;
        let Saved { experiment: own, device, .. } = run;
        let manifest = Manifest {
            brittle: env!("CARGO_PKG_VERSION"),
            link: summary.link.clone(),
            experiment: own,
            device,
        };
        if index == 0 {
            (summary.link, summary.experiment) = (link::encode(site, experiment), experiment.clone());
        }
        // The head is indented for readers, and each result takes one line.
        let head = serde_json::to_string_pretty(&Head { format: FORMAT, manifest, summary: &summary });
        json += if index > 1 { ",\n" } else { "" };
        json += head.expect("a summary is plain data").strip_suffix("\n}").expect("it is an object");
        json += ",\n  \"results\": [";
        for (index, result) in run.results.iter().enumerate() {
            json += if index > 0 { ",\n" } else { "\n" };
            json += &serde_json::to_string(result).expect("a result is plain data");
        }
        json += if index == 0 { "\n  ],\n  \"others\": [" } else { "\n  ]\n}" };
    }
    Ok(json + "]\n}\n")
}

/// What says how to read the rest.
#[derive(Deserialize)]
struct Outline {
    format: Option<u64>,
    experiment: Option<Value>,
    results: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Run {
    manifest: Pins,
    planned: usize,
    results: Vec<ItemResult>,
    #[serde(default)]
    others: Vec<Run>,
}

#[derive(Deserialize)]
struct Pins {
    experiment: Experiment,
    device: Option<DeviceInfo>,
}

/// Reads and validates a report file. No figure in it is believed: [`Saved::summary`] makes them again.
pub fn open(bytes: &[u8]) -> Result<Opened, OpenError> {
    if bytes.len() > MAX_BYTES {
        return Err(OpenError::TooLarge);
    }
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let malformed = |error: serde_json::Error| {
        OpenError::Malformed(printable(&error.to_string()).chars().take(200).collect())
    };
    let outline: Outline = serde_json::from_slice(bytes).map_err(malformed)?;
    if let Some(format) = outline.format.filter(|&format| format > FORMAT) {
        return Err(OpenError::Newer(format));
    }
    let experiment = Box::new(match outline.experiment {
        Some(experiment) => Experiment::from_json(experiment.to_string().as_bytes())?,
        None if bytes.len() <= link::MAX_JSON_BYTES => Experiment::from_json(bytes)?,
        None => return Err(OpenError::Malformed("it has no experiment".into())),
    });
    if outline.results.is_none() {
        return Ok(Opened::Experiment(experiment));
    }
    let mut first: Run = serde_json::from_slice(bytes).map_err(malformed)?;
    let others = std::mem::take(&mut first.others);
    let mut unread: Vec<_> = experiment.each().collect();
    let saved = |Run { manifest: Pins { experiment, mut device }, planned, results, .. }| {
        let experiment = experiment.versioned_as_stored();
        let stranger = || OpenError::Malformed("a run does not belong to its experiment".into());
        unread.remove(unread.iter().position(|own| *own == experiment).ok_or_else(stranger)?);
        if let Some(DeviceInfo { description, .. }) = &mut device {
            *description = printable(description).chars().take(300).collect();
        }
        let run = Saved { experiment, planned, device, results };
        check::run(&run).map(|()| run)
    };
    let runs = [first].into_iter().chain(others).map(saved).collect::<Result<_, _>>()?;
    Ok(Opened::Runs(experiment, runs))
}
