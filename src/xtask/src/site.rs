//! Assembles the static site.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::num::NonZero;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use brittle_base::model::{HUB, SITE_INDEX};
use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::{models, modules, root};

/// The Hub, and a mirror too, sends a file's download on to hosts in these.
const HUB_SOURCES: &str = "https://huggingface.co https://*.huggingface.co https://*.hf.co";
const SERVICE_WORKER: &str = "sw.js";

/// Makes `folder` exist, with nothing in it.
pub fn empty(folder: &Path) -> Result<()> {
    if folder.exists() {
        fs::remove_dir_all(folder).with_context(|| format!("Cannot replace {}", folder.display()))?;
    }
    Ok(fs::create_dir_all(folder)?)
}

/// The name and the path of each file that lies directly in `folder`.
fn files(folder: &Path) -> Result<BTreeMap<String, PathBuf>> {
    let entries = fs::read_dir(folder)?.collect::<Result<Vec<_>, _>>()?.into_iter();
    let named = entries.map(|entry| (entry.file_name().to_string_lossy().into(), entry.path()));
    Ok(named.filter(|(_, path)| path.is_file()).collect())
}

/// Replaces `out` with the site, hosting `models` (catalogue ids or folders). It gets other models and data from
/// `hub`, which is an address or a folder of the site.
pub fn build(out: &Path, models: &[String], hub: &str) -> Result<()> {
    ensure!(
        hub.chars().all(|own| own.is_ascii_alphanumeric() || ":/.-_~".contains(own)),
        "{hub} is no plain address"
    );
    // Models first: a failed download should not wait for a long build.
    let mut hosted = Vec::new();
    for name in models {
        let (card, folder) = brittle_net::find(name)?;
        if hosted.iter().all(|(other, _)| *other != card) {
            let folder = folder.map_or_else(|| brittle_net::fetch(&card), Ok)?;
            hosted.push((card, folder));
        }
    }
    let mut all = files(&modules::compile()?)?;
    all.extend(files(&root().join("www"))?);
    all.insert("index.html".into(), root().join("index.html"));

    empty(out)?;
    fs::create_dir(out.join("models"))?;
    for (name, path) in &all {
        match name.ends_with(".html") {
            true => fs::write(out.join(name), page(name, &fs::read_to_string(path)?, hub)?)?,
            false => drop(fs::copy(path, out.join(name))?),
        }
        if name.ends_with(".wasm") {
            compress(path, &out.join(format!("{name}.gz")))?;
        }
    }
    let mut cards = Vec::new();
    for (card, source) in &hosted {
        cards.extend(models::host(card, source, out)?);
    }
    fs::write(out.join(SITE_INDEX), serde_json::to_vec_pretty(&cards)?)?;
    list_for_offline(out, all.keys().map(String::as_str).chain([SITE_INDEX]))
}

/// `brittle serve` sends such a twin in place of the file, to a browser that accepts it.
fn compress(file: &Path, twin: &Path) -> Result<()> {
    // A page cannot paint until its module has come. Zopfli's gzip is 5% smaller, but too slow for the workers.
    if file.to_string_lossy().ends_with("page_bg.wasm") {
        let options = zopfli::Options {
            iteration_count: NonZero::<u64>::MIN,
            maximum_block_splits: 60,
            ..Default::default()
        };
        let mut packed = Vec::new();
        zopfli::compress(options, zopfli::Format::Gzip, &fs::read(file)?[..], &mut packed)?;
        return Ok(fs::write(twin, packed)?);
    }
    let mut twin = GzEncoder::new(File::create(twin)?, Compression::default());
    io::copy(&mut File::open(file)?, &mut twin)?;
    Ok(twin.finish().map(drop)?)
}

/// A page with the parts that all share.
fn page(name: &str, html: &str, hub: &str) -> Result<String> {
    let part = |name: &str| fs::read_to_string(root().join(format!("www/parts/{name}.html")));
    let sources = match hub {
        HUB => HUB_SOURCES.into(),
        _ if hub.contains("://") => format!("{}/ {HUB_SOURCES}", hub.trim_end_matches('/')),
        _ => String::new(),
    };
    let head = part("head")?.replace("{hub sources}", &sources).replace("{hub}", hub);
    let link = format!("href=\"{name}\"");
    let masthead = part("masthead")?.replace(&link, &format!("{link} aria-current=\"page\""));
    Ok(html.replace("<!-- head -->", &head).replace("<!-- masthead -->", &masthead))
}

/// Tells the service worker which files make up this version. Any change to one thus changes that worker.
fn list_for_offline<'a>(site: &Path, names: impl Iterator<Item = &'a str>) -> Result<()> {
    const BLANK: &str = r#"{ version: "", files: {} }"#;
    let hash = |bytes: &[u8]| format!("sha256-{}", STANDARD.encode(Sha256::digest(bytes)));
    let hashed = names
        .filter(|&name| name != SERVICE_WORKER)
        .map(|name| Ok((name, hash(&fs::read(site.join(name))?))));
    let files = hashed.collect::<Result<BTreeMap<_, _>>>()?;
    let (path, list) =
        (site.join(SERVICE_WORKER), json!({"version": hash(&serde_json::to_vec(&files)?), "files": files}));
    let script = fs::read_to_string(&path)?;
    ensure!(script.contains(BLANK), "{SERVICE_WORKER} has no place for its list");
    Ok(fs::write(path, script.replace(BLANK, &list.to_string()))?)
}
