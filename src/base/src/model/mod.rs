//! Which models exist, and what their files must be.

mod architecture;
mod file_names;
mod files;
mod lookup;
mod precision;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

pub use self::architecture::{Architecture, Mismatch, Unsupported};
pub use self::file_names::*;
pub use self::files::{is_shard, needed_files};
pub use self::lookup::LookupError;
pub use self::precision::Precision;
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

    /// About the most that its files take in memory when loaded at `precision`. The shares are those of
    /// 16-bit files, and 32-bit ones shrink further.
    pub fn size_loaded(&self, precision: Precision) -> u64 {
        let percent = match (self.precision, precision) {
            (Precision::Exact, Precision::Int8) => 66,
            (Precision::Exact, Precision::Fast) => 80,
            (Precision::Exact, Precision::Int4) => 45,
            // The integer product keeps wider scales, and a sum beside each.
            (_, Precision::Fast | Precision::Int4) => 120,
            _ => 100,
        };
        (self.size() / 100).saturating_mul(percent)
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
