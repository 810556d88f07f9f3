//! An ordered partition of the symmetric values, which is refined by hashes.

use std::ops::Range;

/// The values in order, in cells of those that are tied. There are fewer than 256, so a byte indexes every table.
pub(super) struct Colouring {
    /// For each place, its value in the low byte.
    order: Vec<u64>,
    /// For each value, the first place of its cell.
    cells: [u8; 256],
    /// For the first place of each cell, its last.
    ends: [u8; 256],
    /// For each value, a hash of what has been learnt of it since the last split.
    sums: [u32; 256],
    places: [u8; 256],
}

impl Default for Colouring {
    fn default() -> Self {
        Self { order: Vec::new(), cells: [0; 256], ends: [0; 256], sums: [0; 256], places: [0; 256] }
    }
}

impl Colouring {
    #[inline(always)]
    pub(super) fn reset(&mut self, sets: &[Range<usize>]) {
        self.order.clear();
        for set in sets {
            self.order.extend(set.start as u64..set.end as u64);
            self.cells[set.clone()].fill(set.start as u8);
        }
        self.sums[..self.order.len()].fill(0);
    }

    #[inline(always)]
    pub(super) fn add(&mut self, value: u32, hash: u32) {
        let sum = &mut self.sums[usize::from(value as u8)];
        *sum = sum.wrapping_add(hash);
    }

    /// Whether nothing that has been added tells a value from the one before it.
    #[inline(always)]
    pub(super) fn is_like_previous(&self, value: usize) -> bool {
        (self.cells[value], self.sums[value]) == (self.cells[value - 1], self.sums[value - 1])
    }

    #[inline(always)]
    pub(super) fn cell(&self, value: u32) -> u8 {
        self.cells[usize::from(value as u8)]
    }

    #[inline(always)]
    pub(super) fn is_tied(&self, value: u32) -> bool {
        self.ends[usize::from(self.cell(value))] != self.cell(value)
    }

    /// Splits the cells by what has been added, and counts them.
    #[inline(always)]
    pub(super) fn split(&mut self) -> usize {
        for at in 0..self.order.len() {
            let value = usize::from(self.order[at] as u8);
            let sum = u64::from(std::mem::take(&mut self.sums[value]));
            let key = u64::from(self.cells[value]) << 40 | sum << 8 | value as u64;
            // The state came from a representative by one move, so insertion finds the values nearly in order.
            let mut to = at;
            while to > 0 && self.order[to - 1] > key {
                self.order[to] = self.order[to - 1];
                to -= 1;
            }
            self.order[to] = key;
        }
        let (mut count, mut start, mut colour) = (0, 0, u64::MAX);
        for (at, &key) in (0..).zip(&self.order) {
            let is_new = std::mem::replace(&mut colour, key >> 8) != key >> 8;
            (count, start) = (count + usize::from(is_new), if is_new { at } else { start });
            self.cells[usize::from(key as u8)] = start;
            self.ends[usize::from(start)] = at;
        }
        count
    }

    /// A place for each value within its cell. A value that is in its cell already stays, which saves swaps.
    #[inline(always)]
    pub(super) fn places(&mut self) -> &mut [u8; 256] {
        let mut free = 0;
        for value in self.order.iter().map(|&key| key as u8) {
            let cell = self.cells[usize::from(value)];
            let place = if (cell..=self.ends[usize::from(cell)]).contains(&value) {
                value
            } else {
                free = free.max(cell);
                while self.cells[usize::from(free)] == cell {
                    free += 1;
                }
                free += 1;
                free - 1
            };
            self.places[usize::from(value)] = place;
        }
        &mut self.places
    }
}
