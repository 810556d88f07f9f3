//! A counterexample retold for a reader: who did what, and what is wrong at the end.

mod cast;
mod findings;
mod plight;

use std::collections::HashMap;

use itertools::Itertools;

use self::cast::{Actor, cast};
use super::Style;
use crate::check::{Counterexample, Move, Share, Violation};

pub(super) struct Story<'a> {
    counterexample: &'a Counterexample,
    /// The leaves that have a bearing on it, from left to right.
    pub actors: Vec<Actor<'a>>,
    /// The position in `actors` of each component that is a leaf.
    positions: HashMap<usize, usize>,
    /// The moves, and then the one that is not allowed, if there is one.
    pub scenes: Vec<Scene<'a>>,
}

pub(super) struct Scene<'a> {
    pub step: &'a Move,
    pub role: Role,
    /// The actors that take part, by position, ascending.
    pub parts: Vec<(usize, &'a Share)>,
}

/// What a move has to do with the failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Leading,
    Looping,
    Forbidden,
}

impl Scene<'_> {
    /// The event, or for a hidden one `τ (event)`.
    pub(super) fn label(&self) -> String {
        let Move { event, revealed, .. } = self.step;
        if event.is_tau() && !revealed.is_tau() { format!("τ ({revealed})") } else { event.to_string() }
    }

    pub(super) fn part(&self, actor: usize) -> Option<&Share> {
        self.parts.binary_search_by_key(&actor, |&(actor, _)| actor).ok().map(|at| self.parts[at].1)
    }

    /// Whether the same actors take the same events in both.
    pub(super) fn looks_like(&self, other: &Self) -> bool {
        let same = |(ours, theirs): (&Share, &Share)| {
            ours.component == theirs.component && ours.event == theirs.event
        };
        let (ours, theirs) = (&self.step.shares, &other.step.shares);
        self.role == other.role && ours.len() == theirs.len() && ours.iter().zip(theirs).all(same)
    }
}

impl<'a> Story<'a> {
    pub(super) fn new(counterexample: &'a Counterexample, style: Style) -> Self {
        let (leaves, mut actors): (Vec<_>, Vec<_>) = cast(counterexample, style).unzip();
        let positions: HashMap<_, _> = leaves.into_iter().zip(0..).collect();
        let (loop_start, forbidden) = match &counterexample.violation {
            Violation::Divergence(start) => (*start, None),
            Violation::Event(next) | Violation::Revival { next, .. } => (usize::MAX, Some(next)),
            _ => (usize::MAX, None),
        };
        let role = |at| if at < loop_start { Role::Leading } else { Role::Looping };
        let moves = counterexample.moves.iter().enumerate().map(|(at, step)| (step, role(at)));
        let scenes = moves.chain(forbidden.map(|step| (step, Role::Forbidden))).map(|(step, role)| {
            let parts =
                step.shares.iter().filter_map(|share| Some((*positions.get(&share.component)?, share)));
            Scene { step, role, parts: parts.sorted_by_key(|&(actor, _)| actor).collect() }
        });
        let scenes: Vec<_> = scenes.collect();
        for &(actor, share) in scenes[..counterexample.moves.len()].iter().flat_map(|scene| &scene.parts) {
            actors[actor].last = Some(share);
        }
        Self { counterexample, actors, positions, scenes }
    }
}
