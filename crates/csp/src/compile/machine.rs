//! Machines: transition systems that are tabulated on demand, and kept for later assertions.

mod numbers;
mod term_rows;

use std::cmp::Ordering;
use std::sync::Arc;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use self::numbers::Numbers;
use self::term_rows::{States, TermRows};
use super::explorer::Explorer;
use super::skeleton::Leaf;
use super::{Compiler, Mode, descend};
use crate::eval::{MachineId, Result, Term, TermId, lexicographic, try_sort};
use crate::ids::{EventId, StateId};
use crate::lts::{Compression, Lts, Normaliser, Rows, SHARED_STATES, Transition, compress};
use crate::monitor::{Meter, Stop};
use crate::search::share;
use crate::tuning::{
    BATCHED_ROW_WORK, CLOSING_FACTOR, EAGER_WORK, MOST_ONWARD_WORK, ONWARD_FACTOR, PROBE_WORK, SHOWN_INPUT,
    WIDE_INPUT,
};

/// How deeply machines may be built within machines.
const MAX_NESTING: usize = 20_000;

/// Where the missing rows of a machine come from.
pub(super) enum Source {
    /// None is missing, unless narrowing has truncated the table.
    Table,
    Terms(Box<TermRows>),
    Explored(Box<Explorer>),
    Normal(Box<Normaliser>, MachineId),
    /// A row is being worked out.
    Busy,
}

/// How far a machine is tabulated before any search asks for its rows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Eagerness {
    /// Far enough to tell whether it is small, which it is taken not to be if that costs much.
    Probe,
    /// As `Probe`, but it goes on at any cost if most of the states so far have their rows.
    LongProbe,
    /// As `Full`, but no further than the first wide input, which partners may narrow.
    UpToInputs,
    Full,
}

/// A state at which tabulation ahead of the search ends early.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Halt {
    BeforeInput,
    /// Any, once there are more states than may get rows.
    WhenLarge,
    /// One with no transitions. A deadlock or a fault leads there, and so do most goals.
    AfterStop,
}

pub(super) struct Machine {
    /// The process as it was first written, and its canonical form.
    written: TermId,
    term: TermId,
    mode: Mode,
    /// Not shared until it is complete, so that rows are added in place.
    lts: Arc<Lts>,
    source: Source,
    /// Empty, except in a machine of terms.
    states: States,
    /// The states in the order of their tabulation.
    log: Numbers,
    /// The first state that tabulation ahead of the search has not tried, unless it has met an error.
    ahead: Option<usize>,
    /// The work that has gone into tabulating it before any search.
    eager_work: u64,
    minimal: Option<Arc<Lts>>,
}

impl Machine {
    pub(super) fn lts(&self) -> &Arc<Lts> {
        &self.lts
    }

    pub(super) fn term(&self) -> TermId {
        self.term
    }

    pub(super) fn written(&self) -> TermId {
        self.written
    }

    /// Whether it lacks rows that it cannot make.
    pub(super) fn is_truncated(&self) -> bool {
        matches!(self.source, Source::Table) && !self.lts.is_complete()
    }

    /// Whether it has terms still to step. Under `chase` the script alone must decide how it is compiled.
    pub(super) fn can_be_narrowed(&self) -> bool {
        matches!(self.source, Source::Terms(_)) && !self.mode.chased
    }

    pub(super) fn mode(&self) -> Mode {
        self.mode
    }

    /// What numbers its states, if it is a network with rows still to fill in.
    pub(super) fn explorer(&self) -> Option<&Explorer> {
        if let Source::Explored(explorer) = &self.source { Some(explorer) } else { None }
    }

    /// How many rows have been added to it.
    pub(super) fn rows_added(&self) -> usize {
        self.log.len()
    }

    /// The states whose rows were added after the first so many.
    pub(super) fn added_after(&self, rows: usize) -> impl Iterator<Item = StateId> {
        self.log.from(rows).map(StateId)
    }
}

/// Whether a machine steps its term as a whole, or may search the network that it splits into.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Shape {
    Leaf,
    Network,
}

/// A machine, as the normaliser reads it.
pub(crate) struct MachineRows<'a>(pub(crate) &'a mut Compiler, pub(crate) MachineId);

