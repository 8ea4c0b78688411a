//! Gets models onto the disk for native programs: the command line, xtask and tests.
//!
//! Downloads go to `BRITTLE_CACHE`, or else to `brittle` in the user's cache folder, and come
//! from `HF_ENDPOINT`, or else from the Hugging Face Hub.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use brittle_core::format::megabytes;
use brittle_core::model::{
    CONFIG, FileHasher, HUB, ModelCard, ModelFile, TOKENIZER, TOKENIZER_CONFIG, WEIGHTS,
};
use indicatif::{ProgressBar, ProgressStyle};
use ureq::tls::{RootCerts, TlsConfig};

/// The folder that holds the model's files, after downloading those that are not cached.
pub fn fetch(card: &ModelCard) -> Result<PathBuf> {
    let cache = std::env::var_os("BRITTLE_CACHE")
        .map(PathBuf::from)
        .or_else(|| Some(dirs::cache_dir()?.join("brittle")));
    let folder = cache
        .context("There is no cache folder for models. Set BRITTLE_CACHE to one")?
        .join(card.model.folder());
    let is_cached =
        |file: &&ModelFile| folder.join(&file.name).metadata().is_ok_and(|found| found.len() == file.size);
    let missing: Vec<_> = card.files.iter().filter(|file| !is_cached(file)).collect();
    if missing.is_empty() {
        return Ok(folder);
    }

    fs::create_dir_all(&folder).with_context(|| format!("Cannot create {}", folder.display()))?;
    let total = missing.iter().map(|file| file.size).sum();
    eprintln!("Downloading {} ({}) to {}", card.model.id, megabytes(total), folder.display());
    let style =
        ProgressStyle::with_template("{wide_bar} {decimal_bytes} of {decimal_total_bytes}, {eta} left")?;
    let bar = ProgressBar::new(total).with_style(style);
    let base = card.model.hub_url(&std::env::var("HF_ENDPOINT").unwrap_or_else(|_| HUB.into()));
    for file in missing {
        let url = format!("{base}/{}", file.name);
        download(&url, file, &folder, &bar).with_context(|| format!("Cannot download {url}"))?;
    }
    bar.finish_and_clear();
    Ok(folder)
}

/// Writes the file under its name only once it is verified, so a cut download is never cached.
fn download(url: &str, file: &ModelFile, folder: &Path, bar: &ProgressBar) -> Result<()> {
    let config = ureq::Agent::config_builder()
        .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
        .timeout_connect(Some(Duration::from_secs(30)))
        .timeout_recv_response(Some(Duration::from_secs(300)))
        .build();
    let body = config.new_agent().get(url).call()?.into_body().into_reader();
    let mut partial = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    hash_copy(bar.wrap_read(body.take(file.size + 1)), &mut partial)?.verify(file)?;
    partial.persist(folder.join(&file.name))?;
    Ok(())
}

/// The card of a model in a folder, with its files hashed.
pub fn describe(folder: &Path) -> Result<ModelCard> {
    let mut files = Vec::new();
    for name in [CONFIG, TOKENIZER, TOKENIZER_CONFIG, WEIGHTS] {
        let path = folder.join(name);
        if path.exists() {
            let hashed = File::open(&path).and_then(|file| hash_copy(file, &mut std::io::sink()));
            files.push(hashed.with_context(|| format!("Cannot read {}", path.display()))?.finish(name));
        } else if name != TOKENIZER_CONFIG {
            bail!(
                "{} has no {name}. A model’s folder needs {CONFIG}, {TOKENIZER} and {WEIGHTS}.",
                folder.display()
            );
        }
    }
    let absolute = folder.canonicalize()?;
    let name = absolute.file_name().unwrap_or_default().to_string_lossy();
    // The name becomes part of a URL on a site that hosts the model.
    let name = name.replace(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c), "-");
    Ok(ModelCard::for_folder(&name, files))
}

fn hash_copy(mut from: impl Read, to: &mut impl Write) -> std::io::Result<FileHasher> {
    let (mut hasher, mut buffer) = (FileHasher::default(), vec![0; 1 << 20]);
    loop {
        let count = from.read(&mut buffer)?;
        if count == 0 {
            return Ok(hasher);
        }
        hasher.update(&buffer[..count]);
        to.write_all(&buffer[..count])?;
    }
}

/// A model named by the user: a folder, or a catalogue id with or without its owner.
pub fn find(name: &str) -> Result<(ModelCard, Option<PathBuf>)> {
    if Path::new(name).is_dir() {
        return Ok((describe(Path::new(name))?, Some(name.into())));
    }
    let catalog = brittle_core::model::catalog();
    let is_named = |card: &&ModelCard| {
        [card.model.id.as_str(), card.model.name()].iter().any(|id| id.eq_ignore_ascii_case(name))
    };
    let Some(card) = catalog.iter().find(is_named) else {
        let ids: Vec<_> = catalog.iter().map(|card| card.model.id.as_str()).collect();
        bail!(
            "{name} is neither a folder nor one of: {}. To run another T5 or Llama model, download it and give its folder.",
            ids.join(", ")
        );
    };
    Ok((card.clone(), None))
}
