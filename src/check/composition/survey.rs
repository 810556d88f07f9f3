//! The counterexamples to "this event never happens" for every event at once, from one search.

use std::sync::Mutex;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::{Composition, within_limit};
use crate::compile::Generator;
use crate::ids::{EventId, StateId};
use crate::monitor::{Stopped, Unlimited};
use crate::search::{Expansion, Moves, Search, Space, Width};

/// How each state and each event was first reached. States are numbered in the order found, so by depth.
#[derive(Default)]
pub(crate) struct Survey {
    /// The state and the event that lead to each state but the first.
    parents: Vec<(u32, EventId)>,
    /// The first state that has each event.
    sources: FxHashMap<EventId, u32>,
}

impl Composition {
    /// Searches everything that can be reached from `start`, a state of each component.
    pub(crate) fn survey(&self, start: &[StateId]) -> Result<Survey, Stopped> {
        let generator = self.generator.as_ref().map_err(Stopped::clone)?;
        let initial = generator.layout.pack(start);
        let numbers = IndexSet::from_iter([SmallVec::from_slice(&initial)]);
        let space = Surveyed { generator, notes: Mutex::new((numbers, Survey::default())) };
        let mut search = Search::new(&initial, 1)?;
        loop {
            search.expand(&space, None, &Unlimited)?;
            if !search.advance() {
                return Ok(space.notes.into_inner().expect("the search did not panic").1);
            }
            within_limit(&search)?;
        }
    }
}

impl Survey {
    /// The shortest trace that ends in one of some events.
    pub(crate) fn counterexample(&self, forbidden: impl Iterator<Item = EventId>) -> Option<Vec<EventId>> {
        let last = forbidden.filter_map(|event| Some((*self.sources.get(&event)?, event))).min()?;
        let before = |&(state, _): &(u32, EventId)| Some(self.parents[state.checked_sub(1)? as usize]);
        let mut trace: Vec<_> = std::iter::successors(Some(last), before).map(|(_, event)| event).collect();
        trace.reverse();
        Some(trace)
    }
}

type Numbers = IndexSet<SmallVec<[u64; 2]>, FxBuildHasher>;

struct Surveyed<'a> {
    generator: &'a Generator,
    notes: Mutex<(Numbers, Survey)>,
}

impl Space for Surveyed<'_> {
    fn expand<W: Width>(&self, width: W, state: &[u64], moves: &mut Moves) -> Expansion {
        let from = moves.len();
        self.generator.expand(width, state, moves);
        let (numbers, survey) = &mut *self.notes.lock().expect("the search did not panic");
        let source = numbers.get_index_of(state).expect("a state is numbered when it is found") as u32;
        for (rule, target) in moves.iter(width).skip(from) {
            let event = self.generator.events[rule as usize];
            survey.sources.entry(event).or_insert(source);
            if numbers.insert(SmallVec::from_slice(target)) {
                survey.parents.push((source, event));
            }
        }
        Expansion::Done
    }
}
