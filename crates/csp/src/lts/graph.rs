//! A labelled transition system as a table, which may be filled in row by row as states are reached.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::ids::{EventId, StateId};

/// One move out of a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Transition {
    /// What happens.
    pub event: EventId,
    /// Where it leads.
    pub target: StateId,
}

/// The events that a stable state offers, ascending.
pub type Acceptance = Box<[EventId]>;

const UNTABULATED: Range<u32> = u32::MAX..u32::MAX;

/// A transition system that starts in [`StateId::INITIAL`].
///
/// A state with no label is stable exactly when it has no τ, and then offers its initials. A labelled state can
/// stably offer each of its listed acceptances, which are subsets of its initials, and no other. A label is never
/// empty: a state that is never stable has a τ, and divergence is always a real τ-cycle.
#[derive(Clone, Debug, Default)]
pub struct Lts {
    rows: Vec<Range<u32>>,
    transitions: Vec<Transition>,
    labels: FxHashMap<StateId, Box<[Acceptance]>>,
    tabulated: usize,
}

impl Lts {
    /// A system whose state `i` has the `i`th of these rows.
    pub fn from_rows<R: IntoIterator<Item = Transition>>(rows: impl IntoIterator<Item = R>) -> Self {
        let mut lts = Self::default();
        for (index, row) in rows.into_iter().enumerate() {
            lts.set_row(StateId::new(index), row);
        }
        lts
    }

    /// The system of these (source, event, target) triples. Event 0 is τ and event 1 is ✓.
    pub fn from_triples(triples: impl IntoIterator<Item = (u32, u32, u32)>) -> Self {
        let mut rows = vec![Vec::new()];
        for (source, event, target) in triples {
            rows.resize(rows.len().max(source.max(target) as usize + 1), Vec::new());
            rows[source as usize].push(Transition { event: EventId(event), target: StateId(target) });
        }
        Self::from_rows(rows)
    }

    /// The number of states known, tabulated or not.
    pub fn state_count(&self) -> usize {
        self.rows.len()
    }

    /// The number of transitions in all rows.
    pub fn transition_count(&self) -> usize {
        self.transitions.len()
    }

    /// The number of states and transitions together.
    pub(crate) fn size(&self) -> usize {
        self.state_count() + self.transition_count()
    }

    /// The states known, tabulated or not.
    pub fn states(&self) -> impl DoubleEndedIterator<Item = StateId> + ExactSizeIterator + use<> {
        (0..self.rows.len()).map(StateId::new)
    }

    /// The transitions of a state, ascending and so τ first. Empty until the state is tabulated.
    #[inline]
    pub fn row(&self, state: StateId) -> &[Transition] {
        let row = &self.rows[state.index()];
        self.transitions.get(row.start as usize..row.end as usize).unwrap_or_default()
    }

    /// The transitions of a state on one event.
    #[inline]
    pub fn afters(&self, state: StateId, event: EventId) -> &[Transition] {
        let row = self.row(state);
        let from = &row[row.partition_point(|transition| transition.event < event)..];
        &from[..from.iter().take_while(|transition| transition.event == event).count()]
    }

    /// The τ transitions of a state.
    #[inline]
    pub fn taus(&self, state: StateId) -> &[Transition] {
        let row = self.row(state);
        &row[..row.iter().take_while(|transition| transition.event == EventId::TAU).count()]
    }

    /// The transitions of a state other than τ.
    #[inline]
    pub fn visible(&self, state: StateId) -> &[Transition] {
        &self.row(state)[self.taus(state).len()..]
    }

    /// The events of a state other than τ, ascending.
    pub fn initials(&self, state: StateId) -> impl Iterator<Item = EventId> {
        let runs = self.row(state).chunk_by(|a, b| a.event == b.event);
        runs.map(|run| run[0].event).filter(|&event| event != EventId::TAU)
    }

    /// The acceptances of a labelled state.
    #[inline]
    pub fn label(&self, state: StateId) -> Option<&[Acceptance]> {
        self.labels.get(&state).map(|label| &**label)
    }

    /// The events of the rows so far, τ included, ascending.
    pub(crate) fn alphabet(&self) -> Vec<EventId> {
        let events: rustc_hash::FxHashSet<_> =
            self.transitions.iter().map(|transition| transition.event).collect();
        let mut events: Vec<_> = events.into_iter().collect();
        events.sort_unstable();
        events
    }

    /// Whether any state has a τ.
    pub fn has_tau(&self) -> bool {
        self.transitions.iter().any(|transition| transition.event == EventId::TAU)
    }

    /// Whether any state has a label.
    pub fn is_labelled(&self) -> bool {
        !self.labels.is_empty()
    }

    /// Whether the row of a state has been filled in.
    #[inline]
    pub fn is_tabulated(&self, state: StateId) -> bool {
        self.rows.get(state.index()).is_some_and(|row| *row != UNTABULATED)
    }

    /// Whether every row has been filled in.
    pub fn is_complete(&self) -> bool {
        self.tabulated > 0 && self.tabulated == self.rows.len()
    }

    /// Fills in the row of an untabulated state, from transitions in any order and perhaps repeated.
    pub fn set_row(&mut self, state: StateId, row: impl IntoIterator<Item = Transition>) {
        debug_assert!(!self.is_tabulated(state));
        let start = self.transitions.len();
        self.transitions.extend(row);
        self.transitions[start..].sort_unstable();
        let (mut end, mut last_state) = (start, state);
        for at in start..self.transitions.len() {
            let transition = self.transitions[at];
            last_state = last_state.max(transition.target);
            if end == start || self.transitions[end - 1] != transition {
                self.transitions[end] = transition;
                end += 1;
            }
        }
        self.transitions.truncate(end);
        self.rows.resize(self.rows.len().max(last_state.index() + 1), UNTABULATED);
        self.rows[state.index()] = start as u32..end as u32;
        self.tabulated += 1;
    }

    /// Labels a tabulated state with its acceptances, unless its row already says as much. A state with no
    /// acceptance must have a τ.
    pub fn set_label(&mut self, state: StateId, acceptances: Vec<Acceptance>) {
        let stable = self.afters(state, EventId::TAU).is_empty();
        debug_assert!(!stable || !acceptances.is_empty());
        let implied = match &acceptances[..] {
            [] => true,
            [only] => stable && self.initials(state).eq(only.iter().copied()),
            _ => false,
        };
        if !implied {
            self.labels.insert(state, acceptances.into());
        }
    }
}