impl Rows for MachineRows<'_> {
    type Error = crate::eval::Error;

    fn tabulate_some(&mut self, states: &[StateId]) -> Result<usize> {
        self.0.tabulate_some(self.1, states.iter().copied())
    }

    fn lts(&self) -> &Lts {
        self.0.lts(self.1)
    }

    fn meter(&self) -> &Meter {
        &self.0.meter
    }
}

impl Compiler {
    /// The machine of any process.
    pub(crate) fn machine(&mut self, written: TermId, mode: Mode) -> Result<MachineId> {
        let term = self.canonical(written)?;
        if matches!(self.evaluator.term(term), Term::Wrap(..)) || self.is_one_leaf(written, mode)? {
            return self.leaf(written, mode);
        }
        let mode = self.earliest(term, mode);
        self.cached(written, mode, (Shape::Network, Eagerness::Full), |compiler| {
            Ok((Arc::default(), Source::Explored(Box::new(Explorer::of(compiler, written, mode)?))))
        })
    }

    /// The machine of a process that is not split any further.
    pub(super) fn leaf(&mut self, written: TermId, mode: Mode) -> Result<MachineId> {
        self.leaf_with(written, mode, Eagerness::Full)
    }

    pub(super) fn leaf_with(
        &mut self,
        written: TermId,
        mode: Mode,
        eagerness: Eagerness,
    ) -> Result<MachineId> {
        let term = self.canonical(written)?;
        if let Some(inner) = self.uncompressed(term, mode) {
            return descend(|| self.leaf_with(inner, mode, eagerness));
        }
        let mode = self.earliest(term, mode);
        self.cached(written, mode, (Shape::Leaf, eagerness), |compiler| {
            match *compiler.evaluator.term(term) {
                Term::Wrap(wrapper, inner) => compiler.wrap(written, wrapper, inner, mode),
                Term::Chaos(set) if mode.model.sees_refusals() && !mode.model.sees_past_refusals() => {
                    let events = compiler.evaluator.members(set)?;
                    let mut lts = Lts::from_rows([events
                        .iter()
                        .map(|&event| Transition { event, target: StateId::INITIAL })]);
                    lts.set_label(StateId::INITIAL, vec![Box::default()]);
                    Ok((Arc::new(lts), Source::Table))
                }
                _ => Ok((Arc::default(), Source::Terms(Box::default()))),
            }
        })
    }

    fn cached(
        &mut self,
        written: TermId,
        mode: Mode,
        (shape, eagerness): (Shape, Eagerness),
        make: impl FnOnce(&mut Self) -> Result<(Arc<Lts>, Source)>,
    ) -> Result<MachineId> {
        let term = self.canonical(written)?;
        if matches!(self.evaluator.term(term), Term::Wrap(..)) && self.building.contains(&term) {
            return Err(self.recursive(written));
        }
        // A machine that is working out a row cannot be read, so what that row needs gets a copy of its own.
        let known = self.by_term.get(&(term, mode, shape)).copied();
        if let Some(known) =
            known.filter(|known| !matches!(self.machines[known.index()].source, Source::Busy))
        {
            return self.tabulate_eagerly(known, eagerness).map(|()| known);
        }
        let first = if mode.chased { self.state_key(term, mode)? } else { written };
        self.enter(written, term)?;
        let made = descend(|| {
            let ((lts, mut source), mut states) = (make(self)?, States::default());
            if let Source::Terms(rows) = &mut source {
                (**rows, states) = TermRows::start(&self.evaluator, first, mode);
            }
            let machine = self.add_machine((written, term, mode), lts, source, states);
            self.tabulate_eagerly(machine, eagerness).map(|()| machine)
        });
        self.building.pop();
        if known.is_none() {
            self.by_term.insert((term, mode, shape), made.clone()?);
        }
        made
    }

    /// Adds a term to those whose machines are being built.
    pub(super) fn enter(&mut self, written: TermId, term: TermId) -> Result<()> {
        if self.building.len() >= MAX_NESTING {
            let message =
                format!("compressions and other functions of processes nest more than {MAX_NESTING} deep");
            return Err(self.evaluator.error_at(written, message).of_context());
        }
        self.building.push(term);
        Ok(())
    }

