//! The states and transitions of a process, as its terms give them.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::check::{Counterexample, Error, Event, Session, State};
use crate::limits::Limits;
use crate::monitor::{Monitor, Progress};

/// A labelled transition system. Its states are numbered breadth first, from 0 for the initial one.
///
/// ```
/// use aeting::{check::Session, explore::Graph, monitor::Unlimited};
///
/// let mut session = Session::from_source("lamp.csp", "channel on, off\nLamp = on -> off -> Lamp")?;
/// let start = session.process("Lamp")?;
/// let graph = Graph::explore(&mut session, "Lamp", start, &Unlimited)?;
/// assert_eq!((graph.states.len(), graph.transitions[1].event.name()), (2, "off"));
/// # Ok::<(), aeting::check::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Graph {
    /// What the process is called.
    pub title: String,
    /// The name of each state, if it has one.
    pub states: Vec<Option<String>>,
    /// The transitions, in the order of their sources.
    pub transitions: Vec<Transition>,
}

/// One transition of a [`Graph`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Transition {
    /// The state that it leaves.
    pub source: usize,
    /// Its label.
    pub event: Event,
    /// The state that it reaches.
    pub target: usize,
}

impl Graph {
    /// The graph of a process given as text.
    pub fn of(session: &mut Session, process: &str, limits: &Limits) -> Result<Self, Error> {
        let guard = limits.guard(process);
        session.set_monitor(guard.clone());
        let start = session.process(process)?;
        Self::explore(session, process, start, &*guard)
    }

    /// Everything that can be reached from `start`.
    pub fn explore(
        session: &mut Session,
        title: &str,
        start: State,
        monitor: &dyn Monitor,
    ) -> Result<Self, Error> {
        let mut found = IndexSet::<_, FxBuildHasher>::from_iter([start]);
        let (mut transitions, mut source) = (Vec::new(), 0);
        while let Some(&state) = found.get_index(source) {
            for (event, target) in session.transitions(state)? {
                transitions.push(Transition { source, event, target: found.insert_full(target).0 });
            }
            monitor.observe(Progress::Compiling { component: title, states: found.len() as u64 })?;
            source += 1;
        }
        let states = found.into_iter().map(|state| session.state_name(state)).collect();
        Ok(Self { title: title.to_owned(), states, transitions })
    }

    /// The indices of the transitions that leave a state.
    pub fn leaving(&self, state: usize) -> std::ops::Range<usize> {
        let first = |state| self.transitions.partition_point(|transition| transition.source < state);
        first(state)..first(state + 1)
    }

    /// The transitions of a path that has the moves of a counterexample, and ends with the same offers.
    #[doc(hidden)]
    pub fn path_of(&self, counterexample: &Counterexample) -> Option<Vec<usize>> {
        // For each move, the transition by which each state is reached.
        let mut layers: Vec<Vec<Option<usize>>> = Vec::new();
        let is_reached = |layers: &[Vec<Option<usize>>], state: usize| {
            layers.last().map_or(state == 0, |layer| layer[state].is_some())
        };
        for step in &counterexample.moves {
            let mut layer = vec![None; self.states.len()];
            for (index, Transition { source, event, target }) in self.transitions.iter().enumerate() {
                if *event == step.event && is_reached(&layers, *source) {
                    layer[*target].get_or_insert(index);
                }
            }
            layers.push(layer);
        }
        let offers = &counterexample.components.first()?.offers;
        let offers_the_same = |state: usize| {
            let events = self.transitions[self.leaving(state)].iter().map(|transition| &transition.event);
            itertools::Itertools::dedup(events.filter(|event| !event.is_tau())).eq(offers)
        };
        let mut state =
            (0..self.states.len()).find(|&state| is_reached(&layers, state) && offers_the_same(state))?;
        let mut path = Vec::new();
        for layer in layers.iter().rev() {
            path.push(layer[state]?);
            state = self.transitions[layer[state]?].source;
        }
        path.reverse();
        Some(path)
    }
}
