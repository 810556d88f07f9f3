//! The reachable states of a network as an explicit graph, built breadth first, for questions about whole runs.

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;

use super::Counts;
use crate::compile::{Change, Compiler, Extent, System};
use crate::eval::Result;
use crate::ids::StateId;
use crate::lts::{Lts, Transition};
use crate::monitor::{Limit, Meter, Progress, Stop};
use crate::search::{Any, Moves};

/// The states that have been reached so far. Those below `counts.states` have their rows.
pub(super) struct StateGraph {
    pub(super) system: System,
    pub(super) lts: Lts,
    pub(super) counts: Counts,
    /// The packed states, end to end.
    packed: Vec<u64>,
    numbers: HashTable<StateId>,
    /// The first state of the next level.
    level_end: usize,
    moves: Moves,
}

impl StateGraph {
    pub(super) fn new(compiler: &mut Compiler, mut system: System) -> Result<Self> {
        system.update(compiler, Extent::UNIT)?;
        let (lts, counts, packed, numbers) = Default::default();
        let mut graph = Self { system, lts, counts, packed, numbers, level_end: 0, moves: compiler.moves() };
        graph.restart();
        Ok(graph)
    }

    fn restart(&mut self) {
        (self.lts, self.counts, self.numbers, self.level_end) =
            (Lts::default(), Counts::default(), HashTable::new(), 1);
        self.packed.clear();
        number(&mut self.numbers, &mut self.packed, &vec![0; self.system.generator.layout.words]);
    }

    pub(super) fn is_complete(&self) -> bool {
        self.counts.states as usize == self.numbers.len()
    }

    pub(super) fn packed(&self, state: StateId) -> &[u64] {
        let words = self.system.generator.layout.words;
        &self.packed[state.index() * words..][..words]
    }

    /// Whether the state that was expanded last can be stable. One with a τ can, if a labelled leaf may refuse that.
    pub(super) fn can_be_stable(&self, state: StateId) -> bool {
        let (state, moves) = (self.packed(state), (self.moves.labels(0), &self.moves));
        self.system.generator.poor_offer(Any(state.len()), state, moves, |_| false).is_some()
    }

    /// Gives the next state its row, and returns that state. It starts again if states have to be packed anew.
    pub(super) fn expand(&mut self, compiler: &mut Compiler, meter: &mut Meter) -> Result<StateId> {
        let (state, words) = loop {
            let (next, words) = (self.counts.states as usize, self.system.generator.layout.words);
            let waiting = &self.packed[next * words..];
            self.moves.set_len(0);
            let has_rows = self.system.generator.expand_apart(&waiting[..words], &mut self.moves);
            self.moves.check()?;
            if has_rows {
                break (StateId::new(next), words);
            }
            for state in waiting.chunks_exact(words).take(self.level_end - next) {
                self.system.demand(compiler, state)?;
            }
            if self.system.update(compiler, Extent::UNIT)? == Change::Layout {
                self.restart();
            }
        };
        let Self { system, lts, counts, packed, numbers, moves, level_end } = self;
        check_capacity(numbers.len(), lts.transition_count() + moves.len())?;
        if numbers.len() + moves.len() > numbers.capacity() {
            meter.reserve(numbers.len() * (24 + 8 * words) + 8 * lts.transition_count())?;
        }
        let row = moves.iter(Any(words)).map(|(rule, target)| Transition {
            event: system.generator.events[rule as usize],
            target: number(numbers, packed, target),
        });
        lts.set_row(state, row);
        (counts.states, counts.transitions) = (counts.states + 1, lts.transition_count() as u64);
        if counts.states as usize == *level_end {
            (counts.plies, *level_end) = (counts.plies + 1, numbers.len());
        }
        meter.set_progress(progress(*counts));
        meter.charge(words * (1 + moves.len()))?;
        Ok(state)
    }
}

pub(super) fn progress(Counts { states, transitions, plies }: Counts) -> Progress<'static> {
    Progress::Searching { ply: plies, states, transitions }
}

/// States and transitions are numbered in 32 bits.
pub(super) fn check_capacity(states: usize, transitions: usize) -> Result<(), Stop> {
    if states.max(transitions) < 1 << 31 {
        return Ok(());
    }
    Err(Stop::Limit(Limit::Capacity, "a check of LTL can hold 2^31 transitions".into()))
}

fn number(numbers: &mut HashTable<StateId>, packed: &mut Vec<u64>, state: &[u64]) -> StateId {
    let (hash, fresh) = (|state: &[u64]| FxBuildHasher.hash_one(state), StateId::new(numbers.len()));
    let stored = |id: &StateId| &packed[id.index() * state.len()..][..state.len()];
    match numbers.entry(hash(state), |id| stored(id) == state, |id| hash(stored(id))) {
        Entry::Occupied(known) => *known.get(),
        Entry::Vacant(place) => {
            place.insert(fresh);
            packed.extend_from_slice(state);
            fresh
        }
    }
}
