//! Compositional minimisation (Roscoe and others, "Hierarchical compression for model-checking CSP", 1995), with the
//! order found as it goes (Crouzen and Lang, "Smart reduction", 2011).
//!
//! Equality in a model of CSP is a congruence, so any two components can be replaced by a smaller equivalent of their
//! product, in which all that the rest of the network cannot see is hidden. Each component is tried with its closest
//! neighbours, and the merge that adds the fewest states goes first. A product that outgrows the current cap is put
//! aside. What is left at any time, the *residue*, has the same meaning as the network.

mod lift;
mod merge;
mod whole;
mod wiring;

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) use self::merge::{Merge, Move};
use self::whole::tabulate;
pub(crate) use self::wiring::own_label;
use self::wiring::{Operands, Wiring};
use super::priority::Labels;
use crate::compile::{LeafId, Network, Part, Rule};
use crate::eval::Result;
use crate::ids::EventId;
use crate::lts::{Compression, Lts, compress, minimise, unlabel};
use crate::model::Model;
use crate::monitor::{Meter, Stop};
use crate::tuning::{CAP_GROWTH, FIRST_CAP, LAST_CAP, MINIMISE_BYTES, MINIMISE_WORK, NEIGHBOURS};

struct Component {
    lts: Arc<Lts>,
    /// What it is an equivalent of, unless it is a leaf of the network.
    origin: Option<(Operands, Merge)>,
    /// The events that change its state somewhere.
    changing: FxHashSet<EventId>,
    /// The first of the network's leaves in it.
    first: usize,
    merged: bool,
}

/// A merge to be made or tried: by the states that it adds (none, until it has been tried), then by its size.
type Candidate = Reverse<(usize, usize, [LeafId; 2])>;

/// A product that has been minimised.
struct Trial {
    moves: Vec<Move>,
    /// How many states it had.
    states: usize,
    lts: Lts,
}

/// A minimisation in progress.
pub(crate) struct Composer {
    network: Arc<Network>,
    labels: Labels,
    model: Model,
    components: Vec<Component>,
    wiring: Wiring,
    queue: BinaryHeap<Candidate>,
    proposed: FxHashSet<[LeafId; 2]>,
    tried: FxHashMap<[LeafId; 2], Trial>,
    too_large: Vec<Candidate>,
    cap: usize,
    gain: f64,
    /// The gain when the cap was last raised, and the time before.
    earlier_gains: [f64; 2],
}

/// A flat network with the same meaning as the one being composed.
#[derive(Clone)]
pub(crate) struct Residue {
    pub(crate) network: Arc<Network>,
    /// The logarithm of the factor by which minimising has shrunk it.
    pub(crate) gain: f64,
    /// The component that each leaf is.
    components: Vec<LeafId>,
    /// The label of each rule.
    labels: Vec<EventId>,
}

impl Composer {
    /// Starts on a flat network.
    pub(crate) fn new(network: &Arc<Network>, model: Model) -> Self {
        let leaf = |(first, lts): (usize, &Arc<Lts>)| Component {
            first,
            lts: lts.clone(),
            origin: None,
            changing: FxHashSet::default(),
            merged: false,
        };
        let labels = Labels::new(network);
        Self {
            network: network.clone(),
            // A priority can tell apart more than any model here, so only bisimulations may be applied below it.
            model: if network.priority.is_some() { Model::RefusalTestingDivergences } else { model },
            components: network.leaves.iter().enumerate().map(leaf).collect(),
            wiring: Wiring::new(network, &labels.of_rules),
            labels,
            queue: BinaryHeap::new(),
            proposed: FxHashSet::default(),
            tried: FxHashMap::default(),
            too_large: Vec::new(),
            cap: FIRST_CAP,
            gain: 0.0,
            earlier_gains: [0.0; 2],
        }
    }

    /// The logarithm of the factor by which minimising has shrunk the components, all told.
    pub(crate) fn gain(&self) -> f64 {
        self.gain
    }

    /// Whether the merges under this cap and the one before have shrunk the components by more than the caps grew.
    pub(crate) fn is_paying(&self) -> bool {
        self.gain - self.earlier_gains[1] > (CAP_GROWTH as f64).ln()
    }

