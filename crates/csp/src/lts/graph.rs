//! A labelled transition system as a table, which may be filled in row by row as states are reached.

use std::ops::Range;
use std::sync::Arc;

use fixedbitset::FixedBitSet;
use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::chunks::map_chunks;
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

/// The acceptances of a state. Many states have the same, and share them.
pub(crate) type Label = Arc<[Acceptance]>;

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
    /// The distinct labels. For each state up to the last labelled one, 0 or one more than the index of its label.
    labels: IndexSet<Label, FxBuildHasher>,
    label_of: Vec<u32>,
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

    /// A system of so many states, whose rows are made on all threads. `fill` adds the transitions of a state to an empty
    /// vector, in any order and perhaps repeated.
    pub(super) fn from_fn(states: usize, fill: impl Fn(StateId, &mut Vec<Transition>) + Sync) -> Self {
        let chunks = map_chunks(states, |chunk| {
            let (mut transitions, mut rows, mut row) =
                (Vec::new(), Vec::with_capacity(chunk.len()), Vec::new());
            for state in chunk.map(StateId::new) {
                fill(state, &mut row);
                row.sort_unstable();
                row.dedup();
                rows.push(transitions.len() as u32..(transitions.len() + row.len()) as u32);
                transitions.append(&mut row);
            }
            (transitions, rows)
        });
        let mut lts = Self { tabulated: states, ..Self::default() };
        lts.transitions.reserve_exact(chunks.iter().map(|chunk| chunk.0.len()).sum());
        for (transitions, rows) in chunks {
            let offset = lts.transitions.len() as u32;
            lts.rows.extend(rows.into_iter().map(|row| offset + row.start..offset + row.end));
            lts.transitions.extend(transitions);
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
        self.shared_label(state).map(|label| &**label)
    }

    /// The same, for a caller that keeps them.
    #[inline]
    pub(crate) fn shared_label(&self, state: StateId) -> Option<&Label> {
        self.label_index(state).map(|index| &self.labels[index])
    }

    /// Where the label of a state is among [`Self::labels`].
    #[inline]
    pub(crate) fn label_index(&self, state: StateId) -> Option<usize> {
        (*self.label_of.get(state.index())? as usize).checked_sub(1)
    }

    /// The distinct labels.
    pub(crate) fn labels(&self) -> &indexmap::set::Slice<Label> {
        self.labels.as_slice()
    }

    /// The events of the rows so far, τ included, ascending.
    pub(crate) fn alphabet(&self) -> Vec<EventId> {
        // Events are numbered as they are met, so a bit for each is too much only for a small table.
        let events = self.transitions.iter().map(|transition| transition.event);
        if self.transitions.len() < 1 << 8 {
            return events.sorted_unstable().dedup().collect();
        }
        let events: FixedBitSet = events.map(EventId::index).collect();
        events.ones().map(EventId::new).collect()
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
        self.set_shared_label(state, &acceptances.into());
    }

    /// The same, with a label that other states may have.
    pub(crate) fn set_shared_label(&mut self, state: StateId, acceptances: &Label) {
        let stable = self.taus(state).is_empty();
        debug_assert!(!stable || !acceptances.is_empty());
        let implied = match &acceptances[..] {
            [] => true,
            [only] => stable && self.initials(state).eq(only.iter().copied()),
            _ => false,
        };
        if !implied {
            let known = self.labels.get_index_of(acceptances);
            let index = known.unwrap_or_else(|| self.labels.insert_full(Arc::clone(acceptances)).0);
            self.label_of.resize(self.label_of.len().max(state.index() + 1), 0);
            self.label_of[state.index()] = index as u32 + 1;
        }
    }
}