    fn add_machine(
        &mut self,
        (written, term, mode): (TermId, TermId, Mode),
        lts: Arc<Lts>,
        source: Source,
        states: States,
    ) -> MachineId {
        let (log, ahead, eager_work, minimal) = (Numbers::default(), Some(0), 0, None);
        self.machines.push(Machine {
            written,
            term,
            mode,
            lts,
            source,
            states,
            log,
            ahead,
            eager_work,
            minimal,
        });
        MachineId::new(self.machines.len() - 1)
    }

    /// Adds a table that stands for a machine in one network alone.
    pub(super) fn add_narrowed(&mut self, whole: MachineId, lts: Lts, states: Vec<TermId>) -> MachineId {
        let Machine { written, term, mode, .. } = self.machines[whole.index()];
        let id =
            self.add_machine((written, term, mode), Arc::new(lts), Source::Table, States::of_terms(states));
        self.machines[id.index()].ahead = None;
        id
    }

    /// Does some work on the rows of a machine that has this many states so far.
    pub(super) fn building<T>(
        &mut self,
        id: MachineId,
        states: usize,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let Machine { written, term, .. } = self.machines[id.index()];
        let outer = self.growing.replace((written, states));
        self.building.push(term);
        let done = descend(|| work(self));
        self.building.pop();
        self.growing = outer;
        done
    }

    /// A complete table of just these states of a machine of terms, for a network in which it reaches no others.
    pub(super) fn restrict(
        &mut self,
        whole: MachineId,
        reached: &IndexSet<StateId, FxBuildHasher>,
    ) -> MachineId {
        let lts = self.lts(whole);
        let row = |(own, &state)| {
            let number = move |target| StateId::new(reached.get_index_of(&target).unwrap_or(own));
            lts.row(state).iter().map(move |step| Transition { target: number(step.target), ..*step })
        };
        let table = Lts::from_rows(reached.iter().enumerate().map(row));
        let states = reached.iter().filter_map(|&state| self.written_state(whole, state)).collect();
        self.add_narrowed(whole, table, states)
    }

    fn recursive(&self, written: TermId) -> crate::eval::Error {
        let message = format!(
            "{} recurses through a function that needs its whole argument, such as chase or prioritise",
            self.describe(written)
        );
        self.evaluator.error_at(written, message).of_context()
    }

    /// The rows of a machine so far.
    pub(crate) fn lts(&self, machine: MachineId) -> &Lts {
        &self.machines[machine.index()].lts
    }

    /// How a state was first written, if the machine's states are terms.
    pub(super) fn written_state(&mut self, id: MachineId, state: StateId) -> Option<TermId> {
        self.machines[id.index()].states.written(&mut self.evaluator, state)
    }

    /// The name that a state has when an event leads to it from one of `sources`, if it has one. Several calls can be
    /// one state, so the name belongs to the transition.
    pub(super) fn name_after(
        &mut self,
        id: MachineId,
        sources: &[StateId],
        Transition { event, target }: Transition,
    ) -> Option<String> {
        let (reached, mode, mut names) =
            (self.written_state(id, target)?, self.machines[id.index()].mode, Vec::new());
        let reached = self.state_key(reached, mode).ok()?;
        for &source in sources {
            let source = self.written_state(id, source)?;
            let row = self.step_on(source, mode, &[event], &mut Vec::new()).ok()?;
            for &(_, written) in row.iter().filter(|step| step.0 == event) {
                if self.state_key(written, mode).ok()? == reached {
                    names.extend(self.evaluator.state_name(written));
                }
            }
        }
        names.into_iter().min()
    }

    /// The events of a state that has wide inputs, unless they are too many to show. A narrowed table has only those
    /// that a partner has named.
    pub(super) fn input_events(&mut self, id: MachineId, state: StateId) -> Result<Vec<EventId>> {
        let Some(written) = self.written_state(id, state) else { return Ok(Vec::new()) };
        let (mode, mut inputs) = (self.machines[id.index()].mode, Vec::new());
        let (term, mut events) = (self.settle(written)?, Vec::new());
        if self.has_input(term) {
            self.step_on(term, mode, &[], &mut inputs).or_else(|fault| self.fault_row(fault, mode))?;
        }
        for listing in inputs {
            if self.evaluator.width_of(listing) <= SHOWN_INPUT {
                events.extend(self.step(listing, mode)?.iter().map(|step| step.0));
            }
        }
        Ok(events)
    }