    /// Minimises each leaf, and makes the merges that add no states.
    pub(crate) fn tidy(&mut self, meter: &mut Meter) -> Result<()> {
        let leaves = self.network.leaves.len();
        if self.components.len() < 2 * leaves {
            self.minimise_leaves(meter)?;
            (leaves..2 * leaves).try_for_each(|component| self.propose(LeafId::new(component), meter))?;
        }
        self.merge_while(|growth| growth == 0, meter)
    }

    /// Minimises each leaf and keeps its events apart, so that leaves which were alike stay so.
    pub(crate) fn minimise_apart(&mut self, meter: &mut Meter) -> Result<()> {
        self.wiring.keeps_events = true;
        self.minimise_leaves(meter)
    }

    fn minimise_leaves(&mut self, meter: &mut Meter) -> Result<()> {
        let leaves = self.network.leaves.len();
        while self.components.len() < 2 * leaves {
            let leaf = LeafId::new(self.components.len() - leaves);
            let work = MINIMISE_WORK * self.network.leaves[leaf.index()].size();
            if meter.remaining() < work as u64 {
                return Err(Stop::Paused.into());
            }
            let trial = self.evaluate([Some(leaf), None], usize::MAX, meter)?.expect("there is no cap");
            self.merge([Some(leaf), None], trial, meter)?;
        }
        Ok(())
    }

    /// Makes every merge that fits the cap, and raises it. Says whether there may be more to do.
    pub(crate) fn advance(&mut self, meter: &mut Meter) -> Result<bool> {
        self.tidy(meter)?;
        self.merge_while(|_| true, meter)?;
        self.cap *= CAP_GROWTH;
        self.earlier_gains = [self.gain, self.earlier_gains[0]];
        self.queue.extend(self.too_large.drain(..));
        Ok(!self.queue.is_empty() && self.cap <= LAST_CAP && self.live().count() > 2)
    }

    /// Goes on until the residue fits into one table, and minimises that. There is none past the last cap.
    pub(crate) fn minimise_whole(&mut self, meter: &mut Meter) -> Result<Option<Lts>> {
        while self.cap <= LAST_CAP {
            meter.spend(1)?;
            self.advance(meter)?;
            if let Some(whole) = tabulate(&self.residue().network, self.cap, meter)? {
                return Ok(Some(shrink(whole, self.model, meter)?));
            }
        }
        Ok(None)
    }

    /// The network as it now stands.
    pub(crate) fn residue(&self) -> Residue {
        let mut components: Vec<LeafId> = self.live().collect();
        components.sort_unstable_by_key(|component| self.components[component.index()].first);
        let leaves: FxHashMap<LeafId, LeafId> = components.iter().copied().zip((0..).map(LeafId)).collect();
        let rules = self.wiring.rules().map(|rule| {
            let parts = rule.parts.iter().map(|part| Part { leaf: leaves[&part.leaf], ..*part });
            Rule { event: rule.event, parts: parts.sorted().collect(), ..Rule::default() }
        });
        let leaves = components.iter().map(|component| self.components[component.index()].lts.clone());
        let mut network = Network { leaves: leaves.collect(), rules: rules.collect(), priority: None };
        let labels = self.labels.restore(&mut network);
        Residue { network: Arc::new(network), gain: self.gain, components, labels }
    }

    fn live(&self) -> impl Iterator<Item = LeafId> {
        (0..self.components.len()).filter(|&index| !self.components[index].merged).map(LeafId::new)
    }

    fn merge_while(&mut self, allowed: impl Fn(usize) -> bool, meter: &mut Meter) -> Result<()> {
        while let Some(&Reverse((growth, bound, pair))) = self.queue.peek().filter(|next| allowed(next.0.0)) {
            meter.spend(1)?;
            let stale = pair.iter().any(|operand| self.components[operand.index()].merged);
            let known = self.tried.remove(&pair);
            if !stale && known.is_none() && meter.remaining() < self.likely_work(pair) {
                return Err(Stop::Paused.into());
            }
            self.queue.pop();
            if stale {
                continue;
            }
            if let Some(trial) = known {
                self.merge(pair.map(Some), trial, meter)?;
                self.propose(LeafId::new(self.components.len() - 1), meter)?;
            } else if let Some(trial) = self.evaluate(pair.map(Some), self.cap, meter)? {
                let before: usize =
                    pair.iter().map(|operand| self.components[operand.index()].lts.state_count()).sum();
                self.queue.push(Reverse((trial.lts.state_count().saturating_sub(before), bound, pair)));
                self.tried.insert(pair, trial);
            } else {
                self.too_large.push(Reverse((growth, bound, pair)));
            }
        }
        Ok(())
    }

