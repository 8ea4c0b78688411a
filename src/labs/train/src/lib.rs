//! Trains the labs' networks through burn, on the CPU or on WebGPU, natively and in a Web Worker.
//!
//! A [`Session`] holds a trial for each seed of each run of a plan. A trial only queues work on the device:
//! it never reads a value to decide what to do, so one asynchronous read for each frame is enough.

mod choice;
mod data;
pub mod descent;
pub mod dice;
mod labs;
mod learner;
mod nets;
mod pictures;
mod readout;
mod session;
mod traces;

pub use choice::Devices;
pub use session::Session;
