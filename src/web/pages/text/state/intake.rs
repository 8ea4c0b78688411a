//! The data file that was last given, kept so that it can be read again with another mapping.

use brittle_base::data::mapping::{Mapping, Preview};
use brittle_base::data::{DataRef, Source};
use gloo::file::File;

#[derive(Clone)]
pub struct Intake {
    pub source: Source,
    /// What a link calls them, if they are from the Hub.
    pub hub_name: Option<String>,
    /// One file, or those that belong together.
    pub files: Vec<File>,
    /// What the user or the link has set. The rest is detected.
    pub mapping: Mapping,
    /// Whether the experiment lacks its files, so that these are checked against it.
    pub is_awaited: bool,
    /// Whether they were chosen when the page asked for those, so that it is a fault if they are others.
    pub was_asked_for: bool,
    /// The name of the file with the questions, and its top, once it has been read.
    pub preview: Option<(String, Preview)>,
    /// The pin of the items that it last gave.
    pub pin: Option<DataRef>,
    /// Why it gives none with this mapping.
    pub error: Option<String>,
}

impl Intake {
    /// Whether the experiment's data came from these files.
    pub fn gave(&self, data: &DataRef) -> bool {
        self.pin.as_ref().is_some_and(|pin| pin.sha256 == data.sha256)
    }
}
