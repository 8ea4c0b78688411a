//! Natively, work is shared between threads. A Web Worker has one; the page runs several workers.

#[cfg(not(target_family = "wasm"))]
use rayon::prelude::*;

/// How many threads the kernels use.
pub fn count() -> usize {
    #[cfg(not(target_family = "wasm"))]
    return rayon::current_num_threads();
    #[cfg(target_family = "wasm")]
    1
}

pub(crate) fn for_each<T: Send>(parts: Vec<T>, work: impl Fn(T) + Sync + Send) {
    #[cfg(not(target_family = "wasm"))]
    parts.into_par_iter().for_each(work);
    #[cfg(target_family = "wasm")]
    parts.into_iter().for_each(work);
}
