//! The product of `f32` matrices for attention. Each output is summed in order, so it has the same bits on
//! every processor and in every batch.

#![allow(clippy::needless_range_loop, reason = "fixed ranges unroll, which keeps the sums in registers")]

use crate::product::Strided;
use crate::simd::{self, Kernel, PANEL, Simd};

/// A tile pairs this many rows with two vectors of outputs, as the integer product's does.
const TILE_ROWS: usize = 4;

/// The right side of a product, `[depth, columns]`, cut into panels of columns. Zeros fill up the last.
pub(crate) struct Panels {
    depth: usize,
    /// Every row of the first panel, then those of the second, and so on.
    rows: Vec<[f32; PANEL]>,
}

impl Panels {
    pub fn zeros(depth: usize, columns: usize) -> Self {
        Self { depth, rows: vec![[0.0; PANEL]; depth * columns.div_ceil(PANEL)] }
    }

    pub fn set_row(&mut self, row: usize, values: &[f32]) {
        let (whole, rest) = values.as_chunks();
        for (panel, values) in whole.iter().enumerate() {
            self.rows[panel * self.depth + row] = *values;
        }
        if !rest.is_empty() {
            self.rows[whole.len() * self.depth + row][..rest.len()].copy_from_slice(rest);
        }
    }

    pub fn set_column(&mut self, column: usize, values: &[f32]) {
        let panel = &mut self.rows[column / PANEL * self.depth..];
        panel.iter_mut().zip(values).for_each(|(row, &value)| row[column % PANEL] = value);
    }

    /// Multiplies `left` by the first `depth` rows. The rows of `out` are `stride` apart, and have room for
    /// the whole panels that hold the first `columns`.
    pub fn multiply(&self, left: Strided, [depth, columns]: [usize; 2], out: &mut [f32], stride: usize) {
        simd::run(&mut Product { left, right: self, depth, columns, out, stride });
    }
}

/// The arguments of [`Panels::multiply`].
struct Product<'a> {
    left: Strided<'a>,
    right: &'a Panels,
    depth: usize,
    columns: usize,
    out: &'a mut [f32],
    stride: usize,
}

impl Kernel for Product<'_> {
    #[inline(always)]
    fn run<S: Simd>(&mut self, simd: S) {
        for column in (0..self.columns).step_by(2 * S::LANES) {
            for row in (0..self.left.rows).step_by(TILE_ROWS) {
                match self.left.rows - row {
                    1 => self.tile::<S, 1>(simd, row, column),
                    2 => self.tile::<S, 2>(simd, row, column),
                    _ => self.tile::<S, TILE_ROWS>(simd, row, column),
                }
            }
        }
    }
}

impl Product<'_> {
    /// Sets two vectors of outputs in up to `ROWS` rows.
    #[inline(always)]
    fn tile<S: Simd, const ROWS: usize>(&mut self, simd: S, first_row: usize, column: usize) {
        let Self { left, right, depth, stride, .. } = *self;
        let panel = &right.rows[column / PANEL * right.depth..][..depth];
        let first = (column % PANEL).min(PANEL - 2 * S::LANES);
        // Rows past the edge repeat the last, and their sums are dropped.
        let mut rows = [&left.values[..depth]; ROWS];
        for row in 0..ROWS {
            rows[row] = &left.values[(first_row + row).min(left.rows - 1) * left.stride..][..depth];
        }
        let mut sums = [[simd.splat(0.0); 2]; ROWS];
        for step in 0..depth {
            let factors = [simd.load(&panel[step][first..]), simd.load(&panel[step][first + S::LANES..])];
            for row in 0..ROWS {
                let value = simd.splat(rows[row][step]);
                for side in 0..2 {
                    sums[row][side] = simd.add(sums[row][side], simd.multiply(value, factors[side]));
                }
            }
        }
        for row in 0..ROWS {
            if first_row + row < left.rows {
                let out = &mut self.out[(first_row + row) * stride + column..];
                simd.store(sums[row][0], out);
                simd.store(sums[row][1], &mut out[S::LANES..]);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{seeded, values};

    proptest! {
        #![proptest_config(seeded(100))]

        #[test]
        fn every_set_of_instructions_gives_the_bits_of_a_plain_sum(
            rows in 1..10_usize,
            depth in 1..40_usize,
            columns in 1..40_usize,
        ) {
            let (left, right) = (values(rows * depth, 1), values(columns * depth, 2));
            let dot = |row: &[f32], column: &[f32]| row.iter().zip(column).map(|(a, b)| a * b).sum::<f32>();
            let row_product = |row| right.chunks(depth).map(|column| dot(row, column)).collect();
            let expected: Vec<Vec<f32>> = left.chunks(depth).map(row_product).collect();

            let mut panels = Panels::zeros(depth, columns);
            right.chunks(depth).enumerate().for_each(|(column, values)| panels.set_column(column, values));
            let stride = columns.next_multiple_of(PANEL);
            let left = Strided { values: &left, rows, stride: depth };
            let out = &mut vec![0.0; rows * stride];
            let mut product = Product { left, right: &panels, depth, columns, out, stride };
            let read = |product: &Product| -> Vec<Vec<f32>> {
                product.out.chunks(stride).map(|row| row[..columns].to_vec()).collect()
            };
            prop_assert!(simd::run_with_each_set(&mut product, read).iter().all(|got| *got == expected));
        }
    }
}
