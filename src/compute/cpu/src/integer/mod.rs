//! A layer in integer arithmetic: weights of 8 or 4 bits, times inputs that are rounded as they come.
//!
//! Both sides have a scale for each group of 32 values. A group's dot product is exact, and the groups are
//! added in order, so an output depends neither on the processor nor on the other rows.

mod activations;
mod blocks;
mod product;
#[cfg(test)]
mod tests;

use std::ops::Range;

pub(crate) use self::activations::{RoundedGroup, RoundedRows, TILE_ROWS};
use self::blocks::PanelReader;
use self::product::PanelProduct;
use crate::simd::{self, PANEL};
use crate::{Weights, threads};

/// The most rows that are rounded at a time. They stay in the cache while every panel passes over them.
pub(crate) const BAND_ROWS: usize = 256;
/// How many panels' products are gathered before they are added to the output. Its rows lie far apart, and
/// one cache line of each at a time would be slow.
const GATHERED_PANELS: usize = 8;

/// Adds `x · weightsᵀ` to `out`.
pub(crate) fn add_product(inputs: &RoundedRows, weights: &Weights, out: &mut [f32]) {
    threads::share_outputs(weights.shape(), out, |columns, out| {
        let rows = out.len() / columns.len();
        let mut panels = PanelReader::new(weights);
        let mut products = vec![[0.0; PANEL]; rows * GATHERED_PANELS.min(columns.len().div_ceil(PANEL))];
        for start in (0..columns.len()).step_by(GATHERED_PANELS * PANEL) {
            let gathered = start..columns.len().min(start + GATHERED_PANELS * PANEL);
            for (first, out) in gathered.clone().step_by(PANEL).zip(products.chunks_mut(rows)) {
                let panel = panels.read((columns.start + first) / PANEL);
                simd::run(&mut PanelProduct { inputs: inputs.tiles(), panel, out });
            }
            add_columns(&products, gathered, out, columns.len());
        }
    });
}

/// Adds `products`, which are `[panels, rows]`, to these columns of `out`, whose rows have this `width`.
#[inline(never)]
fn add_columns(products: &[[f32; PANEL]], columns: Range<usize>, out: &mut [f32], width: usize) {
    let rows = out.len() / width;
    for (index, row) in out.chunks_exact_mut(width).enumerate() {
        let (whole, rest) = row[columns.clone()].as_chunks_mut::<PANEL>();
        for (panel, values) in whole.iter_mut().enumerate() {
            let products = products[panel * rows + index];
            *values = std::array::from_fn(|lane| values[lane] + products[lane]);
        }
        for (lane, value) in rest.iter_mut().enumerate() {
            *value += products[whole.len() * rows + index][lane];
        }
    }
}
