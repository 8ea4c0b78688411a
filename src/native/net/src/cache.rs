//! The folder of downloaded files. A file gets its name there only once its hash is right, and is hashed
//! again before each use.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use brittle_base::format::megabytes;
use brittle_base::hub::transport::{Sink, download};
use brittle_base::model::{FileHasher, ModelCard, ModelFile};
use indicatif::{ProgressBar, ProgressStyle};

use crate::http::Http;

/// Holds the start of each stopped download under its file's hash, until a later one has finished it.
const UNFINISHED: &str = "unfinished";

/// The cache's folder, which may not exist yet.
pub(crate) fn root() -> Result<PathBuf> {
    let given = std::env::var_os("BRITTLE_CACHE").map(PathBuf::from);
    given
        .or_else(|| Some(dirs::cache_dir()?.join("brittle")))
        .context("There is no cache folder for models. Set BRITTLE_CACHE to one")
}

/// The folder that holds the model's files, after downloading those that are missing or damaged.
pub fn fetch(card: &ModelCard) -> Result<PathBuf> {
    let folder = root()?.join(card.model.folder());
    let mut http = Http::new();
    let source = card.model.hub_url(http.endpoint());
    complete(&mut http, &card.model.id, &source, &card.files, &folder)?;
    Ok(folder)
}

/// Makes `folder` hold `files`, which the address `source` has. `title` is what the user calls them.
pub(crate) fn complete(
    http: &mut Http,
    title: &str,
    source: &str,
    files: &[ModelFile],
    folder: &Path,
) -> Result<()> {
    let missing: Vec<_> = files.iter().filter(|file| !is_intact(&folder.join(&file.name), file)).collect();
    if missing.is_empty() {
        return Ok(());
    }
    for file in missing.iter().filter(|file| folder.join(&file.name).exists()) {
        eprintln!("The cached copy of {} does not match its checksum, so it is downloaded again.", file.name);
    }
    let total = missing.iter().map(|file| file.size).sum();
    eprintln!("Downloading {title} ({}) to {}", megabytes(total), folder.display());
    let style =
        ProgressStyle::with_template("{wide_bar} {decimal_bytes} of {decimal_total_bytes}, {eta} left")?;
    http.bar = ProgressBar::new(total).with_style(style);
    for file in missing {
        store(http, &format!("{source}/{}", file.name), file, &folder.join(&file.name))?;
    }
    http.bar.finish_and_clear();
    Ok(())
}

/// Whether the file at `path` exists, and has the size and the hash of `file`.
fn is_intact(path: &Path, file: &ModelFile) -> bool {
    let hashed = File::open(path).and_then(|copy| hash(FileHasher::expecting(file), copy));
    hashed.is_ok_and(|hasher| hasher.verify(file).is_ok())
}

/// Downloads one file to `target`, going on from what an earlier try left.
fn store(http: &Http, url: &str, file: &ModelFile, target: &Path) -> Result<()> {
    let path = root()?.join(UNFINISHED).join(file.git_blob.as_ref().unwrap_or(&file.sha256));
    let unwritable = |path: &Path| format!("Cannot write {}", path.display());
    make_parent(target).with_context(|| unwritable(target))?;
    let started = open_locked(&path).with_context(|| unwritable(&path))?;
    // Another process may have finished it while this one waited.
    if is_intact(target, file) {
        http.bar.inc(file.size);
        return fs::remove_file(&path).with_context(|| unwritable(&path));
    }
    let hasher = hash(FileHasher::expecting(file), &started).with_context(|| unwritable(&path))?;
    let mut partial = Partial { file: started, bar: &http.bar, bar_start: http.bar.position() };
    http.bar.inc(hasher.size());
    let outcome = pollster::block_on(download(http, url, file, hasher, &mut partial));
    if outcome.is_err() && partial.file.metadata()?.len() == 0 {
        fs::remove_file(&path).with_context(|| unwritable(&path))?;
    }
    outcome?;
    fs::rename(&path, target).with_context(|| unwritable(target))
}

pub(crate) fn make_parent(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path.parent().expect("the file is within the cache"))
}

/// Opens or makes the file at `path`, once no other process is writing it.
fn open_locked(path: &Path) -> io::Result<File> {
    make_parent(path)?;
    loop {
        let file = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
        if let Err(fs::TryLockError::WouldBlock) = file.try_lock() {
            eprintln!("Waiting for another download of the same file.");
            file.lock()?;
        }
        // Whoever held it may have moved it away.
        if same_file::Handle::from_path(path).ok() == Some(same_file::Handle::from_file(file.try_clone()?)?) {
            return Ok(file);
        }
    }
}

/// A file that is being downloaded, with the bar that shows its progress.
struct Partial<'a> {
    file: File,
    bar: &'a ProgressBar,
    /// Where the bar stands while this is empty.
    bar_start: u64,
}

impl Sink for Partial<'_> {
    async fn append(&mut self, bytes: &[u8]) -> Result<(), String> {
        self.bar.inc(bytes.len() as u64);
        self.file.write_all(bytes).map_err(unwritten)
    }

    async fn clear(&mut self) -> Result<(), String> {
        self.bar.set_position(self.bar_start);
        self.file.set_len(0).and_then(|()| self.file.rewind()).map_err(unwritten)
    }
}

fn unwritten(error: io::Error) -> String {
    format!("the cache cannot be written ({error})")
}

/// Gives `hasher` all that is left to read.
pub(crate) fn hash(mut hasher: FileHasher, mut from: impl Read) -> io::Result<FileHasher> {
    let mut buffer = vec![0; 1 << 20];
    loop {
        match from.read(&mut buffer)? {
            0 => return Ok(hasher),
            count => hasher.update(&buffer[..count]),
        }
    }
}
