//! Merges the states of each class of an equivalence into one.

use rustc_hash::FxHashMap;

use super::acceptance::minimal_acceptances;
use super::{Label, Lts, Transition};
use crate::ids::{EventId, StateId};
use crate::monitor::{Meter, Stop};

/// An equivalence on states. Classes are numbered in order of their first members, so the start stays the start.
pub(super) struct Classes {
    class_of: Vec<StateId>,
    count: usize,
}

/// What becomes of a τ between two members of one class.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum InnerTau {
    /// It is a self-loop of the class.
    Loops,
    /// It goes, unless it was a self-loop already.
    Inert,
    /// It goes.
    Vanishes,
}

impl Classes {
    /// The classes of states with equal keys. Each key is less than the number of states.
    pub(super) fn new(keys: impl ExactSizeIterator<Item = u32>) -> Self {
        let mut numbers = vec![None; keys.len()];
        let mut count = 0;
        let number = |key: u32| {
            *numbers[key as usize].get_or_insert_with(|| {
                count += 1;
                StateId::new(count - 1)
            })
        };
        let class_of = keys.map(number).collect();
        Self { class_of, count }
    }

    /// Whether every state is alone.
    pub(super) fn is_discrete(&self) -> bool {
        self.count == self.class_of.len()
    }

    pub(super) fn count(&self) -> usize {
        self.count
    }

    #[inline]
    pub(super) fn of(&self, state: StateId) -> StateId {
        self.class_of[state.index()]
    }

    /// For each class, the first of its members in an order of all the states.
    pub(super) fn first_members(&self, order: impl DoubleEndedIterator<Item = StateId>) -> Vec<StateId> {
        let mut firsts = vec![StateId::INITIAL; self.count];
        order.rev().for_each(|state| firsts[self.of(state).index()] = state);
        firsts
    }

    /// The system in which a class has the transitions and the labels of those of its members that are among `sources`.
    /// Each class must have one there.
    pub(super) fn quotient(
        &self,
        lts: &Lts,
        mut sources: Vec<StateId>,
        inner: InnerTau,
        meter: &mut Meter,
    ) -> Result<Lts, Stop> {
        sources.sort_by_key(|&state| self.of(state));
        let members: Vec<_> = sources.chunk_by(|&a, &b| self.of(a) == self.of(b)).collect();
        meter.charge_at(sources.iter().map(|&state| 1 + lts.row(state).len()).sum(), self.count)?;
        let mut quotient = Lts::from_fn(self.count, |class, row| {
            for &state in members[class.index()] {
                for &Transition { event, target } in lts.row(state) {
                    let loops = inner == InnerTau::Loops || inner == InnerTau::Inert && target == state;
                    if event != EventId::TAU || self.of(target) != class || loops {
                        row.push(Transition { event, target: self.of(target) });
                    }
                }
            }
        });
        let (mut joins, mut indices) = (FxHashMap::<Vec<usize>, Label>::default(), Vec::new());
        for (class, members) in quotient.states().zip(members).filter(|_| lts.is_labelled()) {
            indices.clear();
            indices.extend(members.iter().filter_map(|&state| lts.label_index(state)));
            indices.dedup();
            if indices.is_empty() {
                continue;
            }
            if !joins.contains_key(&indices) {
                let sets = indices.iter().flat_map(|&index| lts.labels()[index].iter()).map(|set| &**set);
                joins.insert(indices.clone(), minimal_acceptances(sets.collect(), meter)?.into());
            }
            quotient.set_shared_label(class, &joins[&indices]);
        }
        Ok(quotient)
    }
}
