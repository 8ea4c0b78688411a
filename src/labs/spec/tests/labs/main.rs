//! What labs are, apart from their training.

mod plans;
mod records;
mod verdicts;

use proptest::test_runner::{Config, RngSeed};

/// Property tests are seeded, so that a failure repeats.
fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
