//! Seeded choices that are the same on every platform and in every release.

use sha2::{Digest, Sha256};

/// A stream of choices that depends only on a seed, an item and a step.
///
/// It is SHA-256 in counter mode, because links must replay for good and `rand` keeps the right
/// to change how it samples a range.
pub struct Draws {
    key: Sha256,
    counter: u64,
}

impl Draws {
    /// The stream for one step (such as a perturbation's id) of one item.
    pub fn new(seed: u32, item: &str, step: &str) -> Self {
        let mut key = Sha256::new_with_prefix(seed.to_le_bytes());
        absorb(&mut key, item);
        absorb(&mut key, step);
        Self { key, counter: 0 }
    }

    /// The next 64 bits.
    pub fn bits(&mut self) -> u64 {
        let digest = self.key.clone().chain_update(self.counter.to_le_bytes()).finalize();
        self.counter += 1;
        u64::from_le_bytes(std::array::from_fn(|i| digest[i]))
    }

    /// A number in `0..bound`. Panics if `bound` is zero.
    pub fn below(&mut self, bound: usize) -> usize {
        (self.bits() % bound as u64) as usize
    }

    /// Whether something with this probability happens. At the same position in the stream, it then
    /// happens at any greater probability too.
    pub fn chance(&mut self, probability: f64) -> bool {
        // An f64 holds 53 bits exactly.
        ((self.bits() >> 11) as f64) < probability * (1_u64 << 53) as f64
    }

    /// Removes and returns one element. Panics if `pool` is empty.
    pub fn take<T>(&mut self, pool: &mut Vec<T>) -> T {
        pool.remove(self.below(pool.len()))
    }

    /// `count` different elements of `pool`, in random order.
    pub fn sample<T>(&mut self, pool: impl IntoIterator<Item = T>, count: usize) -> Vec<T> {
        let mut pool = pool.into_iter().collect();
        (0..count).map(|_| self.take(&mut pool)).collect()
    }
}

/// Hashes `text` behind its length, so that neighbouring fields cannot run together.
pub fn absorb(hasher: &mut Sha256, text: &str) {
    hasher.update((text.len() as u64).to_le_bytes());
    hasher.update(text);
}
