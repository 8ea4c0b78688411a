//! Finds or installs what the browser tests need beside Rust: a browser, its driver, and axe-core.

pub mod axe;
pub mod chrome;
mod chrome_for_testing;
mod http;
