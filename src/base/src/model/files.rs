//! The files that make a model, and how a download is verified.

use serde::{Deserialize, Serialize};
use sha1::Sha1;
use sha2::{Digest, Sha256};

use super::{Architecture, Unsupported, is_plain_path};
use crate::format::megabytes;
use crate::order::sort;

/// The architecture's settings.
pub const CONFIG: &str = "config.json";
/// The tokenizer.
pub const TOKENIZER: &str = "tokenizer.json";
/// In its place, BERT's word pieces.
pub const PIECES: &str = "vocab.txt";
/// In its place, with [`MERGES`], GPT-2's or RoBERTa's tokens.
pub const VOCABULARY: &str = "vocab.json";
/// See [`VOCABULARY`].
pub const MERGES: &str = "merges.txt";
/// The tokenizer's settings and the chat template. A model may lack this file.
pub const TOKENIZER_CONFIG: &str = "tokenizer_config.json";
/// The chat template, where transformers has saved it apart.
pub const CHAT_TEMPLATE: &str = "chat_template.jinja";
/// The special tokens, where older versions of transformers have saved them apart.
pub const SPECIAL_TOKENS: &str = "special_tokens_map.json";
/// Likewise, the tokens that were added to a vocabulary.
pub const ADDED_TOKENS: &str = "added_tokens.json";
/// How a language model writes.
pub const GENERATION_CONFIG: &str = "generation_config.json";
/// How an image model of transformers frames a picture. timm has that in [`CONFIG`].
pub const PREPROCESSOR: &str = "preprocessor_config.json";
/// The weights.
pub const WEIGHTS: &str = "model.safetensors";
/// In their place, the list of shards.
pub const WEIGHTS_INDEX: &str = "model.safetensors.index.json";
/// The files of a PEFT adapter, which transformers applies to the weights beside it.
const ADAPTER: [&str; 3] = ["adapter_config.json", "adapter_model.safetensors", "adapter_model.bin"];
/// Files that are read but are no part of a folder's revision, which links hold and which must not change.
const UNPINNED: [&str; 3] = [SPECIAL_TOKENS, ADDED_TOKENS, GENERATION_CONFIG];

/// Whether `name` is that of a shard of the weights, such as `model-00001-of-00002.safetensors`.
pub fn is_shard(name: &str) -> bool {
    name.starts_with("model")
        && name.contains("-of-")
        && name.ends_with(".safetensors")
        && !name.contains('/')
        && is_plain_path(name)
}

/// Those of a folder's files that the engine reads, in the order that a folder's hash takes them. The
/// architecture is that of its [`CONFIG`], if it has one.
pub fn needed_files<'a>(
    names: &[&'a str],
    architecture: Option<&Architecture>,
) -> Result<Vec<&'a str>, Unsupported> {
    let has = |name: &&str| names.contains(name);
    let lacks = |what: &str| Unsupported(format!("it has no {what}"));
    if let Some(file) = ADAPTER.into_iter().find(has) {
        return Err(Unsupported(format!(
            "it has a LoRA adapter ({file}), which would not be applied. Merge it into the weights with PEFT’s merge_and_unload, or remove it"
        )));
    }
    let mut shards: Vec<_> = names.iter().copied().filter(|name| is_shard(name)).collect();
    sort(&mut shards, Ord::cmp);
    let weights = match (has(&WEIGHTS), has(&WEIGHTS_INDEX) && !shards.is_empty()) {
        _ if !has(&CONFIG) => return Err(lacks(CONFIG)),
        (true, _) => vec![WEIGHTS],
        (false, true) => [vec![WEIGHTS_INDEX], shards].concat(),
        (false, false) => return Err(lacks("model.safetensors, whole or in shards")),
    };
    let readers: &[&[&str]] = match architecture {
        Some(Architecture::Image { .. }) => &[&[PREPROCESSOR], &[]],
        _ => &[&[TOKENIZER], &[PIECES], &[VOCABULARY, MERGES]],
    };
    let reader = readers.iter().find(|files| files.iter().all(has)).ok_or_else(|| lacks(TOKENIZER))?;
    let optional: Vec<_> =
        [TOKENIZER_CONFIG, CHAT_TEMPLATE].into_iter().chain(UNPINNED).filter(has).collect();
    Ok([&[CONFIG], *reader, &optional, &weights].concat())
}

/// One file of a model.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ModelFile {
    /// Its name in the model's folder.
    pub name: String,
    /// Its size in bytes.
    pub size: u64,
    /// Its SHA-256, in hexadecimal; empty if it has `git_blob`.
    pub sha256: String,
    /// Its id in git, which is all that the Hub tells of a small file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub git_blob: Option<String>,
    /// The file that it is a part of, if a site has cut that up. Parts are listed in order.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub part_of: Option<String>,
}

impl ModelFile {
    /// The name that the engine reads it under.
    pub fn whole(&self) -> &str {
        self.part_of.as_ref().unwrap_or(&self.name)
    }

    /// Whether it is part of a folder's revision.
    pub(super) fn is_pinned(&self) -> bool {
        !UNPINNED.contains(&self.whole())
    }

    /// Whether it holds weights.
    pub fn is_weights(&self) -> bool {
        self.whole().ends_with(".safetensors")
    }

    /// Its key in the browser's cache. Equal files share one, wherever they came from.
    pub fn cache_key(&self) -> String {
        self.git_blob.as_ref().map_or_else(|| format!("/sha256/{}", self.sha256), |id| format!("/git/{id}"))
    }
}

/// Measures and hashes a file as its bytes arrive.
#[derive(Default)]
pub struct FileHasher {
    hasher: Sha256,
    git: Option<Sha1>,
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
    /// A hasher that can [`verify`](Self::verify) this file.
    pub fn expecting(file: &ModelFile) -> Self {
        let git = file.git_blob.as_ref().map(|_| Sha1::new_with_prefix(format!("blob {}\0", file.size)));
        Self { git, ..Self::default() }
    }

    /// Takes the next bytes.
    pub fn update(&mut self, bytes: &[u8]) {
        self.hasher.update(bytes);
        self.git.iter_mut().for_each(|git| git.update(bytes));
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
            git_blob: self.git.map(|git| hex::encode(git.finalize())),
            part_of: None,
        }
    }

    /// Checks that the bytes were those of `expected`.
    pub fn verify(self, expected: &ModelFile) -> Result<(), BadDownload> {
        let got = self.finish(&expected.name);
        let problem = if (got.size, got.cache_key()) == (expected.size, expected.cache_key()) {
            return Ok(());
        } else if got.size < expected.size && expected.size >= 1_000_000 {
            format!("ended after {} of {}", megabytes(got.size), megabytes(expected.size))
        } else {
            "does not match its checksum (a proxy or a login page may have replaced it)".into()
        };
        Err(BadDownload { name: got.name, problem })
    }
}
