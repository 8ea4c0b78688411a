//! Reads a checkpoint's safetensors files one tensor at a time.

use std::collections::{BTreeMap, BTreeSet};

use brittle_base::format::quote;
use brittle_base::model::{Precision, WEIGHTS, WEIGHTS_INDEX, is_shard};
use brittle_cpu::checkpoint::{HEAD, float_format, is_transposed, packed_format, upright};
use brittle_cpu::{Format, Matrix, Weights};
use brittle_tensors::kernels::Linear;
use burn::tensor::Device;
use safetensors::Dtype;
use safetensors::tensor::{Metadata, TensorInfo};
use serde::Deserialize;

use crate::files::{ModelFiles, read_json, required_size};
use crate::tunable_norm::TunableNorms;
use crate::{Error, Result};

/// A safetensors file starts with its header's length, in this many bytes.
const LENGTH_BYTES: u64 = 8;
/// The format's own limit on its header.
const MAX_HEADER_BYTES: u64 = 100_000_000;

/// A model's stored weights, and how they are to be loaded.
pub(crate) struct Checkpoint<'a, F> {
    files: &'a F,
    shards: Vec<Shard>,
    pub precision: Precision,
    /// Whether quantized layers multiply in integers.
    pub has_integers: bool,
    pub device: &'a Device,
    /// Where normalisation layers register themselves, if the model is loaded for tuning.
    pub tunable_norms: Option<&'a TunableNorms>,
}

/// One safetensors file.
#[derive(Clone)]
struct Shard {
    name: String,
    header: Metadata,
    data_start: u64,
}

/// Which file holds each tensor.
#[derive(Deserialize)]
struct ShardIndex {
    weight_map: BTreeMap<String, String>,
}

impl Shard {
    async fn open(files: &impl ModelFiles, name: String) -> Result<Self> {
        let size = required_size(files, &name)?;
        let prefix = files.read(&name, 0..size.min(LENGTH_BYTES)).await?;
        let header_bytes = prefix
            .try_into()
            .map(u64::from_le_bytes)
            .ok()
            .filter(|&length| length <= MAX_HEADER_BYTES && LENGTH_BYTES + length <= size)
            .ok_or_else(|| Error::file(&name, "it is not a safetensors file"))?;
        let data_start = LENGTH_BYTES + header_bytes;
        let header = files.read(&name, LENGTH_BYTES..data_start).await?;
        let header: Metadata = serde_json::from_slice(&header).map_err(|error| Error::file(&name, error))?;
        if header.data_len() as u64 > size - data_start {
            return Err(Error::file(&name, "it is cut short"));
        }
        Ok(Self { name, header, data_start })
    }
}

impl<'a, F: ModelFiles> Checkpoint<'a, F> {
    pub async fn open(
        files: &'a F,
        precision: Precision,
        device: &'a Device,
        tunable_norms: Option<&'a TunableNorms>,
    ) -> Result<Self> {
        let mut names = BTreeSet::from([WEIGHTS.to_owned()]);
        if files.size(WEIGHTS).is_none() && files.size(WEIGHTS_INDEX).is_some() {
            names = read_json::<ShardIndex>(files, WEIGHTS_INDEX).await?.weight_map.into_values().collect();
            if let Some(name) = names.iter().find(|name| !is_shard(name)) {
                let cause = format!("{} is not the name of a shard", quote(name));
                return Err(Error::file(WEIGHTS_INDEX, cause));
            }
        }
        let mut shards = Vec::new();
        for name in names {
            shards.push(Shard::open(files, name).await?);
        }
        let has_integers = has_integers(precision, device);
        Ok(Self { files, shards, precision, has_integers, device, tunable_norms })
    }

    /// The same weights, for layers that multiply in `f32` at any precision.
    pub fn without_integer_arithmetic(&self) -> Self {
        Self { shards: self.shards.clone(), has_integers: false, ..*self }
    }

    /// The same weights as they are published.
    pub fn unrounded(&self) -> Self {
        Self { precision: Precision::Exact, ..self.without_integer_arithmetic() }
    }

    fn find(&self, name: &str) -> Option<(&Shard, &TensorInfo)> {
        // The first BERT checkpoints have TensorFlow's names.
        let old =
            name.replace("LayerNorm.weight", "LayerNorm.gamma").replace("LayerNorm.bias", "LayerNorm.beta");
        self.shards
            .iter()
            .find_map(|shard| Some((shard, shard.header.info(name).or_else(|| shard.header.info(&old))?)))
    }

    pub fn has(&self, name: &str) -> bool {
        self.find(name).is_some()
    }

    /// The shape of a tensor, if the checkpoint has it.
    pub fn shape(&self, name: &str) -> Option<&[usize]> {
        Some(&self.find(name)?.1.shape)
    }

