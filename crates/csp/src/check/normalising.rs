//! The process on the left of a refinement, normalised as far as a search asks.
//!
//! Its rows are tabulated on demand, since it may be infinite. But the subset construction can visit each state in
//! thousands of nodes, and then it pays to tabulate them all, minimise, and start again.

use super::minimise_specification::Minimiser;
use crate::compile::{Compiler, MachineRows, Mode};
use crate::eval::{Error, MachineId, Result, TermId};
use crate::ids::{EventId, StateId};
use crate::lts::{Compression, Lts, Node, Normaliser, Rows, SHARED_STATES, chaos_loops, compress};
use crate::model::Model;
use crate::monitor::Meter;
use crate::search::Team;
use crate::tuning::{
    MINIMISING_PASSES, NORMALISING_PASSES, REVISITS_PER_WORK, SMALL_SPECIFICATION, VISITS_PER_WORK,
};

/// Compresses the table of a process, on all threads if it is large.
pub(super) fn compress_process(
    compiler: &Compiler,
    (term, lts): (TermId, &Lts),
    compression: Compression,
    model: Model,
) -> Result<Option<Lts>> {
    let meter = &mut compiler.meter_for(term);
    Ok(compiler.team.run(lts.state_count() >= SHARED_STATES, || compress(lts, compression, model, meter))?)
}

pub(super) struct Normalising {
    pub(super) term: TermId,
    machine: MachineId,
    model: Model,
    minimal: Option<Lts>,
    pub(super) minimiser: Option<Minimiser>,
    pub(super) normaliser: Normaliser,
    /// The first node that has not been tried ahead of the search, unless that has met a fault.
    pub(super) ahead: Option<usize>,
    /// How many nodes have been expanded.
    pub(super) expanded: usize,
    /// The normaliser's visits, and how many of them were to be expected or have paid for rows.
    visits: usize,
    settled: usize,
    overlaps: bool,
    /// The passes over the whole table that normalising makes before that is minimised.
    patience: usize,
}

/// The rows of the process, or of its minimal equivalent once there is one.
struct ProcessRows<'a> {
    machine: MachineRows<'a>,
    minimal: Option<&'a Lts>,
    minimiser: Option<&'a mut Minimiser>,
    model: Model,
}

impl Rows for ProcessRows<'_> {
    type Error = Error;

    fn tabulate_some(&mut self, states: &[StateId]) -> Result<usize> {
        let Self { machine, minimal: None, minimiser, model } = self else { return Ok(states.len()) };
        minimiser.as_mut().map_or(Ok(()), |minimiser| minimiser.keep_up(machine.0, *model))?;
        machine.tabulate_some(states)
    }

    fn lts(&self) -> &Lts {
        self.minimal.unwrap_or_else(|| self.machine.lts())
    }

    fn meter(&self) -> &Meter {
        self.machine.meter()
    }

    fn team(&self) -> Option<&Team> {
        Some(&self.machine.0.team)
    }
}

impl Normalising {
    /// Starts on a process, of which the nodes are to keep what `model` sees.
    pub(super) fn new(compiler: &mut Compiler, term: TermId, mode: Mode, model: Model) -> Result<Self> {
        let (machine, normaliser) = (compiler.machine(term, mode)?, Normaliser::new(model));
        let (minimal, ahead, settled) = (None, Some(0), NORMALISING_PASSES * compiler.lts(machine).size());
        let mut new = Self {
            term,
            machine,
            model,
            minimal,
            minimiser: None,
            normaliser,
            ahead,
            expanded: 0,
            visits: 0,
            settled,
            overlaps: false,
            patience: if mode.minimise { MINIMISING_PASSES } else { 0 },
        };
        new.simplify(compiler, 0)?;
        Ok(new)
    }

    /// Gives `work` the normaliser and the rows of the process.
    fn with_rows<T>(
        &mut self,
        compiler: &mut Compiler,
        work: impl FnOnce(&mut Normaliser, &mut ProcessRows) -> T,
    ) -> T {
        let before = compiler.lts(self.machine).size();
        let rows = &mut ProcessRows {
            machine: MachineRows(compiler, self.machine),
            minimal: self.minimal.as_ref(),
            minimiser: self.minimiser.as_mut(),
            model: self.model,
        };
        let done = work(&mut self.normaliser, rows);
        self.settled += NORMALISING_PASSES * (compiler.lts(self.machine).size() - before);
        done
    }

