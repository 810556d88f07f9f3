//! The symmetry of a specification, proved on its normal form, or else on its text or its network.

use std::sync::Arc;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::proofs::Proofs;
use crate::check::exploration::Problem;
use crate::check::node::Demand;
use crate::check::specification::Claim;
use crate::check::technique::minimised::specification_system;
use crate::eval::{Result, Swap};
use crate::ids::{EventId, StateId};
use crate::lts::{After, Lts, Transition};
use crate::monitor::Meter;
use crate::reduce::symmetry::{EventMap, NodeAction, Table, ValueSet, is_independent};
use crate::syntax::Property;
use crate::tuning::COMPILER_WORK;

/// Works on the specification until there is nothing more to do, or the meter pauses it.
pub(super) fn normalise(
    Problem { compiler, specification, .. }: &mut Problem,
    meter: &mut Meter,
) -> Result<()> {
    loop {
        let before = compiler.work();
        specification.warm_up(compiler)?;
        if specification.is_complete() || compiler.work() == before {
            return Ok(());
        }
        meter.spend(((compiler.work() - before) * COMPILER_WORK) as usize)?;
    }
}

/// Those of some sets that the text of the specification shows it to be symmetric in.
pub(super) fn independent(problem: &mut Problem, sets: &[ValueSet]) -> Vec<ValueSet> {
    let Problem { script, assertion, compiler, specification, .. } = problem;
    match assertion.property {
        Property::Refines(left)
            if assertion.tau_priority.is_none() && !specification.sees_past_refusals() =>
        {
            sets.iter()
                .filter(|set| is_independent(script, &mut compiler.evaluator, left, set))
                .cloned()
                .collect()
        }
        _ => Vec::new(),
    }
}

/// Those of some sets that the network of the specification is symmetric in.
pub(super) fn of_network(
    problem: &mut Problem,
    sets: &[ValueSet],
    meter: &mut Meter,
) -> Result<Vec<ValueSet>> {
    let Some(system) = specification_system(problem)? else { return Ok(Vec::new()) };
    let Some(network) = system.complete() else { return Ok(Vec::new()) };
    let (mut proofs, mut proved) = (Proofs::new(problem, network, system.controls(), meter)?, Vec::new());
    'sets: for set in sets {
        for swap in set.swaps() {
            if proofs.mismatch(problem, None, &swap, meter)?.is_some() {
                continue 'sets;
            }
        }
        proved.push(set.clone());
    }
    Ok(proved)
}

/// The nodes that traces lead to.
pub(super) struct Nodes {
    ids: Vec<StateId>,
    /// The nodes as a table, by their places in `ids`. A model that sees past refusals makes further nodes from the
    /// states of the specification's process, so the table of that follows.
    tables: Vec<Table>,
    /// What each node makes of an event that it has no transition on.
    otherwise: Vec<After>,
    events: Vec<EventId>,
    tried: FxHashMap<Swap, Option<Vec<StateId>>>,
}

impl Nodes {
    /// There are none if a node is a fault in the script, which counts only if a search reaches it.
    pub(super) fn new(problem: &mut Problem, meter: &mut Meter) -> Result<Option<Self>> {
        let Problem { compiler, specification, mode, .. } = problem;
        let mut ids = IndexSet::<_, FxBuildHasher>::from_iter([StateId::INITIAL]);
        let (mut lts, mut otherwise) = (Lts::default(), Vec::new());
        while let Some(&id) = ids.get_index(otherwise.len()) {
            let node = match specification.node(compiler, id) {
                Err(error) if error.cause().is_ok() => return Ok(None),
                node => node?,
            };
            meter.charge(8 + 2 * node.afters.len())?;
            let own = StateId::new(otherwise.len());
            let place = |after: &Transition| Transition {
                target: StateId::new(ids.insert_full(after.target).0),
                ..*after
            };
            let chaos = node.chaotic.then_some(Transition { event: EventId::TAU, target: own });
            lts.set_row(own, node.afters.iter().map(place).chain(chaos));
            // No node offers τ, so that marks the demands that have no acceptances of their own.
            match &node.demand {
                Demand::Nothing => lts.set_label(own, vec![[].into()]),
                Demand::AnyEvent => lts.set_label(own, vec![[].into(), [EventId::TAU].into()]),
                Demand::OneOf(sets) if sets.is_empty() => lts.set_label(own, vec![[EventId::TAU].into()]),
                Demand::OneOf(sets) => lts.set_shared_label(own, sets),
            }
            otherwise.push(node.otherwise);
        }
        let mut tables = vec![Table::new(Arc::new(lts), meter)?];
        if let (Claim::Refines(term), true) = (&specification.claim, specification.sees_past_refusals()) {
            let machine = compiler.machine(*term, *mode)?;
            if !compiler.lts(machine).is_complete() {
                return Ok(None);
            }
            tables.push(Table::new(compiler.minimal(machine)?, meter)?);
        }
        let events = tables.iter().map(Table::events).kmerge().dedup().collect();
        Ok(Some(Self {
            ids: ids.into_iter().collect(),
            tables,
            otherwise,
            events,
            tried: FxHashMap::default(),
        }))
    }

    pub(super) fn count(&self) -> usize {
        self.ids.len()
    }

    /// Whether a swap is a symmetry of the specification.
    pub(super) fn allows(&mut self, problem: &mut Problem, swap: &Swap, meter: &mut Meter) -> Result<bool> {
        if !self.tried.contains_key(swap) {
            let images = self.images(problem, swap, meter)?;
            self.tried.insert(swap.clone(), images);
        }
        Ok(self.tried[swap].is_some())
    }

    fn images(&self, problem: &mut Problem, swap: &Swap, meter: &mut Meter) -> Result<Option<Vec<StateId>>> {
        let Ok(map) = EventMap::new(&mut problem.compiler.evaluator, &self.events, swap, meter)? else {
            return Ok(None);
        };
        let maps = self.tables.iter().map(|table| table.onto(table, |event| map.image(event), meter));
        let maps: Option<Vec<_>> = maps.try_collect()?;
        let keeps = |(&own, image): (&After, &StateId)| {
            own == self.otherwise[image.index()]
                && !matches!(own, After::Node(next) if next != StateId::INITIAL)
        };
        Ok(maps
            .map(|mut maps| maps.swap_remove(0))
            .filter(|images| self.otherwise.iter().zip(images).all(keeps)))
    }

    /// What the swaps of some sets, which it allows, do to the nodes.
    pub(super) fn action(&self, sets: &[ValueSet]) -> NodeAction<'_> {
        let images = |swap| self.tried[&swap].as_deref().expect("a set is made of proved swaps");
        NodeAction::Images(&self.ids, sets.iter().flat_map(ValueSet::swaps).map(images).collect())
    }
}
