//! Installs transformers.js, and exports a model's weights for it. Both are kept between runs.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use brittle_base::model::{CONFIG, ModelCard};

use super::sources;
use crate::cargo::run;

/// Returns the names and versions of what is installed in `folder`.
pub fn install(folder: &Path) -> Result<String> {
    let (manifest, library) = (fs::read(sources().join("package.json"))?, "@huggingface/transformers");
    let wanted: serde_json::Value = serde_json::from_slice(&manifest)?;
    let version = |package: &str| -> Option<String> {
        let installed = fs::read(folder.join("node_modules").join(package).join("package.json")).ok()?;
        Some(serde_json::from_slice::<serde_json::Value>(&installed).ok()?["version"].as_str()?.into())
    };
    if version(library).as_deref() != wanted["dependencies"][library].as_str() {
        fs::create_dir_all(folder)?;
        fs::write(folder.join("package.json"), manifest)?;
        // Its scripts would fetch binaries for Node.js, which a browser does not need.
        run(Command::new("npm")
            .args(["install", "--ignore-scripts"])
            .current_dir(folder)
            .stdout(std::io::stderr()))
        .context("The benchmark needs npm")?;
    }
    let (library, runtime) =
        version(library).zip(version("onnxruntime-web")).context("npm installed nothing")?;
    Ok(format!("transformers.js {library} with onnxruntime-web {runtime}"))
}

/// Exports with the Python in `BENCH_PYTHON`, or else in an environment of its own.
pub fn export(folder: &Path, card: &ModelCard) -> Result<()> {
    let out = folder.join("onnx").join(&card.model.id);
    if out.join(CONFIG).exists() {
        return Ok(());
    }
    let python = match std::env::var_os("BENCH_PYTHON") {
        Some(python) => python.into(),
        None => {
            let python = folder.join("python/bin/python");
            run(Command::new("python3").args(["-m", "venv"]).arg(folder.join("python")))
                .context("The benchmark needs Python 3")?;
            let mut pip = Command::new(&python);
            pip.args(["-m", "pip", "install", "--quiet", "--requirement"])
                .arg(sources().join("requirements.txt"));
            run(pip.stdout(std::io::stderr()))?;
            python
        }
    };
    let mut export = Command::new(python);
    export.args(["-W", "ignore"]).arg(sources().join("export.py")).arg(brittle_net::fetch(card)?).arg(out);
    run(export.stdout(std::io::stderr()))
}
