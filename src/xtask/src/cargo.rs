//! Runs cargo and rustup.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::root;

pub const WASM: &str = "wasm32-unknown-unknown";
/// Always built together, so that what they share is built once.
pub const WORKERS: &str = "--package brittle-engine-worker --package brittle-file-worker";
/// Likewise.
pub const PAGES: &str = "--package brittle-pages --package brittle-ui";

/// A cargo command in the repository's top folder, from arguments separated by spaces.
pub fn cargo(arguments: &str) -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command.args(arguments.split(' ')).current_dir(root());
    // `cargo run` sets these for xtask. Some build scripts watch them, and would run again.
    let describes_xtask = |name: &str| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_");
    for (name, _) in std::env::vars_os().filter(|(name, _)| describes_xtask(&name.to_string_lossy())) {
        command.env_remove(name);
    }
    command
}

pub fn run(command: &mut Command) -> Result<()> {
    let status =
        command.status().with_context(|| format!("Cannot start {}", command.get_program().display()))?;
    let arguments: Vec<_> = command.get_args().map(|argument| argument.to_string_lossy()).collect();
    ensure!(status.success(), "`{} {}` failed", command.get_program().display(), arguments.join(" "));
    Ok(())
}

fn output(command: &mut Command) -> Result<String> {
    let output = command.stderr(Stdio::inherit()).output()?;
    ensure!(output.status.success(), "{} failed", command.get_program().display());
    Ok(String::from_utf8(output.stdout)?)
}

/// Installs Rust's wasm target if it is missing.
pub fn ensure_wasm_target() -> Result<()> {
    let libraries = output(Command::new("rustc").args(["--print", "target-libdir", "--target", WASM]))?;
    if Path::new(libraries.trim()).exists() {
        return Ok(());
    }
    run(Command::new("rustup").args(["target", "add", WASM]))
        .with_context(|| format!("Install Rust’s {WASM} target"))
}

/// Where cargo puts what it builds.
pub fn target_folder() -> Result<PathBuf> {
    let metadata: serde_json::Value =
        serde_json::from_str(&output(&mut cargo("metadata --no-deps --format-version 1"))?)?;
    Ok(metadata["target_directory"].as_str().context("cargo named no target directory")?.into())
}
