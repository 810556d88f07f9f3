//! Checks on tables that a program has built, with no script: compiled once, and asked many times.

mod survey;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rustc_hash::FxHashMap;

use crate::compile::{Extent, Generator, Layout, LeafId, Network, Part, Rule};
use crate::ids::{EventId, StateId};
use crate::lts::Lts;
use crate::monitor::{Meter, Stop};
use crate::search::{Any, Expansion, Moves, Search, Space, Width};

#[doc(hidden)]
pub use survey::Survey;

/// The most states that an observer may have, and that one query may visit.
const OBSERVER_STATES: usize = 1 << 16;
const MAX_STATES: u64 = 20_000_000;

/// How an observer answers an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reaction {
    /// It allows the event, and goes to this state of its own.
    Go(StateId),
    /// It blocks the event, as a partner would.
    Block,
    /// It forbids the event, as a specification would.
    Forbid,
}

/// Complete, unlabelled transition systems in alphabetised parallel. It can be shared among threads.
pub struct Composition {
    generator: Result<Generator, Stop>,
}

impl Composition {
    /// Composes tables, each with its alphabet. Events are any ids from 2 up.
    #[doc(hidden)]
    pub fn new(components: Vec<(Lts, Vec<EventId>)>) -> Self {
        let (mut network, mut numbers) = (Network::default(), FxHashMap::default());
        for (leaf, (lts, alphabet)) in components.into_iter().enumerate() {
            for event in alphabet {
                let number = *numbers.entry(event).or_insert_with(|| {
                    network.rules.push(Rule { event, ..Rule::default() });
                    network.rules.len() - 1
                });
                let (parts, part) =
                    (&mut network.rules[number].parts, Part { leaf: LeafId::new(leaf), event });
                parts.extend((parts.last() != Some(&part)).then_some(part));
            }
            network.leaves.push(Arc::new(lts));
        }
        let layout = Layout::new(&network, &[], Extent { values: OBSERVER_STATES, growing: false }, false);
        Self { generator: Generator::new(&network, layout, |_| true) }
    }

    /// The shortest trace from `start` (a state of each component) that ends in an event that the observer forbids.
    ///
    /// The observer starts in state 0, and has a list of reactions for each of its states, ascending by event. An
    /// event that is not listed leaves it where it is.
    #[doc(hidden)]
    pub fn counterexample(
        &self,
        start: &[StateId],
        observer: &[Vec<(EventId, Reaction)>],
    ) -> Result<Option<Vec<EventId>>, Stop> {
        if observer.len() > OBSERVER_STATES {
            return Err(Stop::too_large(format!("the query has more than {OBSERVER_STATES} stages")));
        }
        let generator = self.generator.as_ref().map_err(Stop::clone)?;
        let (space, mut search) = (
            Observed { is_done: AtomicBool::new(false), generator, observer },
            Search::new(&generator.layout.pack(start), 1, Meter::default())?,
        );
        let last = loop {
            search.expand(&space, None)?;
            let bad = search.take_bad(1);
            if !bad.is_empty() {
                break bad;
            } else if !search.advance() {
                return Ok(None);
            }
            within_limit(&search)?;
        };
        space.is_done.store(false, Relaxed);
        let path = search.path(&space, &last, search.ply())?;
        let forbidden = space.react(Any(last.len()), &last, &mut Moves::default());
        Ok(Some(path.labels.iter().map(|&rule| generator.events[rule as usize]).chain(forbidden).collect()))
    }
}

fn within_limit(search: &Search) -> Result<(), Stop> {
    if search.states() > MAX_STATES {
        return Err(Stop::too_large(format!("the search passed {MAX_STATES} states")));
    }
    Ok(())
}

struct Observed<'a> {
    /// Whether a bad state has been seen, so that the rest of its level need not be expanded.
    is_done: AtomicBool,
    generator: &'a Generator,
    observer: &'a [Vec<(EventId, Reaction)>],
}

impl Observed<'_> {
    /// Appends the moves that the observer allows, and gives the first event that it forbids.
    #[inline(always)]
    fn react<W: Width>(&self, width: W, state: &[u64], moves: &mut Moves) -> Option<EventId> {
        let (field, from, mut forbidden) = (self.generator.layout.observer, moves.len(), None);
        let own = field.get(width, state);
        let reactions = &self.observer[own];
        self.generator.expand(width, state, moves);
        moves.retain(width, from, |rule, target| {
            let event = self.generator.events[rule as usize];
            let Ok(at) = reactions.binary_search_by_key(&event, |reaction| reaction.0) else { return true };
            match reactions[at].1 {
                Reaction::Go(next) => field.add(width, target, next.0 as i32 - own as i32),
                Reaction::Forbid => forbidden = forbidden.or(Some(event)),
                Reaction::Block => {}
            }
            matches!(reactions[at].1, Reaction::Go(_))
        });
        forbidden
    }
}

impl Space for Observed<'_> {
    #[inline(always)]
    fn expand<W: Width>(&self, width: W, state: &[u64], moves: &mut Moves) -> Expansion {
        if self.is_done.load(Relaxed) || self.react(width, state, moves).is_none() {
            return Expansion::Done;
        }
        self.is_done.store(true, Relaxed);
        Expansion::Bad
    }
}
