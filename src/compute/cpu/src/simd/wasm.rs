//! WebAssembly's SIMD. xtask replaces the relaxed instructions for the browsers that lack them.

use std::arch::wasm32::*;
use std::hint::black_box;

use super::{Kernel, Simd};

pub(crate) fn run(kernel: &mut impl Kernel) {
    if has_dot_product() { run_with::<true>(kernel) } else { run_with::<false>(kernel) }
}

// V8 optimises a hot function only for its next call, so each piece of work is a call.
#[inline(never)]
#[cfg_attr(feature = "relaxed-simd", target_feature(enable = "relaxed-simd"))]
fn run_with<const HAS_DOT_PRODUCT: bool>(kernel: &mut impl Kernel) {
    kernel.run(Wasm::<HAS_DOT_PRODUCT> { ones: black_box(i16x8_splat(1)) });
}

/// Whether the browser takes a dot product of bytes without going through 16 bits. On an x86 processor
/// without VNNI it cannot, which shows in that large bytes saturate. Spelling its steps out is then a sixth
/// faster.
#[cfg_attr(feature = "relaxed-simd", target_feature(enable = "relaxed-simd"))]
fn has_dot_product() -> bool {
    let [signed, large] = black_box([i8x16_splat(127), u8x16_splat(255)]);
    let sums = Wasm::<true> { ones: i16x8_splat(1) }.add_dots(i32x4_splat(0), signed, large);
    i32x4_extract_lane::<0>(sums) != 2 * i32::from(i16::MAX)
}

#[derive(Clone, Copy)]
struct Wasm<const HAS_DOT_PRODUCT: bool> {
    /// A 1 in each 16 bits. V8 would make a constant anew for each use, and keeps this in a register.
    #[cfg_attr(not(feature = "relaxed-simd"), expect(dead_code))]
    ones: v128,
}

impl<const HAS_DOT_PRODUCT: bool> Simd for Wasm<HAS_DOT_PRODUCT> {
    const LANES: usize = 4;
    type Floats = v128;
    type Integers = v128;

    #[inline(always)]
    fn splat(self, value: f32) -> v128 {
        f32x4_splat(value)
    }

    #[inline(always)]
    fn load(self, values: &[f32]) -> v128 {
        // SAFETY: the slice has a whole vector, and the load needs no alignment.
        unsafe { v128_load(values[..4].as_ptr().cast()) }
    }

    #[inline(always)]
    fn store(self, vector: v128, values: &mut [f32]) {
        // SAFETY: as for `load`.
        unsafe { v128_store(values[..4].as_mut_ptr().cast(), vector) }
    }

    #[inline(always)]
    fn add(self, a: v128, b: v128) -> v128 {
        f32x4_add(a, b)
    }

    #[inline(always)]
    fn multiply(self, a: v128, b: v128) -> v128 {
        f32x4_mul(a, b)
    }

    #[inline(always)]
    fn to_floats(self, integers: v128) -> v128 {
        f32x4_convert_i32x4(integers)
    }

    #[inline(always)]
    fn splat_integer(self, value: i32) -> v128 {
        i32x4_splat(value)
    }

    #[inline(always)]
    fn load_integers(self, values: &[i32]) -> v128 {
        // SAFETY: as for `load`.
        unsafe { v128_load(values[..4].as_ptr().cast()) }
    }

    #[inline(always)]
    fn multiply_small(self, a: v128, b: v128) -> v128 {
        // The upper half of each lane of `b` is zero, and on x86 this is quicker than a 32-bit product.
        i32x4_dot_i16x8(a, b)
    }

    #[cfg(feature = "relaxed-simd")]
    #[inline(always)]
    fn add_dots(self, sums: v128, signed: v128, small: v128) -> v128 {
        if HAS_DOT_PRODUCT {
            i32x4_relaxed_dot_i8x16_i7x16_add(signed, small, sums)
        } else {
            i32x4_add(sums, i32x4_dot_i16x8(i16x8_relaxed_dot_i8x16_i7x16(signed, small), self.ones))
        }
    }

    #[cfg(not(feature = "relaxed-simd"))]
    #[inline(always)]
    fn add_dots(self, sums: v128, signed: v128, small: v128) -> v128 {
        let even_bytes = |bytes| i16x8_shr(i16x8_shl(bytes, 8), 8);
        let odd_bytes = |bytes| i16x8_shr(bytes, 8);
        let even = i32x4_dot_i16x8(even_bytes(signed), even_bytes(small));
        i32x4_add(i32x4_add(sums, even), i32x4_dot_i16x8(odd_bytes(signed), odd_bytes(small)))
    }
}
