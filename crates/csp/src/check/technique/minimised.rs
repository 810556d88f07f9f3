//! A search of a network whose leaves have been minimised one by one, so that its threads are still apart. It moves
//! calls and returns where it can, and takes confluent moves at once.
//!
//! The two are sound together. After a confluent move, a counterexample goes on with the same next move unless that
//! was the one taken, and no more leaves are waiting than before.

use std::sync::Arc;

use super::Name;
use super::confluence::Skipping;
use crate::check::exploration::{Exploration, Problem};
use crate::check::goal::Goal;
use crate::check::reductions::Pruner;
use crate::check::specification::Claim;
use crate::compile::{Generator, Network, System, Walk};
use crate::eval::Result;
use crate::ids::EventId;
use crate::monitor::Meter;
use crate::reduce::{Composer, Interface, Movers, Observed, Residue};
use crate::search::Moves;
use crate::tuning::{CONFLUENT_SHARE, MINIMISE_WORK, SYMMETRIC_CONFLUENCE_WORK};

pub(super) struct Minimised {
    goal: Goal,
    interface: Option<Interface>,
    observed: Observed,
    composer: Composer,
    /// These are known once there is a search.
    residue: Option<Residue>,
    pub(super) movers: Option<Arc<Movers>>,
}

/// The system of the specification, if that is a network with no `chase` and the model is T, F or FD.
pub(super) fn specification_system(problem: &mut Problem) -> Result<Option<System>> {
    match problem.specification.claim {
        Claim::Refines(term) if !problem.mode.model.sees_past_refusals() => problem.reducible_system(term),
        _ => Ok(None),
    }
}

/// The events that the specification allows to be moved, if it is a network that has any.
pub(super) fn interface(problem: &mut Problem, meter: &mut Meter) -> Result<Option<Interface>> {
    let Some(system) = specification_system(problem)? else { return Ok(None) };
    let Some(network) = system.complete() else { return Ok(None) };
    let interface = Interface::new(network, &system.generator, problem.mode.model, meter)?;
    // An error in the specification counts only if a trace reaches it, so no trace may be left out.
    Ok(interface.filter(|it| problem.compiler.evaluator.first_fault(it.events.iter().copied()).is_none()))
}

/// A search of a complete network, unless its tables are too large to pack.
pub(super) fn explore(problem: &mut Problem, network: &Network) -> Result<Option<Exploration>> {
    let system = System::of_network(network.clone(), problem.specification.extent());
    system.ok().map(|system| Exploration::new(problem, system)).transpose()
}

/// About the work of minimising the leaves of a network.
pub(super) fn minimising_work(network: &Network) -> u64 {
    network.leaves.iter().map(|leaf| (MINIMISE_WORK * leaf.size()) as u64).sum()
}

/// The logarithm of the number of ways to combine the states of the leaves.
fn breadth(network: &Network) -> f64 {
    network.leaves.iter().map(|leaf| (leaf.state_count() as f64).ln()).sum()
}

impl Minimised {
    pub(super) fn new(
        problem: &Problem,
        network: &Network,
        interface: Option<Interface>,
        meter: &mut Meter,
    ) -> Result<Self> {
        let goal = Goal::new(&problem.specification, network);
        // An interface knows events by their own names.
        let goal = if interface.is_some() { goal.without_stand_ins() } else { goal };
        let observed =
            Observed::new(network, |event| goal.shown(event), meter)?.without_implied_guards(meter)?;
        let composer = Composer::new(&observed.network, goal.model);
        Ok(Self { goal, interface, observed, composer, residue: None, movers: None })
    }

    /// What an event is taken for.
    pub(super) fn shown(&self, event: EventId) -> EventId {
        self.goal.shown(event)
    }

    /// The network that is searched, or the flat one before there is a search.
    pub(super) fn network(&self) -> &Arc<Network> {
        let residue = self.residue.as_ref().map_or(&self.observed.network, |residue| &residue.network);
        self.movers.as_ref().map_or(residue, |movers| &movers.network)
    }

    /// Whether the calls of several threads are put off, which saves most of a search.
    pub(super) fn has_callers(&self) -> bool {
        self.movers.as_ref().is_some_and(|movers| movers.callers() > 1)
    }

    /// Minimises the leaves and finds the movers. This may pause.
    pub(super) fn prepare(&mut self, meter: &mut Meter) -> Result<()> {
        self.composer.minimise_apart(meter)?;
        let residue = self.residue.insert(self.composer.residue());
        if let Some(interface) = &self.interface {
            self.movers = Movers::new(&residue.network, interface, self.goal.model, meter)?.map(Arc::new);
        }
        Ok(())
    }

    /// The search of a prepared network, unless that is no better than the original.
    pub(super) fn search(&self, problem: &mut Problem, meter: &mut Meter) -> Result<Option<Exploration>> {
        let network = self.network();
        let Some(mut search) = explore(problem, network)? else { return Ok(None) };
        search.seeks_divergence = self.goal.model.sees_divergence();
        let own = &mut problem.meter(SYMMETRIC_CONFLUENCE_WORK);
        // The sample is a walk with every call in it, and says little about a search that has few.
        let least = if self.movers.is_some() { 0.0 } else { CONFLUENT_SHARE };
        match Skipping::new(network, &search.system.generator, least, own) {
            Ok(Some((skipping, _))) => search.reductions.canonicalisers.push(Box::new(skipping)),
            Err(error) if !error.is_pause() => return Err(error),
            // A leaf with labels has more states once it is flat.
            _ if self.movers.is_none() && breadth(network) > breadth(&self.observed.original) => {
                return Ok(None);
            }
            _ => {}
        }
        meter.charge(own.spent() as usize)?;
        search.reductions.pruners.extend(self.movers.clone().map(|movers| movers as Arc<dyn Pruner>));
        Ok(Some(search))
    }

    /// The walk of the original network that a walk of the search stands for.
    pub(super) fn lift(&self, walk: &Walk, meter: &mut Meter) -> Result<Walk> {
        let residue = self.residue.as_ref().expect("a search gave the walk");
        let walk = self.movers.as_ref().map_or_else(|| walk.clone(), |movers| movers.lift(walk));
        Ok(self.observed.lift(&self.composer.lift(residue, &walk, meter)?))
    }
}

impl Pruner for Movers {
    fn name(&self) -> Name {
        Name::Movers
    }

    fn prune(&self, generator: &Generator, state: &[u64], moves: &mut Moves, from: usize) {
        Movers::prune(self, &generator.layout, state, moves, from);
    }
}
