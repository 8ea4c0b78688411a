//! What the page asks of its clerk: a worker that reads and writes files, so that the page need not
//! carry that code.

use serde::{Deserialize, Serialize};

use crate::data::mapping::{Mapping, Preview};
use crate::experiment::Experiment;
use crate::export::Saved;
use crate::item::Item;
use crate::machine::Machine;

/// One piece of work. Any files travel beside it.
#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Opens reports, or else reads data with this mapping.
    Open(Mapping),
    /// Opens reports.
    Reports,
    /// Reads the harness's logs for the model of this name.
    Import(String),
    /// Writes the runs of an experiment, with links to the page at this address.
    Write(Document, Box<Experiment>, Vec<Saved>, String),
    /// Gives a [`Panel`](crate::probe::Panel) for each probe and repair of the run at this place among these.
    /// They look closest at the condition with this id, if there is one.
    Examine(Vec<Saved>, usize, String),
    /// Gives one such panel, which compares these runs.
    Compare(Vec<Saved>),
    /// Gives the items of the generated task with this id.
    Generate(String),
    /// Writes a task for the harness as a zip archive, from its items and its pool of examples.
    Task(Box<Experiment>, Vec<Item>, Vec<Item>),
}

/// Work that gives a [`ModelCard`](crate::model::ModelCard).
#[derive(Serialize, Deserialize)]
pub enum ModelRequest {
    /// Hashes the files of the folder of this name, unless they are too large for the machine.
    Folder(String, Machine),
}

/// What runs can be written as.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Document {
    /// A report file.
    Report,
    /// JSON Lines of every query.
    Samples,
    /// CSV with a row for each condition.
    Conditions,
    /// CSV with a row for each item under each condition.
    Items,
    /// JSON with what each probe and test-time repair found.
    Probes,
}

impl Document {
    /// The name of its file.
    pub fn file_name(self) -> &'static str {
        match self {
            Self::Report => "brittle-report.json",
            Self::Samples => "brittle-samples.jsonl",
            Self::Conditions => "brittle-results.csv",
            Self::Items => "brittle-answers.csv",
            Self::Probes => "brittle-probes.json",
        }
    }
}

/// What was read.
#[derive(Serialize, Deserialize)]
pub enum Reply {
    /// The name of the file with the questions, its top if it is a table, and its items or what is wrong.
    Data(String, Option<Box<Preview>>, Result<Vec<Item>, String>),
    /// The first report's experiment and runs, of which it may have none, and the runs of the others.
    Reports(Box<Experiment>, Vec<Saved>, Vec<Saved>),
}
