//! The few vector operations that the matrix product needs.
//!
//! Natively macerator picks the widest vectors at run time. In wasm it takes relaxed SIMD only from
//! a compiler flag, which would build all of burn twice, so there the intrinsics are used directly.

/// A SIMD vector of `f32`.
pub(crate) trait Lanes: Copy {
    fn count() -> usize;
    fn zero() -> Self;
    /// # Safety
    /// `from` must point at [`count`](Self::count) values.
    unsafe fn load(from: *const f32) -> Self;
    /// `self + a · b`
    fn add_product(self, a: Self, b: Self) -> Self;
    /// The sum of its lanes.
    fn total(self) -> f32;
}

#[cfg(not(target_family = "wasm"))]
impl<S: macerator::Simd> Lanes for macerator::Vector<S, f32> {
    #[inline(always)]
    fn count() -> usize {
        <f32 as macerator::Scalar>::lanes::<S>()
    }

    #[inline(always)]
    fn zero() -> Self {
        macerator::Scalar::splat(0.0)
    }

    #[inline(always)]
    unsafe fn load(from: *const f32) -> Self {
        // SAFETY: the caller's promise.
        unsafe { macerator::vload_unaligned(from) }
    }

    #[inline(always)]
    fn add_product(self, a: Self, b: Self) -> Self {
        a.mul_add(b, self)
    }

    #[inline(always)]
    fn total(self) -> f32 {
        self.reduce_add()
    }
}

#[cfg(target_family = "wasm")]
mod wasm {
    use std::arch::wasm32::*;

    impl super::Lanes for v128 {
        #[inline(always)]
        fn count() -> usize {
            4
        }

        #[inline(always)]
        fn zero() -> Self {
            f32x4_splat(0.0)
        }

        #[inline(always)]
        unsafe fn load(from: *const f32) -> Self {
            // SAFETY: the caller's promise; this load needs no alignment.
            unsafe { v128_load(from.cast()) }
        }

        #[inline(always)]
        fn add_product(self, a: Self, b: Self) -> Self {
            #[cfg(feature = "relaxed-simd")]
            return f32x4_relaxed_madd(a, b, self);
            #[cfg(not(feature = "relaxed-simd"))]
            f32x4_add(self, f32x4_mul(a, b))
        }

        #[inline(always)]
        fn total(self) -> f32 {
            let halves = f32x4_add(self, i32x4_shuffle::<2, 3, 0, 1>(self, self));
            f32x4_extract_lane::<0>(halves) + f32x4_extract_lane::<1>(halves)
        }
    }
}
