//! From what a [`HubFile`] names to the files that the Hub lists for it, with their hashes.

use glob::Pattern;
use serde::{Deserialize, Serialize};

use super::{HubFile, Location};
use crate::file::{MAX_FILE_BYTES, ModelFile};
use crate::format::{megabytes, quote};
use crate::hub::transport::{Transport, ask};
use crate::hub::tree::{Entry, entries};
use crate::hub::{is_git_id, is_plain_path};

const NOT_FOUND: &str = "the Hub has no such public file";

/// The files of one table.
#[derive(Debug, Serialize, Deserialize)]
pub struct Listing {
    /// What a link calls them.
    pub name: String,
    /// The path of their repository's revision, below the Hub's address.
    pub folder: String,
    /// The files in the order of their rows, each named by its path in the repository.
    pub files: Vec<ModelFile>,
}

/// A table as it was downloaded.
pub struct Fetched {
    /// What a link calls it.
    pub name: String,
    /// The name and the bytes of its file, or of each of its shards.
    pub files: Vec<(String, Vec<u8>)>,
}

impl Listing {
    /// The table, given the bytes of each of its files. One file alone has the table's name.
    pub fn filled(&self, contents: Vec<Vec<u8>>) -> Fetched {
        let name_of = |file: &ModelFile| match self.files.len() {
            1 => self.name.clone(),
            _ => folder_and_name(&file.name).1.to_owned(),
        };
        Fetched { name: self.name.clone(), files: self.files.iter().map(name_of).zip(contents).collect() }
    }
}

#[derive(Deserialize)]
struct Revision {
    sha: String,
}

impl HubFile {
    /// Asks the Hub at `hub` which files this names. There is no listing if the repository is not found, or
    /// if the host has only files, as a packed site does. An error is a cause, to follow a colon.
    pub async fn list(&self, transport: &impl Transport, hub: &str) -> Result<Option<Listing>, String> {
        let Location { repository, mut revision, file: path } = self.location();
        let api = format!("{hub}/api/datasets/{repository}");
        if !is_git_id(&revision) {
            let (_, body) = ask(transport, &format!("{api}/revision/{revision}")).await?;
            let commit = serde_json::from_slice(&body).ok().map(|Revision { sha }| sha);
            revision = commit.filter(|commit| is_git_id(commit)).unwrap_or(revision);
        }
        let list_folder = async |folder: &str| {
            entries(transport, format!("{api}/tree/{revision}/{folder}").trim_end_matches('/')).await
        };
        let Some(mut listed) = list_folder(folder_and_name(&path).0).await? else { return Ok(None) };
        let mut pattern = shard_pattern(&path).filter(|_| self.is_typed).unwrap_or(path.clone());
        if listed.iter().any(|entry| entry.path == path && entry.is_folder()) {
            listed = list_folder(&path).await?.unwrap_or_default();
            pattern = only_table(&listed)?;
        }
        let files = matching(&listed, &pattern)?;
        check_complete(&files, &pattern)?;
        check_size(&files)?;
        let path = if let [only] = &files[..] { &only.name } else { &pattern };
        let pinned = Self::new(&format!("{repository}@{revision}/{path}")).ok_or("its path is too long")?;
        let name = if self.is_typed { pinned.path } else { self.path.clone() };
        Ok(Some(Listing { name, folder: format!("datasets/{repository}/resolve/{revision}"), files }))
    }

    /// The file from a host that gave no [listing](Self::list), and so no hash.
    pub async fn fetch_unlisted(&self, transport: &impl Transport, hub: &str) -> Result<Fetched, String> {
        if self.path.contains('*') {
            return Err("the host lists no such files".into());
        }
        let (head, bytes) = ask(transport, &format!("{hub}/{}", self.address())).await?;
        match head.status {
            200 if head.ends_by_closing => {
                Err("the host tells neither its size nor its hash, so it may have been cut short".into())
            }
            200 => Ok(Fetched { name: self.path.clone(), files: vec![(self.path.clone(), bytes)] }),
            401 | 403 | 404 => Err(NOT_FOUND.into()),
            status => Err(format!("the server answered {status}")),
        }
    }
}

