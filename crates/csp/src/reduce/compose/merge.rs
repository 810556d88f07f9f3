//! Two components side by side, with the moves that the network's rules allow them.

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use crate::ids::{EventId, StateId};
use crate::lts::{Lts, Transition};
use crate::monitor::{Meter, Stop};

/// A state of each operand.
pub(super) type Pair = [StateId; 2];

type Pairs = IndexSet<Pair, FxBuildHasher>;

/// The event that each operand takes, if it takes part.
pub(super) type Events = [Option<EventId>; 2];

/// A way for the pair to move, and what the rest of the network sees of it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::reduce) struct Move {
    pub(in crate::reduce) events: Events,
    pub(in crate::reduce) label: EventId,
}

pub(in crate::reduce) struct Merge {
    pub(super) operands: [Arc<Lts>; 2],
    /// For each operand and event, the moves in which it is the first to take part.
    led: [FxHashMap<EventId, SmallVec<[Move; 1]>>; 2],
}

impl Merge {
    pub(in crate::reduce) fn new(operands: [Arc<Lts>; 2], moves: impl IntoIterator<Item = Move>) -> Self {
        let mut led = [FxHashMap::<_, SmallVec<_>>::default(), FxHashMap::default()];
        for step in moves {
            let side = usize::from(step.events[0].is_none());
            led[side].entry(step.events[side].expect("a move has a part")).or_default().push(step);
        }
        Self { operands, led }
    }

    /// Visits each move of a state with its target. Returns the work done.
    pub(in crate::reduce) fn successors(
        &self,
        [left, right]: Pair,
        mut visit: impl FnMut(Move, Pair),
    ) -> usize {
        let moves = |side: usize, event| self.led[side].get(&event).into_iter().flatten().copied();
        let mut work = 1 + self.operands[1].row(right).len();
        for first in self.operands[0].row(left) {
            work += 1;
            for step in moves(0, first.event) {
                work += 1;
                match step.events[1] {
                    None => visit(step, [first.target, right]),
                    Some(event) => {
                        let seconds = self.operands[1].afters(right, event);
                        seconds.iter().for_each(|second| visit(step, [first.target, second.target]));
                    }
                }
            }
        }
        for second in self.operands[1].row(right) {
            moves(1, second.event).for_each(|step| visit(step, [left, second.target]));
        }
        work
    }

    /// The reachable product and the pair that each state is, unless it has more than `most` states and transitions.
    pub(super) fn tabulate(&self, most: usize, meter: &mut Meter) -> Result<Option<(Lts, Pairs)>, Stop> {
        let mut states = Pairs::from_iter([Pair::default()]);
        let (mut lts, mut row) = (Lts::default(), Vec::new());
        let mut next = 0;
        while let Some(&state) = states.get_index(next) {
            let work = self.successors(state, |step, target| {
                row.push(Transition {
                    event: step.label,
                    target: StateId::new(states.insert_full(target).0),
                });
            });
            meter.charge(work + 4 * row.len())?;
            lts.set_row(StateId::new(next), row.drain(..));
            if states.len() + lts.transition_count() > most {
                return Ok(None);
            }
            next += 1;
        }
        Ok(Some((lts, states)))
    }
}
