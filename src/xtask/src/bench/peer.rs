//! Installs the peers, and exports a model's weights for them. Both are kept between runs.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use brittle_base::model::{CONFIG, ModelCard};

use super::{pictures, sources};
use crate::process::run;

const LIBRARY: &str = "@huggingface/transformers";
const RUNTIME: &str = "onnxruntime-web";
/// How many photos set the ranges of the peer's 8-bit activations.
const CALIBRATION_PHOTOS: u32 = 8;

fn installed_version(folder: &Path, package: &str) -> Option<String> {
    let manifest = fs::read(folder.join("node_modules").join(package).join("package.json")).ok()?;
    Some(serde_json::from_slice::<serde_json::Value>(&manifest).ok()?["version"].as_str()?.into())
}

pub fn install(folder: &Path) -> Result<()> {
    let manifest = fs::read(sources().join("package.json"))?;
    let wanted: serde_json::Value = serde_json::from_slice(&manifest)?;
    let mut packages = wanted["dependencies"].as_object().into_iter().flatten();
    if packages.all(|(package, version)| installed_version(folder, package).as_deref() == version.as_str()) {
        return Ok(());
    }
    fs::write(folder.join("package.json"), manifest)?;
    // Their scripts would fetch binaries for Node.js, which a browser does not need.
    run(Command::new("npm")
        .args(["install", "--ignore-scripts"])
        .current_dir(folder)
        .stdout(std::io::stderr()))
    .context("The benchmark needs npm")
}

/// The names and versions of the main peer.
pub fn versions(folder: &Path) -> Result<String> {
    let [library, runtime] = [LIBRARY, RUNTIME].map(|package| installed_version(folder, package));
    let (library, runtime) = library.zip(runtime).context("The peer is not installed")?;
    Ok(format!("transformers.js {library} with onnxruntime-web {runtime}"))
}

/// The folders that the main peer needs for these models, within the benchmark's.
pub fn browser_files(cards: &[ModelCard]) -> Vec<PathBuf> {
    let packages = [LIBRARY, RUNTIME].map(|package| Path::new("node_modules").join(package));
    cards.iter().map(|card| Path::new("onnx").join(&card.model.id)).chain(packages).collect()
}

/// The file that llama.cpp and wllama read, which the export writes only for the Llama family.
pub fn gguf(folder: &Path, card: &ModelCard) -> Option<PathBuf> {
    Some(folder.join("onnx").join(&card.model.id).join("q8_0.gguf")).filter(|path| path.exists())
}

pub fn export(folder: &Path, card: &ModelCard) -> Result<()> {
    let out = folder.join("onnx").join(&card.model.id);
    if out.join(CONFIG).exists() {
        return Ok(());
    }
    pictures::write_photos(folder, CALIBRATION_PHOTOS)?;
    let mut export = Command::new(python(folder)?);
    export.args(["-B", "-W", "ignore"]).arg(sources().join("export.py")).arg(brittle_net::fetch(card)?);
    run(export.arg(out).arg(folder.join("pictures")).stdout(std::io::stderr()))
}

/// The Python in `BENCH_PYTHON`, or else that of a virtual environment in `folder`, which is made if need be.
pub fn python(folder: &Path) -> Result<PathBuf> {
    if let Some(python) = std::env::var_os("BENCH_PYTHON") {
        return Ok(python.into());
    }
    let environment = &folder.join("python");
    run(Command::new("python3").args(["-m", "venv"]).arg(environment))
        .context("The benchmark needs Python 3")?;
    let python = environment.join("bin/python");
    let mut pip = Command::new(&python);
    pip.args(["-m", "pip", "install", "--quiet", "--requirement"]).arg(sources().join("requirements.txt"));
    run(pip.stdout(std::io::stderr()))?;
    Ok(python)
}
