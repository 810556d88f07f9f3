//! The rows of a machine whose states are terms.
//!
//! Each process that the machine meets gets a number in its [`CallTable`], and is *classified*: it is evaluated, to tell
//! whether it is a state that is known already. An offer is known by its transitions, and any other process by its
//! canonical term. In a large machine that is done in batches, and an offer leaves no term behind.
//!
//! A target is classified when the row that leads to it is made. In a large leaf whose calls have seldom turned out equal,
//! that is not worth its cost: each call is then a state of its own, and is evaluated only when its row is wanted.

use std::ops::Range;

use hashbrown::HashTable;
use smallvec::SmallVec;

use super::numbers::Numbers;
use crate::compile::{Compiler, Mode};
use crate::eval::{CallId, CallTable, Evaluator, MachineId, Result, Term, TermId, hash_words};
use crate::ids::{EventId, StateId};
use crate::lts::{Lts, Transition};
use crate::tuning::{ROW_BATCH_WORK, STATES_PER_MERGE};

/// The state of a call that has not been classified, and of one in the batch that is being classified.
const UNKNOWN: StateId = StateId(u32::MAX);
const QUEUED: StateId = StateId(u32::MAX - 1);

type Step = (EventId, CallId);

/// How each state of a machine was first written, or under `chase` its canonical form.
#[derive(Default)]
pub(super) struct States {
    calls: CallTable,
    first: Numbers,
}

impl States {
    pub(super) fn of_terms(terms: impl IntoIterator<Item = TermId>) -> Self {
        let mut states = Self::default();
        terms.into_iter().for_each(|term| states.first.push(states.calls.number_term(term).0));
        states.close();
        states
    }

    fn call(&self, state: StateId) -> Option<CallId> {
        self.first.get(state.index()).map(CallId)
    }

    pub(super) fn written(&self, evaluator: &mut Evaluator, state: StateId) -> Option<TermId> {
        self.call(state).map(|call| evaluator.term_of_call(&self.calls, call))
    }

    /// The term of a state under `chase`.
    pub(super) fn canonical(&self, state: StateId) -> TermId {
        self.call(state).and_then(|call| self.calls.term(call)).expect("under chase every state is a term")
    }

    /// Frees what only the making of further states needs.
    pub(super) fn close(&mut self) {
        self.calls.close();
    }
}

/// How much is known of the row of a state that has not been tabulated.
#[derive(Clone, PartialEq, Eq)]
enum Waiting {
    /// The state has not been classified.
    Unevaluated,
    /// Its term must be stepped.
    Term,
    /// Its transitions, among [`TermRows::steps`].
    Row(Range<u32>),
    Tabulated,
}

/// What a call has evaluated to.
enum Form {
    /// An offer with so many transitions, and the call that stands for its term if it has one.
    Offer(u32, Option<CallId>),
    /// Any other canonical term.
    Term(CallId),
}

#[derive(Default)]
pub(in crate::compile) struct TermRows {
    /// The state of each call.
    state_of: Vec<StateId>,
    /// For each call, the hash and the state of the first offer that has it as its latest target. Calls are made and
    /// looked up in much the same order, so this misses the processor's cache far less than a hash table does.
    first_offers: Vec<(u32, StateId)>,
    other_offers: HashTable<(u32, StateId)>,
    /// The states from `first_waiting` on. Those before it have been tabulated.
    waiting: Vec<Waiting>,
    first_waiting: usize,
    steps: Vec<Step>,
    /// The number of `steps` at which those of tabulated states are next dropped.
    crowded: usize,
    /// How many calls have turned out, once evaluated, to be states that were known already.
    merged: usize,
    /// The work that has gone into its rows.
    work: u64,
    // Room for the batch in hand.
    queue: Vec<CallId>,
    forms: Vec<Form>,
    unnumbered: Vec<(EventId, TermId)>,
}

