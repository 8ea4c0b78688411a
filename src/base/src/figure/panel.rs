//! A probe's finding as the clerk hands it to a page: ready to show.

use serde::{Deserialize, Serialize};

use crate::figure::Table;

/// One probe's or repair's finding, or a comparison of runs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Panel {
    /// Its method's.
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

/// A chart in its three forms.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Drawing {
    /// What it shows.
    pub title: String,
    /// How to read it.
    pub note: String,
    /// `svg` elements for a wide and a narrow screen, in which all text is escaped.
    pub markup: [String; 2],
    /// A file that stands alone.
    pub file: String,
}
