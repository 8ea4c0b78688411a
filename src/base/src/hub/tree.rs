//! The Hub's lists of a repository's files.

use serde::Deserialize;

use super::transport::{Transport, ask};
use super::{is_git_id, is_sha256};
use crate::file::ModelFile;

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
    /// The file's id in git.
    oid: String,
    /// Present if the file is kept by Git LFS.
    lfs: Option<LargeFile>,
}

#[derive(Deserialize)]
struct LargeFile {
    /// The SHA-256 of the content.
    oid: String,
}

impl Entry {
    pub fn is_folder(&self) -> bool {
        self.kind == "directory"
    }

    /// The file with its hash, unless the Hub has withheld that, as it does where access to a gated
    /// repository is lacking.
    pub fn file(&self) -> Option<ModelFile> {
        let (sha256, git_blob) = match &self.lfs {
            Some(large) => (is_sha256(&large.oid).then(|| large.oid.clone())?, None),
            None => (String::new(), Some(is_git_id(&self.oid).then(|| self.oid.clone())?)),
        };
        Some(ModelFile { name: self.path.clone(), size: self.size, sha256, git_blob, part_of: None })
    }
}

/// Every page of the list at `url`, or nothing if the host has no such list.
pub(crate) async fn entries(transport: &impl Transport, url: &str) -> Result<Option<Vec<Entry>>, String> {
    let mut entries = Vec::new();
    let mut page = url.to_owned();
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
