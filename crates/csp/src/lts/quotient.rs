//! Merges the states of each class of an equivalence into one.

use super::acceptance::minimal_acceptances;
use super::{Lts, Transition};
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

    /// The system in which a class has the transitions and the labels of all its members.
    pub(super) fn quotient(&self, lts: &Lts, inner: InnerTau, meter: &mut Meter) -> Result<Lts, Stop> {
        let class_of = |state: StateId| self.class_of[state.index()];
        let mut states: Vec<StateId> = lts.states().collect();
        states.sort_unstable_by_key(|&state| (class_of(state), state));
        let mut quotient = Lts::default();
        let mut row = Vec::new();
        for members in states.chunk_by(|&a, &b| class_of(a) == class_of(b)) {
            let class = class_of(members[0]);
            for &state in members {
                for &Transition { event, target } in lts.row(state) {
                    let loops = inner == InnerTau::Loops || inner == InnerTau::Inert && target == state;
                    if event != EventId::TAU || class_of(target) != class || loops {
                        row.push(Transition { event, target: class_of(target) });
                    }
                }
                meter.charge_at(1 + lts.row(state).len(), self.count)?;
            }
            quotient.set_row(class, row.drain(..));
            let mut labels = members.iter().filter_map(|&state| lts.label(state)).peekable();
            if labels.peek().is_some() {
                quotient.set_label(
                    class,
                    minimal_acceptances(labels.flatten().map(|set| &**set).collect(), meter)?,
                );
            }
        }
        Ok(quotient)
    }
}
