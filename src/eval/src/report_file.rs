//! The report file, which holds each run's manifest, its summary for readers,
//! and the results that it opens from.
//!
//! Format 2 is the same for every subject. In format 1, reports on text had the same layout without `subject`
//! and `details`, and reports on images had a list of `runs`.

use std::sync::Arc;

use brittle_base::device::DeviceInfo;
use brittle_base::figure::printable;
use brittle_base::format::quote;
use brittle_base::link::MAX_JSON_BYTES;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::batch::MAX_EXPERIMENTS;
use crate::experiment::{Experiment, ExperimentError};
use crate::report::{Reported, SummaryOf};
use crate::run::{Damage, Run, Scored};
use crate::summary::Warning;

/// The newest version of the report file's format.
pub const FORMAT: u64 = 2;
/// The largest report file, and the most that logs may have together, in bytes.
pub const MAX_BYTES: usize = 500_000_000;

/// What a report file holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(bound = "")]
pub struct ReportFile<S: Scored> {
    /// What was to be run: one experiment, or one for each data set and seed.
    pub experiments: Vec<Experiment<S>>,
    /// The runs of their models that have results, in the same order. There are none if the file is only an
    /// experiment or a summary.
    pub runs: Vec<Run<S>>,
}

/// Why a report file cannot be opened.
#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error("It is larger than the limit of {} MB.", MAX_BYTES / 1_000_000)]
    TooLarge,
    #[error(
        "It was made by a newer version of Brittle (report format {0}; this one reads up to {FORMAT}). \
         Update Brittle to open it."
    )]
    Newer(u64),
    #[error("It is not a Brittle report, or it is damaged: {0}.")]
    Malformed(String),
    #[error("It is no report on {wanted}, but one on {}.", quote(.found))]
    OtherSubject { wanted: &'static str, found: String },
    #[error("The result for {noun} {} is damaged: {why}.", quote(.item))]
    Result { noun: &'static str, item: String, why: &'static str },
    #[error(transparent)]
    Experiment(#[from] ExperimentError),
}

impl OpenError {
    /// The error for a run that fails its check. Its items are called `noun`.
    pub fn damaged(damage: Damage, noun: &'static str) -> Self {
        match damage {
            Damage::Run(why) => Self::Malformed(why.into()),
            Damage::Item(item, why) => Self::Result { noun, item, why },
        }
    }
}

/// What is written of a run before its results.
#[derive(Serialize)]
#[serde(bound = "")]
struct RunHead<'a, S: Reported> {
    format: u64,
    subject: &'static str,
    manifest: Manifest<S>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    further_experiments: &'a [Experiment<S>],
    #[serde(flatten)]
    summary: SummaryOf<S>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    data_warnings: &'a [Warning],
}

#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
struct Manifest<S: Scored> {
    #[serde(skip_deserializing)]
    brittle: String,
    #[serde(skip_deserializing)]
    link: String,
    experiment: Experiment<S>,
    device: Option<DeviceInfo>,
}

/// What is read back of a run. No figure in a file is believed: a summary is always made again.
#[derive(Deserialize)]
#[serde(bound = "")]
struct StoredRun<S: Scored> {
    manifest: Manifest<S>,
    planned: usize,
    #[serde(default)]
    details: S::RunDetails,
    #[serde(default)]
    data_warnings: Vec<Warning>,
    results: Vec<Arc<S::ItemResult>>,
    #[serde(default)]
    others: Vec<Self>,
}

/// The fields that say how to read the rest.
#[derive(Deserialize)]
struct Outline {
    format: Option<u64>,
    subject: Option<String>,
    images: Option<IgnoredAny>,
    experiment: Option<Value>,
    #[serde(default)]
    further_experiments: Vec<Value>,
    results: Option<IgnoredAny>,
    runs: Option<IgnoredAny>,
}

impl Outline {
    /// Experiments on text and on images name no subject, but the second have a field called `images`.
    fn subject(&self) -> &str {
        let in_experiment = |key: &str| self.experiment.as_ref()?.get(key);
        let is_of_images = self.images.is_some() || in_experiment("images").is_some();
        let named = self.subject.as_deref().or_else(|| in_experiment("subject")?.as_str());
        named.unwrap_or(if is_of_images { "images" } else { "text" })
    }
}

