//! Rounds a layer's inputs to seven bits. Links with integer arithmetic depend on every bit of this.

use super::product::TILE_ROWS;
use crate::format::{GROUP, ROUND};

/// The largest level. With an eighth bit, the dot products of some processors would saturate.
const TOP_LEVEL: f32 = 127.0;
/// A narrower range counts as this, so that no step is zero or subnormal.
const MIN_RANGE: f32 = 1e-20;

/// Consecutive values of one row. Each stands for `(level − zero_level) · step`.
#[derive(Clone, Copy, Default)]
pub(crate) struct RoundedGroup {
    /// Four levels to a word, the first in the lowest byte.
    pub levels: [i32; GROUP / 4],
    pub zero_level: i32,
    /// It is NaN if any value is not finite, so that a fault shows in the results.
    pub step: f32,
}

impl RoundedGroup {
    /// Spreads the levels evenly from the least value to the greatest. One of them is exactly zero.
    #[inline(always)]
    pub fn new(values: &[f32; GROUP]) -> Self {
        let least = fold(values, |a, b| if b < a { b } else { a });
        let greatest = fold(values, |a, b| if a < b { b } else { a });
        let range = (greatest - least).max(MIN_RANGE);
        let steps_per_unit = TOP_LEVEL / range;
        let zero = -least * steps_per_unit + ROUND;
        let mut bytes = [0; GROUP];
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
fn fold(values: &[f32; GROUP], pick: impl Fn(f32, f32) -> f32) -> f32 {
    let mut lanes = [0.0; 4];
    for four in values.as_chunks::<4>().0 {
        lanes = std::array::from_fn(|lane| pick(lanes[lane], four[lane]));
    }
    pick(pick(lanes[0], lanes[2]), pick(lanes[1], lanes[3]))
}

/// Rounded rows, in the order in which the product reads them: for each tile of rows, all of its groups.
pub(crate) struct RoundedRows {
    row_groups: usize,
    tiles: Vec<[RoundedGroup; TILE_ROWS]>,
}

impl RoundedRows {
    pub fn zeros(rows: usize, depth: usize) -> Self {
        let row_groups = depth.div_ceil(GROUP);
        let tiles = vec![[RoundedGroup::default(); TILE_ROWS]; rows.div_ceil(TILE_ROWS) * row_groups];
        Self { row_groups, tiles }
    }

    /// Rounds rows of `depth` values.
    #[inline(never)]
    pub fn of(x: &[f32], depth: usize) -> Self {
        let mut rounded = Self::zeros(x.len() / depth, depth);
        for (index, row) in x.chunks(depth).enumerate() {
            let (whole, rest) = row.as_chunks();
            let mut padded = [0.0; GROUP];
            padded[..rest.len()].copy_from_slice(rest);
            for (group, slots) in rounded.tile_of(index).iter_mut().enumerate() {
                slots[index % TILE_ROWS] = RoundedGroup::new(whole.get(group).unwrap_or(&padded));
            }
        }
        rounded
    }

    /// Sets consecutive groups of one row, from its group `first`.
    #[inline(always)]
    pub fn set(&mut self, row: usize, first: usize, groups: &[RoundedGroup]) {
        let tile = &mut self.tile_of(row)[first..];
        tile.iter_mut().zip(groups).for_each(|(slots, group)| slots[row % TILE_ROWS] = *group);
    }

    #[inline(always)]
    fn tile_of(&mut self, row: usize) -> &mut [[RoundedGroup; TILE_ROWS]] {
        &mut self.tiles[row / TILE_ROWS * self.row_groups..][..self.row_groups]
    }

    pub(super) fn tiles(&self) -> &[[RoundedGroup; TILE_ROWS]] {
        &self.tiles
    }
}
