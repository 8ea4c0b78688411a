//! One file of a model, verified as it arrives. Its start is stored in pieces, so that a download which was
//! stopped, or whose tab was closed, goes on from there.

use brittle_base::data::hub::transport::{self, DownloadError, Sink};
use brittle_base::message::Event;
use brittle_base::model::ModelFile;
use brittle_fetch::Fetch;
use js_sys::{Array, Date, Reflect, Uint8Array};
use wasm_bindgen::JsValue;
use web_sys::{Blob, Cache};

use crate::store::{cached, hash, keep, open_cache};
use crate::{Failure, describe, post, settle};

const REPORT_EVERY_MS: f64 = 150.0;
/// The browser cache with the pieces of the last unfinished file.
const UNFINISHED: &str = "brittle-unfinished";
/// A piece is an eighth of its file, within these bounds.
const PIECE_BYTES: [u64; 2] = [16 << 10, 8 << 20];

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
    let cache = open_cache(UNFINISHED).await;
    let mut partial = Partial { file, cache, pieces: Array::new(), in_pieces: 0, rest: Vec::new(), progress };
    partial.recall().await;
    let hasher = hash(file, &partial.joined()?).await.map_err(|error| describe(&error))?;
    let fetch = Fetch { on_wait: &|seconds, _| post(&Event::Retrying(seconds)) };
    transport::download(&fetch, url, file, hasher, &mut partial).await.map_err(|error| match error {
        DownloadError::Unfinished { cause, .. } => {
            format!("The download of {} failed: {cause}. Check the connection and try again.", file.name)
        }
        DownloadError::Bad(bad) => bad.to_string(),
    })?;
    let whole = partial.joined()?;
    partial.drop_stored(|_| true).await;
    Ok(whole)
}

/// The start of a file. Its pieces are blobs, which the browser can page out.
struct Partial<'a> {
    file: &'a ModelFile,
    cache: Option<Cache>,
    pieces: Array,
    /// Their bytes.
    in_pieces: u64,
    /// What has come since the last of them.
    rest: Vec<u8>,
    progress: &'a mut Progress,
}

impl Partial<'_> {
    /// The key of the next piece.
    fn key(&self) -> String {
        format!("{}/{}", self.file.cache_key(), self.in_pieces)
    }

    fn push(&mut self, piece: &Blob) {
        self.pieces.push(piece);
        self.in_pieces += piece.size() as u64;
    }

    /// Takes what an earlier download stored of this file, and drops what any left of another.
    async fn recall(&mut self) {
        let key = self.file.cache_key();
        self.drop_stored(|url| !url.contains(&key)).await;
        while let Some(piece) = self.stored_piece().await {
            self.push(&piece);
        }
        self.progress.advance(self.in_pieces);
    }

    /// A copy of the next piece, which stays readable if another tab drops the stored one.
    async fn stored_piece(&self) -> Option<Blob> {
        let stored = cached(self.cache.as_ref(), &self.key()).await.filter(|piece| piece.size() > 0.0)?;
        Blob::new_with_buffer_source_sequence(&Array::of1(&settle(stored.array_buffer()).await.ok()?)).ok()
    }

    /// Where this fails, the next download does it.
    async fn drop_stored(&self, is_unwanted: impl Fn(&str) -> bool) -> Option<()> {
        let cache = self.cache.as_ref()?;
        for request in settle::<Array>(cache.keys()).await.ok()? {
            let url = Reflect::get(&request, &"url".into()).ok()?.as_string()?;
            if is_unwanted(&url) {
                settle::<JsValue>(cache.delete_with_str(&url)).await.ok()?;
            }
        }
        Some(())
    }

    fn rest(&self) -> Array {
        Array::of1(&Uint8Array::from(&self.rest[..]))
    }

    fn joined(&self) -> Result<Blob, String> {
        Blob::new_with_blob_sequence(&self.pieces.concat(&self.rest())).map_err(|error| describe(&error))
    }
}

impl Sink for Partial<'_> {
    async fn append(&mut self, bytes: &[u8]) -> Result<(), String> {
        self.rest.extend_from_slice(bytes);
        self.progress.advance(bytes.len() as u64);
        if self.rest.len() as u64 >= (self.file.size / 8).clamp(PIECE_BYTES[0], PIECE_BYTES[1]) {
            let piece = Blob::new_with_u8_array_sequence(&self.rest()).map_err(|error| describe(&error))?;
            // Without room for it, the download goes on all the same.
            keep(self.cache.as_ref(), &self.key(), &piece).await;
            self.push(&piece);
            self.rest.clear();
        }
        Ok(())
    }

    async fn clear(&mut self) -> Result<(), String> {
        self.progress.done -= self.in_pieces + self.rest.len() as u64;
        (self.pieces, self.in_pieces, self.rest) = (Array::new(), 0, Vec::new());
        self.drop_stored(|_| true).await;
        Ok(())
    }
}
