//! Data sets on the Hugging Face Hub, which are read at run time and never shipped.

mod listing;

use serde::{Deserialize, Serialize};

pub use self::listing::{Fetched, Listing};
use crate::hub::{HUB, is_git_id, is_plain_path};

/// A public set with a short name.
#[derive(Clone, Copy, Serialize)]
pub struct HubSet {
    /// Its name on the command line.
    pub id: &'static str,
    /// Its name on the page.
    pub label: &'static str,
    /// What it holds, and whose work it is.
    pub help: &'static str,
    /// Its file, written as a [`HubFile`] is. Without a commit, it gets the Hub's newest
    /// when it is first used.
    pub path: &'static str,
}

impl HubSet {
    /// The sets of text on offer.
    pub const ALL: [Self; 7] = [
        Self {
            id: "mmlu",
            label: "MMLU",
            help: "Exam questions in 57 subjects, collected by Hendrycks et al. (2021). The test split.",
            path: "cais/mmlu@c30699e8356da336a370243923dbaf21066bb9fe/all/test-00000-of-00001.parquet",
        },
        Self {
            id: "arc-easy",
            label: "ARC-Easy",
            help: "School science questions, collected by Clark et al. (2018). The test split.",
            path: "allenai/ai2_arc@210d026faf9955653af8916fad021475a3f00453/ARC-Easy/\
                   test-00000-of-00001.parquet",
        },
        Self {
            id: "arc-challenge",
            label: "ARC-Challenge",
            help: "Harder school science questions, collected by Clark et al. (2018). The test split.",
            path: "allenai/ai2_arc@210d026faf9955653af8916fad021475a3f00453/ARC-Challenge/\
                   test-00000-of-00001.parquet",
        },
        Self {
            id: "openbookqa",
            label: "OpenBookQA",
            help: "Science questions by crowd workers, from Mihaylov et al. (2018). The test split.",
            path: "allenai/openbookqa@388097ea7776314e93a529163e0fea805b8a6454/main/\
                   test-00000-of-00001.parquet",
        },
        Self {
            id: "sciq",
            label: "SciQ",
            help: "Science questions by crowd workers, from Welbl et al. (2017). The test split.",
            path: "allenai/sciq@2c94ad3e1aafab77146f384e23536f97a4849815/data/test-00000-of-00001.parquet",
        },
        Self {
            id: "gsm8k",
            label: "GSM8K",
            help: "Word problems by hired writers, from Cobbe et al. (2021). The model writes its answer. \
                   The test split.",
            path: "openai/gsm8k@740312add88f781978c0658806c59bc2815b9866/main/test-00000-of-00001.parquet",
        },
        Self {
            id: "sst2",
            label: "SST-2",
            help: "Sentences from film reviews, labelled by crowd workers, from Socher et al. (2013). The \
                   validation split.",
            path: "stanfordnlp/sst2@8d51e7e4887a4caaa95b3fbebbf53c0490b58bbb/data/\
                   validation-00000-of-00001.parquet",
        },
    ];

    /// The catalogue's set at this path.
    pub fn at(path: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|set| set.is_at(path))
    }

    /// Whether `path` names this set, at any revision.
    pub fn is_at(&self, path: &str) -> bool {
        HubFile::new(path).is_some_and(|file| file.label() == self.file().label())
    }

    /// Its file, as if the user had typed the address.
    pub fn file(&self) -> HubFile {
        HubFile::typed(self.path).expect("the catalogue is tested")
    }
}

/// A table of a data set on the Hub, written `OWNER/NAME/PATH` or `OWNER/NAME@REVISION/PATH`. A `*` in the
/// file's name stands for shards.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HubFile {
    path: String,
    /// What a user types is pinned to a commit, and a shard then stands for all of its table. What a link
    /// holds is read as it is.
    is_typed: bool,
}

impl HubFile {
    /// The file at a link's `path`, unless that could lead anywhere but to a data set.
    pub fn new(path: &str) -> Option<Self> {
        let Location { repository, revision, file } = Location::parse(path)?;
        let (folder, name) = file.split_at(file.rfind('/').unwrap_or(0));
        // Only a revision may hold an escaped slash, and only the file's name a `*`.
        let plain = [repository, revision.replace("%2F", "/"), format!("{folder}{}", name.replace('*', "x"))];
        let is_plain = plain.iter().all(|part| is_plain_path(part));
        is_plain.then(|| Self { path: path.replacen("@main/", "/", 1), is_typed: false })
    }

    /// The file at a path that a user typed. The slashes in its revision are escaped, as the Hub wants them.
    fn typed(path: &str) -> Option<Self> {
        let mut path = path.trim_end_matches('/').replace("%2f", "%2F");
        for (short, long) in [
            ("@~parquet/", "@refs%2Fconvert%2Fparquet/"),
            ("@refs/convert/", "@refs%2Fconvert%2F"),
            ("@refs/pr/", "@refs%2Fpr%2F"),
        ] {
            path = path.replacen(short, long, 1);
        }
        Some(Self { is_typed: true, ..Self::new(&path)? })
    }

    /// The file that a user means by a catalogue id, `hf://datasets/…`, or its address on the Hub.
    pub fn parse(name: &str) -> Option<Self> {
        let name = name.trim();
        if let Some(set) = HubSet::ALL.iter().find(|set| set.id.eq_ignore_ascii_case(name)) {
            return Some(set.file());
        }
        let name = name.split('?').next()?;
        if let Some(path) = name.strip_prefix("hf://datasets/") {
            return Self::typed(path);
        }
        let address = name.strip_prefix(HUB)?.strip_prefix("/datasets/")?;
        match address.splitn(4, '/').collect::<Vec<_>>()[..] {
            [owner, name, "resolve" | "blob" | "tree", revision_and_file] => {
                Self::typed(&format!("{owner}/{name}@{revision_and_file}"))
            }
            _ => None,
        }
    }

    /// Its path as a link holds it.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// Its path without the revision, which is short enough for a sentence.
    pub fn label(&self) -> String {
        let Location { repository, file, .. } = self.location();
        format!("{repository}/{file}")
    }

    /// Its path below the Hub's address.
    pub fn address(&self) -> String {
        let Location { repository, revision, file } = self.location();
        format!("datasets/{repository}/resolve/{revision}/{file}")
    }

    /// Whether the user typed it, and did not take it from a link.
    pub fn is_typed(&self) -> bool {
        self.is_typed
    }

    /// Whether its revision is a commit, whose files never change.
    pub fn is_pinned(&self) -> bool {
        is_git_id(&self.location().revision)
    }

    fn location(&self) -> Location {
        Location::parse(&self.path).expect("the path was checked")
    }
}

/// What a page has its file worker ask the Hub.
#[derive(Serialize, Deserialize)]
pub enum HubRequest {
    /// Gives the card of the model of this name.
    Model(String),
    /// Downloads a table, and gives what a link calls it.
    Table(HubFile),
}

/// The parts of a [`HubFile`]'s path.
struct Location {
    /// `OWNER/NAME`.
    repository: String,
    revision: String,
    /// The path within the repository.
    file: String,
}

impl Location {
    fn parse(path: &str) -> Option<Self> {
        let (owner, name_and_file) = path.split_once('/')?;
        let (name, file) = name_and_file.split_once('/')?;
        let (name, revision) = name.split_once('@').unwrap_or((name, "main"));
        Some(Self { repository: format!("{owner}/{name}"), revision: revision.into(), file: file.into() })
    }
}
