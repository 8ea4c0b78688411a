//! `cargo xtask lint`: formatting, the length of lines, cycles between modules, and clippy.

mod cycles;

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use walkdir::WalkDir;

use crate::cargo::{
    BROWSER_TESTS, NATIVE, PAGES, WASM, WORKERS, cargo, cargo_at_low_priority, ensure_wasm_target,
};
use crate::process::{run, side_by_side};
use crate::root;

/// As in `rustfmt.toml`. rustfmt leaves comments, strings and macros as long as they are.
const MAX_LINE_CHARS: usize = 110;

/// The text of each Rust file, by its path within the repository.
type Sources = BTreeMap<PathBuf, String>;

/// Runs the quick checks first, and then clippy on every package for the targets that it is built for.
pub fn lint() -> Result<()> {
    run(&mut cargo("fmt --all --check"))?;
    let sources = read_sources()?;
    let problems = [long_lines(&sources), cycles::find(&sources)?].concat();
    ensure!(problems.is_empty(), "{}", problems.join("\n"));
    ensure_wasm_target()?;
    run_clippy()
}

fn read_sources() -> Result<Sources> {
    let mut sources = Sources::new();
    for entry in ["src", "tests"].into_iter().flat_map(|folder| WalkDir::new(root().join(folder))) {
        let path = entry?.into_path();
        if path.extension().is_some_and(|extension| extension == "rs") {
            sources.insert(path.strip_prefix(root())?.into(), fs::read_to_string(&path)?);
        }
    }
    Ok(sources)
}

/// A message for each line that is too long. A line with a web address may be, since that cannot be broken.
fn long_lines(sources: &Sources) -> Vec<String> {
    let mut problems = Vec::new();
    for (path, text) in sources {
        for (number, line) in (1..).zip(text.lines()) {
            let length = line.chars().count();
            if length > MAX_LINE_CHARS && !line.contains("http://") && !line.contains("https://") {
                let path = path.display();
                problems.push(format!("{path}:{number} has {length} characters, over {MAX_LINE_CHARS}."));
            }
        }
    }
    problems
}

/// Each selection has the profile and the packages of a real build, which can then reuse its macros.
fn run_clippy() -> Result<()> {
    let arguments = |selection: &str| format!("clippy --locked {selection} -- -D warnings");
    let clippy = |selection: &str| run(&mut cargo(&arguments(selection)));
    let clippy_at_low_priority = |selection: &str| run(&mut cargo_at_low_priority(&arguments(selection)));
    side_by_side(&[
        &|| {
            clippy(&format!("{WORKERS} --all-targets"))?;
            // The one crate whose code differs without relaxed SIMD.
            clippy(&format!("--release --target {WASM} --package brittle-cpu"))
        },
        &|| {
            clippy(&format!("{NATIVE} --all-targets"))?;
            // `--all-targets` leaves out a test program that `cargo test` does not run by default.
            clippy(&format!("{NATIVE} --test claims"))
        },
        &|| clippy_at_low_priority(&format!("{PAGES} --all-targets")),
        &|| clippy_at_low_priority(&format!("{BROWSER_TESTS} --package xtask --all-features --all-targets")),
    ])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_measured_in_characters_and_an_address_may_be_long() {
        let lines = ["é".repeat(110), "x".repeat(111), format!("// https://example.org/{}", "x".repeat(111))];
        let sources = Sources::from([("lib.rs".into(), lines.join("\n"))]);
        assert_eq!(long_lines(&sources), ["lib.rs:2 has 111 characters, over 110."]);
    }
}