impl TermRows {
    /// The rows of a machine that has only its initial state.
    pub(super) fn start(evaluator: &Evaluator, first: TermId, mode: Mode) -> (Self, States) {
        let mut states = States::default();
        let calls = &mut states.calls;
        states
            .first
            .push(if mode.chased { calls.number_term(first) } else { evaluator.number_call(calls, first) }.0);
        let (state_of, waiting) = (vec![StateId::INITIAL], vec![Waiting::Unevaluated]);
        (Self { state_of, waiting, ..Self::default() }, states)
    }

    pub(super) fn work(&self) -> u64 {
        self.work
    }

    /// How many rows to make at once, in a machine that has made so many.
    pub(super) fn batch(&self, rows: usize) -> usize {
        ((ROW_BATCH_WORK * rows as u64 / self.work.max(1)) as usize).clamp(1, rows.max(1))
    }

    #[inline]
    fn waiting(&mut self, state: StateId) -> &mut Waiting {
        &mut self.waiting[state.index() - self.first_waiting]
    }

    #[inline]
    fn row(&self, state: StateId) -> Option<&[Step]> {
        match self.waiting.get(state.index().checked_sub(self.first_waiting)?)? {
            Waiting::Row(row) => Some(&self.steps[row.start as usize..row.end as usize]),
            _ => None,
        }
    }

    #[inline]
    fn add_state(&mut self, states: &mut States, call: CallId) -> StateId {
        states.first.push(call.0);
        self.waiting.push(Waiting::Unevaluated);
        StateId::new(states.first.len() - 1)
    }

    /// The state that has an offer, whose transitions are sorted and distinct. That is `fresh` if there was none.
    #[inline]
    fn offer_state(&mut self, lts: &Lts, row: Range<usize>, fresh: StateId) -> StateId {
        let row = &self.steps[row];
        let hash = hash_words(row.iter().map(|step| u64::from(step.0.0) << 32 | u64::from(step.1.0)));
        let first = row.iter().map(|step| step.1.index()).max();
        if let Some(first @ (_, UNKNOWN)) = first.map(|call| &mut self.first_offers[call]) {
            *first = (hash, fresh);
            return fresh;
        }
        let is_same = |&(other, state): &(u32, StateId)| other == hash && self.has_row(lts, state, row);
        let spread = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let first = first.map(|call| &self.first_offers[call]).filter(|first| is_same(first));
        if let Some(&(_, known)) = first.or_else(|| self.other_offers.find(spread(hash), is_same)) {
            return known;
        }
        self.other_offers.insert_unique(spread(hash), (hash, fresh), |&(hash, _)| spread(hash));
        fresh
    }

    /// Whether a state has these transitions. Of a tabulated one, only the states that they lead to are still known.
    fn has_row(&self, lts: &Lts, state: StateId, row: &[Step]) -> bool {
        if !lts.is_tabulated(state) {
            return self.row(state) == Some(row);
        }
        let mut transitions: SmallVec<[_; 16]> = self.transitions(row).collect();
        transitions.sort_unstable();
        transitions.dedup();
        lts.row(state) == &transitions[..]
    }

    #[inline]
    fn transitions(&self, row: &[Step]) -> impl Iterator<Item = Transition> {
        row.iter().map(|&(event, call)| Transition { event, target: self.state_of[call.index()] })
    }

    /// Makes room for the calls that have been numbered.
    fn catch_up(&mut self, calls: &CallTable) {
        self.state_of.resize(calls.len(), UNKNOWN);
        self.first_offers.resize(calls.len(), (0, UNKNOWN));
    }

