//! A process as a list of states, and what can be observed of sets of them.

use std::collections::BTreeSet;

use indexmap::IndexSet;

pub type Event = u32;
pub const TAU: Event = 0;
pub const TICK: Event = 1;

/// A set of events, a bit each.
pub type Events = u64;

pub fn set_of(events: impl IntoIterator<Item = Event>) -> Events {
    events.into_iter().fold(0, |set, event| set | 1 << event)
}

pub fn has(set: Events, event: Event) -> bool {
    set >> event & 1 == 1
}

pub fn members(set: Events) -> impl Iterator<Item = Event> {
    (0..Events::BITS - set.leading_zeros()).filter(move |&event| has(set, event))
}

pub type States = BTreeSet<usize>;

/// The transitions of each state. State 0 is the start.
#[derive(Clone, Debug)]
pub struct Graph {
    pub rows: Vec<Vec<(Event, usize)>>,
}

impl Graph {
    /// All that can be reached from `start`, unless that is more than `limit` states.
    pub fn explore(
        start: usize,
        limit: usize,
        mut steps: impl FnMut(usize) -> Vec<(Event, usize)>,
    ) -> Option<Self> {
        let (mut found, mut rows) = (IndexSet::from([start]), Vec::new());
        while let Some(&state) = found.get_index(rows.len()) {
            rows.push(steps(state).into_iter().map(|(event, to)| (event, found.insert_full(to).0)).collect());
            if found.len() > limit {
                return None;
            }
        }
        Some(Self { rows })
    }

    /// The same process from another start.
    pub fn rooted_at(&self, start: usize) -> Self {
        Self::explore(start, usize::MAX, |state| self.rows[state].clone()).unwrap()
    }

    pub fn targets(&self, state: usize, event: Event) -> impl Iterator<Item = usize> {
        self.rows[state].iter().filter(move |step| step.0 == event).map(|step| step.1)
    }

    /// What a state offers, if it is stable.
    pub fn offer(&self, state: usize) -> Option<Events> {
        Some(set_of(self.rows[state].iter().map(|step| step.0))).filter(|&events| !has(events, TAU))
    }

    /// The states, and all that τ steps lead to.
    pub fn closure(&self, states: impl IntoIterator<Item = usize>) -> States {
        let (mut open, mut closure) = (Vec::from_iter(states), States::new());
        while let Some(state) = open.pop() {
            if closure.insert(state) {
                open.extend(self.targets(state, TAU));
            }
        }
        closure
    }

    pub fn start(&self) -> States {
        self.closure([0])
    }

    pub fn after(&self, states: &States, event: Event) -> States {
        self.closure(states.iter().flat_map(|&state| self.targets(state, event)))
    }

    /// The stable states that refuse everything outside `offer`.
    pub fn offering_at_most(&self, states: &States, offer: Events) -> States {
        states
            .iter()
            .copied()
            .filter(|&state| self.offer(state).is_some_and(|own| own & !offer == 0))
            .collect()
    }

    /// The visible events that some of the states can do.
    pub fn initials(&self, states: &States) -> Events {
        set_of(states.iter().flat_map(|&state| &self.rows[state]).map(|step| step.0)) & !(1 << TAU)
    }

    /// For each state, whether it can do τ for ever.
    pub fn divergent(&self) -> Vec<bool> {
        let (mut divergent, mut changed) = (vec![true; self.rows.len()], true);
        while std::mem::take(&mut changed) {
            for state in (0..self.rows.len()).rev() {
                if divergent[state] && !self.targets(state, TAU).any(|target| divergent[target]) {
                    divergent[state] = false;
                    changed = true;
                }
            }
        }
        divergent
    }
}
