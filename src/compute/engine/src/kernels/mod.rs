//! The fused steps of a network. Each is one WGSL dispatch on WebGPU and a function of
//! `brittle-cpu` on the CPU, and [`reference`] says in burn's own operations what it must give.
//! On a device with autodiff, those that a classifier takes are that reference, which has gradients.
//!
//! Activations are `[tokens, width]`: a batch's sequences lie side by side, without padding.

mod attention;
mod backend;
mod cache;
#[cfg_attr(not(feature = "gpu"), path = "no_gpu.rs")]
mod gpu;
mod linear;
mod pixels;
pub(crate) mod reference;
mod rowwise;

pub(crate) use attention::{Spans, attend};
pub(crate) use backend::upload;
pub(crate) use cache::Cache;
pub(crate) use linear::Linear;
pub(crate) use pixels::{Levels, pool};
pub(crate) use rowwise::{argmax, means, normalize, pick_log_softmax, rotate, select_rows};
