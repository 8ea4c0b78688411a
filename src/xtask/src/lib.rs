//! The steps behind `cargo xtask`.

pub mod bench;
mod cargo;
pub mod checks;
mod models;
pub mod site;

use std::path::Path;

/// The repository's top folder.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("xtask is in src/xtask")
}
