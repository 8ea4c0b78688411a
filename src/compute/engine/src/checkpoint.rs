//! Reads a checkpoint's safetensors files one tensor at a time.

use std::collections::{BTreeMap, BTreeSet};

use brittle_base::format::quote;
use brittle_base::model::{Precision, WEIGHTS, WEIGHTS_INDEX, is_shard};
use brittle_cpu::checkpoint::{HEAD, float_format, is_transposed, packed_format, upright};
use brittle_cpu::{Format, Matrix};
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
        Ok(Self { files, shards, precision, device, tunable_norms })
    }

    /// The same weights, for layers that multiply in `f32` at any precision.
    pub fn without_integer_arithmetic(&self) -> Self {
        Self { shards: self.shards.clone(), precision: self.precision.of_weights(), ..*self }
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
        let (format, expected) = match (float_format(info.dtype), info.dtype, self.precision.of_weights()) {
            (Some(format), ..) if is_transposed(name) => (format, vec![columns, shape[0]]),
            (Some(format), ..) => (format, shape.to_vec()),
            // A matrix that `brittle_cpu::checkpoint::pack` has written.
            (None, Dtype::U8, Precision::Int8) if shape.len() == 2 => {
                (Format::Int8, vec![shape[0], Format::Int8.row_bytes(columns)])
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
        if format == Format::Int8 {
            return Ok(Matrix::new(format, columns, bytes));
        }
        let stored = upright(name, Matrix::new(format, expected[expected.len() - 1], bytes));
        Ok(match self.precision {
            Precision::Fast | Precision::Int8 => {
                stored.convert(packed_format(name, shape.len(), format, self.has_head()))
            }
            Precision::Exact => stored,
        })
    }

    /// A layer of this checkpoint's weights, with the arithmetic that its precision asks for.
    pub fn layer(&self, matrix: Matrix) -> Linear {
        if self.precision == Precision::Fast && matrix.format() == Format::Int8 {
            Linear::integer(matrix, self.device)
        } else {
            Linear::new(matrix, self.device)
        }
    }
}
