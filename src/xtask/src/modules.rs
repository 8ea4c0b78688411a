//! Compiles the site's wasm modules.

use std::fs;
use std::path::PathBuf;
use std::sync::OnceLock;

use anyhow::Result;
use wasm_bindgen_cli_support::Bindgen;

use crate::cargo::{PAGES, WASM, WORKERS, cargo, ensure_wasm_target, run, target_folder};

/// One wasm module of the site.
struct Module {
    /// Where cargo puts it, within the profile's folder.
    built_as: &'static str,
    profile: &'static str,
    features: &'static str,
    /// The stem of its files in the site.
    name: &'static str,
}

/// `www/engine-name.js` chooses between the two engines.
const MODULES: [Module; 9] = [
    Module { built_as: "examples/home_page", profile: "page", features: "", name: "front-page" },
    Module { built_as: "examples/lesson_page", profile: "page", features: "", name: "lesson-page" },
    Module { built_as: "examples/transfer_page", profile: "page", features: "", name: "transfer-page" },
    Module { built_as: "examples/lab_page", profile: "page", features: "", name: "lab-page" },
    Module { built_as: "examples/image_page", profile: "page", features: "", name: "image-page" },
    Module { built_as: "examples/text_page", profile: "page", features: "", name: "page" },
    Module { built_as: "brittle_file_worker", profile: "release", features: "", name: "clerk" },
    Module { built_as: "brittle_engine_worker", profile: "release", features: "", name: "engine" },
    Module {
        built_as: "brittle_engine_worker",
        profile: "release",
        features: "brittle-engine-worker/relaxed-simd",
        name: "engine-relaxed",
    },
];

/// The folder that holds them, with their scripts. They are compiled once for all the sites of a process.
pub fn compile() -> Result<PathBuf> {
    static DONE: OnceLock<PathBuf> = OnceLock::new();
    if let Some(out) = DONE.get() {
        return Ok(out.clone());
    }
    ensure_wasm_target()?;
    let out = target_folder()?.join("site-modules");
    crate::site::empty(&out)?;
    let built = target_folder()?.join(WASM);
    for Module { built_as, profile, features, name } in MODULES {
        let packages = if profile == "page" { format!("{PAGES} --examples") } else { WORKERS.into() };
        let selection = format!("{packages} --profile {profile} --features={features} --target {WASM}");
        run(&mut cargo(&format!("build --locked {selection}")))?;
        let wasm = built.join(profile).join(format!("{built_as}.wasm"));
        Bindgen::new()
            .input_path(wasm)
            .out_name(name)
            .web(true)?
            .typescript(false)
            .omit_default_module_path(false)
            .remove_name_section(true)
            .remove_producers_section(true)
            .generate(&out)?;
        if profile == "page" {
            let start = format!("import init from \"./{name}.js\";\ninit().catch(reportError);\n");
            fs::write(out.join(format!("{name}-start.js")), start)?;
        }
    }
    Ok(DONE.get_or_init(|| out).clone())
}