/// The id of the subject that a report, a summary or an experiment is on. A damaged report is known by its
/// start. Any other JSON object is taken to be on text.
pub fn subject_of(bytes: &[u8]) -> Option<String> {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(2000)]);
    if let Some((_, rest)) =
        start.split_once(",\n  \"subject\": \"").filter(|(head, _)| head.contains("\"format\""))
    {
        return rest.split('"').next().map(String::from);
    } else if start.contains("\"experiment\": {\n    \"images\":") {
        return Some("images".into());
    }
    parse::<Outline>(bytes).ok().map(|outline| outline.subject().into())
}

fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, OpenError> {
    serde_json::from_slice(without_byte_order_mark(bytes))
        .map_err(|error| OpenError::Malformed(printable(&error.to_string()).chars().take(200).collect()))
}

fn without_byte_order_mark(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}

impl<S: Scored> ReportFile<S> {
    /// The runs of one experiment.
    pub fn of_one(experiment: Experiment<S>, runs: Vec<Run<S>>) -> Self {
        Self { experiments: vec![experiment], runs }
    }

    /// The runs of each experiment, in order. One that was never started has none.
    pub fn runs_by_experiment(&self) -> impl Iterator<Item = (&Experiment<S>, Vec<Run<S>>)> {
        self.experiments.iter().map(|experiment| {
            let singles: Vec<_> = experiment.each().collect();
            (experiment, self.runs.iter().filter(|run| singles.contains(&run.experiment)).cloned().collect())
        })
    }

    /// One for each model of each experiment.
    fn planned_runs(&self) -> usize {
        self.experiments.iter().map(|experiment| experiment.models().count()).sum()
    }

    /// Whether every run has started and finished.
    pub fn is_complete(&self) -> bool {
        self.runs.len() == self.planned_runs() && self.runs.iter().all(Run::is_complete)
    }

    /// Says how many of the runs have no results, if any have none.
    pub fn unstarted_warning(&self) -> Option<Warning> {
        let (started, planned) = (self.runs.len(), self.planned_runs());
        let message =
            format!("Only {started} of {planned} runs were started. `brittle run --resume` does the rest.");
        (started < planned).then(|| Warning { id: "unstarted".into(), message })
    }

    /// Reads and validates a report file of any format, a summary, or an experiment alone.
    pub fn open(bytes: &[u8]) -> Result<Self, OpenError> {
        if bytes.len() > MAX_BYTES {
            return Err(OpenError::TooLarge);
        }
        let outline: Outline = parse(bytes)?;
        if let Some(format) = outline.format.filter(|&format| format > FORMAT) {
            return Err(OpenError::Newer(format));
        } else if outline.subject() != S::ID {
            return Err(OpenError::OtherSubject { wanted: S::ID, found: outline.subject().into() });
        } else if outline.further_experiments.len() >= MAX_EXPERIMENTS {
            return Err(OpenError::Malformed(format!("it has more than {MAX_EXPERIMENTS} experiments")));
        }
        let from_value = |json: &Value| Experiment::from_json(json.to_string().as_bytes());
        let mut experiments = vec![match &outline.experiment {
            Some(json) => from_value(json)?,
            None if bytes.len() <= MAX_JSON_BYTES => Experiment::from_json(without_byte_order_mark(bytes))?,
            None => return Err(OpenError::Malformed("it has no experiment".into())),
        }];
        for json in &outline.further_experiments {
            let experiment = from_value(json)?;
            if experiments.contains(&experiment) {
                return Err(OpenError::Malformed("it has an experiment twice".into()));
            }
            experiments.push(experiment);
        }
        let mut runs = match (outline.results, outline.runs) {
            (Some(_), _) => read_runs(bytes)?,
            (None, Some(_)) => read_listed_runs(bytes)?,
            (None, None) => Vec::new(),
        };
        let mut unread: Vec<_> = experiments.iter().flat_map(Experiment::each).collect();
        for run in &mut runs {
            run.experiment = run.experiment.clone().versioned_as_stored();
            let index = unread.iter().position(|single| *single == run.experiment);
            unread.remove(
                index
                    .ok_or_else(|| OpenError::Malformed("a run does not belong to its experiment".into()))?,
            );
            clean_and_check(run)?;
        }
        Ok(Self { experiments, runs })
    }
}

