//! The page's end of the clerk, which reads and writes its files.

use gloo::file::File;
use js_sys::{Array, Promise, Uint8Array};
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{ErrorEvent, MessageEvent};

use crate::{browser, dropped, save};

/// What the clerk makes of `files`, with any bytes that it unpacked.
pub fn read<T: DeserializeOwned>(
    request: &impl Serialize,
    files: &[File],
) -> impl Future<Output = Result<(T, Uint8Array), String>> {
    send(serde_json::to_string(request).expect("a request is plain data"), files)
}

/// The same for a request that is JSON already.
pub async fn send<T: DeserializeOwned>(request: String, files: &[File]) -> Result<(T, Uint8Array), String> {
    let answer = Array::from(&ask(request, files).await?);
    let reply = answer
        .get(0)
        .as_string()
        .and_then(|json| serde_json::from_slice::<Result<T, String>>(json.as_bytes()).ok());
    let reply = reply.ok_or("The site has changed since this page was opened. Reload the page.")??;
    Ok((reply, answer.get(1).unchecked_into()))
}

/// Saves what the clerk writes as the file `name`.
pub async fn write(request: &impl Serialize, name: &str) -> Result<(), String> {
    read(request, &[]).await.map(|((), bytes)| save::file(name, bytes.buffer()))
}

async fn ask(json: String, files: &[File]) -> Result<JsValue, String> {
    let worker = browser::worker("clerk-start.js")?;
    let answered = Promise::new(&mut |resolve, reject| {
        worker.set_onmessage(Some(&resolve));
        worker.set_onerror(Some(&reject));
    });
    let paths: Array = files.iter().map(dropped::path).collect();
    let files: Array = files.iter().map(AsRef::<web_sys::File>::as_ref).collect();
    worker.post_message(&Array::of3(&json.into(), &files, &paths)).expect("text and files can be posted");
    let outcome = JsFuture::from(answered).await;
    worker.terminate();
    outcome.map(|event| event.unchecked_into::<MessageEvent>().data()).map_err(|event| {
        match event.dyn_ref::<ErrorEvent>() {
            Some(error) => format!(
                "The file is damaged or too large for this browser, or the site is out of reach ({}).",
                error.message()
            ),
            None => {
                "The part of the page that handles files could not be loaded. Check the connection.".into()
            }
        }
    })
}
