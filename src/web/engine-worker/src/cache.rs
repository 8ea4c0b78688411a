//! Blobs that the browser keeps between visits.

use brittle_fetch::scope;
use js_sys::{Array, Reflect};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Blob, Cache, Response};

use crate::browser::settle;

/// One of the browser's caches. On a plain-HTTP host other than localhost, or where storage is blocked, there
/// is none, and this behaves as a cache that keeps nothing.
pub struct BlobCache(Option<Cache>);

impl BlobCache {
    pub async fn open(name: &str) -> Self {
        match scope().caches() {
            Ok(caches) if !caches.is_undefined() => Self(settle(caches.open(name)).await.ok()),
            _ => Self(None),
        }
    }

    pub async fn get(&self, key: &str) -> Option<Blob> {
        let entry: JsValue = settle(self.0.as_ref()?.match_with_str(key)).await.ok()?;
        settle(entry.dyn_into::<Response>().ok()?.blob().ok()?).await.ok()
    }

    /// Returns whether the browser stored the blob.
    pub async fn put(&self, key: &str, blob: &Blob) -> bool {
        let (Some(cache), Ok(response)) = (&self.0, Response::new_with_opt_blob(Some(blob))) else {
            return false;
        };
        settle::<JsValue>(cache.put_with_str(key, &response)).await.is_ok()
    }

    /// Deletes entries by their URLs. It gives up, with `None`, at the first failure.
    pub async fn delete_where(&self, is_unwanted: impl Fn(&str) -> bool) -> Option<()> {
        let cache = self.0.as_ref()?;
        for request in settle::<Array>(cache.keys()).await.ok()? {
            let url = Reflect::get(&request, &"url".into()).ok()?.as_string()?;
            if is_unwanted(&url) {
                settle::<JsValue>(cache.delete_with_str(&url)).await.ok()?;
            }
        }
        Some(())
    }
}
