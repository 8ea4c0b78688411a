//! Runs Brittle's experiments: loads a model onto a device through burn, and answers
//! items. The same code runs natively and in a Web Worker.
//!
//! Nothing here blocks on a device: a blocking read panics on WebGPU in a browser.

pub mod device;
mod embedder;
mod error;
pub mod files;
mod generation;
pub mod images;
mod kernels;
mod model;
mod models;
mod packing;
mod recording;
mod run;
mod screen;
pub mod taps;
mod tent;
pub mod tokenizer;
mod tuning;
mod weights;
mod words;
mod writing;

pub use embedder::Embedder;
pub use error::{Error, Result};
pub use model::{ModelReply, TextModel};
pub use run::TextEvaluation;
