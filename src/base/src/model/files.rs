//! Which of a folder's files make a model.

use super::architecture::{Architecture, Unsupported};
use super::file_names::*;
use crate::hub::is_plain_path;
use crate::order::sort;

/// The files of a PEFT adapter, which transformers applies to the weights beside it.
const ADAPTER: [&str; 3] = ["adapter_config.json", "adapter_model.safetensors", "adapter_model.bin"];
/// Files that are read but are no part of a folder's revision, which links hold and which must not change.
const UNPINNED: [&str; 3] = [SPECIAL_TOKENS, ADDED_TOKENS, GENERATION_CONFIG];

/// Whether the file called `name` is part of a folder's revision.
pub(super) fn is_pinned(name: &str) -> bool {
    !UNPINNED.contains(&name)
}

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
            "it has a LoRA adapter ({file}), which would not be applied. Merge it into the weights with \
             PEFT’s merge_and_unload, or remove it"
        )));
    }
    let mut shards: Vec<_> = names.iter().copied().filter(|name| is_shard(name)).collect();
    sort(&mut shards, Ord::cmp);
    if !has(&CONFIG) {
        return Err(lacks(CONFIG));
    }
    let weights = if has(&WEIGHTS) {
        vec![WEIGHTS]
    } else if has(&WEIGHTS_INDEX) && !shards.is_empty() {
        [vec![WEIGHTS_INDEX], shards].concat()
    } else {
        return Err(lacks("model.safetensors, whole or in shards"));
    };
    // The sets of files that can say how an input is prepared, the preferred one first.
    let alternatives: &[&[&str]] = match architecture {
        Some(Architecture::Image { .. }) => &[&[PREPROCESSOR], &[]],
        _ => &[&[TOKENIZER], &[PIECES], &[VOCABULARY, MERGES]],
    };
    let input_files =
        alternatives.iter().find(|files| files.iter().all(has)).ok_or_else(|| lacks(TOKENIZER))?;
    let optional: Vec<_> =
        [TOKENIZER_CONFIG, CHAT_TEMPLATE].into_iter().chain(UNPINNED).filter(has).collect();
    Ok([&[CONFIG], *input_files, &optional, &weights].concat())
}
