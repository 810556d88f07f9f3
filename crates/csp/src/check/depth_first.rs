//! A depth-first search for a τ-cycle. Breadth-first search sees a cycle only when it has every state as near as the
//! far side of it, while this follows τ moves as far as they go. It can only refute.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::exploration::{Exploration, Problem};
use crate::compile::Walk;
use crate::ids::EventId;
use crate::reduce::{Halt, Meter};
use crate::search::{Any, Moves};
use crate::tuning::VISIT_WORK;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mark {
    Seen,
    OnPath,
    /// It leads to no τ-cycle, as far as is known.
    Left,
}

/// A search of the states of a plain search.
#[derive(Default)]
pub(super) struct DepthFirst {
    /// Each state, with the one that it was first seen from.
    states: IndexMap<SmallVec<[u64; 2]>, (usize, Mark), FxBuildHasher>,
    /// A run of τ moves: each state, and the τ-successors that it has left.
    path: Vec<(usize, std::vec::IntoIter<usize>)>,
    /// The states before this have all been left.
    next_root: usize,
    moves: Moves,
    restarts: u32,
}

impl DepthFirst {
    /// How many states have been seen.
    pub(super) fn states(&self) -> usize {
        self.states.len()
    }

    /// Goes on until it has a walk round a τ-cycle, or has no more states.
    pub(super) fn run(
        &mut self,
        problem: &mut Problem,
        plain: &mut Exploration,
        meter: &mut Meter,
    ) -> Result<Option<Walk>, Halt> {
        if self.states.is_empty() || self.restarts != plain.restarts {
            *self = Self { restarts: plain.restarts, ..Self::default() };
            self.states.insert(smallvec::smallvec![0; plain.system.generator.layout.words], (0, Mark::Seen));
        }
        loop {
            meter.spend(1)?;
            let next = match self.path.last_mut().map(|(state, taus)| (*state, taus.next())) {
                Some((_, Some(next))) => next,
                Some((state, None)) => {
                    self.states[state].1 = Mark::Left;
                    self.path.pop();
                    continue;
                }
                None if self.next_root == self.states.len() => return Ok(None),
                None => {
                    self.next_root += 1;
                    self.next_root - 1
                }
            };
            match self.states[next].1 {
                Mark::Seen => meter.charge(self.enter(next, plain))?,
                Mark::OnPath => return Ok(Some(self.lasso(next, problem, plain))),
                Mark::Left => {}
            }
        }
    }

    /// Lists the moves of a state. One that is bad, or that plain search could not yet expand, has none.
    fn expand(&mut self, state: usize, plain: &Exploration) -> Any {
        let width = Any(plain.system.generator.layout.words);
        let (packed, _) = self.states.get_index(state).expect("only states that were seen are expanded");
        self.moves.set_len(0);
        if plain.product().examine(width, packed, &mut self.moves).is_err() {
            self.moves.set_len(0);
        }
        width
    }

    /// Adds a state to the path. Returns the work done.
    fn enter(&mut self, state: usize, plain: &Exploration) -> usize {
        let (width, mut taus) = (self.expand(state, plain), Vec::new());
        for (rule, target) in self.moves.iter(width) {
            let entry = self.states.entry(SmallVec::from_slice(target));
            if plain.system.generator.events[rule as usize] == EventId::TAU {
                taus.push(entry.index());
            }
            entry.or_insert((state, Mark::Seen));
        }
        self.states[state].1 = Mark::OnPath;
        self.path.push((state, taus.into_iter()));
        (1 + self.moves.len()) * (VISIT_WORK + width.0)
    }

    /// The walk to a state of the path, and along the path back to it.
    fn lasso(&mut self, knot: usize, problem: &mut Problem, plain: &mut Exploration) -> Walk {
        let parent = |&state: &usize| (state > 0).then(|| self.states[state].0);
        let mut states: Vec<usize> = std::iter::successors(Some(knot), parent).collect();
        states.reverse();
        let stem = states.len() - 1;
        let round = self.path.iter().map(|&(state, _)| state).skip_while(|&state| state != knot);
        states.extend(round.skip(1).chain([knot]));
        let mut moves = Vec::new();
        for pair in states.windows(2) {
            let (width, events) = (self.expand(pair[0], plain), &plain.system.generator.events);
            let onward = self
                .moves
                .iter(width)
                .filter(|(_, target)| self.states.get_index_of(*target) == Some(pair[1]));
            let (rule, target) =
                onward.min_by_key(|&(rule, _)| events[rule as usize]).expect("it was seen from there");
            moves.push((rule, target.to_vec()));
        }
        let steps = plain.system.with_network(problem.compiler, |_, system, network| {
            moves.iter().map(|(rule, target)| system.generator.step(network, *rule, target)).collect()
        });
        Walk { steps, cycle: Some(stem) }
    }
}
