//! Rounds a layer's inputs to seven bits. Links with integer arithmetic depend on every bit of this.

use std::array::from_fn;

use bytemuck::cast;
use wide::{f32x4, i32x4};

use crate::format::{GROUP, ROUND};

/// The product takes this many rows at a time, with two vectors of outputs. Its sums and operands must fit
/// the 14 vector registers that V8 has free on x86.
pub(crate) const TILE_ROWS: usize = 4;
/// The largest level. With an eighth bit, the dot products of some processors would saturate.
const TOP_LEVEL: f32 = 127.0;
/// A narrower range counts as this, so that no step is zero or subnormal.
const MIN_RANGE: f32 = 1e-20;

/// Consecutive values of one row. Each stands for `(level − zero_level) · step`.
#[derive(Clone, Copy, Default)]
pub(crate) struct RoundedGroup {
    /// As [`words_of`] lays them out.
    pub levels: [i32; GROUP / 4],
    pub zero_level: i32,
    /// It is NaN if any value is not finite, so that a fault shows in the results.
    pub step: f32,
}

impl RoundedGroup {
    /// Spreads the levels evenly from the least value to the greatest. One of them is exactly zero.
    #[inline(always)]
    pub fn new(values: &[f32; GROUP]) -> Self {
        let vectors: [f32x4; GROUP / 4] = cast(*values);
        // Zero times a value is zero, unless the value is not finite.
        let [mut least, mut greatest, mut faults] = [f32x4::ZERO; 3];
        for vector in vectors {
            least = least.fast_min(vector);
            greatest = greatest.fast_max(vector);
            faults += vector * f32x4::ZERO;
        }
        let least = fold(least, f32x4::fast_min);
        let greatest = fold(greatest, f32x4::fast_max);
        let range = greatest - least;
        let range = if range < MIN_RANGE { MIN_RANGE } else { range };
        let steps_per_unit = TOP_LEVEL / range;
        let zero = -least * steps_per_unit + ROUND;
        let levels = from_fn(|index| {
            let level = vectors[index] * f32x4::splat(steps_per_unit) + f32x4::splat(zero);
            // Rounding both `zero` and the value upwards can give one level too many.
            let level = level.fast_min(f32x4::splat(ROUND + TOP_LEVEL)).fast_max(f32x4::splat(ROUND));
            cast::<_, i32x4>(level) & i32x4::splat(127)
        });
        Self {
            levels: words_of(levels),
            zero_level: (zero.to_bits() & 127).cast_signed(),
            step: range / TOP_LEVEL + fold(faults, |a, b| a + b),
        }
    }
}

/// Puts a group's bytes four to a word, from a byte in each lane. A word gets the same lane of four vectors,
/// so that no lanes are shuffled. Weights lie in the same order.
#[inline(always)]
pub(super) fn words_of(bytes: [i32x4; GROUP / 4]) -> [i32; GROUP / 4] {
    cast(
        [0, 4].map(|first| {
            bytes[first] | bytes[first + 1] << 8 | bytes[first + 2] << 16 | bytes[first + 3] << 24
        }),
    )
}

/// Joins the lanes. It stays in vectors, since in wasm the least of two floats is a branch that often misses.
#[inline(always)]
fn fold(vector: f32x4, join: impl Fn(f32x4, f32x4) -> f32x4) -> f32 {
    let [a, b, c, d] = vector.to_array();
    let halves = join(vector, f32x4::from([c, d, a, b]));
    let [a, b, c, d] = halves.to_array();
    join(halves, f32x4::from([b, a, d, c])).to_array()[0]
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
