//! From process terms to machines.
//!
//! A process is split into a skeleton of operators over leaves. Each leaf is tabulated by stepping terms, the skeleton
//! is flattened into the rules of a [`Network`], and a [`Generator`] gives the successors of its packed states.

mod argument;
mod canonical;
mod chase;
mod components;
mod describe;
mod entering;
mod explorer;
mod flatten;
mod generator;
mod hints;
mod inputs;
mod layout;
mod machine;
mod narrowing;
mod network;
mod numbering;
mod operators;
mod scopes;
mod skeleton;
mod stepper;
mod system;
mod tau_cycles;
mod tree;
mod wrappers;

use std::sync::Arc;

pub(crate) use components::{Components, Interior};
pub(crate) use entering::Entered;
pub(crate) use generator::{ConfluentMoves, Generator, Offer};
pub(crate) use hints::Round;
pub(crate) use layout::{Extent, Layout};
pub(crate) use machine::MachineRows;
pub(crate) use network::{LeafId, Network, NodeId, Part, Priority, Rule, RuleId, Step, Walk};
pub(crate) use numbering::{Numbering, SearchTree};
use rustc_hash::FxHashMap;
pub(crate) use system::{Change, System};
pub(crate) use tree::{Derivation, Tree};

use crate::eval::{Evaluator, MachineId, Result, TermId};
use crate::model::Model;
use crate::monitor::{Meter, Monitor, Progress, Stop};
use crate::search::{Moves, Team};
use crate::syntax::descend;
use crate::tuning::EAGER_STATES;

/// What a unit of the compiler's work costs on the meter.
const UNIT: usize = 8;

/// What a machine is compiled for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Mode {
    /// What must be kept of the process.
    pub(crate) model: Model,
    /// Whether complete leaves are minimised by strong bisimulation.
    pub(crate) minimise: bool,
    /// Whether it is part of the argument of `chase`, which must be compiled in a way that only the script decides.
    chased: bool,
    /// Whether every τ step counts, so that the compressions which the script names are left out.
    keeps_steps: bool,
    /// Whether a choice or a sequence with a network below it is split however small it is, to show its components.
    splits_switches: bool,
    /// The round that says which compressions are dropped. With none, all are applied.
    round: Option<Round>,
}

impl Mode {
    /// The mode of the argument of `chase` in every check. A choice that a normal form or `CHAOS` leaves open is a label
    /// here, even in the middle of a term, so that there is no τ for `chase` to take.
    const CHASED: Self = Self { chased: true, ..Self::new(Model::FailuresDivergences, false) };

    pub(crate) const fn new(model: Model, minimise: bool) -> Self {
        Self { model, minimise, chased: false, keeps_steps: false, splits_switches: false, round: None }
    }

    /// The mode that keeps a process up to strong bisimulation, with a τ for every internal choice.
    pub(crate) const fn step_for_step(minimise: bool) -> Self {
        Self { keeps_steps: true, ..Self::new(Model::RefusalTestingDivergences, minimise) }
    }

    /// The same, with every network below a choice or a sequence split into its components.
    pub(crate) const fn splitting(self) -> Self {
        Self { splits_switches: true, ..self }
    }

    /// The same, with only the compressions that this round applies.
    pub(crate) const fn in_round(self, round: Round) -> Self {
        Self { round: Some(round), ..self }
    }
}

/// An evaluator, and the machines that have been made from its terms.
pub(crate) struct Compiler {
    pub(crate) evaluator: Evaluator,
    /// How many states of a new machine are tabulated before any search.
    pub(crate) eager_states: usize,
    /// The threads that share the tabulation of a network.
    pub(crate) team: Team,
    meter: Meter,
    canon: canonical::Canon,
    hints: hints::Hints,
    inputs: inputs::Inputs,
    rows: FxHashMap<(TermId, Mode), stepper::Row>,
    machines: Vec<machine::Machine>,
    by_term: FxHashMap<(TermId, Mode, machine::Shape), MachineId>,
    /// The terms whose machines are being made or extended, outermost first.
    building: Vec<TermId>,
    /// The process that is being tabulated, and its states so far.
    growing: Option<(TermId, usize)>,
}

impl Compiler {
    pub(crate) fn new() -> Self {
        Self {
            evaluator: Evaluator::new(),
            eager_states: EAGER_STATES,
            team: Team::default(),
            meter: Meter::default(),
            canon: canonical::Canon::default(),
            hints: hints::Hints::default(),
            inputs: inputs::Inputs::default(),
            rows: FxHashMap::default(),
            machines: Vec::new(),
            by_term: FxHashMap::default(),
            building: Vec::new(),
            growing: None,
        }
    }

    pub(crate) fn set_monitor(&mut self, monitor: Arc<dyn Monitor>) {
        self.evaluator.set_monitor(Arc::clone(&monitor));
        self.meter.set_monitor(monitor);
        self.growing = None;
    }

    /// How many times sooner than usual a machine counts as large. It is 1, except in tests.
    pub(crate) fn haste(&self) -> u64 {
        (EAGER_STATES / self.eager_states).max(1) as u64
    }

    /// The work done so far, which is the same on every run.
    pub(crate) fn work(&self) -> u64 {
        self.meter.spent() / UNIT as u64 + self.evaluator.work() / 2
    }

    /// Counts some work, and now and then lets the monitor stop it.
    #[inline]
    pub(crate) fn spend(&mut self, work: usize) -> Result<()> {
        if self.meter.count(work.saturating_mul(UNIT)) { self.report() } else { Ok(()) }
    }

    #[cold]
    fn report(&mut self) -> Result<()> {
        if self.is_overdue() {
            return Err(Stop::Paused.into());
        }
        let Some((term, states)) = self.growing else { return Ok(self.meter.check(Progress::Evaluating)?) };
        Ok(self
            .meter
            .check(Progress::Compiling { component: &self.describe(term), states: states as u64 })?)
    }

    /// Counts some work on a process that has this many states so far.
    pub(crate) fn spend_on(&mut self, term: TermId, states: usize, work: usize) -> Result<()> {
        let outer = self.growing.replace((term, states));
        let spent = self.spend(work);
        self.growing = outer;
        spent
    }

    /// A buffer for moves, whose expansions the monitor can cut short.
    pub(crate) fn moves(&self) -> Moves {
        Moves::metered(&self.meter)
    }

    /// A meter for compressing a process. Its work does not count as the compiler's.
    pub(crate) fn meter_for(&self, term: TermId) -> Meter {
        self.meter.fork().on(&self.describe(term))
    }
}