    /// Whether the checkpoint has an output layer apart from its embedding.
    pub fn has_head(&self) -> bool {
        self.has(HEAD)
    }

    /// The weight of a layer, at the precision asked for. A vector is one row.
    pub async fn matrix(&self, layer: &str, shape: &[usize]) -> Result<Matrix> {
        self.tensor(&format!("{layer}.weight"), shape).await
    }

    /// The bias of a layer, or no values if it has none.
    pub async fn bias(&self, layer: &str, outputs: usize) -> Result<Vec<f32>> {
        let name = format!("{layer}.bias");
        Ok(if self.has(&name) { self.tensor(&name, &[outputs]).await?.values() } else { Vec::new() })
    }

    /// The tensor with this full name, as rows of its last dimension. `shape` is what the model's
    /// configuration implies, and any other is refused.
    pub async fn tensor(&self, name: &str, shape: &[usize]) -> Result<Matrix> {
        let (shard, info) =
            self.find(name).ok_or_else(|| Error::file(WEIGHTS, format!("it has no tensor {name}")))?;
        let columns = shape[shape.len() - 1];
        let packed = |stored| {
            layer_format(self.precision)
                .map_or(stored, |layers| packed_format(name, shape.len(), stored, self.has_head(), layers))
        };
        let (format, expected) = match (float_format(info.dtype), info.dtype, packed(Format::F16)) {
            (Some(format), ..) if is_transposed(name) => (format, vec![columns, shape[0]]),
            (Some(format), ..) => (format, shape.to_vec()),
            // A matrix that `brittle_cpu::checkpoint::pack` has written.
            (None, Dtype::U8, format) if format.is_quantized() => {
                (format, vec![shape[0], format.row_bytes(columns)])
            }
            (None, dtype, _) => {
                return Err(Error::unsupported(format!(
                    "{name} is stored as {dtype}, not as F32, F16 or BF16"
                )));
            }
        };
        if info.shape != expected {
            let cause =
                format!("{name} has the shape {:?}, but config.json implies {expected:?}", info.shape);
            return Err(Error::file(&shard.name, cause));
        }
        let (start, end) = info.data_offsets;
        let range = shard.data_start + start as u64..shard.data_start + end as u64;
        let bytes = self.files.read(&shard.name, range).await?;
        if format.is_quantized() {
            return Ok(Matrix::new(format, columns, bytes));
        }
        Ok(upright(name, Matrix::new(format, expected[expected.len() - 1], bytes)).convert(packed(format)))
    }

    /// Weights that the model keeps, and multiplies in `f32` if at all. If another engine has shared some
    /// under this `name`, `read` is not called.
    pub async fn keep(&self, name: &str, read: impl AsyncFnOnce() -> Result<Matrix>) -> Result<Weights> {
        self.shared(name, async || Ok(read().await?.into())).await
    }

    /// The weight of a layer, to look rows up in.
    pub async fn table(&self, layer: &str, shape: &[usize]) -> Result<Weights> {
        self.keep(layer, async || self.matrix(layer, shape).await).await
    }

    /// As [`keep`](Self::keep), for a layer with the arithmetic that the precision asks for.
    pub async fn layer(&self, name: &str, read: impl AsyncFnOnce() -> Result<Matrix>) -> Result<Linear> {
        let weights = self.shared(name, async || Ok(layer_weights(read().await?, self.has_integers)));
        Ok(Linear::new(weights.await?, self.device))
    }

    async fn shared(&self, name: &str, load: impl AsyncFnOnce() -> Result<Weights>) -> Result<Weights> {
        // A copy for gradients holds other values under the same names.
        let Some(shared) = self.files.shared_weights().filter(|_| !self.device.is_autodiff()) else {
            return load().await;
        };
        match shared.get(name) {
            Some(weights) => Ok(weights),
            None => Ok(shared.share(name, load().await?)),
        }
    }
}

/// What most of a model's layers are rounded to, if they are.
pub(crate) fn layer_format(precision: Precision) -> Option<Format> {
    match precision {
        Precision::Exact => None,
        Precision::Int8 | Precision::Fast => Some(Format::Int8),
        Precision::Int4 => Some(Format::Int4),
    }
}

pub(crate) fn has_integers(precision: Precision, device: &Device) -> bool {
    precision.rounds_inputs() && Linear::has_integers(device)
}

pub(crate) fn layer_weights(matrix: Matrix, has_integers: bool) -> Weights {
    let is_integer = has_integers && matrix.format().is_quantized();
    let weights = Weights::from(matrix);
    if is_integer { weights.to_integers() } else { weights }
}
