//! Packs the site with models and data, for a place that cannot reach the Hub.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use brittle_base::data::hub::HubFile;
use brittle_base::model::{HUB, ModelCard};
use brittle_image::HUB_SETS;
use brittle_transfer_spec::catalog::embedder;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::site;

/// The folder of a site that stands in for the Hub.
const MIRROR: &str = "hub";
/// The folder at the top of an archive.
const TOP: &str = "brittle";
const READ_ME: &str =
    "This folder is Brittle's site. A browser will not run it from a file: serve it, and open the address.

    brittle serve .                      for this computer
    brittle serve . --host 0.0.0.0       for everyone on its network

Any web server will do, and so will: python3 -m http.server --bind 127.0.0.1 8080
";

/// Puts a model where the site's stand-in for the Hub has it.
pub fn mirror(card: &ModelCard, site: &Path) -> Result<()> {
    let (source, folder) = (brittle_net::fetch(card)?, site.join(card.model.hub_url(MIRROR)));
    fs::create_dir_all(&folder)?;
    card.files
        .iter()
        .try_for_each(|file| Ok(fs::copy(source.join(&file.name), folder.join(&file.name)).map(drop)?))
}

/// A data set of the Hub, or a file that is given a place there, with every address that it is asked for by.
fn data_file(name: &str) -> Result<(Vec<HubFile>, Vec<u8>)> {
    if let Some(own) = Path::new(name).file_name().filter(|_| Path::new(name).is_file()) {
        let file = HubFile::new(&format!("this/site/{}", own.display()));
        let file =
            file.with_context(|| format!("Rename {name} with only letters, digits, dots and dashes"))?;
        eprintln!("On the page, {name} has the address hf://datasets/{}", file.path());
        return Ok((vec![file], fs::read(name)?));
    }
    let images = HUB_SETS.iter().find(|set| set.id.eq_ignore_ascii_case(name));
    let file = images.map_or_else(|| HubFile::parse(name), |set| Some(set.file()));
    let file = file.with_context(|| format!("{name} is no file, and no data set of the Hub"))?;
    brittle_net::fetch_table(&file, |fetched| {
        let [(_, bytes)] = &fetched.files[..] else {
            bail!("{name} is in several shards, which a pack cannot list. Give one file")
        };
        // A link names the commit, or else the branch.
        let addresses = [Some(file.clone()), HubFile::new(&fetched.name), HubFile::new(&file.label())];
        Ok((addresses.into_iter().flatten().collect(), bytes.clone()))
    })
}

/// Writes a new folder, or an archive if `target` ends in `.zip`.
pub fn pack(target: &Path, models: &[String], data: &[String]) -> Result<()> {
    ensure!(!target.exists(), "{} exists already. Name a new folder or archive", target.display());
    let parent = std::path::absolute(target)?.parent().context("Name a folder or an archive")?.to_owned();
    let scratch =
        tempfile::tempdir_in(&parent).with_context(|| format!("Cannot write in {}", parent.display()))?;
    let (out, embedder) = (scratch.path().join(TOP), embedder());
    let is_embedder = |name: &String| {
        [&embedder.model.id, embedder.model.name()].iter().any(|own| own.eq_ignore_ascii_case(name))
    };
    let (embedders, models): (Vec<_>, Vec<_>) = models.iter().cloned().partition(is_embedder);
    let data = data.iter().map(|name| data_file(name)).collect::<Result<Vec<_>>>()?;

    site::build(&out, &models, if data.is_empty() && embedders.is_empty() { HUB } else { MIRROR })?;
    embedders.iter().try_for_each(|_| mirror(&embedder, &out))?;
    for (file, bytes) in data.iter().flat_map(|(files, bytes)| files.iter().map(move |file| (file, bytes))) {
        // A host decodes the address before it looks for the file.
        let path = out.join(MIRROR).join(file.address().replace("%2F", "/"));
        fs::create_dir_all(path.parent().expect("it is within the site"))?;
        fs::write(path, bytes)?;
    }
    fs::write(out.join("README.txt"), READ_ME)?;
    let is_archive = target.extension().is_some_and(|own| own.eq_ignore_ascii_case("zip"));
    Ok(fs::rename(if is_archive { archive(scratch.path())? } else { out }, target)?)
}

/// Without compression, which gains little on weights.
fn archive(scratch: &Path) -> Result<PathBuf> {
    let path = scratch.join("site.zip");
    let mut zip = ZipWriter::new(File::create(&path)?);
    for entry in walkdir::WalkDir::new(scratch.join(TOP)).sort_by_file_name() {
        let entry = entry?;
        if entry.file_type().is_file() {
            let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
            zip.start_file_from_path(entry.path().strip_prefix(scratch)?, options)?;
            io::copy(&mut File::open(entry.path())?, &mut zip)?;
        }
    }
    zip.finish()?;
    Ok(path)
}
