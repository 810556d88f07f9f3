//! The counterexamples to "this state is never reached" for every state at once, from one search.

use std::sync::Mutex;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::{Composition, within_limit};
use crate::compile::Generator;
use crate::ids::{EventId, StateId};
use crate::monitor::{Meter, Stop};
use crate::search::{Expansion, Moves, Search, Space, Width};

/// How each state was first reached. States are numbered in the order found, so by depth.
pub struct Survey {
    /// The state and the event that lead to each state but the first.
    parents: Vec<(u32, EventId)>,
    states: IndexSet<SmallVec<[u64; 2]>, FxBuildHasher>,
}

impl Composition {
    /// Searches everything that can be reached from `start`, a state of each component.
    #[doc(hidden)]
    pub fn survey(&self, start: &[StateId]) -> Result<Survey, Stop> {
        let generator = self.generator.as_ref().map_err(Stop::clone)?;
        let initial = generator.layout.pack(start);
        let survey =
            Survey { states: IndexSet::from_iter([SmallVec::from_slice(&initial)]), parents: Vec::new() };
        let space = Surveyed { generator, survey: Mutex::new(survey) };
        let mut search = Search::new(&initial, 1, Meter::default())?;
        loop {
            search.expand(&space, None)?;
            if !search.advance() {
                return Ok(space.survey.into_inner().expect("the search did not panic"));
            }
            within_limit(&search)?;
        }
    }

    /// The shortest trace to any of some states that a survey of this composition found.
    #[doc(hidden)]
    pub fn trace_to(
        &self,
        survey: &Survey,
        goals: impl Iterator<Item = Vec<StateId>>,
    ) -> Option<Vec<EventId>> {
        let layout = &self.generator.as_ref().ok()?.layout;
        let nearest = goals.filter_map(|goal| survey.states.get_index_of(&layout.pack(&goal)[..])).min()?;
        let parent = |state: usize| Some(survey.parents[state.checked_sub(1)?]);
        let steps = std::iter::successors(parent(nearest), |&(state, _)| parent(state as usize));
        let mut trace: Vec<_> = steps.map(|(_, event)| event).collect();
        trace.reverse();
        Some(trace)
    }
}

struct Surveyed<'a> {
    generator: &'a Generator,
    survey: Mutex<Survey>,
}

impl Space for Surveyed<'_> {
    fn expand<W: Width>(&self, width: W, state: &[u64], moves: &mut Moves) -> Expansion {
        let from = moves.len();
        self.generator.expand(width, state, moves);
        let Survey { states, parents } = &mut *self.survey.lock().expect("the search did not panic");
        let source = states.get_index_of(state).expect("a state is numbered when it is found") as u32;
        for (rule, target) in moves.iter(width).skip(from) {
            if states.insert(SmallVec::from_slice(target)) {
                parents.push((source, self.generator.events[rule as usize]));
            }
        }
        Expansion::Done
    }
}
