//! The Hub's lists of a repository's files.

use serde::Deserialize;

use super::transport::{Transport, ask};
use crate::model::ModelFile;

/// A page has up to 1,000 entries, and the Hub allows a folder 10,000.
const MAX_PAGES: usize = 100;

/// A file or a folder.
#[derive(Deserialize)]
pub(crate) struct Entry {
    /// From the top of the repository.
    pub path: String,
    #[serde(default, rename = "type")]
    kind: String,
    #[serde(default)]
    size: u64,
    oid: String,
    lfs: Option<Large>,
}

#[derive(Deserialize)]
struct Large {
    oid: String,
}

impl Entry {
    pub fn is_folder(&self) -> bool {
        self.kind == "directory"
    }

    /// Nothing if the Hub has withheld its hash, as it does where access to a gated repository is lacking.
    pub fn file(&self) -> Option<ModelFile> {
        let (sha256, git_blob) = match &self.lfs {
            Some(large) => (is_hash(&large.oid, 64).then(|| large.oid.clone())?, None),
            None => (String::new(), Some(is_hash(&self.oid, 40).then(|| self.oid.clone())?)),
        };
        Some(ModelFile { name: self.path.clone(), size: self.size, sha256, git_blob, part_of: None })
    }
}

pub(super) fn is_hash(text: &str, digits: usize) -> bool {
    text.len() == digits && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Every page of the list at `url`, or nothing if the host has no such list.
pub(crate) async fn entries(transport: &impl Transport, url: &str) -> Result<Option<Vec<Entry>>, String> {
    let (mut entries, mut page) = (Vec::new(), url.to_owned());
    for _ in 0..MAX_PAGES {
        let (head, body) = ask(transport, &page).await?;
        match serde_json::from_slice::<Vec<Entry>>(&body) {
            Ok(more) => entries.extend(more),
            Err(_) if page == url => return Ok(None),
            Err(_) => break,
        }
        let Some(query) = head.next_page else { return Ok(Some(entries)) };
        page = format!("{url}?{query}");
    }
    Err("its list of files could not be read to the end".into())
}
