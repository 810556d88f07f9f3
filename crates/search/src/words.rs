//! A vector of words that may grow to most of the memory. Hash tables look into it at random, so on Linux a large one
//! lies on huge pages, in a mapping that grows without being copied.

use std::ops::{Deref, DerefMut};

use crate::monitor::Stop;

pub enum Words {
    Heap(Vec<u64>),
    #[cfg(all(feature = "os", target_os = "linux"))]
    Mapped(mapping::Mapping),
}

impl Default for Words {
    fn default() -> Self {
        Self::Heap(Vec::new())
    }
}

impl Words {
    #[inline]
    pub fn append(&mut self, words: &[u64]) -> Result<(), Stop> {
        match self {
            #[cfg(all(feature = "os", target_os = "linux"))]
            Self::Heap(own) if own.len() >= mapping::LEAST_WORDS => {
                *self = Self::Mapped(mapping::Mapping::new(own)?);
                self.append(words)
            }
            Self::Heap(own) => append(own, words),
            #[cfg(all(feature = "os", target_os = "linux"))]
            Self::Mapped(mapping) => mapping.append(words),
        }
    }

    /// Keeps the first `len` words, and all the memory.
    pub fn truncate(&mut self, len: usize) {
        match self {
            Self::Heap(own) => own.truncate(len),
            #[cfg(all(feature = "os", target_os = "linux"))]
            Self::Mapped(mapping) => mapping.len = mapping.len.min(len),
        }
    }

    /// Frees the memory that is not in use.
    pub fn shrink_to_fit(&mut self) -> Result<(), Stop> {
        match self {
            Self::Heap(own) => own.shrink_to_fit(),
            #[cfg(all(feature = "os", target_os = "linux"))]
            Self::Mapped(mapping) => mapping.resize(mapping.len)?,
        }
        Ok(())
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        let words = match self {
            Self::Heap(own) => own.capacity(),
            #[cfg(all(feature = "os", target_os = "linux"))]
            Self::Mapped(mapping) => mapping.written,
        };
        words * size_of::<u64>()
    }
}

impl Deref for Words {
    type Target = [u64];

    #[inline]
    fn deref(&self) -> &[u64] {
        match self {
            Self::Heap(own) => own,
            #[cfg(all(feature = "os", target_os = "linux"))]
            Self::Mapped(mapping) => &bytemuck::cast_slice(&mapping.map)[..mapping.len],
        }
    }
}

impl DerefMut for Words {
    fn deref_mut(&mut self) -> &mut [u64] {
        match self {
            Self::Heap(own) => own,
            #[cfg(all(feature = "os", target_os = "linux"))]
            Self::Mapped(mapping) => &mut bytemuck::cast_slice_mut(&mut mapping.map)[..mapping.len],
        }
    }
}

/// Appends to a vector that may be most of memory, growing it in small steps.
#[inline]
pub fn append(to: &mut Vec<u64>, words: &[u64]) -> Result<(), Stop> {
    if to.capacity() - to.len() < words.len() {
        let step = if to.len() < 1 << 20 { to.len() } else { to.len() / 8 };
        to.try_reserve_exact(words.len() + step).map_err(|_| Stop::out_of_memory())?;
    }
    to.extend_from_slice(words);
    Ok(())
}

#[cfg(all(feature = "os", target_os = "linux"))]
mod mapping {
    use memmap2::{Advice, MmapMut, RemapOptions};

    use crate::block::HUGE_PAGE;
    use crate::monitor::Stop;

    /// Fewer words stay on the heap.
    pub const LEAST_WORDS: usize = HUGE_PAGE / 2 / size_of::<u64>();

    pub struct Mapping {
        pub(super) map: MmapMut,
        pub(super) len: usize,
        /// How many words have ever been written. The rest of the mapping takes no memory yet.
        pub(super) written: usize,
    }

    impl Mapping {
        #[cold]
        pub fn new(words: &[u64]) -> Result<Self, Stop> {
            let map = MmapMut::map_anon(HUGE_PAGE).map_err(|_| Stop::out_of_memory())?;
            // Huge pages only make lookups faster, so a refusal does not matter.
            let _ = map.advise(Advice::HugePage);
            let mut mapping = Self { map, len: 0, written: 0 };
            mapping.append(words)?;
            Ok(mapping)
        }

        #[inline]
        pub fn append(&mut self, words: &[u64]) -> Result<(), Stop> {
            let end = self.len + words.len();
            if end > self.map.len() / size_of::<u64>() {
                self.resize(end + end / 8)?;
            }
            bytemuck::cast_slice_mut(&mut self.map)[self.len..end].copy_from_slice(words);
            (self.len, self.written) = (end, self.written.max(end));
            Ok(())
        }

        /// Makes room for so many words, which are at least those in use.
        #[cold]
        #[allow(unsafe_code, reason = "a mapping cannot be resized safely if a file is behind it")]
        pub fn resize(&mut self, words: usize) -> Result<(), Stop> {
            let bytes = (words * size_of::<u64>()).next_multiple_of(HUGE_PAGE).max(HUGE_PAGE);
            self.written = self.written.min(words);
            // SAFETY: the mapping is anonymous, so all of it can be used at any size, and nothing borrows it.
            unsafe { self.map.remap(bytes, RemapOptions::new().may_move(true)) }
                .map_err(|_| Stop::out_of_memory())
        }
    }
}
