//! Memory where there is no operating system to ask. Only WebAssembly can tell its size.

use super::Usage;

/// The default limit. It leaves room for a table to double within the 4 GiB that 32 bits address.
const ALLOWED: u64 = 1 << 30;

pub fn usage() -> Usage {
    // WebAssembly's memory never shrinks, so this is the most that was ever held.
    #[cfg(target_arch = "wasm32")]
    let bytes = (core::arch::wasm32::memory_size::<0>() as u64) << 16;
    #[cfg(not(target_arch = "wasm32"))]
    let bytes = 0;
    Usage { resident: bytes, mapped: bytes }
}

pub fn allowed() -> u64 {
    ALLOWED
}

pub fn addressable() -> u64 {
    u64::MAX
}

pub fn release() {}
