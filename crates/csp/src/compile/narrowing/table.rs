//! The part of one leaf that the events which are allowed so far can reach.

use std::collections::hash_map::Entry;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::compile::{Compiler, Mode, NodeId};
use crate::eval::{MachineId, Result, Start, TermId};
use crate::ids::{EventId, StateId};
use crate::lts::{Lts, Transition};
use crate::tuning::{EAGER_STATES, MAX_NARROWING_CREDIT, NARROWING_WORK, UNLISTED_PER_WORK};

/// What a leaf has come to offer.
#[derive(Default)]
pub(super) struct News {
    pub(super) events: Vec<EventId>,
    pub(super) inputs: Vec<Start>,
}

pub(super) struct Table {
    pub(super) node: NodeId,
    /// The machine of the whole leaf.
    machine: MachineId,
    mode: Mode,
    states: Vec<TermId>,
    numbers: FxHashMap<TermId, StateId>,
    /// The transitions of the states that have been stepped.
    rows: Vec<Vec<(EventId, TermId)>>,
    /// The targets of each event that has been offered, until it is allowed.
    held: FxHashMap<EventId, Option<Vec<TermId>>>,
    /// Targets that have yet to be numbered.
    reached: Vec<TermId>,
    /// The states that have wide inputs, and the width of each start of those.
    listeners: Vec<usize>,
    widths: FxHashMap<Start, u64>,
    /// The events that partners have named, of which the listeners have had the first `given`.
    named: Vec<EventId>,
    is_named: FxHashSet<EventId>,
    given: usize,
    /// Starts whose events are all to be named.
    unbounded: Vec<Start>,
    spent: u64,
    /// The further work that it may take, for the transitions that it has not listed.
    credit: u64,
    most_states: usize,
    /// The work after which it is truncated, if listing its inputs would cost far more, and whether it has been.
    allowance: u64,
    is_truncated: bool,
}

impl Table {
    pub(super) fn new(compiler: &Compiler, node: NodeId, machine: MachineId, allowance: u64) -> Self {
        let whole = &compiler.machines[machine.index()];
        Self {
            node,
            machine,
            mode: whole.mode(),
            states: Vec::new(),
            numbers: FxHashMap::default(),
            rows: Vec::new(),
            held: FxHashMap::default(),
            reached: vec![whole.written()],
            listeners: Vec::new(),
            widths: FxHashMap::default(),
            named: Vec::new(),
            is_named: FxHashSet::default(),
            given: 0,
            unbounded: Vec::new(),
            spent: 0,
            credit: 0,
            allowance,
            is_truncated: false,
            most_states: EAGER_STATES / compiler.haste().isqrt() as usize,
        }
    }

    pub(super) fn is_too_large(&self) -> bool {
        self.spent > NARROWING_WORK + self.credit
            || self.states.len() > self.most_states + (self.credit / 64) as usize
    }

    pub(super) fn allow(&mut self, event: EventId) {
        self.reached.extend(self.held.insert(event, None).into_iter().flatten().flatten());
    }

    pub(super) fn name(&mut self, event: EventId) {
        self.named.extend(self.is_named.insert(event).then_some(event));
    }

    pub(super) fn name_all(&mut self, start: Start) {
        self.unbounded.push(start);
    }

    /// Does some of what is left to do, if anything is.
    pub(super) fn advance(&mut self, compiler: &mut Compiler) -> Result<Option<News>> {
        let is_done = self.reached.is_empty() && self.unbounded.is_empty() && self.given == self.named.len();
        if is_done || self.is_too_large() {
            return Ok(None);
        }
        let mut news = News::default();
        let advanced = if let Some(start) = self.unbounded.pop() {
            self.list(compiler, start)
        } else if self.reached.is_empty() {
            let given = std::mem::replace(&mut self.given, self.named.len());
            (0..self.listeners.len())
                .try_for_each(|at| self.step(compiler, self.listeners[at], given, &mut news))
        } else {
            std::mem::take(&mut self.reached)
                .into_iter()
                .try_for_each(|target| self.reach(compiler, target, &mut news))
        };
        match advanced {
            // The whole machine will meet the error again, if a run gets there.
            Err(error) if error.cause().is_ok() => self.spent = u64::MAX / 2,
            advanced => advanced?,
        }
        Ok(Some(news))
    }