    /// Tabulates the members of some nodes that are about to be expanded.
    pub(super) fn tabulate_for(&mut self, compiler: &mut Compiler, nodes: &[StateId]) -> Result<()> {
        self.with_rows(compiler, |normaliser, rows| normaliser.tabulate_for(nodes, rows))
    }

    /// Expands the first of some nodes, as many as suit one batch.
    pub(super) fn expand_some(&mut self, compiler: &mut Compiler, ids: &[StateId]) -> Result<Vec<Node>> {
        let mut nodes = Vec::new();
        self.with_rows(compiler, |normaliser, rows| {
            normaliser.expand_some(ids, rows, |node| nodes.push(node))
        })?;
        let visits = self.normaliser.take_work();
        self.visits += visits;
        compiler.spend_on(
            self.term,
            self.normaliser.node_count(),
            4 * nodes.len() + visits / VISITS_PER_WORK,
        )?;
        self.expanded += nodes.len();
        Ok(nodes)
    }

    /// The events of a `CHAOS` among the members of an expanded node, ascending, if it has one.
    pub(super) fn chaos(&self, compiler: &Compiler, node: StateId) -> Option<Box<[EventId]>> {
        let lts = self.minimal.as_ref().unwrap_or_else(|| compiler.lts(self.machine));
        let only_loops = |&state: &StateId| {
            let row = lts.row(state);
            row.iter().rev().all(|step| step.target == state || step.event == EventId::TAU)
                && !lts.visible(state).is_empty()
        };
        let members = self.normaliser.members(node).iter().copied().filter(only_loops);
        Some(chaos_loops(lts, members.max_by_key(|&state| lts.row(state).len())?, self.model)?.collect())
    }

    /// The node of just those stable states of `node` that offer nothing outside `offer`.
    pub(super) fn restrict(
        &mut self,
        compiler: &mut Compiler,
        node: StateId,
        offer: &[EventId],
    ) -> Result<Option<StateId>> {
        self.with_rows(compiler, |normaliser, rows| normaliser.restrict(node, offer, rows))
    }

    /// Works towards a minimal process, for at least so long. It says when it has one, and every node is then forgotten.
    pub(super) fn simplify(&mut self, compiler: &mut Compiler, work: u64) -> Result<bool> {
        if self.minimal.is_some() {
            return Ok(false);
        }
        self.minimiser.as_mut().map_or(Ok(()), |minimiser| minimiser.keep_up(compiler, self.model))?;
        let revisits = self.visits.saturating_sub(self.settled);
        self.settled += revisits;
        self.overlaps |= revisits > 0;
        compiler.speculate(self.machine, work + (revisits / REVISITS_PER_WORK) as u64)?;
        let lts = compiler.lts(self.machine);
        let fresh = self.visits == 0 && lts.size() <= SMALL_SPECIFICATION;
        let pays = self.overlaps && self.visits >= self.patience * lts.size();
        if !lts.is_complete() || !fresh && !pays {
            return Ok(false);
        }
        let minimal =
            compress_process(compiler, (self.term, lts), Compression::WeakBisimulation, self.model)?;
        self.start_on(minimal.unwrap_or_else(|| lts.clone()));
        Ok(true)
    }

    /// A high guess at the work of the next node, from the visits of those so far.
    pub(super) fn work_of_a_node(&self) -> u64 {
        (8 + self.visits / self.expanded.max(1)) as u64
    }

    pub(super) fn is_minimal(&self) -> bool {
        self.minimal.is_some()
    }

    /// Forgets every node, and normalises this equivalent of the process.
    pub(super) fn start_on(&mut self, minimal: Lts) {
        self.normaliser = Normaliser::of_complete(self.model, &minimal);
        (self.minimal, self.ahead, self.expanded) = (Some(minimal), Some(0), 0);
    }
}
