//! What one analysis or probe found.

use brittle_base::figure::{Chart, Panel, Table};
use brittle_base::paper::Paper;
use serde::Serialize;
use serde_json::Value;

/// A finding. Its JSON has the same fields as that of a probe of text or images.
#[derive(Serialize)]
pub struct TransferFinding {
    #[serde(skip)]
    pub id: &'static str,
    /// Its heading.
    #[serde(skip)]
    pub label: &'static str,
    /// Whether the data allowed the analysis.
    pub available: bool,
    /// What was found, or why the analysis is not available.
    pub finding: String,
    /// How to read the figure.
    pub how_to_read: &'static str,
    /// How the analysis is done, and where that departs from its sources.
    pub caveat: String,
    pub sources: &'static [Paper],
    /// The numbers, for programs.
    pub values: Value,
    pub figure: Option<Chart>,
    pub tables: Vec<Table>,
}

impl TransferFinding {
    /// The finding as a page shows it. `caption` says what was run.
    pub fn panel(&self, caption: &str) -> Panel {
        Panel {
            id: self.id.into(),
            statement: self.finding.clone(),
            drawing: self.figure.as_ref().map(|chart| chart.drawing(caption, self.how_to_read)),
            tables: self.tables.clone(),
            caveat: self.caveat.clone(),
            sources: self.sources.iter().map(|paper| [paper.title, paper.url].map(String::from)).collect(),
        }
    }
}
