//! Hand-written GPU kernels, each with burn's own operation as its CPU path.

mod matmul;

pub(crate) use matmul::matmul_transposed;
