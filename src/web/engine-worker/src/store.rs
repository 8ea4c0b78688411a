//! A model's files as blobs, from the browser's cache or else downloaded.

use std::collections::HashMap;
use std::ops::Range;

use brittle_base::message::Event;
use brittle_base::model::{BROWSER_CACHE, FileHasher, ModelCard, ModelFile};
use brittle_engine::files::ModelFiles;
use brittle_engine::{Error, Result};
use js_sys::{Array, Uint8Array};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Blob, Cache, Response, Url};

use crate::download::{Progress, download};
use crate::{Failure, describe, post, scope, settle};

/// How much of a stored file is in memory while it is hashed.
const SLICE_BYTES: usize = 4 << 20;

/// Blobs live outside the wasm's memory, which so never holds a whole file of weights.
pub struct Blobs(HashMap<String, Blob>);

impl Blobs {
    /// Gets every file of `card`, those that are not cached or are damaged from the folder at `url`.
    pub async fn get(card: &ModelCard, url: &str) -> Result<Self, Failure> {
        let cache = open_cache(BROWSER_CACHE).await;
        let mut found = Vec::new();
        for file in &card.files {
            found.push((file, verified(cache.as_ref(), file).await));
        }
        let missing = found.iter().filter(|(_, blob)| blob.is_none());
        let mut progress = Progress::new(missing.map(|(file, _)| file.size).sum());
        let mut parts: HashMap<&str, Array> = HashMap::new();
        for (file, blob) in found {
            let blob = match blob {
                Some(blob) => blob,
                None => {
                    let blob = download(&format!("{url}/{}", file.name), file, &mut progress).await?;
                    if keep(cache.as_ref(), &file.cache_key(), &blob).await.is_some() {
                        // The stored copy is on disk, which frees the memory of this one.
                        cached(cache.as_ref(), &file.cache_key()).await.unwrap_or(blob)
                    } else {
                        post(&Event::Uncached);
                        blob
                    }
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
pub async fn open_cache(name: &str) -> Option<Cache> {
    let caches = scope().caches().ok().filter(|caches| !caches.is_undefined())?;
    settle(caches.open(name)).await.ok()
}

pub async fn cached(cache: Option<&Cache>, key: &str) -> Option<Blob> {
    let found: JsValue = settle(cache?.match_with_str(key)).await.ok()?;
    settle(found.dyn_into::<Response>().ok()?.blob().ok()?).await.ok()
}

pub async fn keep(cache: Option<&Cache>, key: &str, blob: &Blob) -> Option<JsValue> {
    let response = Response::new_with_opt_blob(Some(blob)).ok()?;
    settle(cache?.put_with_str(key, &response)).await.ok()
}

/// The cached copy of a file, unless it is damaged.
async fn verified(cache: Option<&Cache>, file: &ModelFile) -> Option<Blob> {
    let blob = cached(cache, &file.cache_key()).await?;
    hash(file, &blob).await.ok()?.verify(file).is_ok().then_some(blob)
}

/// A hasher for `file` that has taken the bytes of `blob`.
pub async fn hash(file: &ModelFile, blob: &Blob) -> Result<FileHasher, JsValue> {
    let mut hasher = FileHasher::expecting(file);
    for start in (0..blob.size() as u64).step_by(SLICE_BYTES) {
        hasher.update(&bytes(blob, start..start + SLICE_BYTES as u64).await?);
    }
    Ok(hasher)
}

async fn bytes(blob: &Blob, range: Range<u64>) -> Result<Vec<u8>, JsValue> {
    let slice = blob.slice_with_f64_and_f64(range.start as f64, range.end as f64)?;
    Ok(Uint8Array::new(&settle::<JsValue>(slice.array_buffer()).await?).to_vec())
}

impl ModelFiles for Blobs {
    fn size(&self, name: &str) -> Option<u64> {
        Some(self.0.get(name)?.size() as u64)
    }

    async fn read(&self, name: &str, range: Range<u64>) -> Result<Vec<u8>> {
        let blob = self.0.get(name).ok_or_else(|| Error::file(name, "the file is missing"))?;
        bytes(blob, range).await.map_err(|error| Error::file(name, describe(&error)))
    }
}
