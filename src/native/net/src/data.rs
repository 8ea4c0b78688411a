//! Tables from data sets on the Hub.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use brittle_base::data::hub::{Fetched, HubFile, Listing};
use brittle_base::model::{FileHasher, ModelFile};
use pollster::block_on;

use crate::cache::{complete, make_parent, root};
use crate::http::Http;

/// What `read` makes of a table on the Hub. If it refuses a cached copy, the Hub is asked again.
pub fn fetch_table<T>(file: &HubFile, read: impl Fn(&Fetched) -> Result<T>) -> Result<T> {
    let mut http = Http::new();
    let hub = http.endpoint().to_owned();
    let cached = || {
        let listing: Listing = serde_json::from_slice(&fs::read(listing_path(file).ok()?).ok()?).ok()?;
        load(&listing).ok()
    };
    // A branch moves, so one that the user names is looked up each time. A link has its items' hash to go by.
    let wants_newest = file.is_typed() && !file.is_pinned();
    if !wants_newest && let Some(Ok(table)) = cached().as_ref().map(&read) {
        return Ok(table);
    }
    let failed = |cause: String| anyhow!("Cannot download {hub}/{}: {cause}.", file.address());
    let listing = match block_on(file.list(&http, &hub)) {
        Ok(Some(listing)) => listing,
        Ok(None) => {
            let fetched = block_on(file.fetch_unlisted(&http, &hub)).map_err(failed)?;
            // With no hash to go by, only its being readable shows that it is no login page.
            let table = read(&fetched)?;
            keep_unlisted(file, &fetched.files[0].1)?;
            return Ok(table);
        }
        Err(cause) => {
            let fetched = cached().ok_or_else(|| failed(cause.clone()))?;
            eprintln!("The cached copy of {} is used, because {cause}.", file.path());
            return read(&fetched);
        }
    };
    let source = format!("{hub}/{}", listing.folder);
    let folder = root()?.join(&listing.folder);
    complete(&mut http, &listing.name, &source, &listing.files, &folder)?;
    remember(file, &listing)?;
    read(&load(&listing)?)
}

/// Where the listing for `file` is kept, so that its table opens without the Hub.
fn listing_path(file: &HubFile) -> Result<PathBuf> {
    let key = format!("{} {}", file.path(), file.is_typed());
    Ok(root()?.join("listings").join(describe("", key.as_bytes()).sha256 + ".json"))
}

/// Keeps a listing for what the user named, and for what their link will.
fn remember(file: &HubFile, listing: &Listing) -> Result<()> {
    let json = serde_json::to_vec(listing)?;
    HubFile::new(&listing.name).iter().chain([file]).try_for_each(|file| write(listing_path(file)?, &json))
}

/// Caches a file from a host that lists none, with a listing that is made here.
fn keep_unlisted(file: &HubFile, bytes: &[u8]) -> Result<()> {
    let address = file.address();
    let (folder, name) = address.rsplit_once('/').expect("an address has folders");
    write(root()?.join(&address), bytes)?;
    remember(
        file,
        &Listing { name: file.path().into(), folder: folder.into(), files: vec![describe(name, bytes)] },
    )
}

/// A write that is cut short does no harm: such a listing does not parse, and such a file fails its hash.
fn write(path: PathBuf, bytes: &[u8]) -> Result<()> {
    make_parent(&path)
        .and_then(|()| fs::write(&path, bytes))
        .with_context(|| format!("Cannot write {}", path.display()))
}

fn describe(name: &str, bytes: &[u8]) -> ModelFile {
    let mut hasher = FileHasher::default();
    hasher.update(bytes);
    hasher.finish(name)
}

/// The listed files from the cache, verified.
fn load(listing: &Listing) -> Result<Fetched> {
    let folder = root()?.join(&listing.folder);
    let content = |file: &ModelFile| {
        let bytes = fs::read(folder.join(&file.name))?;
        let mut hasher = FileHasher::expecting(file);
        hasher.update(&bytes);
        hasher.verify(file)?;
        Ok(bytes)
    };
    Ok(listing.filled(listing.files.iter().map(content).collect::<Result<_>>()?))
}
