//! Which models exist, and what their files must be.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::draw::absorb;
use crate::format::megabytes;

/// The architecture's settings.
pub const CONFIG: &str = "config.json";
/// The tokenizer.
pub const TOKENIZER: &str = "tokenizer.json";
/// The start token and the chat template. A model may lack this file.
pub const TOKENIZER_CONFIG: &str = "tokenizer_config.json";
/// The weights.
pub const WEIGHTS: &str = "model.safetensors";
/// The Hugging Face Hub.
pub const HUB: &str = "https://huggingface.co";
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

/// How finely a model's weights are kept. Arithmetic is always in 32-bit floats.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Precision {
    /// As published.
    #[default]
    Exact,
    /// Most weights in 8 bits, by the recipe in `brittle_cpu::checkpoint`.
    Int8,
}

impl Precision {
    /// Every precision, the smallest first.
    pub const ALL: [Self; 2] = [Self::Int8, Self::Exact];

    /// The name in links and on the command line.
    pub fn id(self) -> &'static str {
        match self {
            Self::Exact => "exact",
            Self::Int8 => "int8",
        }
    }

    /// Its name on a control.
    pub fn label(self) -> &'static str {
        match self {
            Self::Exact => "Exact weights",
            Self::Int8 => "8-bit weights",
        }
    }

    /// What follows a model's name.
    pub fn suffix(self) -> &'static str {
        match self {
            Self::Exact => "",
            Self::Int8 => " (8-bit)",
        }
    }

    /// One or two sentences on what it means.
    pub fn help(self) -> &'static str {
        match self {
            Self::Exact => "The weights as published. Scores match lm-evaluation-harness’s.",
            Self::Int8 => {
                "Rounded weights are smaller, and change a few answers. For a paper, use exact ones."
            }
        }
    }

    /// Whether the weights are as published.
    pub fn is_exact(&self) -> bool {
        *self == Self::Exact
    }
}

/// One file of a model.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ModelFile {
    /// Its name in the model's folder.
    pub name: String,
    /// Its size in bytes.
    pub size: u64,
    /// Its SHA-256, in hexadecimal.
    pub sha256: String,
    /// The file that it is a part of, if a site has cut that up. Parts are listed in order.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub part_of: Option<String>,
}

impl ModelFile {
    /// The name that the engine reads it under.
    pub fn whole(&self) -> &str {
        self.part_of.as_ref().unwrap_or(&self.name)
    }

    /// Its key in [`BROWSER_CACHE`]. Equal files share one, wherever they came from.
    pub fn cache_key(&self) -> String {
        format!("/sha256/{}", self.sha256)
    }
}

/// A model with its files.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ModelCard {
    /// Its id and revision.
    pub model: ModelRef,
    /// One line on what to expect of it.
    pub note: String,
    /// That of its weights. Exact ones serve for any precision, since they can be packed as they load.
    #[serde(default, skip_serializing_if = "Precision::is_exact")]
    pub precision: Precision,
    /// Everything that the engine reads.
    pub files: Vec<ModelFile>,
}

impl ModelCard {
    /// The size of the download, in bytes.
    pub fn size(&self) -> u64 {
        self.files.iter().map(|file| file.size).sum()
    }

    /// About the most that its files take in memory when loaded at `precision`. Packing leaves under
    /// two thirds of 16-bit weights, and less of 32-bit ones.
    pub fn size_loaded(&self, precision: Precision) -> u64 {
        if precision == self.precision { self.size() } else { self.size() / 3 * 2 }
    }

    /// The card of a folder called `name`. A copy of a catalogue model is that model.
    pub fn for_folder(name: &str, files: Vec<ModelFile>) -> Self {
        catalog().into_iter().find(|card| card.files == files).unwrap_or_else(|| {
            let mut hasher = Sha256::new();
            files.iter().for_each(|file| absorb(&mut hasher, &file.sha256));
            let model =
                ModelRef { id: format!("{FOLDER_PREFIX}{name}"), revision: hex::encode(hasher.finalize()) };
            Self { model, note: String::new(), precision: Precision::Exact, files }
        })
    }
}

/// The models on offer, the default first. An entry is never removed, since links pin it.
pub fn catalog() -> Vec<ModelCard> {
    serde_json::from_str(include_str!("../data/models.json")).expect("the catalogue is tested")
}

/// Measures and hashes a file as its bytes arrive.
#[derive(Default)]
pub struct FileHasher {
    hasher: Sha256,
    size: u64,
}

/// A download that is not the file that was asked for.
#[derive(Debug, thiserror::Error)]
#[error("The download of {name} {problem}. It was discarded; try again.")]
pub struct BadDownload {
    name: String,
    problem: String,
}

impl FileHasher {
    /// Takes the next bytes.
    pub fn update(&mut self, bytes: &[u8]) {
        self.hasher.update(bytes);
        self.size += bytes.len() as u64;
    }

    /// The bytes taken so far.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// Describes the file.
    pub fn finish(self, name: &str) -> ModelFile {
        ModelFile {
            name: name.into(),
            size: self.size,
            sha256: hex::encode(self.hasher.finalize()),
            part_of: None,
        }
    }

    /// Checks that the bytes were those of `expected`.
    pub fn verify(self, expected: &ModelFile) -> Result<(), BadDownload> {
        let got = self.finish(&expected.name);
        let problem = if (got.size, &got.sha256) == (expected.size, &expected.sha256) {
            return Ok(());
        } else if got.size < expected.size && expected.size >= 1_000_000 {
            format!("ended after {} of {}", megabytes(got.size), megabytes(expected.size))
        } else {
            "does not match its checksum (a proxy or a login page may have replaced it)".into()
        };
        Err(BadDownload { name: got.name, problem })
    }
}
