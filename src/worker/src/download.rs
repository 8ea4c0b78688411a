//! One file as a plain GET stream, verified as it arrives.

use brittle_core::message::Event;
use brittle_core::model::{FileHasher, ModelFile};
use js_sys::{Array, Date, Uint8Array};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{
    Blob, ReadableStreamDefaultReader, ReadableStreamReadResult, RequestCache, RequestInit, Response,
};

use crate::{Failure, describe, post, scope, settle};

const REPORT_EVERY_MS: f64 = 150.0;
/// Chunks are moved into a blob, which the browser can page out, whenever this many have come.
const CHUNKS_PER_BLOB: u32 = 128;

/// Progress over all of a model's downloads.
pub struct Progress {
    done: u64,
    total: u64,
    reported_at: f64,
}

impl Progress {
    pub fn new(total: u64) -> Self {
        Self { done: 0, total, reported_at: 0.0 }
    }

    fn advance(&mut self, bytes: u64) {
        self.done += bytes;
        if Date::now() - self.reported_at >= REPORT_EVERY_MS {
            self.reported_at = Date::now();
            post(&Event::Downloading { done: self.done, total: self.total });
        }
    }
}

pub async fn download(url: &str, file: &ModelFile, progress: &mut Progress) -> Result<Blob, Failure> {
    let name = &file.name;
    let broken = |error: JsValue| {
        format!("The download of {name} failed ({}). Check the connection and try again.", describe(&error))
    };
    progress.advance(0);
    let options = RequestInit::new();
    // The HTTP cache would keep a second copy, or hand back a bad one.
    options.set_cache(RequestCache::NoStore);
    let response: Response = settle(scope().fetch_with_str_and_init(url, &options)).await.map_err(broken)?;
    let Some(body) = response.body().filter(|_| response.ok()) else {
        return Err(format!("The server answered {} for {url}. Try again later.", response.status()).into());
    };

    let reader: ReadableStreamDefaultReader = body.get_reader().unchecked_into();
    let (blobs, chunks) = (Array::new(), Array::new());
    let mut hasher = FileHasher::default();
    while hasher.size() <= file.size {
        let read: ReadableStreamReadResult = settle(reader.read()).await.map_err(broken)?;
        let Ok(chunk) = read.get_value().dyn_into::<Uint8Array>() else { break };
        hasher.update(&chunk.to_vec());
        progress.advance(chunk.length().into());
        if chunks.push(&chunk) == CHUNKS_PER_BLOB {
            blobs.push(&Blob::new_with_u8_array_sequence(&chunks).map_err(broken)?.into());
            chunks.set_length(0);
        }
    }
    hasher.verify(file)?;
    Ok(Blob::new_with_blob_sequence(&blobs.concat(&chunks)).map_err(broken)?)
}
