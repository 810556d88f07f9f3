//! Recursion whose depth the script decides.
//!
//! With the feature `os`, the stack grows on the heap. Without it the stack cannot grow, so callers limit their
//! depth, or ask [`has_room`].

pub use self::system::{descend, grow, has_room};

#[cfg(feature = "os")]
mod system {
    /// Runs one level of a recursion, on a new segment of stack if this one is nearly used up.
    #[inline]
    pub fn descend<T>(level: impl FnOnce() -> T) -> T {
        stacker::maybe_grow(128 << 10, 4 << 20, level)
    }

    /// Whether more than `bytes` of the stack are left.
    #[inline]
    pub fn has_room(bytes: usize) -> bool {
        stacker::remaining_stack().is_some_and(|left| left > bytes)
    }

    /// Runs `level` on a new segment of stack, if one can be had.
    pub fn grow<T>(bytes: usize, level: impl FnOnce() -> T) -> Option<T> {
        Some(stacker::grow(bytes, level))
    }
}

#[cfg(not(feature = "os"))]
mod system {
    use std::cell::Cell;

    /// The stack that a thread is taken to have. Rust gives WebAssembly 1 MiB, but a browser also limits the depth
    /// of calls, which cannot be measured from inside.
    const STACK: usize = 768 << 10;

    thread_local! {
        /// The highest address seen on the stack, which grows downwards.
        static TOP: Cell<usize> = const { Cell::new(0) };
    }

    /// Runs one level of a recursion.
    #[inline]
    pub fn descend<T>(level: impl FnOnce() -> T) -> T {
        level()
    }

    /// Whether more than `bytes` of the stack are left.
    #[inline]
    pub fn has_room(bytes: usize) -> bool {
        let marker = 0u8;
        let here = (&raw const marker).addr();
        TOP.set(TOP.get().max(here));
        TOP.get() - here + bytes < STACK
    }

    /// Gives nothing, since no further stack can be had.
    pub fn grow<T>(_bytes: usize, _level: impl FnOnce() -> T) -> Option<T> {
        None
    }
}
