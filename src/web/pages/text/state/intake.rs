//! The data files that were given, kept so that they can be read again with another mapping.

use brittle_base::data::mapping::{Mapping, Preview};
use brittle_base::data::{DataRef, Source};
use brittle_eval::summary::Warning;
use gloo::file::File;

/// Files with how they are read.
#[derive(Clone, Default)]
pub struct Intake {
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
    /// The name of the file with the questions, and its first rows, once it has been read.
    pub preview: Option<(String, Preview)>,
    /// The pin of the items that it last gave.
    pub pin: Option<DataRef>,
    /// Why it gives none with this mapping.
    pub error: Option<String>,
}

impl Intake {
    pub fn source(&self) -> Source {
        if self.hub_name.is_some() { Source::Hub } else { Source::File }
    }

    /// What was noticed as the files were read, such as rows that were left out.
    pub fn warnings(&self) -> Vec<Warning> {
        let Some((_, preview)) = &self.preview else { return Vec::new() };
        let warnings = preview.notes.warnings().into_iter();
        warnings.map(|(id, message)| Warning { id: id.into(), message }).collect()
    }

    /// Whether the experiment's data came from these files.
    pub fn gave(&self, data: &DataRef) -> bool {
        self.pin.as_ref().is_some_and(|pin| pin.sha256 == data.sha256)
    }
}

/// The readings of this visit.
#[derive(Default)]
pub struct Intakes {
    /// The one that the controls of the mapping act on.
    pub last: Option<Intake>,
    /// Every reading that gave items.
    successful: Vec<Intake>,
}

impl Intakes {
    /// The last reading, if `data` came from its files.
    pub fn of(&self, data: &DataRef) -> Option<&Intake> {
        self.last.as_ref().filter(|intake| intake.gave(data))
    }

    /// Keeps a reading. Its `outcome` is the pin of its items, or why it gave none.
    pub fn record(
        &mut self,
        mut intake: Intake,
        preview: Option<(String, Preview)>,
        outcome: Result<&DataRef, &String>,
    ) {
        // A mapping that spoils the table must leave its controls in place, so the earlier preview stays.
        intake.preview = preview.or(intake.preview);
        intake.error = outcome.err().cloned();
        if let Ok(pin) = outcome {
            intake.pin = Some(pin.clone());
            self.successful.push(intake.clone());
        }
        self.last = Some(intake);
    }

    /// Brings back how `data` was read, for the controls that correct that.
    pub fn recall(&mut self, data: &DataRef) {
        let same_pin = self.successful.iter().rfind(|intake| intake.pin.as_ref() == Some(data));
        self.last = same_pin.or_else(|| self.successful.iter().rfind(|intake| intake.gave(data))).cloned();
    }
}
