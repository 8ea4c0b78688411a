//! How one row of weights is stored.

use half::{bf16, f16};

/// How many 8-bit weights share a scale.
pub(crate) const INT8_GROUP: usize = 32;

/// A way to store a row of numbers, little-endian. The order is that of `linear.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// IEEE single precision.
    F32,
    /// IEEE half precision.
    F16,
    /// The upper half of an `f32`.
    Bf16,
    /// A signed byte for each value, then an `f16` scale for each 32 values. Zeros pad both parts
    /// to a multiple of four bytes.
    Int8,
}

impl Format {
    pub const ALL: [Self; 4] = [Self::F32, Self::F16, Self::Bf16, Self::Int8];

    /// The size of a row of `columns` values.
    pub fn row_bytes(self, columns: usize) -> usize {
        match self {
            Self::F32 => 4 * columns,
            Self::F16 | Self::Bf16 => 2 * columns,
            Self::Int8 => columns.next_multiple_of(4) + 4 * columns.div_ceil(2 * INT8_GROUP),
        }
    }

    /// Decodes a row.
    #[inline]
    pub(crate) fn widen(self, row: &[u8], values: &mut [f32]) {
        fn each<const N: usize>(row: &[u8], values: &mut [f32], decode: impl Fn([u8; N]) -> f32) {
            values.iter_mut().zip(row.as_chunks().0).for_each(|(value, &bytes)| *value = decode(bytes));
        }
        match self {
            Self::F32 => each(row, values, f32::from_le_bytes),
            Self::F16 => each(row, values, widen_half),
            Self::Bf16 => each(row, values, |[low, high]| f32::from_le_bytes([0, 0, low, high])),
            Self::Int8 => {
                let groups = int8_groups(row, values.len());
                for (values, (integers, scale)) in values.chunks_mut(INT8_GROUP).zip(groups) {
                    each(integers, values, |integer| f32::from(i8::from_le_bytes(integer)) * scale);
                }
            }
        }
    }

    /// Encodes a row, rounding to the nearest value and in a tie to the even one. Links with
    /// 8-bit weights depend on every bit of this.
    pub(crate) fn narrow(self, values: &[f32], row: &mut [u8]) {
        fn each<const N: usize>(values: &[f32], row: &mut [u8], encode: impl Fn(f32) -> [u8; N]) {
            row.as_chunks_mut().0.iter_mut().zip(values).for_each(|(bytes, &value)| *bytes = encode(value));
        }
        match self {
            Self::F32 => each(values, row, f32::to_le_bytes),
            Self::F16 => each(values, row, |value| f16::from_f32(value).to_le_bytes()),
            Self::Bf16 => each(values, row, |value| bf16::from_f32(value).to_le_bytes()),
            Self::Int8 => {
                let (integers, scales) = row.split_at_mut(values.len().next_multiple_of(4));
                let groups = values.chunks(INT8_GROUP).zip(integers.chunks_mut(INT8_GROUP));
                for ((values, integers), stored) in groups.zip(scales.as_chunks_mut().0) {
                    // Compared as bits, a NaN is the largest, and so is not lost.
                    let largest = values.iter().map(|value| value.abs().to_bits()).max().unwrap_or(0);
                    *stored = f16::from_f32(f32::from_bits(largest) / 127.0).to_le_bytes();
                    let scale = widen_half(*stored);
                    each(values, integers, |value| {
                        ((value / scale).round_ties_even().clamp(-127.0, 127.0) as i8).to_le_bytes()
                    });
                }
            }
        }
    }
}

/// The bytes and the scale of each group in a row of the format `Int8`.
#[inline(always)]
pub(crate) fn int8_groups(row: &[u8], columns: usize) -> impl Iterator<Item = (&[u8], f32)> {
    let (integers, scales) = row.split_at(columns.next_multiple_of(4));
    integers.chunks(INT8_GROUP).zip(scales.as_chunks().0.iter().map(|&scale| widen_half(scale)))
}

/// From `f16` to `f32`. Unlike `half`'s conversion it has no branch, so a loop of these is SIMD in wasm.
#[inline(always)]
fn widen_half(bytes: [u8; 2]) -> f32 {
    let bits = u32::from(u16::from_le_bytes(bytes));
    let magnitude = bits & 0x7fff;
    // The exponent's bias grows from 15 to 127. Infinity and NaN must move twice as far, to stay all ones.
    let bias = if magnitude >= 0x7c00 { 224 << 23 } else { 112 << 23 };
    // A subnormal half is its bits times 2⁻²⁴.
    let subnormal = (magnitude as i32 as f32 * (1.0 / 16_777_216.0)).to_bits();
    let unsigned = if magnitude < 0x400 { subnormal } else { (magnitude << 13) + bias };
    f32::from_bits(unsigned | (bits & 0x8000) << 16)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_half_widens_as_the_half_crate_has_it() {
        for bytes in (0..=u16::MAX).map(u16::to_le_bytes) {
            let ours = widen_half(bytes);
            let theirs = f16::from_le_bytes(bytes).to_f32();
            assert!(ours.to_bits() == theirs.to_bits() || ours.is_nan() && theirs.is_nan(), "{bytes:?}");
        }
    }
}
