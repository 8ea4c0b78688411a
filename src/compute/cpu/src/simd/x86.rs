//! AVX2, with a dot product of one instruction where the processor has either form of VNNI.

use std::arch::x86_64::*;

use super::{Kernel, Simd, portable};

/// How a set takes dot products of bytes.
const IN_THREE_STEPS: u8 = 0;
const BY_AVX_VNNI: u8 = 1;
const BY_AVX512_VNNI: u8 = 2;

pub(crate) fn run<K: Kernel>(kernel: &mut K) {
    sets().next().unwrap_or(portable::run)(kernel);
}

/// A function that runs a kernel for each set that this processor has, the fastest first.
pub(super) fn sets<K: Kernel>() -> impl Iterator<Item = fn(&mut K)> {
    let has_avx2 = is_x86_feature_detected!("avx2");
    let has_avx_vnni = is_x86_feature_detected!("avxvnni");
    let has_avx512_vnni = is_x86_feature_detected!("avx512vnni") && is_x86_feature_detected!("avx512vl");
    // SAFETY: each is offered only if the processor has its features.
    let sets: [Option<fn(&mut K)>; 3] = [
        has_avx512_vnni.then_some(|kernel| unsafe { with_avx512_vnni(kernel) }),
        has_avx_vnni.then_some(|kernel| unsafe { with_avx_vnni(kernel) }),
        has_avx2.then_some(|kernel| unsafe { with_avx2(kernel) }),
    ];
    sets.into_iter().flatten()
}

#[target_feature(enable = "avx512vnni,avx512vl")]
fn with_avx512_vnni(kernel: &mut impl Kernel) {
    kernel.run(Avx2::<BY_AVX512_VNNI>);
}

#[target_feature(enable = "avxvnni")]
fn with_avx_vnni(kernel: &mut impl Kernel) {
    kernel.run(Avx2::<BY_AVX_VNNI>);
}

#[target_feature(enable = "avx2")]
fn with_avx2(kernel: &mut impl Kernel) {
    kernel.run(Avx2::<IN_THREE_STEPS>);
}

/// Only the three functions above make one, each with the features that it needs.
#[derive(Clone, Copy)]
struct Avx2<const DOTS: u8>;

// SAFETY, for every block below: `self` proves that the processor has the instruction, and a pointer comes
// from a slice that has just been cut to a whole vector.
impl<const DOTS: u8> Simd for Avx2<DOTS> {
    const LANES: usize = 8;
    type Floats = __m256;
    type Integers = __m256i;

    #[inline(always)]
    fn splat(self, value: f32) -> __m256 {
        unsafe { _mm256_set1_ps(value) }
    }

    #[inline(always)]
    fn load(self, values: &[f32]) -> __m256 {
        unsafe { _mm256_loadu_ps(values[..8].as_ptr()) }
    }

    #[inline(always)]
    fn store(self, vector: __m256, values: &mut [f32]) {
        unsafe { _mm256_storeu_ps(values[..8].as_mut_ptr(), vector) }
    }

    #[inline(always)]
    fn add(self, a: __m256, b: __m256) -> __m256 {
        unsafe { _mm256_add_ps(a, b) }
    }

    #[inline(always)]
    fn multiply(self, a: __m256, b: __m256) -> __m256 {
        unsafe { _mm256_mul_ps(a, b) }
    }

    #[inline(always)]
    fn to_floats(self, integers: __m256i) -> __m256 {
        unsafe { _mm256_cvtepi32_ps(integers) }
    }

    #[inline(always)]
    fn splat_integer(self, value: i32) -> __m256i {
        unsafe { _mm256_set1_epi32(value) }
    }

    #[inline(always)]
    fn load_integers(self, values: &[i32]) -> __m256i {
        unsafe { _mm256_loadu_si256(values[..8].as_ptr().cast()) }
    }

    #[inline(always)]
    fn multiply_small(self, a: __m256i, b: __m256i) -> __m256i {
        // The upper half of each lane of `b` is zero, and this is quicker than a 32-bit product.
        unsafe { _mm256_madd_epi16(a, b) }
    }

    #[inline(always)]
    fn add_dots(self, sums: __m256i, signed: __m256i, small: __m256i) -> __m256i {
        unsafe {
            match DOTS {
                BY_AVX512_VNNI => _mm256_dpbusd_epi32(sums, small, signed),
                BY_AVX_VNNI => _mm256_dpbusd_avx_epi32(sums, small, signed),
                _ => {
                    // Two products add up to at most 2 · 128 · 127, so their 16 bits do not saturate.
                    let pairs = _mm256_maddubs_epi16(small, signed);
                    _mm256_add_epi32(sums, _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)))
                }
            }
        }
    }
}
