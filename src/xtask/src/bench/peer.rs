//! Installs transformers.js, and exports a model's weights for it. Both are kept between runs.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use brittle_base::model::{CONFIG, ModelCard};

use super::sources;
use crate::process::run;

const LIBRARY: &str = "@huggingface/transformers";

/// Returns the names and versions of what is installed in `folder`.
pub fn install(folder: &Path) -> Result<String> {
    let manifest = fs::read(sources().join("package.json"))?;
    let wanted: serde_json::Value = serde_json::from_slice(&manifest)?;
    let version = |package: &str| -> Option<String> {
        let installed = fs::read(folder.join("node_modules").join(package).join("package.json")).ok()?;
        Some(serde_json::from_slice::<serde_json::Value>(&installed).ok()?["version"].as_str()?.into())
    };
    if version(LIBRARY).as_deref() != wanted["dependencies"][LIBRARY].as_str() {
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
        version(LIBRARY).zip(version("onnxruntime-web")).context("npm installed nothing")?;
    Ok(format!("transformers.js {library} with onnxruntime-web {runtime}"))
}

/// Exports a model to ONNX, with the Python in `BENCH_PYTHON` or else with a virtual environment in `folder`.
pub fn export(folder: &Path, card: &ModelCard) -> Result<()> {
    let out = folder.join("onnx").join(&card.model.id);
    if out.join(CONFIG).exists() {
        return Ok(());
    }
    let python = match std::env::var_os("BENCH_PYTHON") {
        Some(python) => python.into(),
        None => install_python(&folder.join("python"))?,
    };
    let mut export = Command::new(python);
    export.args(["-W", "ignore"]).arg(sources().join("export.py")).arg(brittle_net::fetch(card)?).arg(out);
    run(export.stdout(std::io::stderr()))
}

/// Makes a virtual environment with what the export needs, and returns its interpreter.
fn install_python(environment: &Path) -> Result<PathBuf> {
    run(Command::new("python3").args(["-m", "venv"]).arg(environment))
        .context("The benchmark needs Python 3")?;
    let python = environment.join("bin/python");
    let mut pip = Command::new(&python);
    pip.args(["-m", "pip", "install", "--quiet", "--requirement"]).arg(sources().join("requirements.txt"));
    run(pip.stdout(std::io::stderr()))?;
    Ok(python)
}
