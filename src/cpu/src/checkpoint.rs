//! Which tensors of a checkpoint become 8-bit, and how such a checkpoint is written.
//!
//! A link with 8-bit weights means this recipe, whether the weights were packed for a site or as
//! they load. Another recipe needs another precision.

use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensorError, SafeTensors};

use crate::{Format, Matrix};

/// The output layer, in a checkpoint where it is not the embedding.
pub const HEAD: &str = "lm_head.weight";

/// The format of a tensor with this element type, unless it is not floating-point.
pub fn float_format(dtype: Dtype) -> Option<Format> {
    match dtype {
        Dtype::F32 => Some(Format::F32),
        Dtype::F16 => Some(Format::F16),
        Dtype::BF16 => Some(Format::Bf16),
        _ => None,
    }
}

/// What a tensor is packed to. The output layer keeps 16 bits, since its rounding errors go
/// straight into the scores, and so do the vectors and position biases, which are tiny.
pub fn packed_format(name: &str, rank: usize, stored: Format, has_head: bool) -> Format {
    let is_embedding = name == "shared.weight" || name.ends_with("embed_tokens.weight");
    let is_output = name == HEAD || is_embedding && !has_head;
    match stored {
        _ if rank == 2 && !is_output && !name.contains("relative_attention_bias") => Format::Int8,
        Format::F32 => Format::F16,
        small => small,
    }
}

/// Packs a safetensors file. An 8-bit matrix is written as `U8`, `[rows, bytes of a row]`.
pub fn pack(file: &[u8]) -> Result<Vec<u8>, SafeTensorError> {
    let tensors = SafeTensors::deserialize(file)?;
    let has_head = tensors.tensor(HEAD).is_ok();
    let mut packed = Vec::new();
    for (name, tensor) in tensors.iter() {
        let (mut dtype, mut shape) = (tensor.dtype(), tensor.shape().to_vec());
        let mut bytes = tensor.data().to_vec();
        if let (Some(stored), Some(&columns @ 1..)) = (float_format(dtype), shape.last()) {
            let format = packed_format(name, shape.len(), stored, has_head);
            bytes = Matrix::new(stored, columns, bytes).convert(format).into_bytes();
            match format {
                Format::Int8 => (dtype, shape[1]) = (Dtype::U8, format.row_bytes(columns)),
                Format::F16 => dtype = Dtype::F16,
                Format::F32 | Format::Bf16 => {}
            }
        }
        packed.push((name, dtype, shape, bytes));
    }
    let views = packed
        .iter()
        .map(|(name, dtype, shape, bytes)| Ok((name, TensorView::new(*dtype, shape.clone(), bytes)?)));
    safetensors::serialize(views.collect::<Result<Vec<_>, SafeTensorError>>()?, None)
}
