//! Sets of states as multi-valued decision diagrams. Every path has a node for each level, and equal sets are one node.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::memo::Memo;
use crate::ids::{StateId, id};

id! {
    /// A set of states of the leaves from some level down.
    pub(super) SetId
}

impl SetId {
    pub(super) const EMPTY: Self = Self(0);
    /// Below the last level, the one set that is not empty.
    pub(super) const UNIT: Self = Self(1);
}

/// A state of a node's own leaf, and what the leaves below can be with it, which is never empty.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Edge {
    pub(super) value: StateId,
    pub(super) below: SetId,
}

/// Runs one level of a recursion over the levels of a diagram.
pub(super) fn deeper<T>(call: impl FnOnce() -> T) -> T {
    crate::stack::descend(call)
}

/// All the nodes. None is ever freed.
pub(super) struct Forest {
    /// The nodes end to end, each named by its place: a header, and then its edges. The header holds their number and
    /// the node's index in `counts`.
    edges: Vec<Edge>,
    nodes: usize,
    /// Each node, with half of its hash.
    unique: HashTable<(u32, SetId)>,
    unions: Memo,
    /// The edges of the nodes being made, innermost last.
    stack: Vec<Edge>,
    /// The size of each set that has been counted.
    counts: Vec<f64>,
    uncounted: usize,
    largest: f64,
    work: usize,
}

fn header(edges: usize, index: usize) -> Edge {
    Edge { value: StateId::new(edges), below: SetId::new(index) }
}

#[inline]
fn span(edges: &[Edge], set: SetId) -> std::ops::Range<usize> {
    set.index() + 1..set.index() + 1 + edges[set.index()].value.index()
}

