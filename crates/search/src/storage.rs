//! Where a search may keep its states once hash tables in the memory are not enough.

use std::path::PathBuf;
use std::sync::Arc;

/// Where a search may keep its states. No count or path depends on it.
#[derive(Clone, Default)]
pub struct Storage {
    /// Tells how many more bytes the process may take. Without it, memory is never taken to be short.
    pub room: Option<Arc<dyn Fn() -> usize + Send + Sync>>,
    /// The folder for compressed states. Without it they stay in memory.
    pub scratch: Option<PathBuf>,
    /// For tests: the bytes of states at which a search is split and compacted, and a page is full.
    pub threshold: Option<usize>,
}

impl Storage {
    /// How many more bytes the process may take.
    pub(crate) fn room(&self) -> usize {
        self.room.as_ref().map_or(usize::MAX / 2, |room| room())
    }
}
