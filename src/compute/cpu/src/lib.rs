//! The arithmetic of transformers and convolutional networks on row-major slices of `f32`, and the formats
//! that weights are kept in.
//!
//! It is a package of its own so that it alone is built for speed, and so that xtask can pack weights without
//! building burn.

mod attention;
pub mod checkpoint;
mod format;
mod integer;
mod lanes;
mod linear;
mod matrix;
mod panels;
mod product;
pub mod rowwise;
mod simd;
#[cfg(test)]
mod testing;
mod threads;
mod window;

pub use attention::{Attention, DistanceBias, Span};
pub use format::Format;
pub use integer::IntegerMatrix;
pub use linear::{Activation, Finish, Weights, linear};
pub use matrix::Matrix;
pub use threads::count as threads;
pub use window::Window;
