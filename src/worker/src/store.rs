//! A model's files as blobs, from the browser's cache or else downloaded.

use std::collections::HashMap;
use std::ops::Range;

use brittle_core::message::Event;
use brittle_core::model::{BROWSER_CACHE, ModelCard, ModelFile};
use brittle_engine::files::Files;
use brittle_engine::{Error, Result};
use js_sys::{Array, Uint8Array};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Blob, Cache, Response, Url};

use crate::download::{Progress, download};
use crate::{Failure, describe, post, scope, settle};

/// Blobs live outside the wasm's memory, which so never holds a whole file of weights.
pub struct Blobs(HashMap<String, Blob>);

impl Blobs {
    /// Gets every file of `card`, those not cached from the folder at `url`.
    pub async fn get(card: &ModelCard, url: &str) -> Result<Self, Failure> {
        let cache = open_cache().await;
        let mut found = Vec::new();
        for file in &card.files {
            found.push((file, cached(cache.as_ref(), file).await));
        }
        let missing = found.iter().filter(|(_, blob)| blob.is_none());
        let mut progress = Progress::new(missing.map(|(file, _)| file.size).sum());
        let mut parts: HashMap<&str, Array> = HashMap::new();
        for (file, blob) in found {
            let blob = match blob {
                Some(blob) => blob,
                None => {
                    let blob = download(&format!("{url}/{}", file.name), file, &mut progress).await?;
                    if keep(cache.as_ref(), file, &blob).await.is_none() {
                        post(&Event::Uncached);
                    }
                    // The stored copy is on disk, which frees the memory of this one.
                    cached(cache.as_ref(), file).await.unwrap_or(blob)
                }
            };
            parts.entry(file.whole()).or_default().push(&blob);
        }
        let join = |(name, parts): (&str, Array)| Ok((name.into(), Blob::new_with_blob_sequence(&parts)?));
        Ok(Self(
            parts.into_iter().map(join).collect::<Result<_, JsValue>>().map_err(|error| describe(&error))?,
        ))
    }

    /// Each file's name, with a URL that serves it to other workers for as long as this one lives.
    pub fn lend(&self) -> Result<Vec<(String, String)>, JsValue> {
        self.0
            .iter()
            .map(|(name, blob)| Ok((name.clone(), Url::create_object_url_with_blob(blob)?)))
            .collect()
    }

    pub async fn borrow(urls: &[(String, String)]) -> Result<Self, JsValue> {
        let mut blobs = HashMap::new();
        for (name, url) in urls {
            let response: Response = settle(scope().fetch_with_str(url)).await?;
            blobs.insert(name.clone(), settle(response.blob()?).await?);
        }
        Ok(Self(blobs))
    }
}

/// There is no cache on a plain-HTTP host other than localhost, or where storage is blocked.
async fn open_cache() -> Option<Cache> {
    let caches = scope().caches().ok().filter(|caches| !caches.is_undefined())?;
    settle(caches.open(BROWSER_CACHE)).await.ok()
}

async fn cached(cache: Option<&Cache>, file: &ModelFile) -> Option<Blob> {
    let found: JsValue = settle(cache?.match_with_str(&file.cache_key())).await.ok()?;
    let blob: Blob = settle(found.dyn_into::<Response>().ok()?.blob().ok()?).await.ok()?;
    (blob.size() as u64 == file.size).then_some(blob)
}

async fn keep(cache: Option<&Cache>, file: &ModelFile, blob: &Blob) -> Option<JsValue> {
    let response = Response::new_with_opt_blob(Some(blob)).ok()?;
    settle(cache?.put_with_str(&file.cache_key(), &response)).await.ok()
}

impl Files for Blobs {
    fn size(&self, name: &str) -> Option<u64> {
        Some(self.0.get(name)?.size() as u64)
    }

    async fn read(&self, name: &str, range: Range<u64>) -> Result<Vec<u8>> {
        let unreadable = |error: JsValue| Error::file(name, describe(&error));
        let blob = self.0.get(name).ok_or_else(|| Error::file(name, "the file is missing"))?;
        let slice = blob.slice_with_f64_and_f64(range.start as f64, range.end as f64).map_err(unreadable)?;
        let buffer: JsValue = settle(slice.array_buffer()).await.map_err(unreadable)?;
        Ok(Uint8Array::new(&buffer).to_vec())
    }
}