fn spread(half: u32) -> u64 {
    u64::from(half).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

impl Forest {
    pub(super) fn new() -> Self {
        Self {
            edges: vec![header(0, 0), header(0, 1)],
            nodes: 2,
            unique: HashTable::new(),
            unions: Memo::new(),
            stack: Vec::new(),
            counts: vec![0.0, 1.0],
            uncounted: 2,
            largest: 1.0,
            work: 0,
        }
    }

    /// Whether the numbers of nodes and edges are close to running out.
    pub(super) fn is_full(&self) -> bool {
        self.edges.len() > 1 << 31
    }

    pub(super) fn take_work(&mut self) -> usize {
        std::mem::take(&mut self.work)
    }

    /// Where the edges of a node are, for [`Self::edge`]. They ascend by value.
    #[inline]
    pub(super) fn span(&self, set: SetId) -> std::ops::Range<usize> {
        span(&self.edges, set)
    }

    #[inline]
    pub(super) fn edge(&self, at: usize) -> Edge {
        self.edges[at]
    }

    #[inline]
    pub(super) fn edges(&self, set: SetId) -> &[Edge] {
        &self.edges[self.span(set)]
    }

    /// The node with these edges, which ascend.
    pub(super) fn node(&mut self, edges: impl IntoIterator<Item = Edge>) -> SetId {
        let from = self.stack.len();
        self.stack.extend(edges);
        self.finish(from)
    }

    /// The node of the edges on the stack from `from`, which are taken off.
    fn finish(&mut self, from: usize) -> SetId {
        let Self { nodes, edges, unique, stack, .. } = self;
        let new = &stack[from..];
        if new.is_empty() {
            return SetId::EMPTY;
        }
        self.work += 6 + new.len() / 2;
        let half = FxBuildHasher.hash_one(new) as u32;
        let same = |&(other, set): &(u32, SetId)| other == half && edges[span(edges, set)] == *new;
        let entry = unique.entry(spread(half), same, |&(half, _)| spread(half)).or_insert_with(|| {
            let set = SetId::new(edges.len());
            edges.push(header(new.len(), *nodes));
            edges.extend_from_slice(new);
            *nodes += 1;
            (half, set)
        });
        let set = entry.get().1;
        stack.truncate(from);
        set
    }

    #[inline]
    pub(super) fn union(&mut self, a: SetId, b: SetId) -> SetId {
        let (a, b) = (a.min(b), a.max(b));
        if a == b || a == SetId::EMPTY { b } else { self.merge(a, b) }
    }

    fn merge(&mut self, a: SetId, b: SetId) -> SetId {
        self.work += 2;
        if let Some(known) = self.unions.get([0, a.0, b.0]) {
            return known;
        }
        let (mut left, mut right, from) = (self.span(a), self.span(b), self.stack.len());
        let (mut within_a, mut within_b) = (true, true);
        self.work += 4 + (left.len() + right.len()) / 2;
        deeper(|| {
            while !left.is_empty() && !right.is_empty() {
                let (x, y) = (self.edges[left.start], self.edges[right.start]);
                let edge = match x.value.cmp(&y.value) {
                    std::cmp::Ordering::Less => x,
                    std::cmp::Ordering::Greater => y,
                    std::cmp::Ordering::Equal => Edge { below: self.union(x.below, y.below), ..x },
                };
                left.start += usize::from(x.value == edge.value);
                right.start += usize::from(y.value == edge.value);
                within_a &= edge == x;
                within_b &= edge == y;
                self.stack.push(edge);
            }
        });
        let whole = [(within_a && right.is_empty(), a), (within_b && left.is_empty(), b)];
        let union = if let Some(&(_, whole)) = whole.iter().find(|(within, _)| *within) {
            self.stack.truncate(from);
            whole
        } else {
            self.stack.extend_from_slice(&self.edges[if left.is_empty() { right } else { left }]);
            self.finish(from)
        };
        self.unions.insert([0, a.0, b.0], union);
        union
    }

    /// The members of `a` that are not in `b`.
    pub(super) fn difference(&mut self, a: SetId, b: SetId) -> SetId {
        if a == b || a == SetId::EMPTY || b == SetId::EMPTY {
            return if a == b { SetId::EMPTY } else { a };
        }
        if let Some(known) = self.unions.get([1, a.0, b.0]) {
            return known;
        }
        let from = self.stack.len();
        for at in self.span(a) {
            let Edge { value, below } = self.edges[at];
            let below = deeper(|| self.difference(below, self.below(b, value)));
            self.stack.extend((below != SetId::EMPTY).then_some(Edge { value, below }));
            self.work += 2;
        }
        let difference = self.finish(from);
        self.unions.insert([1, a.0, b.0], difference);
        difference
    }

    #[inline]
    pub(super) fn below(&self, set: SetId, value: StateId) -> SetId {
        let edges = self.edges(set);
        edges.binary_search_by_key(&value, |edge| edge.value).map_or(SetId::EMPTY, |at| edges[at].below)
    }

    pub(super) fn contains(&self, set: SetId, values: &[StateId]) -> bool {
        let step = |set, &value| Some(self.below(set, value)).filter(|&below| below != SetId::EMPTY);
        set != SetId::EMPTY && values.iter().try_fold(set, step).is_some()
    }

    /// The least member of `set` that is not in its proper subset `part`.
    pub(super) fn pick(&self, mut set: SetId, mut part: SetId) -> Vec<StateId> {
        let mut values = Vec::new();
        while let Some(edge) = self.edges(set).iter().find(|edge| edge.below != self.below(part, edge.value))
        {
            values.push(edge.value);
            (set, part) = (edge.below, self.below(part, edge.value));
        }
        values
    }

    /// The number of states in a set.
    pub(super) fn count(&mut self, set: SetId) -> f64 {
        self.largest();
        self.counted(set)
    }

    fn counted(&self, set: SetId) -> f64 {
        self.counts[self.edges[set.index()].below.index()]
    }

    /// The number of states in the largest set so far.
    pub(super) fn largest(&mut self) -> f64 {
        while self.uncounted < self.edges.len() {
            let edges = self.edges(SetId::new(self.uncounted));
            let count = edges.iter().map(|edge| self.counted(edge.below)).sum();
            self.uncounted += 1 + edges.len();
            self.largest = self.largest.max(count);
            self.counts.push(count);
        }
        self.largest
    }
}
