//! Which models exist, and what their files must be.

mod architecture;
mod file_names;
mod files;
mod lookup;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

pub use self::architecture::{Architecture, Mismatch, Unsupported};
pub use self::file_names::*;
pub use self::files::{is_shard, needed_files};
pub use self::lookup::LookupError;
use crate::draw::absorb;
pub use crate::file::{FileHasher, ModelFile};
pub use crate::hub::{HUB, is_plain_path};

/// Where a site lists the [`ModelCard`]s of the models that it hosts.
pub const SITE_INDEX: &str = "models/index.json";
/// The name of the browser cache that holds model files.
pub const BROWSER_CACHE: &str = "brittle-models";

const FOLDER_PREFIX: &str = "local/";

/// A model as an experiment pins it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ModelRef {
    /// A Hub id, or `local/NAME` for a folder.
    pub id: String,
    /// A Hub commit, or for a folder a hash of its files.
    pub revision: String,
}

impl ModelRef {
    /// The id without its owner.
    pub fn name(&self) -> &str {
        self.id.rsplit('/').next().unwrap_or(&self.id)
    }

    /// Whether the model is somebody's folder, which cannot be downloaded from the Hub.
    pub fn is_folder(&self) -> bool {
        self.id.starts_with(FOLDER_PREFIX)
    }

    /// The path of the model's folder within a site or a cache.
    pub fn folder(&self) -> String {
        format!("models/{}/{}", self.id, self.revision)
    }

    /// The URL of the model's folder on the Hub at `hub`.
    pub fn hub_url(&self, hub: &str) -> String {
        format!("{}/{}/resolve/{}", hub.trim_end_matches('/'), self.id, self.revision)
    }
}

/// How finely a model's weights are kept, and how they are multiplied.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Precision {
    /// As published, with arithmetic in 32-bit floats.
    #[default]
    Exact,
    /// Most weights in 8 bits, by the recipe in `brittle_cpu::checkpoint`, and the same arithmetic.
    Int8,
    /// The weights of `Int8`. A CPU also rounds each layer's inputs, and multiplies in integers.
    Fast,
}

impl Precision {
    /// Every precision, the coarsest first.
    pub const ALL: [Self; 3] = [Self::Fast, Self::Int8, Self::Exact];

    /// The name in links and on the command line.
    pub fn id(self) -> &'static str {
        match self {
            Self::Exact => "exact",
            Self::Int8 => "int8",
            Self::Fast => "fast",
        }
    }

    /// Its name on a control.
    pub fn label(self) -> &'static str {
        match self {
            Self::Exact => "Exact",
            Self::Int8 => "8-bit",
            Self::Fast => "Fast",
        }
    }

    /// What follows a model's name.
    pub fn suffix(self) -> &'static str {
        match self {
            Self::Exact => "",
            Self::Int8 => " (8-bit)",
            Self::Fast => " (fast)",
        }
    }

    /// One or two sentences on what it means.
    pub fn help(self) -> &'static str {
        match self {
            Self::Exact => "The weights as published. Scores match lm-evaluation-harness’s.",
            Self::Int8 => {
                "Rounded weights are smaller, and change a few answers. For a paper, use exact ones."
            }
            Self::Fast => "Integer arithmetic changes a few more answers.",
        }
    }

    /// The precision of the files that hold its weights.
    pub fn of_weights(self) -> Self {
        if self == Self::Fast { Self::Int8 } else { self }
    }

    /// Whether the weights are as published.
    pub fn is_exact(&self) -> bool {
        *self == Self::Exact
    }
}

/// A model with its files.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ModelCard {
    pub model: ModelRef,
    /// One line on what to expect of it.
    pub note: String,
    /// The precision of its weights. Exact ones serve for any precision, since they can be packed as they
    /// load.
    #[serde(default, skip_serializing_if = "Precision::is_exact")]
    pub precision: Precision,
    /// Whether it classifies images. Ask [`subject`](Self::subject) where any subject may be meant.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub images: bool,
    /// A classifier's classes. A language model has none, and for images none stands for ImageNet's.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub classes: Vec<String>,
    /// Everything that the engine reads.
    pub files: Vec<ModelFile>,
}

impl ModelCard {
    /// The id of the subject whose items it takes.
    pub fn subject(&self) -> &str {
        if self.images { "images" } else { "text" }
    }

    /// The size of the download, in bytes.
    pub fn size(&self) -> u64 {
        self.files.iter().fold(0, |sum, file| sum.saturating_add(file.size))
    }

    /// About the most that its files take in memory when loaded at `precision`. Packing leaves under
    /// two thirds of 16-bit weights, and less of 32-bit ones.
    pub fn size_loaded(&self, precision: Precision) -> u64 {
        let weights =
            if precision.of_weights() == self.precision { self.size() } else { self.size() / 3 * 2 };
        // The integer product keeps wider scales, and a sum beside each.
        if precision == Precision::Fast { weights.saturating_add(weights / 5) } else { weights }
    }

    /// The card of a folder called `name`. A copy of a catalogue model is that model.
    pub fn for_folder(name: &str, architecture: Architecture, files: Vec<ModelFile>) -> Self {
        // The name becomes part of a URL on a site that hosts the model.
        let name = name.replace(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c), "-");
        let pinned: Vec<_> = files.iter().filter(|file| files::is_pinned(file.whole())).collect();
        let mut catalogs = catalog().into_iter().chain(image_catalog());
        if let Some(card) = catalogs.find(|card| card.files.iter().eq(pinned.iter().copied())) {
            return Self { files, ..card };
        }
        let mut hasher = Sha256::new();
        for file in pinned {
            absorb(&mut hasher, &file.sha256);
        }
        Self {
            model: ModelRef {
                id: format!("{FOLDER_PREFIX}{name}"),
                revision: hex::encode(hasher.finalize()),
            },
            note: String::new(),
            precision: Precision::Exact,
            images: architecture.takes_images(),
            classes: architecture.classes(),
            files,
        }
    }
}

/// The text models on offer, the default first. An entry is never removed, since links pin it.
pub fn catalog() -> Vec<ModelCard> {
    serde_json::from_str(include_str!("../../data/models.json")).expect("the catalogue is tested")
}

/// The image models on offer, the default first. An entry is never removed, since links pin it.
pub fn image_catalog() -> Vec<ModelCard> {
    serde_json::from_str(include_str!("../../data/image-models.json")).expect("the catalogue is tested")
}
