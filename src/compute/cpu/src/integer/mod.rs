//! A layer in integer arithmetic: 8-bit weights, times inputs that are rounded as they come.
//!
//! Both sides have a scale for each group of 32 values. A group's dot product is exact, and the groups are
//! added in order, so an output depends neither on the processor nor on the other rows.

mod activations;
mod product;
#[cfg(test)]
mod tests;

use std::ops::Range;

use self::activations::RoundedGroup;
use self::product::{PanelProduct, TILE_ROWS, WeightBlock};
use crate::format::{INT8_GROUP, int8_groups};
use crate::linear::{MIN_ROWS_PER_THREAD, Weights};
use crate::simd::{self, PANEL};
use crate::{Format, Matrix, threads};

/// How many rows are rounded at a time. They stay in the second-level cache while every panel passes over
/// them.
const BAND_ROWS: usize = 96;
/// Fewer weights than these are read sooner than another thread wakes.
const MIN_BLOCKS_TO_SHARE: usize = 256;

/// 8-bit weights, in the order in which the integer product reads them.
pub struct IntegerMatrix {
    shape: [usize; 2],
    /// Each panel in turn. Zeros fill up the last panel, and the last group of each row.
    blocks: Vec<WeightBlock>,
}

impl IntegerMatrix {
    /// # Panics
    /// Unless the matrix has the format `Int8`.
    pub fn new(matrix: &Matrix) -> Self {
        assert_eq!(matrix.format(), Format::Int8);
        let shape @ [outputs, depth] = matrix.shape();
        let panel_blocks = depth.div_ceil(INT8_GROUP);
        let mut blocks = vec![WeightBlock::default(); outputs.div_ceil(PANEL) * panel_blocks];
        for (output, row) in matrix.rows().enumerate() {
            let panel = &mut blocks[output / PANEL * panel_blocks..];
            let lane = output % PANEL;
            for (block, (bytes, scale)) in panel.iter_mut().zip(int8_groups(row, depth)) {
                for (words, &four) in block.weights.iter_mut().zip(bytes.as_chunks().0) {
                    words[lane] = i32::from_le_bytes(four);
                }
                block.negated_sums[lane] = bytes.iter().map(|byte| -i32::from(byte.cast_signed())).sum();
                block.scales[lane] = scale;
            }
        }
        Self { shape, blocks }
    }

    /// Adds the products of some rounded rows with these weights to as many rows of `out`.
    fn add_band(&self, inputs: &[[RoundedGroup; TILE_ROWS]], out: &mut [f32]) {
        let [outputs, depth] = self.shape;
        let rows = out.len() / outputs;
        let panel_blocks = depth.div_ceil(INT8_GROUP);
        let panel_columns = (0..outputs).step_by(PANEL).map(|first| first..outputs.min(first + PANEL));
        if rows > MIN_ROWS_PER_THREAD || self.blocks.len() < MIN_BLOCKS_TO_SHARE {
            let mut products = vec![[0.0; PANEL]; rows];
            for (panel, columns) in self.blocks.chunks(panel_blocks).zip(panel_columns) {
                simd::run(&mut PanelProduct { inputs, panel, out: &mut products });
                add_columns(&products, columns, out);
            }
            return;
        }
        // There are too few rows to share between threads, as when a model writes, so they share the panels.
        let mut products = vec![[0.0; PANEL]; panel_columns.len() * rows];
        let share = panel_columns.len().div_ceil(threads::count());
        let parts = self.blocks.chunks(share * panel_blocks).zip(products.chunks_mut(share * rows)).collect();
        threads::for_each(parts, |(blocks, products)| {
            for (panel, out) in blocks.chunks(panel_blocks).zip(products.chunks_mut(rows)) {
                simd::run(&mut PanelProduct { inputs, panel, out });
            }
        });
        for (products, columns) in products.chunks(rows).zip(panel_columns) {
            add_columns(products, columns, out);
        }
    }
}

impl Weights for IntegerMatrix {
    fn shape(&self) -> [usize; 2] {
        self.shape
    }

    fn add_product(&self, x: &[f32], groups: usize, out: &mut [f32]) {
        assert_eq!(groups, 1, "a layer of several groups multiplies in f32");
        let [outputs, depth] = self.shape;
        for (x, out) in x.chunks(BAND_ROWS * depth).zip(out.chunks_mut(BAND_ROWS * outputs)) {
            self.add_band(&round_rows(x, depth), out);
        }
    }
}

/// Rounds rows of `depth` values, and lays them out as [`PanelProduct`] takes them.
#[inline(never)]
fn round_rows(x: &[f32], depth: usize) -> Vec<[RoundedGroup; TILE_ROWS]> {
    let rows = x.chunks(depth);
    let row_groups = depth.div_ceil(INT8_GROUP);
    let mut rounded = vec![[RoundedGroup::default(); TILE_ROWS]; rows.len().div_ceil(TILE_ROWS) * row_groups];
    for (index, row) in rows.enumerate() {
        let (whole, rest) = row.as_chunks();
        let mut padded = [0.0; INT8_GROUP];
        padded[..rest.len()].copy_from_slice(rest);
        let tile = &mut rounded[index / TILE_ROWS * row_groups..][..row_groups];
        for (group, slots) in tile.iter_mut().enumerate() {
            slots[index % TILE_ROWS] = RoundedGroup::new(whole.get(group).unwrap_or(&padded));
        }
    }
    rounded
}

/// Adds the start of each row of `products` to these columns of its row of `out`.
#[inline(never)]
fn add_columns(products: &[[f32; PANEL]], columns: Range<usize>, out: &mut [f32]) {
    let width = out.len() / products.len();
    for (row, products) in out.chunks_exact_mut(width).zip(products) {
        row[columns.clone()].iter_mut().zip(products).for_each(|(value, product)| *value += product);
    }
}
