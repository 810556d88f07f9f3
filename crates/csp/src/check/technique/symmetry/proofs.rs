//! The swaps that have been tried on a network. Each is tried once, so a search for sets can pause and start again.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::nodes::Nodes;
use crate::check::exploration::Problem;
use crate::check::technique::minimised::Minimised;
use crate::compile::Network;
use crate::eval::{Result, Swap};
use crate::ids::EventId;
use crate::monitor::Meter;
use crate::reduce::own_label;
use crate::reduce::symmetry::{
    Automorphism, Candidates, EventMap, Generators, Mismatch, Structure, ValueSet,
};
use crate::tuning::{FIRST_SWAPS, ROLE_WORK, SYMMETRIC_VALUES};

pub(super) struct Proofs {
    pub(super) network: Arc<Network>,
    /// The leaves whose events are not the script's.
    controls: Vec<bool>,
    /// The script's events that the leaves and the rules have, ascending.
    events: Vec<EventId>,
    pub(super) candidates: Arc<Candidates>,
    /// This is made for the first swap that keeps the events.
    structure: Option<Structure>,
    tried: FxHashMap<Swap, Result<(EventMap, Arc<Automorphism>), Mismatch>>,
}

/// About the work of finding the candidates of a network.
pub(super) fn first_work(network: &Network) -> usize {
    8 * network.rules.len() + network.leaves.iter().map(|leaf| leaf.transition_count()).sum::<usize>() / 4
}

impl Proofs {
    pub(super) fn new(
        problem: &mut Problem,
        network: &Network,
        controls: Vec<bool>,
        meter: &mut Meter,
    ) -> Result<Self> {
        meter.charge(first_work(network))?;
        let own = network.leaves.iter().zip(&controls).filter(|(_, is_control)| !**is_control);
        let rows = own.flat_map(|(leaf, _)| leaf.states().flat_map(|state| leaf.row(state)));
        let mut is_used = Vec::new();
        rows.map(|step| step.event).chain(network.rules.iter().map(|rule| rule.event)).for_each(|event| {
            is_used.resize(is_used.len().max(event.index() + 1), false);
            is_used[event.index()] = true;
        });
        let events = is_used.into_iter().positions(|is_used| is_used).map(EventId::new).collect_vec();
        let candidates = Arc::new(Candidates::new(&mut problem.compiler.evaluator, &events, meter)?);
        let network = Arc::new(network.clone());
        Ok(Self { network, controls, events, candidates, structure: None, tried: FxHashMap::default() })
    }

    /// Whether some swap is a symmetry of the network, or hardly any has been tried.
    pub(super) fn is_promising(&self) -> bool {
        self.tried.len() < FIRST_SWAPS || self.tried.values().any(Result::is_ok)
    }

    /// The symmetric sets of the network, and of the specification too if its nodes are given.
    pub(super) fn sets(
        &mut self,
        problem: &mut Problem,
        mut nodes: Option<&mut Nodes>,
        meter: &mut Meter,
    ) -> Result<Vec<ValueSet>> {
        let states: usize = self.network.leaves.iter().map(|leaf| leaf.state_count()).sum();
        let size = states + self.network.rules.len() + nodes.as_ref().map_or(0, |nodes| nodes.count());
        let most = (ROLE_WORK / size.max(1)).isqrt().min(SYMMETRIC_VALUES);
        self.candidates.clone().symmetric(most, |swap| {
            if !self.tried.contains_key(swap) {
                meter.spend(0)?;
            }
            Ok(self.mismatch(problem, nodes.as_deref_mut(), swap, meter)?.is_none())
        })
    }

    /// Why a swap is not a symmetry, if it is not.
    pub(super) fn mismatch(
        &mut self,
        problem: &mut Problem,
        nodes: Option<&mut Nodes>,
        swap: &Swap,
        meter: &mut Meter,
    ) -> Result<Option<Mismatch>> {
        if !self.tried.contains_key(swap) {
            let proof = self.prove(problem, swap, meter)?;
            self.tried.insert(swap.clone(), proof);
        }
        Ok(match (&self.tried[swap], nodes) {
            (Err(mismatch), _) => Some(*mismatch),
            (Ok(_), Some(nodes)) => (!nodes.allows(problem, swap, meter)?).then_some(Mismatch::Specification),
            (Ok(_), None) => None,
        })
    }

    fn prove(
        &mut self,
        problem: &mut Problem,
        swap: &Swap,
        meter: &mut Meter,
    ) -> Result<Result<(EventMap, Arc<Automorphism>), Mismatch>> {
        let map = match EventMap::new(&mut problem.compiler.evaluator, &self.events, swap, meter)? {
            Ok(map) => map,
            Err(event) => return Ok(Err(Mismatch::Event(event))),
        };
        let structure = match &mut self.structure {
            Some(structure) => structure,
            none => none.insert(Structure::new(self.network.clone(), self.controls.clone(), meter)?),
        };
        let image = |event| map.image(event);
        let proved = structure.automorphism([&image, &image], meter)?;
        Ok(proved.map(|automorphism| (map, Arc::new(automorphism))))
    }

    fn proved(&self, set: &ValueSet) -> impl Iterator<Item = &(EventMap, Arc<Automorphism>)> {
        set.swaps().map(|swap| self.tried[&swap].as_ref().ok().expect("a set is made of proved swaps"))
    }

    pub(super) fn automorphisms(&self, sets: &[ValueSet]) -> Vec<Generators> {
        sets.iter().map(|set| self.proved(set).map(|proof| proof.1.clone()).collect()).collect()
    }

    /// The automorphisms of the network that is left once the leaves have been minimised apart, unless
    /// that has broken one.
    pub(super) fn automorphisms_of_minimised(
        &self,
        minimised: &Minimised,
        sets: &[ValueSet],
        meter: &mut Meter,
    ) -> Result<Option<Vec<Generators>>> {
        let (structure, mut all) =
            (Structure::new(minimised.network().clone(), self.controls.clone(), meter)?, Vec::new());
        for set in sets {
            let mut generators = Vec::new();
            for (map, _) in self.proved(set) {
                let of_label = |label: EventId| {
                    let event = label.0.checked_sub(own_label(EventId::TAU).0);
                    event.map_or(label, |event| own_label(map.image(EventId(event))))
                };
                match structure
                    .automorphism([&of_label, &|event| minimised.shown(map.image(event))], meter)?
                {
                    Ok(found)
                        if minimised.movers.iter().all(|it| it.are_kept_by(&found.leaves, &found.rules)) =>
                    {
                        generators.push(Arc::new(found));
                    }
                    _ => return Ok(None),
                }
            }
            all.push(generators);
        }
        Ok(Some(all))
    }
}
