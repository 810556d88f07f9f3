//! A list of numbers that takes no room for as long as it counts up from 0, as it does in a breadth-first tabulation.

#[derive(Default)]
pub(in crate::compile) struct Numbers {
    /// How many of them, from the first, are their own places.
    counted: usize,
    rest: Vec<u32>,
}

impl Numbers {
    #[inline]
    pub(in crate::compile) fn len(&self) -> usize {
        self.counted + self.rest.len()
    }

    #[inline]
    pub(super) fn push(&mut self, number: u32) {
        if self.rest.is_empty() && number as usize == self.counted {
            self.counted += 1
        } else {
            self.rest.push(number)
        }
    }

    #[inline]
    pub(super) fn get(&self, place: usize) -> Option<u32> {
        place.checked_sub(self.counted).map_or(Some(place as u32), |at| self.rest.get(at).copied())
    }

    /// The numbers from one place on.
    pub(super) fn from(&self, place: usize) -> impl Iterator<Item = u32> {
        (place as u32..self.counted as u32)
            .chain(self.rest[place.saturating_sub(self.counted)..].iter().copied())
    }
}
