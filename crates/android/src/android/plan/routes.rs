//! The cheapest way to each event, and the scenario that takes it.

use std::{cmp::Reverse, collections::BinaryHeap};

use rustc_hash::FxHashSet;

use super::moves::Move;
use crate::{
    android::{EventId, Model},
    scenario::{Action, Step},
};

pub(crate) struct Routes {
    pub(super) moves: Vec<Move>,
    /// For each event, the moves from it.
    leaving: Vec<Vec<usize>>,
    /// For each event that can be brought about, the cost of that and its last move.
    best: Vec<Option<(u64, usize)>>,
}

impl Routes {
    pub fn new(model: &Model) -> Self {
        let moves = model.moves();
        let mut leaving = vec![Vec::new(); model.events().len()];
        let mut queue = BinaryHeap::new();
        for (index, next) in moves.iter().enumerate() {
            match next.from {
                Some(from) => leaving[from.0].push(index),
                None => queue.push(Reverse((u64::from(next.cost), index))),
            }
        }
        let mut best = vec![None; leaving.len()];
        while let Some(Reverse((cost, index))) = queue.pop() {
            for event in &moves[index].to {
                if best[event.0].is_none() {
                    best[event.0] = Some((cost, index));
                    queue.extend(
                        leaving[event.0]
                            .iter()
                            .map(|&next| Reverse((cost + u64::from(moves[next].cost), next))),
                    );
                }
            }
        }
        Self { moves, leaving, best }
    }

    /// The last move of the cheapest way to an event.
    pub(super) fn last(&self, event: EventId) -> Option<&Move> {
        Some(&self.moves[self.best[event.0]?.1])
    }

    /// The event that the cheapest way to this one comes from: none if there is no way, and `Some(None)` if it
    /// comes straight from outside the app.
    pub fn previous(&self, event: EventId) -> Option<Option<EventId>> {
        self.last(event).map(|last| last.from)
    }

    /// The cost of the cheapest way that ends in a move.
    pub(super) fn cost(&self, last: &Move) -> Option<u64> {
        Some(last.from.map_or(Some(0), |from| Some(self.best[from.0]?.0))? + u64::from(last.cost))
    }

    /// The cheapest way that ends in a move.
    pub(super) fn way<'r>(&'r self, last: &'r Move) -> Vec<&'r Move> {
        let mut way: Vec<_> = std::iter::successors(Some(last), |later| self.last(later.from?)).collect();
        way.reverse();
        way
    }

    /// These events, and those that follow from them with no further step, by the moves that are `taken`.
    pub(super) fn consequences(&self, events: &[EventId], taken: impl Fn(&Move) -> bool) -> Vec<EventId> {
        let (mut all, mut seen) = (events.to_vec(), events.iter().copied().collect::<FxHashSet<_>>());
        let mut next = 0;
        while let Some(event) = all.get(next) {
            let automatic = self.leaving[event.0]
                .iter()
                .map(|&index| &self.moves[index])
                .filter(|later| later.steps.is_empty() && taken(later));
            all.extend(automatic.flat_map(|later| &later.to).filter(|&&later| seen.insert(later)));
            next += 1;
        }
        all
    }
}

/// The steps of some moves as one chain, in which each touch ends where the next step begins. Opening the app
/// from the launcher goes without saying when a step on one of its screens follows.
pub(super) fn chain(moves: &[&Move]) -> Vec<Step> {
    let mut steps: Vec<Step> = moves.iter().flat_map(|one| one.steps.clone()).collect();
    for index in 1..steps.len() {
        if steps[index].source.is_some() && !matches!(steps[index - 1].action, Action::SystemEvent { .. }) {
            steps[index - 1].target = steps[index].source.clone();
        }
    }
    let is_launch = moves.first().is_some_and(|first| first.cost == 0 && first.from.is_none());
    if is_launch && steps.get(1).is_some_and(|second| second.source.is_some()) {
        steps.remove(0);
    }
    steps
}
