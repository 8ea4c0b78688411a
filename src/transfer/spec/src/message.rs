//! What the page says to its workers, and they to it. A sheet travels as a blob, which the page never opens.

use brittle_base::figure::Panel;
use brittle_base::message::Load;
use serde::{Deserialize, Serialize};

use crate::study::{TableSource, TransferStudy};

/// Has the clerk give an [`Outline`](crate::outline::TableOutline), with its sheet as JSON. Any files travel beside it.
#[derive(Serialize, Deserialize)]
pub struct Open {
    /// What to make or to read.
    pub rows: TableSource,
}

/// A study for the engine.
#[derive(Serialize, Deserialize)]
pub struct TransferJob {
    /// What to find.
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
    /// The last: what was run, and the report as JSON.
    Done(String, String),
}
