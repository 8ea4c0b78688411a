//! What a stand-in for the Hub answers. `team/NAME` is a fixture model, and `team/data` has the fixture data.

use std::fs;

use brittle_base::model::{FileHasher, ModelFile};
use serde_json::{Value, json};

use crate::golden::fixture;

pub const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";
const SHARDS: [(&str, &str); 3] = [
    ("test-00000-of-00002.csv", "question,a,b,answer\nIs ice cold?,yes,no,a\nIs fire cold?,yes,no,b\n"),
    ("test-00001-of-00002.csv", "question,a,b,answer\nIs snow white?,yes,no,a\nIs coal white?,yes,no,b\n"),
    ("train-00000-of-00001.csv", "question,a,b,answer\nIs rain wet?,yes,no,a\nIs sand wet?,yes,no,b\n"),
];

/// The body for a path, unless it is not found. The models `gated`, `huge`, `lora` and `mamba` are tiny-gpt2
/// with that fault. The data set `team/shards` has two shards of a test split and a training split, and
/// `cais/mmlu` is as on a packed site, without a listing.
pub fn answer(path: &str) -> Option<Vec<u8>> {
    let folder = |name: &str| {
        let base = if ["gated", "huge", "lora", "mamba"].contains(&name) { "tiny-gpt2" } else { name };
        Some(fixture("models").join(base)).filter(|folder| folder.is_dir())
    };
    let body = match path.trim_start_matches('/').split('/').collect::<Vec<_>>()[..] {
        ["api", "models", "team", name, "revision", "main" | "refs%2Fpr%2F1" | COMMIT] => {
            let gated = if name == "gated" { json!("manual") } else { json!(false) };
            folder(name).map(|_| json!({"id": format!("team/{name}"), "sha": COMMIT, "gated": gated}))?
        }
        ["api", "models", "team", name, "tree", COMMIT] => {
            let adapter = (name == "lora").then(|| listed("adapter_config.json", b"{}", false));
            list(&folder(name)?, name == "huge").chain(adapter).collect()
        }
        ["team", "mamba", "resolve", COMMIT, "config.json"] => json!({"model_type": "mamba"}),
        ["team", name, "resolve", COMMIT, file] => return fs::read(folder(name)?.join(file)).ok(),
        ["api", "datasets", "team", "data" | "shards", "revision", "main"] => json!({"sha": COMMIT}),
        ["api", "datasets", "team", "data", "tree", COMMIT] => list(&fixture("data"), false).collect(),
        ["api", "datasets", "team", "shards", "tree", COMMIT] => {
            SHARDS.iter().map(|(name, text)| listed(name, text.as_bytes(), false)).collect()
        }
        ["datasets", "team", "shards", "resolve", COMMIT, file] => {
            return Some(SHARDS.iter().find(|shard| shard.0 == file)?.1.into());
        }
        ["datasets", "team", "data", "resolve", COMMIT, file] => {
            return fs::read(fixture("data").join(file)).ok();
        }
        ["datasets", "cais", "mmlu", "resolve", _, "all", "test-00000-of-00001.parquet"] => {
            return fs::read(fixture("data/mmlu-snappy.parquet")).ok();
        }
        _ => return None,
    };
    Some(body.to_string().into())
}

/// Lists a folder's files. If the model `is_huge`, its weights claim to be a petabyte.
fn list(folder: &std::path::Path, is_huge: bool) -> impl Iterator<Item = Value> + use<> {
    fs::read_dir(folder).unwrap().map(Result::unwrap).filter_map(move |entry| {
        Some(listed(entry.file_name().to_str()?, &fs::read(entry.path()).ok()?, is_huge))
    })
}

/// A file as the Hub lists it: weights by their SHA-256, and the rest by their id in git.
fn listed(name: &str, bytes: &[u8], is_huge: bool) -> Value {
    let size = bytes.len() as u64;
    let blank = ModelFile {
        name: name.into(),
        size,
        sha256: String::new(),
        git_blob: Some(String::new()),
        part_of: None,
    };
    let mut hasher = FileHasher::expecting(&blank);
    hasher.update(bytes);
    let file = hasher.finish(name);
    let lfs = file.is_weights().then(|| json!({"oid": file.sha256}));
    let size = if is_huge && lfs.is_some() { 1 << 50 } else { size };
    json!({"type": "file", "path": name, "size": size, "oid": file.git_blob, "lfs": lfs})
}
