//! Reads a safetensors file one tensor at a time.

use std::ops::Range;

use brittle_core::model::WEIGHTS;
use burn::tensor::{Device, Tensor, TensorData};
use half::{bf16, f16};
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
    pub device: &'a Device,
}

/// A tensor's elements as the file stores them.
pub(crate) struct Stored {
    bytes: Vec<u8>,
    dtype: Dtype,
}

impl<'a, F: Files> Weights<'a, F> {
    pub async fn open(files: &'a F, device: &'a Device) -> Result<Self> {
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
        Ok(Self { files, header, data_start, device })
    }

    pub fn has(&self, name: &str) -> bool {
        self.header.info(name).is_some()
    }

    pub async fn stored(&self, name: &str, shape: &[usize]) -> Result<Stored> {
        let info =
            self.header.info(name).ok_or_else(|| Error::file(WEIGHTS, format!("it has no tensor {name}")))?;
        if info.shape != shape {
            let got = &info.shape;
            return Err(Error::file(
                WEIGHTS,
                format!("{name} has the shape {got:?}, but config.json implies {shape:?}"),
            ));
        }
        if ![Dtype::F32, Dtype::F16, Dtype::BF16].contains(&info.dtype) {
            return Err(Error::Unsupported(format!(
                "{name} is stored as {}, not as F32, F16 or BF16",
                info.dtype
            )));
        }
        let (start, end) = info.data_offsets;
        let bytes =
            self.files.read(WEIGHTS, self.data_start + start as u64..self.data_start + end as u64).await?;
        Ok(Stored { bytes, dtype: info.dtype })
    }

    /// A tensor on the device, widened to f32: T5's activations overflow f16.
    pub async fn tensor<const D: usize>(&self, name: &str, shape: [usize; D]) -> Result<Tensor<D>> {
        let values = self.stored(name, &shape).await?.widen(0..shape.iter().product());
        Ok(upload(values, shape, self.device))
    }
}

impl Stored {
    /// These elements as f32.
    pub fn widen(&self, elements: Range<usize>) -> Vec<f32> {
        let width = self.dtype.bitsize() / 8;
        let bytes = &self.bytes[elements.start * width..elements.end * width];
        match self.dtype {
            Dtype::F16 => {
                bytes.as_chunks().0.iter().map(|&value| f16::from_le_bytes(value).to_f32()).collect()
            }
            Dtype::BF16 => {
                bytes.as_chunks().0.iter().map(|&value| bf16::from_le_bytes(value).to_f32()).collect()
            }
            _ => bytes.as_chunks().0.iter().map(|&value| f32::from_le_bytes(value)).collect(),
        }
    }
}

/// Puts row-major values on a device.
pub(crate) fn upload<const D: usize>(values: Vec<f32>, shape: [usize; D], device: &Device) -> Tensor<D> {
    Tensor::from_data(TensorData::new(values, shape), device)
}
