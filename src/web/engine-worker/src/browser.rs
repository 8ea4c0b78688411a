//! Small wrappers around the browser's promises, exceptions and blobs.

use std::ops::Range;

use brittle_fetch::scope;
use js_sys::{Function, Promise, Reflect, Uint8Array};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, Response};

/// A blob is read in pieces of this size, since the browser holds each beside the copy in the wasm's memory.
const READ_BYTES: usize = 4 << 20;

/// Awaits a promise whose value is known to be a `T`.
pub async fn settle<T: JsCast>(promise: Promise) -> Result<T, JsValue> {
    Ok(JsFuture::from(promise).await?.unchecked_into())
}

/// The message of a JavaScript exception.
pub fn describe(error: &JsValue) -> String {
    let message = Reflect::get(error, &"message".into()).ok().and_then(|message| message.as_string());
    message.unwrap_or_else(|| "unknown error".into())
}

/// Copies some of a blob's bytes into the wasm's memory.
pub async fn read_blob(blob: &Blob, range: Range<u64>) -> Result<Vec<u8>, JsValue> {
    let end = range.end.min(blob.size() as u64);
    let mut bytes = vec![0; end.saturating_sub(range.start) as usize];
    for (start, piece) in (range.start..).step_by(READ_BYTES).zip(bytes.chunks_mut(READ_BYTES)) {
        let slice = blob.slice_with_f64_and_f64(start as f64, (start + piece.len() as u64) as f64)?;
        let buffer: JsValue = settle(slice.array_buffer()).await?;
        Uint8Array::new(&buffer).copy_to(piece);
        // This frees the buffer now. The garbage collector would let a whole model's worth pile up.
        if let Ok(transfer) = Reflect::get(&buffer, &"transfer".into())?.dyn_into::<Function>() {
            transfer.call1(&buffer, &0.into())?;
        }
    }
    Ok(bytes)
}

/// The bytes at a URL, or `None` if they cannot be fetched, as when a blob's file is gone.
pub async fn read_url(url: &str) -> Option<Vec<u8>> {
    let response: Response = settle(scope().fetch_with_str(url)).await.ok()?;
    let buffer: JsValue = settle(response.array_buffer().ok()?).await.ok()?;
    Some(Uint8Array::new(&buffer).to_vec())
}
