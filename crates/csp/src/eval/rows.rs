//! A table of distinct rows of datums. Values, calls and the states of a machine are all stored as such rows.

use super::datum::Datum;
use crate::tuning::FEW_SLOTS;

const FIRST_SLOTS: usize = 32;

/// Distinct rows of datums, numbered in order of arrival.
pub(super) struct Rows {
    words: Vec<Datum>,
    starts: Vec<u32>,
    /// A power of two of them, at most three quarters full, and probed in turn from the low bits of a row's hash. An empty
    /// one is 0. Any other has one more than a row's number in those low bits, and the rest of its hash above them.
    slots: Vec<u32>,
}

impl Default for Rows {
    fn default() -> Self {
        Self { words: Vec::new(), starts: vec![0], slots: Vec::new() }
    }
}

#[inline]
pub(super) fn hash(row: &[Datum]) -> u32 {
    hash_words(row.iter().map(|datum| datum.bits().into()))
}

/// A hash whose bits all depend on all the words.
#[inline]
pub(crate) fn hash_words(words: impl Iterator<Item = u64>) -> u32 {
    let folded =
        words.fold(1, |hash: u64, word| (hash.rotate_left(29) ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15));
    ((folded ^ folded >> 32).wrapping_mul(0xD6E8_FEB8_6659_FD93) >> 32) as u32
}

impl Rows {
    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    /// What counts towards the most things of one kind. Very long rows count as several, so that their starts fit.
    pub fn load(&self) -> usize {
        self.len().max(self.words.len() / 16)
    }

    /// The bytes that it will take at once, if its index is about to grow.
    pub fn growth(&self) -> usize {
        if self.is_full(self.len() / 128) {
            (self.grown_slots() - self.slots.len()) * size_of::<u32>()
        } else {
            0
        }
    }

    fn grown_slots(&self) -> usize {
        (self.slots.len() * if self.slots.len() < FEW_SLOTS { 4 } else { 2 }).max(FIRST_SLOTS)
    }

    #[inline]
    fn is_full(&self, more: usize) -> bool {
        self.len() + more >= self.slots.len() / 4 * 3
    }

    #[inline]
    pub fn get(&self, row: usize) -> &[Datum] {
        &self.words[self.starts[row] as usize..self.starts[row + 1] as usize]
    }

    /// The number of a row, or else the empty slot that it belongs in.
    #[inline(always)]
    fn probe(&self, hash: u32, row: &[Datum]) -> Result<usize, usize> {
        let mask = self.slots.len() as u32 - 1;
        let mut at = hash & mask;
        loop {
            let slot = self.slots[at as usize];
            if slot == 0 {
                return Err(at as usize);
            }
            if (slot ^ hash) & !mask == 0 {
                let number = (slot & mask) as usize - 1;
                // Rows are short, so this loop is quicker than a call of `memcmp`.
                let other = self.get(number);
                if other.len() == row.len() && other.iter().zip(row).all(|(a, b)| a == b) {
                    return Ok(number);
                }
            }
            at = (at + 1) & mask;
        }
    }

    #[inline]
    pub fn find(&self, row: &[Datum]) -> Option<usize> {
        if self.slots.is_empty() { None } else { self.probe(hash(row), row).ok() }
    }

    pub fn intern(&mut self, row: &[Datum]) -> usize {
        self.intern_hashed(hash(row), row)
    }

    /// As [`Self::intern`], given the row's [`hash`].
    #[inline]
    pub fn intern_hashed(&mut self, hash: u32, row: &[Datum]) -> usize {
        if self.is_full(0) {
            self.grow();
        }
        self.probe(hash, row).unwrap_or_else(|at| {
            self.words.extend(row.iter().copied());
            self.starts.push(self.words.len() as u32);
            self.slots[at] = hash & !(self.slots.len() as u32 - 1) | self.len() as u32;
            self.len() - 1
        })
    }

    /// Reads the slots of some hashes together, so that their misses of the cache overlap.
    #[inline]
    pub fn read_ahead(&self, hashes: &[u32]) {
        let mask = self.slots.len().wrapping_sub(1);
        let slots = hashes.iter().filter_map(|&hash| self.slots.get(hash as usize & mask));
        std::hint::black_box(slots.fold(0, |all, slot| all ^ slot));
    }

    /// Frees the index. The rows can still be read, but none may be looked for.
    pub fn close(&mut self) {
        self.slots = Vec::new();
    }

    #[cold]
    fn grow(&mut self) {
        let size = self.grown_slots();
        self.slots.clear();
        self.slots.resize(size, 0);
        let (mask, mut hashes) = (size as u32 - 1, [0; 64]);
        for first in (0..self.len()).step_by(hashes.len()) {
            let count = hashes.len().min(self.len() - first);
            hashes.iter_mut().zip(first..first + count).for_each(|(own, row)| *own = hash(self.get(row)));
            self.read_ahead(&hashes[..count]);
            for (&hash, number) in hashes[..count].iter().zip(first as u32 + 1..) {
                let mut at = hash & mask;
                while self.slots[at as usize] != 0 {
                    at = (at + 1) & mask;
                }
                self.slots[at as usize] = hash & !mask | number;
            }
        }
    }
}
