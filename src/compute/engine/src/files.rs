//! The engine's only way to a model's files.

use std::ops::Range;

use brittle_cpu::Weights;
use serde::de::DeserializeOwned;

use crate::{Error, Result};

/// A model's files, by name. Ranges let the weights load one tensor at a time.
#[allow(async_fn_in_trait, reason = "a browser's futures are not `Send`, and no host needs that")]
pub trait ModelFiles {
    /// The size of a file in bytes, if the model has it.
    fn size(&self, name: &str) -> Option<u64>;

    /// Exactly these bytes of a file.
    async fn read(&self, name: &str, range: Range<u64>) -> Result<Vec<u8>>;

    /// Where the weights are kept once they are loaded, if several engines run the model on the CPU.
    fn shared_weights(&self) -> Option<&dyn SharedWeights> {
        None
    }
}

/// One copy of a model's loaded weights, by name, for all the engines that load it at one precision.
pub trait SharedWeights {
    fn get(&self, name: &str) -> Option<Weights>;

    /// Moves weights to where the other engines find them.
    fn share(&self, name: &str, weights: Weights) -> Weights;
}

pub(crate) fn required_size(files: &impl ModelFiles, name: &str) -> Result<u64> {
    files.size(name).ok_or_else(|| Error::file(name, "the file is missing"))
}

pub(crate) async fn read_whole(files: &impl ModelFiles, name: &str) -> Result<Vec<u8>> {
    files.read(name, 0..required_size(files, name)?).await
}

pub(crate) async fn read_json<T: DeserializeOwned>(files: &impl ModelFiles, name: &str) -> Result<T> {
    serde_json::from_slice(&read_whole(files, name).await?).map_err(|error| Error::file(name, error))
}

pub(crate) async fn read_optional_json<T: DeserializeOwned>(
    files: &impl ModelFiles,
    name: &str,
) -> Result<Option<T>> {
    if files.size(name).is_some() { read_json(files, name).await.map(Some) } else { Ok(None) }
}

pub(crate) async fn read_text(files: &impl ModelFiles, name: &str) -> Result<String> {
    String::from_utf8(read_whole(files, name).await?).map_err(|error| Error::file(name, error))
}

/// A folder on disk.
#[cfg(not(target_family = "wasm"))]
pub struct Folder(pub std::path::PathBuf);

#[cfg(not(target_family = "wasm"))]
impl ModelFiles for Folder {
    fn size(&self, name: &str) -> Option<u64> {
        Some(self.0.join(name).metadata().ok()?.len())
    }

    async fn read(&self, name: &str, range: Range<u64>) -> Result<Vec<u8>> {
        use std::io::{Read, Seek, SeekFrom};

        let unreadable = |error| Error::file(name, error);
        let mut file = std::fs::File::open(self.0.join(name)).map_err(unreadable)?;
        file.seek(SeekFrom::Start(range.start)).map_err(unreadable)?;
        let mut bytes = vec![0; (range.end - range.start) as usize];
        file.read_exact(&mut bytes).map_err(unreadable)?;
        Ok(bytes)
    }
}
