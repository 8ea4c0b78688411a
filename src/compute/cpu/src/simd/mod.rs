//! Vector instructions that give the same bits on every processor.
//!
//! Rounding activations to integers magnifies a difference in a last bit until, a few layers later, it can
//! change an answer. So the kernels that run between two roundings are written with these operations. There
//! is no fused multiply-add, which some processors lack, and no sum across lanes, whose number varies.

#[cfg(target_arch = "aarch64")]
mod arm;
#[cfg(any(test, not(any(target_arch = "aarch64", target_family = "wasm"))))]
mod portable;
#[cfg(target_family = "wasm")]
mod wasm;
#[cfg(target_arch = "x86_64")]
mod x86;

#[cfg(target_arch = "aarch64")]
pub(crate) use arm::run;
#[cfg(not(any(target_arch = "aarch64", target_arch = "x86_64", target_family = "wasm")))]
pub(crate) use portable::run;
#[cfg(target_family = "wasm")]
pub(crate) use wasm::run;
#[cfg(target_arch = "x86_64")]
pub(crate) use x86::run;

/// How many outputs of a product lie side by side in its packed operand. Two vectors of any set divide it.
pub(crate) const PANEL: usize = 16;

/// A set of instructions. A value of the type proves that the processor has them.
///
/// A load or a store takes the first [`LANES`](Self::LANES) values of a slice, and panics if there are fewer.
pub(crate) trait Simd: Copy {
    /// How many 32-bit values a vector holds.
    const LANES: usize;
    type Floats: Copy;
    /// Each lane is an `i32`, or else four bytes.
    type Integers: Copy;

    fn splat(self, value: f32) -> Self::Floats;
    fn load(self, values: &[f32]) -> Self::Floats;
    fn store(self, vector: Self::Floats, values: &mut [f32]);
    fn add(self, a: Self::Floats, b: Self::Floats) -> Self::Floats;
    fn multiply(self, a: Self::Floats, b: Self::Floats) -> Self::Floats;
    fn to_floats(self, integers: Self::Integers) -> Self::Floats;

    fn splat_integer(self, value: i32) -> Self::Integers;
    fn load_integers(self, values: &[i32]) -> Self::Integers;
    /// `a · b`, where `a` fits 16 bits and `b` is from 0 to 127.
    fn multiply_small(self, a: Self::Integers, b: Self::Integers) -> Self::Integers;
    /// Adds to each lane of `sums` the dot product of its four `signed` bytes with its four `small` ones,
    /// which are from 0 to 127. With larger ones, processors would disagree.
    fn add_dots(self, sums: Self::Integers, signed: Self::Integers, small: Self::Integers) -> Self::Integers;
}

/// Work that [`run`] does with the best instructions of the processor.
pub(crate) trait Kernel {
    /// It must be `#[inline(always)]`, as must all that it passes `simd` to, and it must not use `simd` in a
    /// closure. Otherwise each instruction becomes a call.
    fn run<S: Simd>(&mut self, simd: S);
}

/// Runs a kernel with each set of instructions that this processor has, and gives what `result` then reads.
#[cfg(test)]
pub(crate) fn run_with_each_set<K: Kernel, T>(kernel: &mut K, result: impl Fn(&K) -> T) -> Vec<T> {
    let mut sets: Vec<fn(&mut K)> = vec![portable::run];
    #[cfg(target_arch = "aarch64")]
    sets.extend(arm::sets());
    #[cfg(target_arch = "x86_64")]
    sets.extend(x86::sets());
    let run_with = |set: fn(&mut K)| {
        set(kernel);
        result(kernel)
    };
    sets.into_iter().map(run_with).collect()
}
