//! Lints and tests.

use std::process::Command;

use anyhow::{Context, Result};
use brittle_base::model::{HUB, catalog};
use brittle_transfer_spec::catalog::{embedder, resnet};

use crate::cargo::{PAGES, WASM, WORKERS, cargo, ensure_wasm_target, run, target_folder};
use crate::{pack, root, site};

const AXE: &str = "axe-core@4.14.1";

/// Checks formatting, and runs clippy on every package for the targets that it is built for.
pub fn lint() -> Result<()> {
    ensure_wasm_target()?;
    run(&mut cargo("fmt --all --check"))?;
    // Each uses the profile and the set of packages of a real build, to share its macros.
    let selections = [
        "--profile tests --no-default-features --all-targets".into(),
        format!("--release --target {WASM} {WORKERS} --all-targets"),
        format!("--release --target {WASM} {WORKERS} --features brittle-engine-worker/relaxed-simd"),
        format!("--profile page --target {WASM} {PAGES} --all-targets"),
        "--package xtask --all-targets".into(),
        "--package brittle-browser-tests --all-targets".into(),
    ];
    selections.iter().try_for_each(|selection: &String| {
        run(&mut cargo(&format!("clippy --locked {selection} -- -D warnings")))
    })
}

/// Runs the native tests, then builds a site and runs the browser tests on it.
pub fn test() -> Result<()> {
    let driver = std::env::var_os("CHROMEDRIVER").unwrap_or_else(|| "chromedriver".into());
    run(Command::new(&driver).arg("--version")).context(
        "The browser tests need Chromium and ChromeDriver (Debian: apt-get install chromium chromium-driver). Put chromedriver on PATH, or name it in CHROMEDRIVER",
    )?;
    run(&mut cargo("test --locked --profile tests --no-default-features"))?;

    let (target, fixtures) = (target_folder()?, root().join("tests/fixtures"));
    let (out, tools) = (target.join("test-site"), target.join("test-tools"));
    let fixture = |name: &str| fixtures.join("models").join(name).display().to_string();
    // The tests give the page other tiny models as folders and through a stand-in for the Hub.
    let tiny = ["tiny-t5", "tiny-t5-tied", "tiny-llama", "tiny-timm-resnet"].map(fixture);
    site::build(&out, &[&[catalog().swap_remove(0).model.id], &tiny[..]].concat(), HUB)?;
    // The stand-in serves the frozen models of transfer from here.
    [embedder(), resnet()].iter().try_for_each(|card| pack::mirror(card, &out))?;
    site::empty(&tools)?;
    pack::pack(
        &tools.join("packed.zip"),
        &tiny[..1],
        &[fixtures.join("data/arc.parquet").display().to_string()],
    )?;
    run(Command::new("npm").args(["install", "--silent", "--no-save", AXE, "--prefix"]).arg(&tools))
        .context("The tests of accessibility need npm, for axe-core")?;
    // One at a time: each test has a browser of its own, and some load a real model.
    run(cargo("test --locked --package brittle-browser-tests -- --test-threads 1")
        .env("BRITTLE_SITE", out)
        .env("BRITTLE_TOOLS", tools)
        .env("BRITTLE_COMMAND", target.join("tests/brittle"))
        .env("CHROMEDRIVER", driver))
}
