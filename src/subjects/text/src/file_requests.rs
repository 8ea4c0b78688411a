//! What the page asks of its clerk: a worker that reads and writes files, so that the page need not
//! carry that code.

use brittle_base::data::mapping::{Mapping, Preview};
use brittle_eval::export::Document;
use serde::{Deserialize, Serialize};

use crate::item::Item;
use crate::{TextExperiment, TextRun};

/// One piece of work. Any files travel beside it.
#[derive(Serialize, Deserialize)]
pub enum TextFileRequest {
    /// Opens reports, or else reads data with this mapping.
    Open(Mapping),
    /// Opens reports.
    Reports,
    /// Reads the harness's logs for the model of this name.
    Import(String),
    /// Writes the runs of an experiment, with links to the page at this address.
    Write(Document, Box<TextExperiment>, Vec<TextRun>, String),
    /// Gives a [`Panel`](brittle_base::figure::Panel) for each probe and repair of the run at this place among these.
    /// They look closest at the condition with this id, if there is one.
    Examine(Vec<TextRun>, usize, String),
    /// Gives one such panel, which compares these runs.
    Compare(Vec<TextRun>),
    /// Gives the items of the generated task with this id.
    Generate(String),
    /// Writes a task for the harness as a zip archive, from its items and its pool of examples.
    Task(Box<TextExperiment>, Vec<Item>, Vec<Item>),
}

/// What was read.
#[derive(Serialize, Deserialize)]
pub enum TextFileReply {
    /// The name of the file with the questions, its top if it is a table, and its items or what is wrong.
    Data(String, Option<Box<Preview>>, Result<Vec<Item>, String>),
    /// The first report's experiment and runs, of which it may have none, and the runs of the others.
    Reports(Box<TextExperiment>, Vec<TextRun>, Vec<TextRun>),
}
