//! What Brittle builds on top of burn's tensors, before any model is involved.
//!
//! - [`device`] opens the CPU or a GPU, tests and times it, and turns its faults into errors.
//! - [`kernels`] has the fused steps of a network, each for both kinds of device.
//! - [`TensorRng`] draws seeded weights and data, the same on every platform.
//! - [`training`] has the one training loop.
//!
//! Nothing here blocks on a device: a blocking read panics on WebGPU in a browser.

pub mod device;
mod error;
mod host;
pub mod kernels;
mod rng;
pub mod training;

pub use error::{Error, Result};
pub use host::{matrix, read, upload};
pub use rng::TensorRng;