    /// Sorts some items by their processes, in a way that depends on the script alone.
    pub(crate) fn sort_by_term<T: Copy>(&self, items: &mut [T], term: impl Fn(T) -> TermId) -> Result<()> {
        let meter = &mut self.meter.fork();
        Ok(try_sort(items, &mut |a, b| self.order_terms(term(a), term(b), meter))?)
    }

    fn order_terms(&self, a: TermId, b: TermId, meter: &mut Meter) -> Result<Ordering, Stop> {
        let states = |(m, a): (MachineId, _), (n, b): (MachineId, _), meter: &mut Meter| match m == n {
            true => self.order_states(m, [a, b], meter),
            false => self.order_terms(self.machines[m.index()].term, self.machines[n.index()].term, meter),
        };
        self.evaluator.compare_terms(a, b, &states, meter)
    }

    /// Orders two states of a machine under `chase`, in a way that depends on the script alone.
    pub(super) fn order_states(
        &self,
        id: MachineId,
        [a, b]: [StateId; 2],
        meter: &mut Meter,
    ) -> Result<Ordering, Stop> {
        let Machine { source, states, lts, .. } = &self.machines[id.index()];
        match source {
            Source::Terms(_) => return self.order_terms(states.canonical(a), states.canonical(b), meter),
            // A network goes by the first leaf in which they differ.
            Source::Explored(explorer) => {
                let differences = explorer.leaf_pairs([a, b]).filter(|(_, [a, b])| a != b);
                let mut orders = differences.map(|(leaf, [a, b])| match leaf {
                    Leaf::Machine(machine) => self.order_states(machine, [a, b], meter),
                    Leaf::Control(_) => Ok(a.cmp(&b)),
                });
                return orders.find(|order| *order != Ok(Ordering::Equal)).unwrap_or(Ok(Ordering::Equal));
            }
            _ => {}
        }
        // The other tables are deterministic, so the first trace after which the offers differ can decide.
        let by_event = |a: &&Transition, b: &&Transition| self.evaluator.compare_events(a.event, b.event);
        let (mut pairs, mut next) = (IndexSet::from([[a, b]]), 0);
        while let Some(pair) = pairs.get_index(next) {
            let [a, b] = pair.map(|state| lts.row(state).iter().sorted_by(by_event).collect_vec());
            let order = lexicographic(&a, &b, by_event).then_with(|| self.compare_labels(lts, *pair));
            meter.charge(16 * (1 + a.len() + b.len()))?;
            if order.is_ne() {
                return Ok(order);
            }
            let visible = a.iter().zip(b).filter(|(a, _)| a.event != EventId::TAU);
            pairs.extend(visible.map(|(a, b)| [a.target, b.target]));
            next += 1;
        }
        Ok(Ordering::Equal)
    }

    /// Fills in a row, unless it is there.
    #[inline]
    pub(crate) fn tabulate(&mut self, machine: MachineId, state: StateId) -> Result<()> {
        if self.lts(machine).is_tabulated(state) { Ok(()) } else { self.add_rows(machine, &[state]) }
    }

    /// Fills in the rows of the first of some different states, as many as suit one batch, and says how many that was.
    fn tabulate_some(&mut self, id: MachineId, states: impl Iterator<Item = StateId>) -> Result<usize> {
        let Machine { source, lts, log, .. } = &self.machines[id.index()];
        let batch = match source {
            Source::Explored(explorer) => explorer.batch(),
            Source::Terms(rows) if log.len() >= self.eager_states => rows.batch(log.len()),
            _ => 1,
        };
        let mut taken = 0;
        let missing = states.inspect(|_| taken += 1).filter(|&state| !lts.is_tabulated(state)).take(batch);
        let missing: smallvec::SmallVec<[_; 8]> = missing.collect();
        if !missing.is_empty() {
            self.add_rows(id, &missing)?;
        }
        Ok(taken)
    }

