//! What is typed or chosen on this page, kept in the browser over a reload and a visit elsewhere.

use gloo::utils::window;
use serde::Serialize;
use serde::de::DeserializeOwned;

const PREFIX: &str = "brittle-lesson ";

pub fn load<T: DeserializeOwned>(key: &str) -> Option<T> {
    let json = window().local_storage().ok()??.get_item(&format!("{PREFIX}{key}")).ok()??;
    serde_json::from_slice(json.as_bytes()).ok()
}

/// Keeps a value, or with `None` drops what was kept. Where storage is blocked or full, the page works without.
pub fn save(key: &str, value: Option<&impl Serialize>) {
    let (Ok(Some(storage)), key) = (window().local_storage(), format!("{PREFIX}{key}")) else { return };
    let _ = match value {
        Some(value) => storage.set_item(&key, &serde_json::to_string(value).expect("it is plain data")),
        None => storage.remove_item(&key),
    };
}
