//! Rounds a layer's inputs to seven bits. Links with the precision `fast` depend on every bit of this.

use crate::format::INT8_GROUP;

/// The largest level. With an eighth bit, the dot products of some processors would saturate.
const TOP_LEVEL: f32 = 127.0;
/// Adding this to a small number rounds it to an integer, which then stands in the lowest bits.
const ROUND: f32 = 12_582_912.0;
/// A narrower range counts as this, so that no step is zero or subnormal.
const MIN_RANGE: f32 = 1e-20;

/// Consecutive values of one row. Each stands for `(level − zero_level) · step`.
#[derive(Clone, Copy, Default)]
pub(super) struct RoundedGroup {
    /// Four levels to a word, the first in the lowest byte.
    pub levels: [i32; INT8_GROUP / 4],
    pub zero_level: i32,
    /// It is NaN if any value is not finite, so that a fault shows in the results.
    pub step: f32,
}

impl RoundedGroup {
    /// Spreads the levels evenly from the least value to the greatest. One of them is exactly zero.
    #[inline(always)]
    pub fn new(values: &[f32; INT8_GROUP]) -> Self {
        let least = fold(values, |a, b| if b < a { b } else { a });
        let greatest = fold(values, |a, b| if a < b { b } else { a });
        let range = (greatest - least).max(MIN_RANGE);
        let steps_per_unit = TOP_LEVEL / range;
        let zero = -least * steps_per_unit + ROUND;
        let mut bytes = [0; INT8_GROUP];
        let mut are_finite = true;
        for (byte, value) in bytes.iter_mut().zip(values) {
            // Rounding both `zero` and the value upwards can give one level too many.
            let level = (value * steps_per_unit + zero).to_bits().min((ROUND + TOP_LEVEL).to_bits());
            *byte = level.max(ROUND.to_bits()) as u8;
            are_finite &= value.abs() < f32::INFINITY;
        }
        let words = bytes.as_chunks().0;
        Self {
            levels: std::array::from_fn(|word| i32::from_le_bytes(words[word])),
            zero_level: (zero.to_bits() & 127).cast_signed(),
            step: if are_finite { range / TOP_LEVEL } else { f32::NAN },
        }
    }
}

/// Folds zero and `values` in four lanes, which the compiler makes one vector.
#[inline(always)]
fn fold(values: &[f32; INT8_GROUP], pick: impl Fn(f32, f32) -> f32) -> f32 {
    let mut lanes = [0.0; 4];
    for four in values.as_chunks::<4>().0 {
        lanes = std::array::from_fn(|lane| pick(lanes[lane], four[lane]));
    }
    pick(pick(lanes[0], lanes[2]), pick(lanes[1], lanes[3]))
}
