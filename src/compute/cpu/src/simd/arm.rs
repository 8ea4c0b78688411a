//! NEON, which every 64-bit ARM processor has, with a dot product of one instruction where there is one.

use std::arch::aarch64::*;
use std::arch::{asm, is_aarch64_feature_detected};

use super::{Kernel, Simd};

pub(crate) fn run<K: Kernel>(kernel: &mut K) {
    sets().next().expect("NEON is always there")(kernel);
}

/// A function that runs a kernel for each set that this processor has, the fastest first.
pub(super) fn sets<K: Kernel>() -> impl Iterator<Item = fn(&mut K)> {
    let sets: [Option<fn(&mut K)>; 2] = [
        // SAFETY: it is offered only if the processor has the feature.
        is_aarch64_feature_detected!("dotprod").then_some(|kernel| unsafe { with_dot_product(kernel) }),
        Some(|kernel| kernel.run(Neon::<false>)),
    ];
    sets.into_iter().flatten()
}

#[target_feature(enable = "dotprod")]
fn with_dot_product(kernel: &mut impl Kernel) {
    kernel.run(Neon::<true>);
}

/// Rust's own function for this instruction is not stable.
#[inline]
#[target_feature(enable = "dotprod")]
fn sdot(mut sums: int32x4_t, a: int8x16_t, b: int8x16_t) -> int32x4_t {
    // SAFETY: it touches only its three registers.
    unsafe {
        asm!(
            "sdot {0:v}.4s, {1:v}.16b, {2:v}.16b",
            inout(vreg) sums,
            in(vreg) a,
            in(vreg) b,
            options(pure, nomem, nostack),
        );
    }
    sums
}

#[derive(Clone, Copy)]
struct Neon<const HAS_DOT_PRODUCT: bool>;

// SAFETY, for every block below: `self` proves that the processor has the instruction, and a pointer comes
// from a slice that has just been cut to a whole vector.
impl<const HAS_DOT_PRODUCT: bool> Simd for Neon<HAS_DOT_PRODUCT> {
    const LANES: usize = 4;
    type Floats = float32x4_t;
    type Integers = int32x4_t;

    #[inline(always)]
    fn splat(self, value: f32) -> float32x4_t {
        unsafe { vdupq_n_f32(value) }
    }

    #[inline(always)]
    fn load(self, values: &[f32]) -> float32x4_t {
        unsafe { vld1q_f32(values[..4].as_ptr()) }
    }

    #[inline(always)]
    fn store(self, vector: float32x4_t, values: &mut [f32]) {
        unsafe { vst1q_f32(values[..4].as_mut_ptr(), vector) }
    }

    #[inline(always)]
    fn add(self, a: float32x4_t, b: float32x4_t) -> float32x4_t {
        unsafe { vaddq_f32(a, b) }
    }

    #[inline(always)]
    fn multiply(self, a: float32x4_t, b: float32x4_t) -> float32x4_t {
        unsafe { vmulq_f32(a, b) }
    }

    #[inline(always)]
    fn to_floats(self, integers: int32x4_t) -> float32x4_t {
        unsafe { vcvtq_f32_s32(integers) }
    }

    #[inline(always)]
    fn splat_integer(self, value: i32) -> int32x4_t {
        unsafe { vdupq_n_s32(value) }
    }

    #[inline(always)]
    fn load_integers(self, values: &[i32]) -> int32x4_t {
        unsafe { vld1q_s32(values[..4].as_ptr()) }
    }

    #[inline(always)]
    fn multiply_small(self, a: int32x4_t, b: int32x4_t) -> int32x4_t {
        unsafe { vmulq_s32(a, b) }
    }

    #[inline(always)]
    fn add_dots(self, sums: int32x4_t, signed: int32x4_t, small: int32x4_t) -> int32x4_t {
        unsafe {
            let (a, b) = (vreinterpretq_s8_s32(signed), vreinterpretq_s8_s32(small));
            if HAS_DOT_PRODUCT {
                return sdot(sums, a, b);
            }
            // Two products add up to at most 2 · 128 · 127, which fits 16 bits.
            let pairs = vpaddq_s16(vmull_s8(vget_low_s8(a), vget_low_s8(b)), vmull_high_s8(a, b));
            vpadalq_s16(sums, pairs)
        }
    }
}
