//! What the tests of the kernels share.

use proptest::test_runner::{Config, RngSeed};

/// Property tests are seeded, so that a failure repeats.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Config::default() }
}

/// Irregular values between −1 and 1.
pub fn values(count: usize, seed: usize) -> Vec<f32> {
    (0..count).map(|index| ((index * index + 7919 * seed) as f64).sin() as f32).collect()
}
