//! Reads a safetensors file one tensor at a time.

use brittle_core::model::{Precision, WEIGHTS};
use brittle_cpu::checkpoint::{HEAD, float_format, packed_format};
use brittle_cpu::{Format, Matrix};
use burn::tensor::Device;
use safetensors::Dtype;
use safetensors::tensor::Metadata;

use crate::files::{Files, required_size};
use crate::{Error, Result};

/// The format's own limit on its header.
const MAX_HEADER_BYTES: u64 = 100_000_000;

/// A checkpoint, and the device that its tensors go to.
pub(crate) struct Weights<'a, F> {
    files: &'a F,
    header: Metadata,
    data_start: u64,
    precision: Precision,
    pub device: &'a Device,
}

impl<'a, F: Files> Weights<'a, F> {
    pub async fn open(files: &'a F, precision: Precision, device: &'a Device) -> Result<Self> {
        let size = required_size(files, WEIGHTS)?;
        let prefix = files.read(WEIGHTS, 0..size.min(8)).await?;
        let length = prefix.try_into().map(u64::from_le_bytes).ok();
        let length = length.filter(|&length| length <= MAX_HEADER_BYTES && 8 + length <= size);
        let data_start = 8 + length.ok_or_else(|| Error::file(WEIGHTS, "it is not a safetensors file"))?;
        let header = files.read(WEIGHTS, 8..data_start).await?;
        let header: Metadata =
            serde_json::from_slice(&header).map_err(|error| Error::file(WEIGHTS, error))?;
        if header.data_len() as u64 > size - data_start {
            return Err(Error::file(WEIGHTS, "it is cut short"));
        }
        Ok(Self { files, header, data_start, precision, device })
    }

    /// Whether the checkpoint has an output layer apart from its embedding.
    pub fn has_head(&self) -> bool {
        self.header.info(HEAD).is_some()
    }

    /// The weight of a layer, at the precision asked for. A vector is one row.
    pub async fn matrix(&self, layer: &str, shape: &[usize]) -> Result<Matrix> {
        let (name, columns) = (format!("{layer}.weight"), shape[shape.len() - 1]);
        let info = self
            .header
            .info(&name)
            .ok_or_else(|| Error::file(WEIGHTS, format!("it has no tensor {name}")))?;
        let (format, expected) = match (float_format(info.dtype), info.dtype, self.precision) {
            (Some(format), ..) => (format, shape.to_vec()),
            (None, Dtype::U8, Precision::Int8) if shape.len() == 2 => {
                (Format::Int8, vec![shape[0], Format::Int8.row_bytes(columns)])
            }
            (None, dtype, _) => {
                return Err(Error::Unsupported(format!(
                    "{name} is stored as {dtype}, not as F32, F16 or BF16"
                )));
            }
        };
        if info.shape != expected {
            let cause =
                format!("{name} has the shape {:?}, but config.json implies {expected:?}", info.shape);
            return Err(Error::file(WEIGHTS, cause));
        }
        let (start, end) = info.data_offsets;
        let range = self.data_start + start as u64..self.data_start + end as u64;
        let stored = Matrix::new(format, columns, self.files.read(WEIGHTS, range).await?);
        Ok(match self.precision {
            Precision::Int8 => stored.convert(packed_format(&name, shape.len(), format, self.has_head())),
            Precision::Exact => stored,
        })
    }
}
