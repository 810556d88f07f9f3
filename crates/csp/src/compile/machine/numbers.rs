//! A list of numbers whose end takes no room for as long as it counts up, as it does in a breadth-first tabulation.

use std::ops::Range;

#[derive(Default)]
pub(super) struct Numbers {
    first: Vec<u32>,
    last: Range<u32>,
}

impl Numbers {
    #[inline]
    pub(super) fn len(&self) -> usize {
        self.first.len() + self.last.len()
    }

    #[inline]
    pub(super) fn push(&mut self, number: u32) {
        if number != self.last.end {
            self.first.extend(std::mem::replace(&mut self.last, number..number));
        }
        self.last.end += 1;
    }

    #[inline]
    pub(super) fn get(&self, place: usize) -> Option<u32> {
        self.from(place).next()
    }

    /// The numbers from one place on.
    #[inline]
    pub(super) fn from(&self, place: usize) -> impl Iterator<Item = u32> {
        let (first, skipped) =
            (self.first.get(place..).unwrap_or_default(), place.saturating_sub(self.first.len()));
        first.iter().copied().chain(self.last.start.saturating_add(skipped as u32)..self.last.end)
    }
}
