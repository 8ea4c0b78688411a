//! Plain Rust, for a processor that has none of the other sets. It also defines what they must give.

use std::array::from_fn;

use super::{Kernel, Simd};

pub(crate) fn run(kernel: &mut impl Kernel) {
    kernel.run(Portable);
}

#[derive(Clone, Copy)]
struct Portable;

impl Simd for Portable {
    const LANES: usize = 4;
    type Floats = [f32; 4];
    type Integers = [i32; 4];

    #[inline(always)]
    fn splat(self, value: f32) -> [f32; 4] {
        [value; 4]
    }

    #[inline(always)]
    fn load(self, values: &[f32]) -> [f32; 4] {
        from_fn(|lane| values[lane])
    }

    #[inline(always)]
    fn store(self, vector: [f32; 4], values: &mut [f32]) {
        values[..4].copy_from_slice(&vector);
    }

    #[inline(always)]
    fn add(self, a: [f32; 4], b: [f32; 4]) -> [f32; 4] {
        from_fn(|lane| a[lane] + b[lane])
    }

    #[inline(always)]
    fn multiply(self, a: [f32; 4], b: [f32; 4]) -> [f32; 4] {
        from_fn(|lane| a[lane] * b[lane])
    }

    #[inline(always)]
    fn to_floats(self, integers: [i32; 4]) -> [f32; 4] {
        integers.map(|integer| integer as f32)
    }

    #[inline(always)]
    fn splat_integer(self, value: i32) -> [i32; 4] {
        [value; 4]
    }

    #[inline(always)]
    fn load_integers(self, values: &[i32]) -> [i32; 4] {
        from_fn(|lane| values[lane])
    }

    #[inline(always)]
    fn multiply_small(self, a: [i32; 4], b: [i32; 4]) -> [i32; 4] {
        from_fn(|lane| a[lane] * b[lane])
    }

    #[inline(always)]
    fn add_dots(self, sums: [i32; 4], signed: [i32; 4], small: [i32; 4]) -> [i32; 4] {
        from_fn(|lane| {
            let pairs = signed[lane].to_le_bytes().into_iter().zip(small[lane].to_le_bytes());
            sums[lane] + pairs.map(|(a, b)| i32::from(a.cast_signed()) * i32::from(b)).sum::<i32>()
        })
    }
}
