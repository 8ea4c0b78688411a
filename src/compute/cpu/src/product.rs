//! `a · bᵀ` in `f32`, where nearly all of the time goes unless the arithmetic is in integers.
//!
//! Each output is a dot product of two contiguous rows, so neither side is transposed or packed,
//! and it is summed in the same order wherever it lies: a score does not depend on its batch.

use crate::lanes::Lanes;

/// A tile pairs this many rows of `a` with this many of `b`. Its sums and operands must fit the 14 vector
/// registers that V8 has free on x86.
const A_ROWS: usize = 3;
const B_ROWS: usize = 3;

/// Rows that lie `stride` apart in a slice.
#[derive(Clone, Copy)]
pub(crate) struct Strided<'a> {
    pub values: &'a [f32],
    pub rows: usize,
    pub stride: usize,
}

/// Adds the dot product of the first `depth` values of `a`'s row `i` and `b`'s row `j` to
/// `out[i * stride + j]`.
pub(crate) fn add_product(a: Strided, b: Strided, depth: usize, out: &mut [f32], stride: usize) {
    for first in (0..a.rows).step_by(A_ROWS) {
        // A call for each band: V8 optimises a hot function only for its next call.
        let band = Strided { values: &a.values[first * a.stride..], rows: A_ROWS.min(a.rows - first), ..a };
        add_band(band, b, depth, &mut out[first * stride..], stride);
    }
}

#[cfg(not(target_family = "wasm"))]
#[macerator::with_simd]
#[inline(always)]
fn add_band<'a, S: macerator::Simd>(
    a: Strided<'a>,
    b: Strided<'a>,
    depth: usize,
    out: &'a mut [f32],
    stride: usize,
) {
    add_tiles::<macerator::Vector<S, f32>>(a, b, depth, out, stride);
}

#[cfg(target_family = "wasm")]
#[cfg_attr(feature = "relaxed-simd", target_feature(enable = "relaxed-simd"))]
#[inline(never)]
fn add_band<'a>(a: Strided<'a>, b: Strided<'a>, depth: usize, out: &mut [f32], stride: usize) {
    add_tiles::<std::arch::wasm32::v128>(a, b, depth, out, stride);
}

#[inline(always)]
fn add_tiles<'a, V: Lanes>(a: Strided<'a>, b: Strided<'a>, depth: usize, out: &mut [f32], stride: usize) {
    // A model that writes one text multiplies a matrix by a vector.
    if a.rows == 1 {
        add_tiles_of::<V, 1>(a, b, depth, out, stride);
    } else {
        add_tiles_of::<V, A_ROWS>(a, b, depth, out, stride);
    }
}

#[inline(always)]
fn add_tiles_of<'a, V: Lanes, const ROWS: usize>(
    a: Strided<'a>,
    b: Strided<'a>,
    depth: usize,
    out: &mut [f32],
    stride: usize,
) {
    // Rows past the edge repeat the last, and their sums are dropped.
    let row = |of: Strided<'a>, index: usize| &of.values[index.min(of.rows - 1) * of.stride..][..depth];
    let left: [_; ROWS] = std::array::from_fn(|i| row(a, i));
    for first in (0..b.rows).step_by(B_ROWS) {
        let sums = tile::<V, ROWS>(left, std::array::from_fn(|j| row(b, first + j)), depth);
        for i in 0..ROWS {
            for j in 0..B_ROWS {
                if i < a.rows && first + j < b.rows {
                    out[i * stride + first + j] += sums[i][j];
                }
            }
        }
    }
}

/// The dot product of each row of `a` with each row of `b`.
#[inline(always)]
#[allow(clippy::needless_range_loop, reason = "fixed ranges unroll, which keeps the sums in registers")]
fn tile<V: Lanes, const ROWS: usize>(
    a: [&[f32]; ROWS],
    b: [&[f32]; B_ROWS],
    depth: usize,
) -> [[f32; B_ROWS]; ROWS] {
    assert!(a.iter().chain(&b).all(|row| row.len() == depth));
    let lanes = V::count();
    let zero = V::zero();
    let mut sums = [[zero; B_ROWS]; ROWS];
    let mut done = 0;
    while done + lanes <= depth {
        // SAFETY: every row has `depth` values, and the loop's condition leaves `lanes` of them.
        let load = |row: &[f32]| unsafe { V::load(row.as_ptr().add(done)) };
        let mut right = [zero; B_ROWS];
        for j in 0..B_ROWS {
            right[j] = load(b[j]);
        }
        for i in 0..ROWS {
            let left = load(a[i]);
            for j in 0..B_ROWS {
                sums[i][j] = sums[i][j].add_product(left, right[j]);
            }
        }
        done += lanes;
    }
    let mut totals = [[0.0; B_ROWS]; ROWS];
    for i in 0..ROWS {
        for j in 0..B_ROWS {
            totals[i][j] = sums[i][j].total();
        }
    }
    // The last columns, which do not fill a vector.
    for column in done..depth {
        for i in 0..ROWS {
            for j in 0..B_ROWS {
                totals[i][j] += a[i][column] * b[j][column];
            }
        }
    }
    totals
}
