//! A set of small indices that is emptied in constant time.

/// An index is in the set when its stamp is the current one.
pub(super) struct Marks {
    stamps: Vec<u32>,
    current: u32,
}

impl Default for Marks {
    fn default() -> Self {
        Self { stamps: Vec::new(), current: 1 }
    }
}

impl Marks {
    pub(super) fn clear(&mut self) {
        if self.current == u32::MAX {
            *self = Self::default();
        }
        self.current += 1;
    }

    /// Adds an index, and says whether it is new.
    #[inline]
    pub(super) fn insert(&mut self, index: usize) -> bool {
        if index >= self.stamps.len() {
            self.stamps.resize(index + 1, 0);
        }
        std::mem::replace(&mut self.stamps[index], self.current) != self.current
    }

    #[inline]
    pub(super) fn contains(&self, index: usize) -> bool {
        self.stamps.get(index) == Some(&self.current)
    }
}
