//! The built-in data sets, and how an experiment pins its data.

pub mod hub;
pub mod mapping;
pub mod notes;
mod stories;
pub mod story;
pub mod words;

use serde::{Deserialize, Serialize};

use self::hub::{HubFile, HubSet};
use self::mapping::Mapping;
use self::notes::ReadNotes;
use crate::format::quote;
use crate::item::{self, Item};
use crate::tasks::TASKS;

/// The largest data file, in bytes.
pub const MAX_FILE_BYTES: u64 = 200_000_000;
/// The most items in a data file.
pub const MAX_ITEMS: usize = 1_000_000;

/// Where data comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Source {
    /// It is part of Brittle.
    Builtin,
    /// It is the user's file, which a link names but does not hold.
    File,
    /// It is a file on the Hugging Face Hub.
    Hub,
}

/// Data as an experiment pins it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DataRef {
    /// Where it comes from.
    pub source: Source,
    /// A built-in set's id, a file's name without its folder, or a [`HubFile`]'s path.
    pub name: String,
    /// The [`item::hash`] of all its items.
    pub sha256: String,
    /// What was not left to detection when the file was read.
    #[serde(default, skip_serializing_if = "Mapping::is_empty")]
    pub mapping: Mapping,
}

/// Why the data that an experiment pins is not at hand.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum DataError {
    #[error("This version of Brittle does not have the built-in data {} that the experiment was made with.", quote(.0))]
    Builtin(String),
    #[error("The items in {} are not those of {}, which the experiment was made with: their hashes differ.", quote(.given), quote(.wanted))]
    Mismatch { given: String, wanted: String },
    #[error("The file is larger than the limit of {} MB.", MAX_FILE_BYTES / 1_000_000)]
    TooLarge,
}

impl DataRef {
    /// Pins the items that `mapping` gave of the data called `name`.
    pub fn new(source: Source, name: &str, mapping: Mapping, items: &[Item]) -> Self {
        Self { source, name: name.replace(char::is_control, " "), sha256: item::hash(items), mapping }
    }

    /// The file on the Hub that it names, if it names one.
    pub fn hub_file(&self) -> Option<HubFile> {
        HubFile::new(&self.name).filter(|_| self.source == Source::Hub)
    }

    /// The built-in set that it names, if it names one.
    pub fn builtin(&self) -> Option<Builtin> {
        Builtin::find(&self.name).filter(|_| self.source == Source::Builtin)
    }

    /// Its name in a sentence.
    pub fn label(&self) -> String {
        match self.source {
            Source::Builtin => match self.builtin().filter(|set| set.is_task()) {
                Some(task) => format!("the built-in task “{}” (model-written)", task.label),
                None => format!("the built-in {} (model-written)", self.name),
            },
            Source::File => self.name.clone(),
            Source::Hub => match HubSet::at(&self.name) {
                Some(set) => set.label.into(),
                None => self.hub_file().map_or_else(|| self.name.clone(), |file| file.label()),
            },
        }
    }

    /// The pinned items, if they are built in.
    pub fn builtin_items(&self) -> Result<Vec<Item>, DataError> {
        let items = Builtin::find(&self.name).map(Builtin::items);
        items
            .filter(|items| item::hash(items) == self.sha256)
            .ok_or_else(|| DataError::Builtin(self.name.clone()))
    }

    /// Checks that `given` holds the pinned items, whatever its name.
    pub fn verify(&self, given: &Self) -> Result<(), DataError> {
        if given.sha256 == self.sha256 {
            return Ok(());
        }
        Err(DataError::Mismatch { given: given.name.clone(), wanted: self.name.clone() })
    }

    /// As [`verify`](Self::verify), except that a link from before a correction of the reader takes the
    /// file of the same name in its corrected reading. Returns whether it did.
    pub fn admit(&self, given: &Self, notes: &ReadNotes, is_old_link: bool) -> Result<bool, DataError> {
        match self.verify(given) {
            Ok(()) => Ok(false),
            Err(_) if is_old_link && notes.is_corrected && given.label() == self.label() => Ok(true),
            Err(mismatch) => Err(mismatch),
        }
    }
}

/// A data set that is part of Brittle. Links pin its hash, so its items never change: a
/// corrected set gets a new id.
#[derive(Clone, Copy, Serialize)]
pub struct Builtin {
    /// Permanent: links hold it.
    pub id: &'static str,
    /// Its name on the page.
    pub label: &'static str,
    /// What it holds and who wrote it.
    pub help: &'static str,
}

impl Builtin {
    /// School-level questions with a paraphrase of every option.
    pub const QUESTIONS: Self = Self {
        id: "questions",
        label: "School questions",
        help: "240 model-written questions in eight subjects, with a longer paraphrase of every option.",
    };
    /// Generated stories with noun slots.
    pub const STORIES: Self = Self {
        id: "stories",
        label: "Story problems",
        help: "500 short stories about who has what, generated from model-written templates.",
    };
    /// Every built-in set: those two, then the generated tasks.
    pub const ALL: [Self; 2 + TASKS.len()] = {
        let mut all = [Self::QUESTIONS; 2 + TASKS.len()];
        all[1] = Self::STORIES;
        let mut index = 0;
        while index < TASKS.len() {
            all[2 + index] = TASKS[index].set;
            index += 1;
        }
        all
    };

    /// The set with this id.
    pub fn find(id: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|set| set.id == id)
    }

    /// Whether it is a generated task, which has [an analysis](crate::tasks::Tally) of its own.
    pub fn is_task(self) -> bool {
        TASKS.iter().any(|task| task.set.id == self.id)
    }

    /// Its items.
    pub fn items(self) -> Vec<Item> {
        self.items_unless_task().unwrap_or_else(|| crate::tasks::generate(self.id))
    }

    /// The same without the tasks' generators, which a page leaves to its clerk.
    pub fn items_unless_task(self) -> Option<Vec<Item>> {
        match self.id {
            id if id == Self::QUESTIONS.id => Some(questions()),
            id if id == Self::STORIES.id => Some(stories::generate()),
            _ => None,
        }
    }

    /// The pin of its `items`.
    pub fn pin(self, items: &[Item]) -> DataRef {
        DataRef::new(Source::Builtin, self.id, Mapping::default(), items)
    }

    /// Its items, with their pin for an experiment.
    pub fn pinned(self) -> (DataRef, Vec<Item>) {
        let items = self.items();
        (self.pin(&items), items)
    }
}

fn questions() -> Vec<Item> {
    const SUBJECTS: [&str; 8] = [
        include_str!("../../data/questions/biology.jsonl"),
        include_str!("../../data/questions/chemistry.jsonl"),
        include_str!("../../data/questions/earth-and-space.jsonl"),
        include_str!("../../data/questions/everyday-life.jsonl"),
        include_str!("../../data/questions/geography.jsonl"),
        include_str!("../../data/questions/history.jsonl"),
        include_str!("../../data/questions/language-and-arts.jsonl"),
        include_str!("../../data/questions/physics.jsonl"),
    ];
    let item = |line: &str| {
        let mut item: Item =
            serde_json::from_slice(line.as_bytes()).expect("the built-in questions are tested");
        let subject = item.id.rsplit_once('-').map_or("", |(subject, _)| subject);
        item.tags.insert("subject".into(), subject.replace('-', " "));
        item
    };
    SUBJECTS.iter().flat_map(|subject| subject.lines()).map(item).collect()
}
