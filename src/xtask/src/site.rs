//! Assembles the static site.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use brittle_core::model::SITE_INDEX;
use wasm_bindgen_cli_support::Bindgen;

use crate::cargo::{WASM, cargo, ensure_wasm_target, run, target_folder};
use crate::root;

/// One wasm module of the site.
struct Module {
    package: &'static str,
    profile: &'static str,
    /// The stem of its files in the site.
    name: &'static str,
    /// The script that starts it.
    loader: &'static str,
}

const MODULES: [Module; 2] = [
    Module { package: "brittle-page", profile: "page", name: "page", loader: "start.js" },
    Module { package: "brittle-worker", profile: "release", name: "engine", loader: "worker.js" },
];

/// Replaces `out` with the site, hosting `models` (catalogue ids or folders).
pub fn build(out: &Path, models: &[String]) -> Result<()> {
    ensure_wasm_target()?;
    // Models first: a failed download should not wait for a long build.
    let mut hosted = Vec::new();
    for name in models {
        let (card, folder) = brittle_hub::find(name)?;
        if hosted.iter().all(|(other, _)| *other != card) {
            let folder = folder.map_or_else(|| brittle_hub::fetch(&card), Ok)?;
            hosted.push((card, folder));
        }
    }
    for Module { package, profile, .. } in MODULES {
        run(&mut cargo(&format!("build --locked --package {package} --profile {profile} --target {WASM}")))?;
    }

    if out.exists() {
        fs::remove_dir_all(out).with_context(|| format!("Cannot replace {}", out.display()))?;
    }
    fs::create_dir_all(out.join("models"))?;
    fs::copy(root().join("index.html"), out.join("index.html"))?;
    for entry in fs::read_dir(root().join("www"))? {
        let entry = entry?;
        fs::copy(entry.path(), out.join(entry.file_name()))?;
    }
    let built = target_folder()?.join(WASM);
    for Module { package, profile, name, loader } in MODULES {
        let wasm = built.join(profile).join(format!("{}.wasm", package.replace('-', "_")));
        Bindgen::new()
            .input_path(wasm)
            .out_name(name)
            .web(true)?
            .typescript(false)
            .omit_default_module_path(false)
            .remove_name_section(true)
            .generate(out)?;
        // A rejected promise does not reach a worker's `error` event unless it is reported.
        fs::write(
            out.join(loader),
            format!("import init from \"./{name}.js\";\ninit().catch(reportError);\n"),
        )?;
    }

    for (card, source) in &hosted {
        let folder = out.join(card.model.folder());
        fs::create_dir_all(&folder)?;
        for file in &card.files {
            fs::copy(source.join(&file.name), folder.join(&file.name))?;
        }
    }
    let cards: Vec<_> = hosted.iter().map(|(card, _)| card).collect();
    Ok(fs::write(out.join(SITE_INDEX), serde_json::to_vec_pretty(&cards)?)?)
}
