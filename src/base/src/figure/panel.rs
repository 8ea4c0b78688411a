//! A probe's finding as the file worker hands it to a page: ready to show.

use serde::{Deserialize, Serialize};

use super::Table;

/// One probe's or repair's finding, or a comparison of runs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Panel {
    /// The id of the probe or the repair.
    pub id: String,
    /// What it found, or why it could not run.
    pub statement: String,
    /// Absent if it could not run.
    pub drawing: Option<Drawing>,
    /// The figures as text.
    pub tables: Vec<Table>,
    /// How the method here differs from its source; for a comparison, a line for each note.
    pub caveat: String,
    /// The title and the address of each paper.
    pub sources: Vec<[String; 2]>,
}

/// A chart that is already drawn, for a page and as a file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Drawing {
    pub title: String,
    /// A sentence or two on how to read it.
    pub note: String,
    /// `svg` elements for a wide and a narrow screen, in which all text is escaped.
    pub markup: [String; 2],
    /// A file that stands alone.
    pub file: String,
}
