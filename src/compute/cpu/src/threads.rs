//! Natively, work is shared between threads. A Web Worker has one; the page runs several workers.

use std::ops::Range;

#[cfg(not(target_family = "wasm"))]
use rayon::prelude::*;

use crate::simd::PANEL;

/// A thread that takes some rows of a layer's input reads all the weights, which is not worth it for fewer.
pub(crate) const MIN_ROWS_PER_THREAD: usize = 6;
/// Fewer weights than these are read sooner than another thread wakes.
pub(crate) const MIN_WEIGHTS_TO_SHARE: usize = 1 << 17;

/// How many threads the kernels use.
pub fn count() -> usize {
    #[cfg(not(target_family = "wasm"))]
    return rayon::current_num_threads();
    #[cfg(target_family = "wasm")]
    1
}

/// Makes the calling thread one of those that share the work. Otherwise it sleeps during each step, and
/// waking it takes longer than a layer does while a model writes. It must precede every kernel.
#[cfg(not(target_family = "wasm"))]
pub fn include_this_one() {
    drop(rayon::ThreadPoolBuilder::new().use_current_thread().build_global());
}

/// What `work` gives for each of `parts`, in their order.
pub fn map<T: Send, R: Send>(parts: Vec<T>, work: impl Fn(T) -> R + Sync + Send) -> Vec<R> {
    #[cfg(not(target_family = "wasm"))]
    return parts.into_par_iter().map(work).collect();
    #[cfg(target_family = "wasm")]
    parts.into_iter().map(work).collect()
}

pub(crate) fn for_each<T: Send>(parts: Vec<T>, work: impl Fn(T) + Sync + Send) {
    map(parts, work);
}

/// Adds a layer's outputs to the rows of `out`. `add` takes some of the outputs, which start at a panel, and
/// adds them to rows of that width.
///
/// With too few rows to share between threads, as when a model writes, each thread takes some of the outputs.
pub(crate) fn share_outputs(
    [outputs, depth]: [usize; 2],
    out: &mut [f32],
    add: impl Fn(Range<usize>, &mut [f32]) + Sync + Send,
) {
    let rows = out.len() / outputs;
    if rows > MIN_ROWS_PER_THREAD || outputs * depth < MIN_WEIGHTS_TO_SHARE || count() == 1 {
        return add(0..outputs, out);
    }
    let share = outputs.div_ceil(count()).next_multiple_of(PANEL);
    let shares = (0..outputs).step_by(share).map(|first| first..outputs.min(first + share));
    let parts = map(shares.collect(), |columns| {
        let mut part = vec![0.0; rows * columns.len()];
        add(columns.clone(), &mut part);
        (columns, part)
    });
    for (columns, part) in parts {
        for (row, part) in out.chunks_mut(outputs).zip(part.chunks(columns.len())) {
            row[columns.clone()].iter_mut().zip(part).for_each(|(value, part)| *value += part);
        }
    }
}
