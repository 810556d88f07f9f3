//! How much memory this process holds, and how much it may.

#[cfg(not(feature = "os"))]
mod portable;
#[cfg(feature = "os")]
mod system;

#[cfg(not(feature = "os"))]
pub(crate) use portable::{addressable, allowed, release, usage};
#[cfg(feature = "os")]
pub(crate) use system::{addressable, allowed, release, usage};

/// The size of this process, in bytes.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Usage {
    pub resident: u64,
    pub mapped: u64,
}
