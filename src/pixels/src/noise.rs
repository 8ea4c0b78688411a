//! Seeded random numbers, fast enough for one at every pixel.

use std::sync::LazyLock;

use brittle_base::draw::Draws;

const QUANTILES: usize = 4096;

/// Evenly spaced quantiles of the standard normal distribution. Twelve random bits pick one.
static NORMAL: LazyLock<[f32; QUANTILES]> = LazyLock::new(|| {
    // Newton's method solves Φ(x) = share, each time from the quantile before. Its step is the excess of Φ(x)
    // divided by the density, exp(−x²/2) / √(2π).
    let mut x = -3.7;
    std::array::from_fn(|index| {
        let share = (index as f64 + 0.5) / QUANTILES as f64;
        for _ in 0..5 {
            let excess = libm::erfc(-x / std::f64::consts::SQRT_2) / 2.0 - share;
            x -= excess * std::f64::consts::TAU.sqrt() * libm::exp(x * x / 2.0);
        }
        x as f32
    })
});

/// A random number generator. It is SplitMix64, started from the [`Draws`] of a seed, an image and a step.
#[derive(Clone)]
pub struct Noise(u64);

impl Noise {
    /// The stream for one step (such as a perturbation's id) of one image.
    pub fn new(seed: u32, image: &str, step: &str) -> Self {
        Self(Draws::new(seed, image, step).bits())
    }

    /// The next 64 bits.
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    /// A number in `0..bound`. Panics if `bound` is zero.
    pub fn below(&mut self, bound: usize) -> usize {
        (self.bits() % bound as u64) as usize
    }

    /// A number from `low` up to `high`.
    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        // The top 24 bits are as many as an `f32` holds exactly.
        low + (high - low) * ((self.bits() >> 40) as f32 / (1 << 24) as f32)
    }

    /// `count` numbers of 16 bits.
    pub(crate) fn shorts(&mut self, count: usize) -> Vec<u16> {
        let mut shorts = vec![[0; 4]; count.div_ceil(4)];
        shorts.fill_with(|| {
            let bits = self.bits();
            [0, 16, 32, 48].map(|shift| (bits >> shift) as u16)
        });
        let mut shorts = shorts.into_flattened();
        shorts.truncate(count);
        shorts
    }

    /// `count` numbers from the standard normal distribution.
    pub fn normals(&mut self, count: usize) -> Vec<f32> {
        let quantiles = &*NORMAL;
        self.shorts(count).into_iter().map(|short| quantiles[usize::from(short >> 4)]).collect()
    }

    /// 1 or −1.
    pub(crate) fn sign(&mut self) -> f32 {
        [1.0, -1.0][self.below(2)]
    }

    /// Puts `list` in a random order.
    pub fn shuffle<T>(&mut self, list: &mut [T]) {
        (1..list.len()).rev().for_each(|last| list.swap(last, self.below(last + 1)));
    }
}
