//! How much work a device is given at a time.
//!
//! A system resets a GPU that spends about two seconds on one submission, and GPUs differ in speed a
//! thousandfold. So on a GPU a model's batches start small, and follow the time that earlier ones took.

use std::cell::Cell;

use super::clock::Stopwatch;
use crate::Result;

/// How long a batch should take on a GPU.
const TARGET_SECONDS: f64 = 0.2;
/// One timing lets a batch grow at most this many times, since small inputs say little about large ones.
const MAX_GROWTH: usize = 4;

/// The size of one model's batches, in tokens or pictures.
pub struct BatchSize {
    /// What fits in memory.
    most: usize,
    /// `None` on the CPU, where the size is fixed.
    timed: Option<Cell<usize>>,
}

impl BatchSize {
    pub(super) fn fixed(size: usize) -> Self {
        Self { most: size, timed: None }
    }

    pub(super) fn growing(first: usize, most: usize) -> Self {
        Self { most, timed: Some(Cell::new(first.min(most))) }
    }

    /// The size of the next batch.
    pub fn get(&self) -> usize {
        self.timed.as_ref().map_or(self.most, Cell::get)
    }

    /// The largest size that it ever gives.
    pub fn most(&self) -> usize {
        self.most
    }

    /// Runs `work`, which sends `amount` tokens or pictures through the model and waits for the results.
    pub async fn time<T>(&self, amount: usize, work: impl Future<Output = Result<T>>) -> Result<T> {
        let stopwatch = Stopwatch::start();
        let result = work.await?;
        self.note(amount, stopwatch.seconds());
        Ok(result)
    }

    fn note(&self, amount: usize, seconds: f64) {
        if let Some(size) = self.timed.as_ref().filter(|_| amount > 0) {
            let in_time = (amount as f64 * TARGET_SECONDS / seconds) as usize;
            size.set(in_time.min(MAX_GROWTH * size.get()).min(self.most).max(1));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The size of each of the first batches, on a GPU that has this speed and answers after 5 ms.
    fn sizes(tokens_per_second: f64) -> [usize; 6] {
        let size = BatchSize::growing(64, 8192);
        [(); 6].map(|()| {
            let tokens = size.get();
            size.note(tokens, 0.005 + tokens as f64 / tokens_per_second);
            tokens
        })
    }

    #[test]
    fn a_fast_gpu_reaches_what_fits_and_a_slow_one_stays_within_the_time() {
        assert_eq!(sizes(1e6), [64, 256, 1024, 4096, 8192, 8192]);
        assert_eq!(sizes(f64::INFINITY)[5], 8192);
        let slow = sizes(2000.0);
        assert!(slow.iter().all(|&size| size <= 400) && slow[5] > 380, "{slow:?}");
        assert_eq!(sizes(1.0)[1..], [1; 5]);
    }

    #[test]
    fn a_gpu_that_slows_down_gets_smaller_batches_at_once_and_the_cpu_never_does() {
        for (size, expected) in [(BatchSize::growing(8192, 8192), 819), (BatchSize::fixed(8192), 8192)] {
            size.note(8192, 2.0);
            assert_eq!(size.get(), expected);
        }
    }
}