    /// The same, of the states that are known in a range.
    fn tabulate_range(&mut self, id: MachineId, states: std::ops::Range<usize>) -> Result<usize> {
        let end = states.end.min(self.lts(id).state_count().max(1));
        self.tabulate_some(id, (states.start..end).map(StateId::new))
    }

    /// A normal form takes one state at a time.
    fn add_rows(&mut self, id: MachineId, states: &[StateId]) -> Result<()> {
        let state = states[0];
        let machine = &mut self.machines[id.index()];
        let (written, mode, known) = (machine.written, machine.mode, machine.lts.state_count());
        let mut source = std::mem::replace(&mut machine.source, Source::Busy);
        let added = self.building(id, known, |this| match &mut source {
            Source::Table | Source::Busy => Err(this.recursive(written)),
            Source::Terms(rows) => this.add_term_rows(id, states, rows),
            Source::Explored(explorer) => {
                explorer.explore(this, states).map(|()| explorer.write(states, this.table(id)))
            }
            Source::Normal(normaliser, inner) => {
                let node = normaliser.expand(state, &mut MachineRows(this, *inner));
                let spent = this.spend(normaliser.take_work() / 4);
                spent.and(node).map(|node| node.write(state, this.table(id)))
            }
        });
        let machine = &mut self.machines[id.index()];
        // Under `chase` the source is still needed to order the states.
        if machine.lts.is_complete() && !mode.chased {
            source = Source::Table;
            machine.states.close();
        }
        machine.source = source;
        added.map(|()| states.iter().for_each(|state| machine.log.push(state.0)))
    }

    fn table(&mut self, machine: MachineId) -> &mut Lts {
        Arc::make_mut(&mut self.machines[machine.index()].lts)
    }

    /// Spends what is left of a machine's budget for rows that come before any search.
    pub(super) fn tabulate_eagerly(&mut self, id: MachineId, eagerness: Eagerness) -> Result<()> {
        let before = self.work();
        let done = self.run_eagerly(id, eagerness);
        self.machines[id.index()].eager_work += self.work() - before;
        done
    }

    fn run_eagerly(&mut self, id: MachineId, eagerness: Eagerness) -> Result<()> {
        let (start, states) = (self.work(), self.eager_states);
        let spent = self.machines[id.index()].eager_work;
        let run = |this: &mut Self, states, budget: u64, halt| {
            this.run_ahead(id, states, budget.saturating_sub(spent + this.work() - start), halt)?;
            Ok::<_, crate::eval::Error>(this.lts(id).state_count())
        };
        if matches!(eagerness, Eagerness::Probe | Eagerness::LongProbe) {
            let known = run(self, states, PROBE_WORK, Some(Halt::WhenLarge))?;
            if eagerness == Eagerness::LongProbe && 2 * self.machines[id.index()].log.len() >= known {
                run(self, states, EAGER_WORK, Some(Halt::WhenLarge))?;
            }
            return Ok(());
        }
        let halt = (eagerness == Eagerness::UpToInputs).then_some(Halt::BeforeInput);
        let last = states / 4;
        let (earlier, known) =
            (run(self, states - last, EAGER_WORK, halt)?, run(self, states, EAGER_WORK, halt)?);
        // A complete leaf packs tightly and lets the reductions start, so one that is nearly all known is finished.
        // After a wide input, though, each of the states that are left may have another.
        let Machine { mode, log, lts, .. } = &self.machines[id.index()];
        let is_closing =
            log.len() == states && 2 * (known - earlier) < last && known <= CLOSING_FACTOR * states;
        let is_narrow = |state| lts.row(state).len() as u64 <= WIDE_INPUT;
        if mode.minimise && is_closing && lts.states().all(is_narrow) {
            run(self, known + known / 4, EAGER_WORK, Some(Halt::WhenLarge))?;
        }
        Ok(())
    }

