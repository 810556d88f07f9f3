//! Sets of states, stored end to end and found again without sorting them.

use std::ops::Range;

use hashbrown::HashTable;

use super::marks::Marks;
use crate::ids::StateId;

/// A set of states that is being gathered, in any order.
#[derive(Default)]
pub(super) struct Gathering {
    states: Vec<StateId>,
    marks: Marks,
    /// A sum over the members, and so the same in every order.
    hash: u64,
}

impl Gathering {
    pub(super) fn reset(&mut self, states: impl IntoIterator<Item = StateId>) {
        self.states.clear();
        self.marks.clear();
        self.hash = 0;
        states.into_iter().for_each(|state| self.insert(state));
    }

    #[inline]
    pub(super) fn insert(&mut self, state: StateId) {
        if self.marks.insert(state.index()) {
            self.states.push(state);
            let spread = (state.index() as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            self.hash = self.hash.wrapping_add((spread ^ spread >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93));
        }
    }

    pub(super) fn contains(&self, state: StateId) -> bool {
        self.marks.contains(state.index())
    }

    /// The members, in order of insertion.
    pub(super) fn states(&self) -> &[StateId] {
        &self.states
    }

    /// The members as they are now, whatever is inserted later.
    pub(super) fn prefix(&self) -> Prefix {
        Prefix { len: self.states.len(), hash: self.hash }
    }
}

/// The first members of a [`Gathering`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Prefix {
    len: usize,
    hash: u64,
}

/// A stored set and the node that it stands for.
#[derive(Clone)]
pub(super) struct Subset {
    hash: u64,
    place: Range<usize>,
    pub(super) node: StateId,
}

/// A map from sets of states to nodes.
#[derive(Default)]
pub(super) struct Subsets {
    members: Vec<StateId>,
    table: HashTable<Subset>,
    /// The node of each set of one state. Most sets of a nearly deterministic system are such, and need no hashing.
    singles: Vec<Option<StateId>>,
}

impl Subsets {
    /// The node of a set.
    pub(super) fn find(&self, set: &Gathering) -> Option<StateId> {
        match set.states[..] {
            [only] => *self.singles.get(only.index())?,
            _ => self.find_several(set).map(|subset| subset.node),
        }
    }

    /// Where a set is stored. If it is new, it is stored for this node.
    pub(super) fn find_or_insert(&mut self, set: &Gathering, node: StateId) -> Subset {
        self.find_several(set).cloned().unwrap_or_else(|| self.insert(set, set.prefix(), node))
    }

    fn find_several(&self, set: &Gathering) -> Option<&Subset> {
        self.table.find(set.hash.rotate_left(26), |subset| {
            subset.hash == set.hash
                && subset.place.len() == set.states.len()
                && self.members(subset).iter().all(|state| set.marks.contains(state.index()))
        })
    }

    /// Stores a set that is not here yet, or that has one state.
    pub(super) fn insert(&mut self, set: &Gathering, prefix: Prefix, node: StateId) -> Subset {
        let start = self.members.len();
        self.members.extend_from_slice(&set.states[..prefix.len]);
        let subset = Subset { hash: prefix.hash, place: start..self.members.len(), node };
        if let [only] = set.states[..prefix.len] {
            self.singles.resize(self.singles.len().max(only.index() + 1), None);
            self.singles[only.index()].get_or_insert(node);
        } else {
            self.table
                .insert_unique(prefix.hash.rotate_left(26), subset.clone(), |old| old.hash.rotate_left(26));
        }
        subset
    }

    pub(super) fn sort(&mut self, subset: &Subset) {
        self.members[subset.place.clone()].sort_unstable();
    }

    pub(super) fn members(&self, subset: &Subset) -> &[StateId] {
        &self.members[subset.place.clone()]
    }
}
