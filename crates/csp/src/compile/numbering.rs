//! A small table of packed states, for the searches that run on one thread and need a number for each state.

use hashbrown::HashTable;

use crate::ids::StateId;
use crate::search::{Any, Width, hash};

/// Packed states of one width, numbered in order of insertion.
#[derive(Default)]
pub(crate) struct Numbering {
    states: Vec<u64>,
    /// Half of each state's hash, which spares most comparisons and all rehashing, and its number.
    table: HashTable<(u32, u32)>,
}

fn spread(tag: u32) -> u64 {
    u64::from(tag) << 32 | u64::from(tag)
}

impl Numbering {
    pub(crate) fn len(&self) -> usize {
        self.table.len()
    }

    #[inline(always)]
    pub(crate) fn state(&self, width: impl Width, id: StateId) -> &[u64] {
        &self.states[id.index() * width.words()..][..width.words()]
    }

    /// The bytes that its table will take at once, if it has become nearly full since it had `before` states.
    pub(crate) fn growth_since(&self, before: usize) -> usize {
        let nearly_full = self.table.capacity() / 64 * 63;
        if (before..self.len()).contains(&nearly_full) { 2 * self.table.allocation_size() } else { 0 }
    }

    pub(crate) fn find(&self, state: &[u64]) -> Option<StateId> {
        let same = |&(_, number): &(u32, u32)| self.state(Any(state.len()), StateId(number)) == state;
        self.table.find(spread((hash(state) >> 32) as u32), same).map(|known| StateId(known.1))
    }

    /// A further number for a state that has one. No lookup gives it, since it is filed under another hash.
    pub(super) fn alias(&mut self, state: &[u64]) -> StateId {
        let (tag, fresh) = (!(hash(state) >> 32) as u32, self.table.len() as u32);
        self.table.insert_unique(spread(tag), (tag, fresh), |known| spread(known.0));
        self.states.extend_from_slice(state);
        StateId(fresh)
    }

    /// The number of a state, which gets the next one if it is new.
    #[inline(always)]
    pub(crate) fn number(&mut self, width: impl Width, state: &[u64]) -> StateId {
        let (words, tag) = (width.words(), (hash(state) >> 32) as u32);
        let same = |&(other, number): &(u32, u32)| {
            other == tag && self.states[number as usize * words..][..words] == state[..words]
        };
        let fresh = self.table.len() as u32;
        let number =
            self.table.entry(spread(tag), same, |known| spread(known.0)).or_insert((tag, fresh)).get().1;
        if number == fresh {
            self.states.extend_from_slice(&state[..words]);
        }
        StateId(number)
    }
}

/// Numbered states, each with the move that first reached it.
pub(crate) struct SearchTree {
    pub(crate) states: Numbering,
    width: Any,
    /// For each state but the first, the source and the rule of that move.
    origins: Vec<(StateId, u32)>,
}

impl SearchTree {
    pub(crate) fn new(root: &[u64]) -> Self {
        let (mut states, width) = (Numbering::default(), Any(root.len()));
        states.number(width, root);
        Self { states, width, origins: Vec::new() }
    }

    pub(crate) fn state(&self, id: StateId) -> &[u64] {
        self.states.state(self.width, id)
    }

    /// The number of the target of a move.
    pub(crate) fn reach(&mut self, source: StateId, rule: u32, target: &[u64]) -> StateId {
        let id = self.states.number(self.width, target);
        self.origins.extend((id.index() > self.origins.len()).then_some((source, rule)));
        id
    }

    /// The rule and the target of each move from the root to a state.
    pub(crate) fn path_to(&self, mut id: StateId) -> Vec<(u32, StateId)> {
        let mut path = Vec::new();
        while let Some(index) = id.index().checked_sub(1) {
            let (source, rule) = self.origins[index];
            path.push((rule, std::mem::replace(&mut id, source)));
        }
        path.reverse();
        path
    }
}