    /// Now and then drops what was kept for states that have since been tabulated.
    fn tidy(&mut self) {
        if self.steps.len() < self.crowded {
            return;
        }
        let done = self.waiting.iter().take_while(|&waiting| *waiting == Waiting::Tabulated).count();
        self.waiting.drain(..done);
        self.first_waiting += done;
        let mut kept = Vec::new();
        for waiting in &mut self.waiting {
            if let Waiting::Row(row) = waiting {
                let start = kept.len() as u32;
                kept.extend_from_slice(&self.steps[row.start as usize..row.end as usize]);
                *row = start..kept.len() as u32;
            }
        }
        self.crowded = 3 * kept.len() + self.waiting.len() + (1 << 12);
        self.steps.clear();
        self.steps.extend(kept);
    }
}

/// Sorts some transitions, moves the distinct ones to the front, and gives their number.
#[inline]
fn sort_distinct(row: &mut [Step]) -> usize {
    if row.is_sorted_by(|a, b| a < b) {
        return row.len();
    }
    row.sort_unstable();
    let mut kept = 1;
    for at in 1..row.len() {
        row[kept] = row[at];
        kept += usize::from(row[kept] != row[kept - 1]);
    }
    kept
}

impl Compiler {
    /// Fills in the rows of some states that have none.
    pub(super) fn add_term_rows(
        &mut self,
        id: MachineId,
        batch: &[StateId],
        rows: &mut TermRows,
    ) -> Result<()> {
        let before = self.work();
        let added = self.add_batch(id, batch, rows);
        rows.work += self.work() - before;
        for call in rows.queue.drain(..) {
            if rows.state_of[call.index()] == QUEUED {
                rows.state_of[call.index()] = UNKNOWN;
            }
        }
        rows.tidy();
        added
    }

    fn add_batch(&mut self, id: MachineId, batch: &[StateId], rows: &mut TermRows) -> Result<()> {
        let (states, mode) = (&self.machines[id.index()].states, self.machines[id.index()].mode);
        for &state in batch {
            if *rows.waiting(state) == Waiting::Unevaluated {
                rows.queue.extend(states.call(state));
            }
        }
        self.classify(id, rows)?;
        let mut labels = Vec::new();
        for &state in batch {
            if rows.row(state).is_some() {
                continue;
            }
            let written = self.written_state(id, state).expect("every state has a call");
            let row = self.step(written, mode).or_else(|fault| self.fault_row(fault, mode))?;
            labels.extend(self.label_under_chase(written, &row, mode)?.map(|label| (state, label)));
            let (start, calls) = (rows.steps.len() as u32, &mut self.machines[id.index()].states.calls);
            self.evaluator.number_targets(calls, &row, &mut rows.steps)?;
            rows.catch_up(calls);
            *rows.waiting(state) = Waiting::Row(start..rows.steps.len() as u32);
        }
        let met = self.meet_targets(id, batch, rows);
        if met.is_err() {
            // The label comes with the stepping, so that must be done again.
            labels.iter().for_each(|&(state, _)| *rows.waiting(state) = Waiting::Term);
            return met;
        }
        let lts = self.table(id);
        for &state in batch {
            lts.set_row(state, rows.transitions(rows.row(state).unwrap_or_default()));
            *rows.waiting(state) = Waiting::Tabulated;
        }
        labels.into_iter().for_each(|(state, label)| lts.set_label(state, label));
        Ok(())
    }

    /// Gives every target of some waiting rows a state.
    fn meet_targets(&mut self, id: MachineId, batch: &[StateId], rows: &mut TermRows) -> Result<()> {
        let super::Machine { states, mode, .. } = &mut self.machines[id.index()];
        let is_by_call =
            mode.minimise && states.first.len() > self.eager_states.max(STATES_PER_MERGE * rows.merged);
        let mut work = 0;
        for &state in batch {
            let Waiting::Row(row) = rows.waiting(state).clone() else { continue };
            work += 1 + row.len();
            for at in row {
                let call = rows.steps[at as usize].1;
                if rows.state_of[call.index()] != UNKNOWN {
                    continue;
                }
                rows.state_of[call.index()] = if is_by_call && self.evaluator.is_deferred(&states.calls, call)
                {
                    rows.add_state(states, call)
                } else {
                    rows.queue.push(call);
                    QUEUED
                };
            }
        }
        self.spend(work)?;
        self.classify(id, rows)
    }

