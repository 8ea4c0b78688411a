//! The product of rounded inputs with one panel of 8-bit weights.

#![allow(clippy::needless_range_loop, reason = "fixed ranges unroll, which keeps the sums in registers")]

use super::activations::{RoundedGroup, TILE_ROWS};
use super::blocks::WeightBlock;
use crate::format::GROUP;
use crate::simd::{Kernel, PANEL, Simd};

/// Sets each row of `out` to the dot products of that row of `inputs` with the panel's outputs.
pub(super) struct PanelProduct<'a> {
    /// For each tile of rows in turn, all of its groups.
    pub inputs: &'a [[RoundedGroup; TILE_ROWS]],
    pub panel: &'a [WeightBlock],
    pub out: &'a mut [[f32; PANEL]],
}

impl Kernel for PanelProduct<'_> {
    #[inline(always)]
    fn run<S: Simd>(&mut self, simd: S) {
        for (inputs, out) in self.inputs.chunks(self.panel.len()).zip(self.out.chunks_mut(TILE_ROWS)) {
            for part in 0..PANEL / (2 * S::LANES) {
                let first = part * 2 * S::LANES;
                match out.len() {
                    1 => tile::<S, 1>(simd, inputs, self.panel, first, out),
                    2 => tile::<S, 2>(simd, inputs, self.panel, first, out),
                    _ => tile::<S, TILE_ROWS>(simd, inputs, self.panel, first, out),
                }
            }
        }
    }
}

/// Sets two vectors of outputs, from the panel's `first`, in up to `ROWS` rows.
#[inline(always)]
fn tile<S: Simd, const ROWS: usize>(
    simd: S,
    inputs: &[[RoundedGroup; TILE_ROWS]],
    panel: &[WeightBlock],
    first: usize,
    out: &mut [[f32; PANEL]],
) {
    assert!(first <= PANEL - 2 * S::LANES);
    let starts = [first, first + S::LANES];
    // If it knows this count, the compiler reorders a group's steps until they no longer fit V8's registers.
    let words = std::hint::black_box(GROUP / 4);
    let mut totals = [[simd.splat(0.0); 2]; ROWS];
    for (groups, block) in inputs.iter().zip(panel) {
        let mut sums = [[simd.splat_integer(0); 2]; ROWS];
        for row in 0..ROWS {
            let zero_level = simd.splat_integer(groups[row].zero_level);
            for side in 0..2 {
                let negated_sums = simd.load_integers(&block.negated_sums[starts[side]..]);
                sums[row][side] = simd.multiply_small(negated_sums, zero_level);
            }
        }
        for (word, weights) in block.weights.iter().enumerate().take(words) {
            let left = simd.load_integers(&weights[starts[0]..]);
            let right = simd.load_integers(&weights[starts[1]..]);
            for row in 0..ROWS {
                let levels = simd.splat_integer(groups[row].levels[word]);
                sums[row][0] = simd.add_dots(sums[row][0], left, levels);
                sums[row][1] = simd.add_dots(sums[row][1], right, levels);
            }
        }
        for row in 0..ROWS {
            let step = simd.splat(groups[row].step);
            for side in 0..2 {
                let scale = simd.multiply(simd.load(&block.scales[starts[side]..]), step);
                let product = simd.multiply(simd.to_floats(sums[row][side]), scale);
                totals[row][side] = simd.add(totals[row][side], product);
            }
        }
    }
    for row in 0..ROWS {
        if let Some(out) = out.get_mut(row) {
            simd.store(totals[row][0], &mut out[starts[0]..]);
            simd.store(totals[row][1], &mut out[starts[1]..]);
        }
    }
}
