//! A counterexample arranged for a reader: which leaves take part in each move, and what is wrong at the end.

mod findings;
mod leaves;
mod waits;

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use self::leaves::{Leaf, named_leaves};
use super::Style;
use crate::check::{Counterexample, Event, Move, Share, Violation};

pub(super) struct Explanation<'a> {
    counterexample: &'a Counterexample,
    /// The leaves that matter to the failure, from left to right.
    pub leaves: Vec<Leaf<'a>>,
    /// The position in `leaves` of each component that is a leaf.
    positions: HashMap<usize, usize>,
    /// The moves, and then the one that is not allowed, if there is one.
    pub transitions: Vec<Transition<'a>>,
}

/// One move, with the leaves that take part in it.
pub(super) struct Transition<'a> {
    pub step: &'a Move,
    pub role: Role,
    /// The leaves that take part, by position, ascending.
    pub parts: Vec<(usize, &'a Share)>,
}

/// What a move has to do with the failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Leading,
    Looping,
    Forbidden,
}

/// An event, or for a hidden one `τ (event)`.
pub(super) fn label(event: &Event, revealed: &Event) -> String {
    if event.is_tau() && !revealed.is_tau() { format!("τ ({revealed})") } else { event.to_string() }
}

impl Transition<'_> {
    pub(super) fn label(&self) -> String {
        label(&self.step.event, &self.step.revealed)
    }

    pub(super) fn part(&self, leaf: usize) -> Option<&Share> {
        self.parts.binary_search_by_key(&leaf, |&(leaf, _)| leaf).ok().map(|at| self.parts[at].1)
    }

    /// Whether the same leaves take the same events in both.
    pub(super) fn looks_like(&self, other: &Self) -> bool {
        let same = |(ours, theirs): (&Share, &Share)| {
            ours.component == theirs.component && ours.event == theirs.event
        };
        let (ours, theirs) = (&self.step.shares, &other.step.shares);
        self.role == other.role && ours.len() == theirs.len() && ours.iter().zip(theirs).all(same)
    }
}

impl<'a> Explanation<'a> {
    pub(super) fn new(counterexample: &'a Counterexample, style: Style) -> Self {
        Self::of(counterexample, named_leaves(counterexample, style))
    }

    /// The same with only the leaves that move, if it has more than `room` and any does.
    pub(super) fn of_movers(&self, room: usize, style: Style) -> Option<Self> {
        let parts = self.transitions.iter().flat_map(|transition| &transition.parts);
        let movers: HashSet<_> = parts.map(|(_, share)| share.component).collect();
        (self.leaves.len() > room && !movers.is_empty()).then(|| {
            let kept = named_leaves(self.counterexample, style).filter(|(index, _)| movers.contains(index));
            Self::of(self.counterexample, kept)
        })
    }

    fn of(counterexample: &'a Counterexample, leaves: impl Iterator<Item = (usize, Leaf<'a>)>) -> Self {
        let (indices, mut leaves): (Vec<_>, Vec<_>) = leaves.unzip();
        let positions: HashMap<_, _> = indices.into_iter().zip(0..).collect();
        let (loop_start, forbidden) = match &counterexample.violation {
            Violation::Divergence(start) | Violation::Run { loop_start: Some(start) } => (*start, None),
            Violation::Event(next) | Violation::Revival { next, .. } => (usize::MAX, Some(next)),
            _ => (usize::MAX, None),
        };
        let role = |at| if at < loop_start { Role::Leading } else { Role::Looping };
        let moves = counterexample.moves.iter().enumerate().map(|(at, step)| (step, role(at)));
        let transitions = moves.chain(forbidden.map(|step| (step, Role::Forbidden))).map(|(step, role)| {
            let parts =
                step.shares.iter().filter_map(|share| Some((*positions.get(&share.component)?, share)));
            Transition { step, role, parts: parts.sorted_by_key(|&(leaf, _)| leaf).collect() }
        });
        let transitions: Vec<_> = transitions.collect();
        for &(leaf, share) in
            transitions[..counterexample.moves.len()].iter().flat_map(|transition| &transition.parts)
        {
            leaves[leaf].last = Some(share);
        }
        Self { counterexample, leaves, positions, transitions }
    }
}
