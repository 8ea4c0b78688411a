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

pub(crate) use self::activations::{RoundedGroup, RoundedRows};
use self::blocks::PanelReader;
pub(crate) use self::blocks::{pack, size};
use self::product::PanelProduct;
use crate::simd::{self, PANEL};
use crate::{Weights, threads};

/// How many rows are rounded at a time. They stay in the cache while every panel passes over them.
pub(crate) const BAND_ROWS: usize = 256;

/// Adds `x · weightsᵀ` to `out`.
pub(crate) fn add_product(x: &[f32], weights: &Weights, out: &mut [f32]) {
    let [outputs, depth] = weights.shape();
    // Bands of one size, since a last one of a few rows would read all the weights for little.
    let rows = x.len() / depth;
    let band_rows = rows.div_ceil(rows.div_ceil(BAND_ROWS)).next_multiple_of(product::TILE_ROWS);
    for (x, out) in x.chunks(band_rows * depth).zip(out.chunks_mut(band_rows * outputs)) {
        add_rounded_product(&RoundedRows::of(x, depth), weights, out);
    }
}

/// As [`add_product`], for rows that are rounded already.
pub(crate) fn add_rounded_product(inputs: &RoundedRows, weights: &Weights, out: &mut [f32]) {
    threads::share_outputs(weights.shape(), out, |columns, out| {
        let mut panels = PanelReader::new(weights);
        let mut products = vec![[0.0; PANEL]; out.len() / columns.len()];
        for first in columns.clone().step_by(PANEL) {
            let panel = panels.read(first / PANEL);
            simd::run(&mut PanelProduct { inputs: inputs.tiles(), panel, out: &mut products });
            let start = first - columns.start;
            add_columns(&products, start..columns.len().min(start + PANEL), out);
        }
    });
}

/// Adds the start of each row of `products` to these columns of its row of `out`.
#[inline(never)]
fn add_columns(products: &[[f32; PANEL]], columns: Range<usize>, out: &mut [f32]) {
    let width = out.len() / products.len();
    for (row, products) in out.chunks_exact_mut(width).zip(products) {
        let row = &mut row[columns.clone()];
        // With a known length, the loop is a few vectors and no branch.
        match <&mut [f32; PANEL]>::try_from(&mut *row) {
            Ok(row) => *row = std::array::from_fn(|lane| row[lane] + products[lane]),
            Err(_) => row.iter_mut().zip(products).for_each(|(value, product)| *value += product),
        }
    }
}