    /// About the most that trying a merge can cost.
    fn likely_work(&self, pair: [LeafId; 2]) -> u64 {
        let [left, right] = pair.map(|operand| self.components[operand.index()].lts.size());
        (MINIMISE_WORK * left.saturating_mul(right).min(self.cap)) as u64
    }

    fn propose(&mut self, component: LeafId, meter: &mut Meter) -> Result<(), Stop> {
        let changes = |part: Part| self.components[part.leaf.index()].changing.contains(&part.event);
        for neighbour in self.wiring.neighbours(component, changes).into_iter().take(NEIGHBOURS) {
            let pair = [component.min(neighbour), component.max(neighbour)];
            let [left, right] = pair.map(|operand| self.components[operand.index()].lts.state_count());
            if self.proposed.insert(pair) {
                self.queue.push(Reverse((0, left * right, pair)));
            }
        }
        meter.charge(8 * self.wiring.degree(component))
    }

    fn tables(&self, operands: Operands) -> [Arc<Lts>; 2] {
        let still = || Arc::new(Lts::from_rows([[]]));
        operands
            .map(|operand| operand.map_or_else(still, |operand| self.components[operand.index()].lts.clone()))
    }

    /// Minimises a product, if it fits the cap.
    fn evaluate(&self, operands: Operands, cap: usize, meter: &mut Meter) -> Result<Option<Trial>, Stop> {
        let interface = self.wiring.interface(operands);
        meter.charge(interface.work)?;
        let product = Merge::new(self.tables(operands), interface.moves.iter().copied());
        let Some((lts, _)) = product.tabulate(cap, meter)? else { return Ok(None) };
        Ok(Some(Trial {
            moves: interface.moves,
            states: lts.state_count(),
            lts: shrink(lts, self.model, meter)?,
        }))
    }

    /// Replaces the operands by an equivalent of their product.
    fn merge(&mut self, operands: Operands, trial: Trial, meter: &mut Meter) -> Result<(), Stop> {
        let interface = self.wiring.interface(operands);
        // Merges of their neighbours since the trial may have changed which moves can be told apart.
        let Trial { states, lts, .. } = if trial.moves == interface.moves {
            trial
        } else {
            self.evaluate(operands, usize::MAX, meter)?.expect("there is no cap")
        };
        meter.charge(interface.work + lts.size())?;
        let product = Merge::new(self.tables(operands), interface.moves.iter().copied());
        self.wiring.merge(interface, &lts);
        self.gain += (states as f64 / lts.state_count() as f64).ln();
        operands.iter().flatten().for_each(|operand| self.components[operand.index()].merged = true);
        let changes = |state| lts.row(state).iter().filter(move |step| step.target != state);
        let changing = lts.states().flat_map(changes).map(|step| step.event).collect();
        let first = operands.iter().flatten().map(|operand| self.components[operand.index()].first).min();
        let first = first.expect("a merge has an operand");
        let origin = Some((operands, product));
        self.components.push(Component { lts: Arc::new(lts), origin, changing, first, merged: false });
        Ok(())
    }
}

/// The smallest equivalent without labels that can be had cheaply.
fn shrink(lts: Lts, model: Model, meter: &mut Meter) -> Result<Lts, Stop> {
    if lts.size() > FIRST_CAP {
        meter.reserve(MINIMISE_BYTES * lts.size())?;
    }
    meter.charge(256 + MINIMISE_WORK * lts.size())?;
    let own = &mut meter.fork();
    let weak = compress(&lts, Compression::WeakBisimulation, model, own)?.unwrap_or(lts);
    let normal = minimise(&weak, model, own)?.map(|normal| unlabel(&normal));
    // The estimate above stands for the first part of the work.
    meter.charge(own.spent().saturating_sub(1 << 17) as usize)?;
    Ok(normal.filter(|normal| normal.size() < weak.size()).unwrap_or(weak))
}
