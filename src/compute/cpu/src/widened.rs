//! A layer in `f32` arithmetic, whatever format its weights are kept in.

use std::ops::Range;

use crate::memory::Scratch;
use crate::product::{self, Strided};
use crate::{Weights, threads};

/// How many weights are widened at a time: they stay in the second-level cache while every row of
/// the input passes over them.
const BLOCK_VALUES: usize = 32_768;

/// Adds `x · weightsᵀ` to `out`. `groups` is as for [`linear`](crate::linear).
pub(crate) fn add_product(x: &[f32], weights: &Weights, groups: usize, out: &mut [f32]) {
    let [outputs, depth] = weights.shape();
    let per_group = outputs / groups;
    let rows = out.len() / outputs;
    threads::share_outputs(weights.shape(), out, |columns: Range<usize>, out| {
        // A multiple of the product's tile, so that no tile is part empty.
        let block_rows = (BLOCK_VALUES / depth).next_multiple_of(6).max(6);
        let (mut stored, mut widened) = (Scratch::default(), Scratch::default());
        let block: &mut [f32] = bytemuck::cast_slice_mut(widened.bytes(4 * block_rows * depth));
        let mut first = columns.start;
        while first < columns.end {
            let group = first / per_group;
            let end = (first + block_rows).min((group + 1) * per_group).min(columns.end);
            weights.widen(first..end, block, &mut stored);
            product::add_product(
                Strided { values: &x[group * depth..], rows, stride: groups * depth },
                Strided { values: block, rows: end - first, stride: depth },
                depth,
                &mut out[first - columns.start..],
                columns.len(),
            );
            first = end;
        }
    });
}
