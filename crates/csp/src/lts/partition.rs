//! A partition of states that can be refined in time proportional to the states that move.

use std::ops::Range;

use crate::ids::{StateId, id};

id! {
    /// A block of a partition.
    pub(super) BlockId
}

/// A stretch of `Partition::order`: clean states, then dirty ones.
#[derive(Clone, Copy)]
struct Block {
    start: u32,
    first_dirty: u32,
    end: u32,
}

/// States in blocks. A *dirty* state is one that may no longer belong with the rest of its block.
pub(super) struct Partition {
    order: Vec<StateId>,
    position: Vec<u32>,
    block_of: Vec<BlockId>,
    blocks: Vec<Block>,
}

impl Partition {
    /// One block, all dirty.
    pub(super) fn new(states: usize) -> Self {
        Self {
            order: (0..states).map(StateId::new).collect(),
            position: (0..states as u32).collect(),
            block_of: vec![BlockId::default(); states],
            blocks: vec![Block { start: 0, first_dirty: 0, end: states as u32 }],
        }
    }

    pub(super) fn block_count(&self) -> usize {
        self.blocks.len()
    }

    #[inline]
    pub(super) fn block_of(&self, state: StateId) -> BlockId {
        self.block_of[state.index()]
    }

    pub(super) fn states(&self, block: BlockId) -> &[StateId] {
        let Block { start, end, .. } = self.blocks[block.index()];
        &self.order[start as usize..end as usize]
    }

    pub(super) fn dirty_states(&self, block: BlockId) -> &[StateId] {
        let Block { first_dirty, end, .. } = self.blocks[block.index()];
        &self.order[first_dirty as usize..end as usize]
    }

    #[inline]
    pub(super) fn is_dirty(&self, state: StateId) -> bool {
        self.position[state.index()] >= self.blocks[self.block_of(state).index()].first_dirty
    }

    /// Makes a state dirty, and says how many its block then has. Does nothing to one that is dirty or alone.
    #[inline]
    pub(super) fn soil(&mut self, state: StateId) -> Option<u32> {
        let block = &mut self.blocks[self.block_of[state.index()].index()];
        if block.end - block.start == 1 || self.position[state.index()] >= block.first_dirty {
            return None;
        }
        block.first_dirty -= 1;
        let (from, to) = (self.position[state.index()], block.first_dirty);
        self.position[self.order[to as usize].index()] = from;
        self.position[state.index()] = to;
        self.order.swap(from as usize, to as usize);
        Some(block.end - to)
    }

    /// Splits a block into its clean states and the groups of its dirty ones, and leaves all clean. The largest part
    /// keeps the block's id, so a state changes id a logarithmic number of times. Returns the new ids.
    ///
    /// `dirty` lists the dirty states, `group_of` numbers their groups from 0, and `sizes` counts each group.
    pub(super) fn split(
        &mut self,
        block: BlockId,
        dirty: &[StateId],
        group_of: &[u32],
        sizes: &mut [u32],
    ) -> Range<usize> {
        let Block { start, first_dirty, .. } = self.blocks[block.index()];
        let mut next = first_dirty;
        for size in sizes.iter_mut() {
            next += std::mem::replace(size, next);
        }
        let ends = sizes;
        for &state in dirty {
            let at = &mut ends[group_of[state.index()] as usize];
            self.order[*at as usize] = state;
            self.position[state.index()] = *at;
            *at += 1;
        }
        let bounds = [start, first_dirty].into_iter().chain(ends.iter().copied());
        let parts = bounds.clone().zip(bounds.skip(1)).filter(|(start, end)| start < end);
        let largest = parts.clone().max_by_key(|(start, end)| end - start);
        let first_new = self.blocks.len();
        for (start, end) in parts {
            let part = Block { start, first_dirty: end, end };
            if Some((start, end)) == largest {
                self.blocks[block.index()] = part;
            } else {
                for state in &self.order[start as usize..end as usize] {
                    self.block_of[state.index()] = BlockId::new(self.blocks.len());
                }
                self.blocks.push(part);
            }
        }
        first_new..self.blocks.len()
    }
}