    /// Tabulates in breadth-first order, within two budgets, and never again once it has met an error.
    fn run_ahead(&mut self, id: MachineId, states: usize, work: u64, halt: Option<Halt>) -> Result<()> {
        let end = self.work().saturating_add(work);
        while let Machine { ahead: Some(next), lts, .. } = &self.machines[id.index()]
            && *next < states
            && !lts.is_complete()
            && (halt != Some(Halt::WhenLarge) || lts.state_count() <= states)
            && self.work() < end
        {
            let next = *next;
            if halt == Some(Halt::BeforeInput)
                && let Some(written) = self.written_state(id, StateId::new(next))
            {
                let term = self.settle(written)?;
                if self.has_input(term) {
                    break;
                }
            }
            let affordable = (end.saturating_sub(self.work()) / BATCHED_ROW_WORK).clamp(1, 1 << 30) as usize;
            let added = self.tabulate_range(id, next..states.min(next + affordable));
            self.machines[id.index()].ahead = match &added {
                Ok(taken) => Some(next + taken),
                Err(error) => error.cause().is_err().then_some(next),
            };
            let is_stop = |state| self.lts(id).row(StateId::new(state)).is_empty();
            if (next..next + added?).any(is_stop) && halt == Some(Halt::AfterStop) {
                break;
            }
        }
        Ok(())
    }

    /// Spends about this much work on rows that nothing has asked for yet. An error there waits to be reached.
    pub(crate) fn speculate(&mut self, machine: MachineId, work: u64) -> Result<()> {
        unless_fault(self.run_ahead(machine, usize::MAX, work, None))
    }

    /// As [`Self::tabulate`], for a leaf that nothing holds back. If the state is the next in breadth-first order, a
    /// search will want all that follow, unless it finds a fault. So some times the work so far goes into those.
    pub(super) fn tabulate_onwards(&mut self, id: MachineId, state: StateId) -> Result<()> {
        let Machine { source, lts, ahead, .. } = &mut self.machines[id.index()];
        let (Source::Terms(rows), Some(next), false) = (&*source, ahead, lts.is_tabulated(state)) else {
            return self.tabulate(id, state);
        };
        while lts.is_tabulated(StateId::new(*next)) {
            *next += 1;
        }
        if *next == state.index() {
            let work = (ONWARD_FACTOR * rows.work()).min(MOST_ONWARD_WORK);
            unless_fault(self.run_ahead(id, usize::MAX, work, Some(Halt::AfterStop)))?;
        }
        self.tabulate(id, state)
    }

    /// The whole table of a machine, unless it has more than `most` states and transitions.
    pub(super) fn complete(&mut self, machine: MachineId, most: usize) -> Result<Option<Arc<Lts>>> {
        let mut next = 0;
        while !self.lts(machine).is_complete() && self.lts(machine).size() <= most {
            next += self.tabulate_range(machine, next..usize::MAX)?;
        }
        Ok(Some(&self.machines[machine.index()].lts).filter(|lts| lts.size() <= most).cloned())
    }

    /// The quotient of a complete machine by strong bisimulation.
    pub(crate) fn minimal(&mut self, id: MachineId) -> Result<Arc<Lts>> {
        self.minimise_all([id])?;
        Ok(self.machines[id.index()].minimal.clone().expect("a complete machine has just been minimised"))
    }

    /// Works out those quotients of the machines that are complete, on all threads.
    pub(super) fn minimise_all(&mut self, ids: impl IntoIterator<Item = MachineId>) -> Result<()> {
        let machines = ids.into_iter().unique().map(|id| (id, &self.machines[id.index()]));
        let mut jobs = machines
            .filter(|(_, machine)| machine.minimal.is_none() && machine.lts.is_complete())
            .map(|(id, it)| (id, Arc::clone(&it.lts), it.mode.model, self.meter_for(it.written), Ok(None)))
            .collect_vec();
        let is_large = jobs.iter().map(|job| job.1.state_count()).sum::<usize>() >= SHARED_STATES;
        self.team.run(is_large, || {
            share(&mut jobs, |(_, lts, model, meter, smaller)| {
                *smaller = compress(lts, Compression::StrongBisimulation, *model, meter);
            });
        });
        for (id, lts, .., smaller) in jobs {
            self.machines[id.index()].minimal = Some(smaller?.map_or(lts, Arc::new));
        }
        Ok(())
    }
}

/// Passes on only a request to stop.
fn unless_fault(result: Result<()>) -> Result<()> {
    result.or_else(|error| if error.cause().is_ok() { Ok(()) } else { Err(error) })
}