fn read_runs<S: Scored>(bytes: &[u8]) -> Result<Vec<Run<S>>, OpenError> {
    let mut first: StoredRun<S> = parse(bytes)?;
    let others = std::mem::take(&mut first.others);
    let run = |StoredRun { manifest, planned, details, data_warnings, results, .. }: StoredRun<S>| Run {
        experiment: manifest.experiment,
        planned,
        device: manifest.device,
        details,
        data_warnings,
        results,
    };
    Ok([first].into_iter().chain(others).map(run).collect())
}

/// The runs of a report on images in format 1. Each has its details among its other fields.
fn read_listed_runs<S: Scored>(bytes: &[u8]) -> Result<Vec<Run<S>>, OpenError> {
    #[derive(Deserialize)]
    struct Listed<T> {
        runs: Vec<T>,
    }
    let (runs, details) = (parse::<Listed<Run<S>>>(bytes)?.runs, parse::<Listed<S::RunDetails>>(bytes)?.runs);
    Ok(runs.into_iter().zip(details).map(|(run, details)| Run { details, ..run }).collect())
}

/// Shortens the texts that are shown as they are, and checks the results.
fn clean_and_check<S: Scored>(run: &mut Run<S>) -> Result<(), OpenError> {
    let clean = |text: &mut String, most: usize| *text = printable(text).chars().take(most).collect();
    run.device.iter_mut().for_each(|device| clean(&mut device.description, 300));
    run.data_warnings.truncate(10);
    run.data_warnings.iter_mut().for_each(|warning| clean(&mut warning.message, 3000));
    run.check().map_err(|damage| OpenError::damaged(damage, S::NOUN))
}

impl<S: Reported> ReportFile<S> {
    /// The file's text, with links to the page at `site`. There must be a run.
    ///
    /// The first run is the top level, with the `experiment` and `link` of all its experiment's models. The
    /// rest are its `others`.
    pub fn write(&self, site: &str) -> String {
        let mut json = self.run_without_closing_brace(0, site) + ",\n  \"others\": [";
        for index in 1..self.runs.len() {
            json += if index > 1 { ",\n" } else { "" };
            json += &self.run_without_closing_brace(index, site);
            json += "\n}";
        }
        json + "]\n}\n"
    }

    /// The head is indented for readers, and each result takes one line.
    fn run_without_closing_brace(&self, index: usize, site: &str) -> String {
        let run = &self.runs[index];
        let mut summary = run.summary(site);
        let manifest = Manifest {
            brittle: env!("CARGO_PKG_VERSION").into(),
            link: summary.link.clone(),
            experiment: run.experiment.clone(),
            device: run.device.clone(),
        };
        let mut further_experiments = &[][..];
        if index == 0 {
            summary.experiment = self.experiments[0].clone();
            summary.link = summary.experiment.link(site);
            further_experiments = &self.experiments[1..];
        }
        let data_warnings = &run.data_warnings;
        let head =
            RunHead { format: FORMAT, subject: S::ID, manifest, further_experiments, summary, data_warnings };
        let head = serde_json::to_string_pretty(&head).expect("a summary is plain data");
        let mut json = String::from(head.strip_suffix("\n}").expect("it is an object"));
        json += ",\n  \"details\": ";
        json += &serde_json::to_string(&run.details).expect("details are plain data");
        json += ",\n  \"results\": [";
        for (index, result) in run.results.iter().enumerate() {
            json += if index > 0 { ",\n" } else { "\n" };
            json += &serde_json::to_string(result).expect("a result is plain data");
        }
        json + "\n  ]"
    }
}
