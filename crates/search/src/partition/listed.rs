//! Where the states of a search lie in the list of them all.
//!
//! After a round, the list takes a slice of fresh states from each partition in turn. That keeps them roughly in the order
//! in which they were made, so that neighbours are expanded together. It also lets a partition number a state as soon as
//! it finds it. Only the states that are left when some partition runs out of whole slices must be numbered again.

use std::hint::select_unpredictable;

/// The states in a slice.
pub const SLICE_STATES: usize = 32;

/// Which of the partitions of a search one is. Their number is a power of two.
#[derive(Clone, Copy)]
pub struct Turn {
    pub own: usize,
    pub peers: usize,
}

/// The states that the numbers in a partition refer to: those of earlier rounds, and its own of this round.
#[derive(Clone, Copy)]
pub struct Listed<'a> {
    pub earlier: &'a [u64],
    pub fresh: &'a [u64],
}

impl Turn {
    /// How far past the end of the list a fresh state goes, if every partition has enough to fill its slices.
    #[inline(always)]
    pub fn offset(self, index: usize) -> usize {
        (index / SLICE_STATES * self.peers + self.own) * SLICE_STATES + index % SLICE_STATES
    }

    /// Undoes [`Self::offset`].
    #[inline(always)]
    fn index(self, offset: usize) -> usize {
        ((offset / SLICE_STATES) >> self.peers.trailing_zeros()) * SLICE_STATES + offset % SLICE_STATES
    }
}

impl<'a> Listed<'a> {
    /// The state with some number.
    #[inline(always)]
    pub fn get(self, words: usize, turn: Turn, number: usize) -> &'a [u64] {
        let earlier = self.earlier.len() / words;
        let list = select_unpredictable(number < earlier, self.earlier, self.fresh);
        let index = select_unpredictable(number < earlier, number, turn.index(number.wrapping_sub(earlier)));
        &list[index * words..][..words]
    }
}
