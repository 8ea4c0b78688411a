//! What the page says to its workers, and they to it. A sheet travels as a blob, which the page never opens.

use brittle_base::figure::Panel;
use brittle_base::message::Load;
use serde::{Deserialize, Serialize};

use crate::study::{TableSource, TransferStudy};

/// Asks the file worker for a [`TableOutline`](crate::outline::TableOutline), with its sheet as JSON. Any
/// files travel beside this message.
#[derive(Serialize, Deserialize)]
pub struct OpenTable {
    /// What to generate or to read.
    pub rows: TableSource,
}

/// A study for the engine. The tag tells a new worker what it is for.
#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename = "transfer")]
pub struct TransferJob {
    pub study: TransferStudy,
    /// The blob URL of the sheet.
    pub sheet: String,
    /// The path and the blob URL of each image.
    pub images: Vec<(String, String)>,
    /// The frozen models that it needs.
    pub models: Vec<Load>,
    /// The address of the page, for the report's link.
    pub site: String,
}

/// What comes of a [`TransferJob`], as it comes.
#[derive(Serialize, Deserialize)]
pub enum TransferReply {
    /// What is going on, and the share of that which is done.
    Progress(String, f64),
    /// What is wrong with the data, or left out of it.
    Warnings(Vec<String>),
    /// A finding, with its heading.
    Found(String, Box<Panel>),
    /// The last reply, with a caption that says what was run and the text of the report file.
    Done(String, String),
}
