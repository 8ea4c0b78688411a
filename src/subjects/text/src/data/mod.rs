//! The built-in data sets, and how an experiment pins its data.

mod stories;

use brittle_base::data::hub::HubSet;
use brittle_base::data::mapping::Mapping;
use brittle_base::data::notes::ReadNotes;
use brittle_base::data::{DataError, DataRef, Source};
use serde::Serialize;

use crate::item::{self, Item};
use crate::tasks::{self, TASKS};

/// The reference by which an experiment pins `items`, which `mapping` read from the data called `name`.
pub fn pin(source: Source, name: &str, mapping: Mapping, items: &[Item]) -> DataRef {
    DataRef::new(source, name, mapping, item::hash(items))
}

/// The data's name in a sentence.
pub fn label(data: &DataRef) -> String {
    match data.source {
        Source::Builtin => match Builtin::pinned_by(data).filter(|set| set.is_task()) {
            Some(task) => format!("the built-in task “{}” (model-written)", task.label),
            None => format!("the built-in {} (model-written)", data.name),
        },
        Source::File => data.name.clone(),
        Source::Hub => match HubSet::at(&data.name) {
            Some(set) => set.label.into(),
            None => data.hub_file().map_or_else(|| data.name.clone(), |file| file.label()),
        },
    }
}

/// The pinned items, if they are built in.
pub fn builtin_items(data: &DataRef) -> Result<Vec<Item>, DataError> {
    let items = Builtin::find(&data.name).map(Builtin::items);
    items
        .filter(|items| item::hash(items) == data.sha256)
        .ok_or_else(|| DataError::Builtin(data.name.clone()))
}

/// As [`DataRef::verify`], except that a link from before a correction of the reader takes the file of the
/// same name in its corrected reading. Returns whether it did.
pub fn admit(
    pinned: &DataRef,
    given: &DataRef,
    notes: &ReadNotes,
    is_old_link: bool,
) -> Result<bool, DataError> {
    match pinned.verify(given) {
        Ok(()) => Ok(false),
        Err(_) if is_old_link && notes.is_corrected && label(given) == label(pinned) => Ok(true),
        Err(mismatch) => Err(mismatch),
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
        let mut sets = [Self::QUESTIONS; 2 + TASKS.len()];
        sets[1] = Self::STORIES;
        let mut index = 0;
        while index < TASKS.len() {
            let task = &TASKS[index];
            sets[2 + index] = Self { id: task.id, label: task.label, help: task.help };
            index += 1;
        }
        sets
    };

    /// The set with this id.
    pub fn find(id: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|set| set.id == id)
    }

    /// The set that `data` names, if it names one.
    pub fn pinned_by(data: &DataRef) -> Option<Self> {
        Self::find(&data.name).filter(|_| data.source == Source::Builtin)
    }

    /// Whether it is a generated task, which has [an analysis](crate::tasks::TaskTally) of its own.
    pub fn is_task(self) -> bool {
        TASKS.iter().any(|task| task.id == self.id)
    }

    /// Parses or generates its items.
    pub fn items(self) -> Vec<Item> {
        self.items_unless_task().unwrap_or_else(|| tasks::generate(self.id))
    }

    /// Its items, unless it is a task. A page calls this and leaves the tasks to its file worker, so that it
    /// need not carry their generators.
    pub fn items_unless_task(self) -> Option<Vec<Item>> {
        match self.id {
            id if id == Self::QUESTIONS.id => Some(questions()),
            id if id == Self::STORIES.id => Some(stories::generate()),
            _ => None,
        }
    }

    /// The pin of its `items`.
    pub fn pin(self, items: &[Item]) -> DataRef {
        pin(Source::Builtin, self.id, Mapping::default(), items)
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