/// A path's folder, which may be empty, and its last part.
fn folder_and_name(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

/// What stands before a shard's number, and the count of shards, in `test-00001-of-00003.parquet`.
fn numbering(path: &str) -> Option<(&str, &str)> {
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let (start, end) = path.rsplit_once("-of-")?;
    let (stem, number) = start.rsplit_once('-')?;
    let count = end.split(['-', '.']).next()?;
    ((number == "*" || is_number(number)) && is_number(count) && !end.contains('/')).then_some((stem, count))
}

/// The pattern for all shards of the table that the file at `path` is one of.
fn shard_pattern(path: &str) -> Option<String> {
    let name = folder_and_name(path).1;
    let (stem, extension) = name.split_once('.').filter(|_| !name.contains('*'))?;
    if let Some((start, count)) = numbering(path) {
        // Older sets end each shard's name with a hash.
        let ending = if stem.ends_with(&format!("-of-{count}")) { "" } else { "-*" };
        return Some(format!("{start}-*-of-{count}{ending}.{extension}"));
    }
    // The Hub's own conversions are 0000.parquet, 0001.parquet and so on.
    let is_converted = extension == "parquet" && stem.len() == 4 && stem.starts_with('0');
    (is_converted && stem.parse::<u16>().is_ok())
        .then(|| format!("{}0*.parquet", &path[..path.len() - name.len()]))
}

/// The pattern for the one table in a folder. A folder often holds several splits, which must not be pooled.
fn only_table(listed: &[Entry]) -> Result<String, String> {
    let mut tables = Vec::new();
    for Entry { path, .. } in listed.iter().filter(|entry| is_plain_path(&entry.path)) {
        let table = shard_pattern(path).unwrap_or(path.clone());
        if !path.ends_with(".md") && !tables.contains(&table) {
            tables.push(table);
        }
    }
    match tables.len() {
        0 => Err(NOT_FOUND.into()),
        1 if !listed.iter().any(Entry::is_folder) => Ok(tables.remove(0)),
        _ => {
            let names: Vec<_> = tables.iter().take(5).map(|table| quote(folder_and_name(table).1)).collect();
            Err(format!("that folder is not one table. Add a name from it, such as {}", names.join(" or ")))
        }
    }
}

/// The files that fit `pattern`, in the order of their names. There is at least one.
fn matching(listed: &[Entry], pattern: &str) -> Result<Vec<ModelFile>, String> {
    let wanted = Pattern::new(pattern).map_err(|_| "a pattern takes one * at a time")?;
    let fits =
        |entry: &&Entry| !entry.is_folder() && is_plain_path(&entry.path) && wanted.matches(&entry.path);
    let files: Option<Vec<_>> = listed.iter().filter(fits).map(Entry::file).collect();
    let mut files =
        files.ok_or("the set is gated, and the Hub hands it only to those who accepted its terms")?;
    crate::order::sort(&mut files, |a, b| a.name.cmp(&b.name));
    if files.is_empty() { Err(NOT_FOUND.into()) } else { Ok(files) }
}

/// Refuses shards that are fewer than the count in their names, if the pattern asks for all of them.
fn check_complete(files: &[ModelFile], pattern: &str) -> Result<(), String> {
    let Some((stem, count)) = numbering(pattern) else { return Ok(()) };
    let wants_all = pattern[stem.len()..].starts_with("-*-");
    if wants_all && count.parse().is_ok_and(|count: usize| count > files.len()) {
        let count = count.trim_start_matches('0');
        return Err(format!("the Hub lists only {} of its {count} shards", files.len()));
    }
    Ok(())
}

fn check_size(files: &[ModelFile]) -> Result<(), String> {
    let size = files.iter().fold(0, |sum: u64, file| sum.saturating_add(file.size));
    if size <= MAX_FILE_BYTES {
        Ok(())
    } else if files.len() == 1 {
        Err(format!("the file is larger than the limit of {}", megabytes(MAX_FILE_BYTES)))
    } else {
        Err(format!(
            "its {} shards have {}, and the limit is {}. For the first alone, end the address in {}",
            files.len(),
            megabytes(size),
            megabytes(MAX_FILE_BYTES),
            quote(&folder_and_name(&files[0].name).1.replacen('.', "*.", 1))
        ))
    }
}
