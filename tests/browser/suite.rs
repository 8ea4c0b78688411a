//! The built site in headless Chromium, served from a sub-path with no special headers.
//!
//! `cargo xtask test` builds the site and names it in `BRITTLE_SITE`.

mod changes;
mod devices;
mod downloads;
mod files;
mod flow;
#[path = "../shared/golden.rs"]
mod golden;
mod history;
mod links;
mod page;
mod recovery;
mod server;
mod weights;
mod workers;
