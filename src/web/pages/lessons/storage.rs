//! What is typed or chosen on this page, kept in the browser over a reload and a visit elsewhere. Where
//! storage is blocked or full, the page works without it.

use gloo::utils::window;
use serde::Serialize;
use serde::de::DeserializeOwned;
use web_sys::Storage;

const PREFIX: &str = "brittle-lesson ";

fn storage() -> Option<Storage> {
    window().local_storage().ok()?
}

pub fn load<T: DeserializeOwned>(key: &str) -> Option<T> {
    let json = storage()?.get_item(&format!("{PREFIX}{key}")).ok()??;
    serde_json::from_slice(json.as_bytes()).ok()
}

pub fn save(key: &str, value: &impl Serialize) {
    let Some(storage) = storage() else { return };
    let json = serde_json::to_string(value).expect("it is plain data");
    _ = storage.set_item(&format!("{PREFIX}{key}"), &json);
}

pub fn remove(key: &str) {
    let Some(storage) = storage() else { return };
    _ = storage.remove_item(&format!("{PREFIX}{key}"));
}
