//! Requests to the Hugging Face Hub, which the file worker makes. Each follows a press of the user's, never a
//! link alone.

use brittle_base::data::hub::{HubFile, HubRequest};
use brittle_base::format::quote;
use brittle_base::model::{HUB, ModelCard};
use gloo::events::EventListener;
use gloo::file::File;
use gloo::utils::{document, window};
use js_sys::{Array, Promise, Uint8Array};
use serde::de::DeserializeOwned;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::MessageEvent;
use yew::Callback;

use crate::browser;
use crate::file_worker::SITE_CHANGED;

/// The key in `localStorage` of the cards that were looked up, as a JSON list. Its number rises whenever a
/// model needs more of its files, so that an older card is looked up again.
const REMEMBERED: &str = "brittle-hub-models-2";

/// The Hub's address, or that of the mirror which the site names in `<meta name="hub">`.
pub fn address() -> String {
    let named = document().query_selector("meta[name=hub]").ok().flatten();
    named.and_then(|meta| meta.get_attribute("content")).unwrap_or(HUB.into()).trim_end_matches('/').into()
}

/// The Hub's name in a sentence.
pub fn host() -> String {
    address().split('/').nth(2).unwrap_or("this site").into()
}

/// Looks up a model's card, and remembers it for later visits. `on_wait` is given a sentence whenever the Hub
/// is waited for.
pub async fn find_model(name: &str, on_wait: Callback<String>) -> Result<ModelCard, String> {
    let (card, _): (ModelCard, _) = ask(HubRequest::Model(name.into()), on_wait).await?;
    let mut cards = remembered();
    cards.retain(|earlier| earlier.model != card.model);
    cards.push(card.clone());
    if let (Ok(Some(storage)), Ok(json)) = (window().local_storage(), serde_json::to_string(&cards)) {
        // Without storage, the model is on offer for this visit only.
        let _ = storage.set_item(REMEMBERED, &json);
    }
    Ok(card)
}

/// The cards that were looked up in this browser.
pub fn remembered() -> Vec<ModelCard> {
    let json = || window().local_storage().ok()??.get_item(REMEMBERED).ok()?;
    json().and_then(|json| serde_json::from_slice(json.as_bytes()).ok()).unwrap_or_default()
}

/// The data file that `name` means. It may be what a user typed, or the path that a link holds.
pub fn file(name: &str) -> Result<HubFile, String> {
    let advice = "Give a file’s address, or hf://datasets/OWNER/NAME/PATH.";
    HubFile::parse(name)
        .or_else(|| HubFile::new(name))
        .ok_or_else(|| format!("{} is no file of a data set on the Hub. {advice}", quote(name)))
}

/// What the page says during a [`fetch`].
pub fn status(file: &HubFile) -> String {
    format!("Downloading {} from {}…", quote(&file.label()), host())
}

/// A table from the Hub.
pub struct Download {
    /// What a link calls it.
    pub name: String,
    /// Its file, or each of its shards.
    pub files: Vec<File>,
}

pub async fn fetch(file: &HubFile, on_wait: Callback<String>) -> Result<Download, String> {
    let (name, files) = ask(HubRequest::Table(file.clone()), on_wait).await?;
    let file = |pair: JsValue| {
        let pair: Array = pair.unchecked_into();
        let name = pair.get(0).as_string().unwrap_or_default();
        File::new(&name, pair.get(1).unchecked_into::<Uint8Array>().buffer())
    };
    Ok(Download { name, files: files.iter().map(file).collect() })
}

/// The reply of a new file worker, and the name and the bytes of each file that it brought.
async fn ask<T: DeserializeOwned>(
    request: HubRequest,
    on_wait: Callback<String>,
) -> Result<(T, Array), String> {
    let answer = exchange(request, on_wait).await?;
    let json = answer.get(0).as_string().unwrap_or_default();
    let reply: Result<T, String> = serde_json::from_slice(json.as_bytes()).map_err(|_| SITE_CHANGED)?;
    Ok((reply?, answer.get(1).unchecked_into()))
}

/// The worker posts a sentence whenever it waits, and then its answer.
async fn exchange(request: HubRequest, on_wait: Callback<String>) -> Result<Array, &'static str> {
    let worker = browser::worker("hub-start.js", "hub")?;
    let mut listener = None;
    let answered = Promise::new(&mut |resolve, reject| {
        let on_wait = on_wait.clone();
        worker.set_onerror(Some(&reject));
        listener = Some(EventListener::new(&worker, "message", move |event| {
            let data = event.unchecked_ref::<MessageEvent>().data();
            match data.as_string() {
                Some(status) => on_wait.emit(status),
                None => drop(resolve.call1(&JsValue::NULL, &data)),
            }
        }));
    });
    let json = serde_json::to_string(&(address(), request)).expect("a request is plain data");
    worker.post_message(&json.into()).expect("text can be posted");
    let outcome = JsFuture::from(answered).await;
    worker.terminate();
    outcome
        .map(JsCast::unchecked_into)
        .map_err(|_| "The part of the page that asks the Hub could not be loaded. Check the connection.")
}
