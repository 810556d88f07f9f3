//! Loops over many states, which the threads share when they are within [`crate::search::Team::run`]. The chunks are the
//! same at any number of threads.

use std::ops::Range;

use crate::search::share;
pub(super) use crate::tuning::FINGERPRINT_CHUNK as CHUNK;

/// The result of `work` on each chunk of `0..count`, in order.
pub(super) fn map_chunks<T: Send>(count: usize, work: impl Fn(Range<usize>) -> T + Sync) -> Vec<T> {
    let mut results: Vec<_> = (0..count).step_by(CHUNK).map(|start| (start, None)).collect();
    share(&mut results, |(start, result)| *result = Some(work(*start..count.min(*start + CHUNK))));
    results.into_iter().filter_map(|(_, result)| result).collect()
}

/// Applies `work` to each item and its index.
pub(super) fn update_each<T: Send>(items: &mut [T], work: impl Fn(usize, &mut T) + Sync) {
    let mut chunks: Vec<_> = (0..).step_by(CHUNK).zip(items.chunks_mut(CHUNK)).collect();
    share(&mut chunks, |(start, chunk)| {
        (*start..).zip(&mut **chunk).for_each(|(index, item)| work(index, item))
    });
}