    /// Evaluates the calls in the queue, and empties it. One that has no state yet gets an equal state, or else a new one.
    fn classify(&mut self, id: MachineId, rows: &mut TermRows) -> Result<()> {
        if rows.queue.is_empty() {
            return Ok(());
        }
        let mut start = rows.steps.len();
        self.evaluate_queue(id, rows)?;
        let super::Machine { states, lts, mode, .. } = &mut self.machines[id.index()];
        for at in 0..rows.queue.len() {
            let (call, from) = (rows.queue[at], start);
            let (length, term) = match rows.forms[at] {
                Form::Offer(length, term) => {
                    start += length as usize;
                    (Some(sort_distinct(&mut rows.steps[from..start])), term)
                }
                Form::Term(term) => (None, Some(term)),
            };
            let own = Some(rows.state_of[call.index()]).filter(|&state| state < QUEUED);
            if own.is_some_and(|own| lts.is_tabulated(own) || *rows.waiting(own) != Waiting::Unevaluated) {
                // It is the term of an earlier call in the queue.
                continue;
            }
            let fresh = own.unwrap_or(StateId::new(states.first.len()));
            let known = term.filter(|&term| term != call).map(|term| rows.state_of[term.index()]);
            let equal = match (known.filter(|&state| state < QUEUED), length) {
                (Some(known), _) => known,
                (None, Some(length)) => rows.offer_state(lts, from..from + length, fresh),
                (None, None) => fresh,
            };
            rows.merged += usize::from(equal != fresh && term != Some(call));
            if own.is_none() && equal == fresh {
                rows.add_state(states, term.filter(|_| mode.chased).unwrap_or(call));
            }
            if own.is_some() || equal == fresh {
                let row = length.map(|length| from as u32..(from + length) as u32);
                *rows.waiting(fresh) = row.map_or(Waiting::Term, Waiting::Row);
            }
            term.into_iter().for_each(|term| rows.state_of[term.index()] = equal);
            rows.state_of[call.index()] = own.unwrap_or(equal);
        }
        rows.queue.clear();
        Ok(())
    }

    /// Works out the form of each call in the queue, and appends the transitions of the offers to the steps.
    fn evaluate_queue(&mut self, id: MachineId, rows: &mut TermRows) -> Result<()> {
        let machine = &self.machines[id.index()];
        let (mode, is_large) = (machine.mode, machine.states.calls.len() > self.eager_states);
        rows.forms.clear();
        rows.unnumbered.clear();
        for &call in &rows.queue {
            let (calls, start) = (&self.machines[id.index()].states.calls, rows.unnumbered.len());
            if is_large && !mode.chased && self.evaluator.unfold_call(calls, call, &mut rows.unnumbered)? {
                rows.forms.push(Form::Offer((rows.unnumbered.len() - start) as u32, None));
                continue;
            }
            let written = self.evaluator.term_of_call(calls, call);
            let term = self.state_key(written, mode)?;
            let calls = &mut self.machines[id.index()].states.calls;
            let number = match mode.chased {
                true => calls.number_term(term),
                false if term == written => call,
                false => self.evaluator.number_call(calls, term),
            };
            let is_known =
                number != call && rows.state_of.get(number.index()).is_some_and(|&state| state < QUEUED);
            rows.forms.push(match self.evaluator.evaluated_term(term) {
                Some(Term::Offer(row)) if !mode.chased && !is_known => {
                    rows.unnumbered.extend_from_slice(row);
                    Form::Offer(row.len() as u32, Some(number))
                }
                _ => Form::Term(number),
            });
        }
        let calls = &mut self.machines[id.index()].states.calls;
        self.evaluator.number_targets(calls, &rows.unnumbered, &mut rows.steps)?;
        rows.catch_up(calls);
        Ok(())
    }
}