    /// Names every event with this start. That saves nothing, so it earns nothing.
    fn list(&mut self, compiler: &mut Compiler, start: Start) -> Result<()> {
        let width = self.widths.insert(start, 0).unwrap_or(0);
        self.credit = self.credit.saturating_sub(width / UNLISTED_PER_WORK);
        self.spent = self.spent.saturating_add(width.min(u64::MAX >> 8) * 8);
        if width > 0 && !self.is_too_large() {
            compiler.evaluator.events_from(start)?.iter().for_each(|&event| self.name(event));
        }
        Ok(())
    }

    fn reach(&mut self, compiler: &mut Compiler, target: TermId, news: &mut News) -> Result<()> {
        if self.is_too_large() {
            return Ok(());
        }
        let (before, fresh) = (compiler.work(), self.states.len());
        let number =
            *self.numbers.entry(compiler.state_key(target, self.mode)?).or_insert(StateId::new(fresh));
        // Telling states apart by their listed inputs costs the whole machine as much.
        self.spent +=
            if self.mode.minimise || !compiler.has_input(target) { compiler.work() - before } else { 1 };
        if number.index() < fresh {
            return Ok(());
        }
        self.states.push(target);
        self.is_truncated |= self.spent > self.allowance && self.credit > 4 * self.spent;
        if self.is_truncated {
            return Ok(());
        }
        self.rows.push(Vec::new());
        self.step(compiler, fresh, 0, news)
    }

    /// Adds to the row of a state, whose inputs have had the first `given` of the named events.
    fn step(&mut self, compiler: &mut Compiler, state: usize, given: usize, news: &mut News) -> Result<()> {
        if self.is_too_large() {
            return Ok(());
        }
        let (before, mut inputs, written) = (compiler.work(), Vec::new(), self.states[state]);
        let row = compiler.building(self.machine, self.states.len(), |compiler| {
            let row = compiler.step_on(written, self.mode, &self.named[given..self.given], &mut inputs);
            row.or_else(|fault| compiler.fault_row(fault, self.mode))
        })?;
        self.spent += compiler.work() - before;
        if !inputs.is_empty() && self.listeners.last().is_none_or(|&last| last < state) {
            self.listeners.push(state);
            // Choices that nest as time passes offer the same input at each level, which must earn its credit once.
            inputs.into_iter().unique().try_for_each(|listing| self.listen(compiler, listing, news))?;
        }
        for &(event, target) in row.iter() {
            let target = if event == EventId::TICK { TermId::STOP } else { target };
            self.rows[state].push((event, target));
            let held = self.held.entry(event).or_insert_with(|| {
                // Nothing holds back τ or a fault. A partner may hold back ✓, but that leads to just one state.
                compiler.evaluator.channel_of(event)?;
                news.events.push(event);
                Some(Vec::new())
            });
            held.as_mut().unwrap_or(&mut self.reached).push(target);
        }
        Ok(())
    }

    fn listen(&mut self, compiler: &mut Compiler, listing: TermId, news: &mut News) -> Result<()> {
        let start = compiler.evaluator.start_of(listing);
        if let Entry::Vacant(entry) = self.widths.entry(start) {
            entry.insert(compiler.evaluator.width(start)?);
            news.inputs.push(start);
        }
        let unlisted = self.widths[&start].min(compiler.evaluator.width_of(listing));
        self.credit = (self.credit + unlisted / UNLISTED_PER_WORK).min(MAX_NARROWING_CREDIT);
        Ok(())
    }

    /// An event that is not allowed stays in its row as a loop, which no rule can take. A priority and an explanation
    /// still see that it is on offer.
    pub(super) fn into_machine(self, compiler: &mut Compiler) -> Result<MachineId> {
        let mut lts = Lts::default();
        for (state, row) in (0..).map(StateId).zip(&self.rows) {
            let mut transitions = Vec::with_capacity(row.len());
            for &(event, target) in row {
                let is_allowed = self.held[&event].is_none();
                let target =
                    if is_allowed { self.numbers[&compiler.state_key(target, self.mode)?] } else { state };
                transitions.push(Transition { event, target });
            }
            lts.set_row(state, transitions);
        }
        Ok(compiler.add_narrowed(self.machine, lts, self.states))
    }
}
