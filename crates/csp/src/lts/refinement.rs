//! Strong and branching bisimilarity, by signature refinement.
//!
//! A state's signature is the set of (event, block) pairs that it can do. A block is split by signature until none
//! needs to be. Only states with a successor that changed block are signed again, and the largest part of a split
//! keeps its id (Jacobs and Wißmann, "Fast coalgebraic bisimilarity minimization", 2023), so a long chain costs one
//! step a state. Cheap blocks go first, so that a state with many successors is not signed for each of them in turn.
//!
//! For branching bisimilarity, states are signed after their τ-successors, and one that adds nothing to a
//! τ-successor in its block takes that successor's signature (Blom and van de Pol, "Distributed branching
//! bisimulation minimization by inductive signatures", 2009). No τ-closure is ever taken.
//!
//! All that is done on one thread. So a large system is first split by fingerprints, and the blocks that those give are
//! tested exactly, both on all threads. Only the blocks that fail the test are signed.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::Lts;
use super::budget::Budget;
use super::fingerprints::{branching_colours, strong_colours};
use super::partition::{BlockId, Partition};
use super::quotient::Classes;
use super::stability::unstable_classes;
use super::tau_loops::TauOrder;
use crate::ids::{EventId, StateId};
use crate::monitor::{Meter, Stop};
use crate::tuning::{BRANCHING_PASSES, FINGERPRINT_DEGREE, FINGERPRINT_STATES};

/// A system with fewer states is not worth sharing among threads.
pub(crate) const SHARED_STATES: usize = 1 << 13;

/// The coarsest strong bisimulation that keeps apart states of different colours, which are numbered from 0.
pub(super) fn strong_classes(lts: &Lts, colours: &[u32], meter: &mut Meter) -> Result<Classes, Stop> {
    let states = lts.state_count();
    let is_dense = states > FINGERPRINT_STATES && lts.transition_count() >= FINGERPRINT_DEGREE * states;
    let finer = is_dense.then(|| strong_colours(lts, colours, meter)).transpose()?;
    let classes = match finer {
        Some(finer) if states >= SHARED_STATES => correct(lts, &finer, None, Budget::UNLIMITED, meter)?,
        _ => Refiner::new(lts, finer.as_deref().unwrap_or(colours), None, |_| true)
            .refine(Budget::UNLIMITED, meter)?,
    };
    Ok(classes.expect("an unlimited budget is never exceeded"))
}

/// The same for branching bisimulation, if its budget allows. The only τ-cycles are self-loops, which are ignored.
pub(super) fn branching_classes(
    lts: &Lts,
    colours: &[u32],
    order: &TauOrder,
    meter: &mut Meter,
) -> Result<Option<Classes>, Stop> {
    let is_large = lts.state_count() >= SHARED_STATES && lts.transition_count() >= 2 * lts.state_count();
    let finer = is_large.then(|| branching_colours(lts, colours, order, meter)).transpose()?;
    let budget = Budget::ample(BRANCHING_PASSES, lts, meter);
    match finer {
        Some(finer) => correct(lts, &finer, Some(order), budget, meter),
        None => Refiner::new(lts, colours, Some(&order.ranks), |_| true).refine(budget, meter),
    }
}

/// Refines colours that are likely to be right already, and are each less than the number of states.
fn correct(
    lts: &Lts,
    colours: &[u32],
    order: Option<&TauOrder>,
    budget: Budget,
    meter: &mut Meter,
) -> Result<Option<Classes>, Stop> {
    let classes = Classes::new(colours.iter().copied());
    let unstable = unstable_classes(lts, &classes, order, meter)?;
    if unstable.is_clear() {
        return Ok(Some(classes));
    }
    let ranks = order.map(|order| &order.ranks[..]);
    Refiner::new(lts, colours, ranks, |state| unstable.contains(classes.of(state).index()))
        .refine(budget, meter)
}

struct Refiner<'a> {
    lts: &'a Lts,
    /// Present when a τ within a block is inert.
    ranks: Option<&'a [u32]>,
    partition: Partition,
    agenda: Agenda,
    /// Sources of the transitions that are never inert, and of those that may be. Many small systems need neither.
    predecessors: Option<(Predecessors, Predecessors)>,
    signatures: Signatures,
    dirty: Vec<StateId>,
    /// The group of each state of `dirty`.
    group_of: Vec<u32>,
    sizes: Vec<u32>,
}

impl<'a> Refiner<'a> {
    /// Starts with a block for each colour. `is_dirty` holds of all the states of a block, or else it is stable.
    fn new(
        lts: &'a Lts,
        colours: &[u32],
        ranks: Option<&'a [u32]>,
        is_dirty: impl Fn(StateId) -> bool,
    ) -> Self {
        let mut partition = Partition::new(lts.state_count());
        let dirty: Vec<StateId> = lts.states().collect();
        let mut sizes = vec![0; colours.iter().max().map_or(0, |&last| last as usize + 1)];
        colours.iter().for_each(|&colour| sizes[colour as usize] += 1);
        partition.split(BlockId::default(), &dirty, colours, &mut sizes);
        let mut agenda = Agenda { costs: vec![0; partition.block_count()], ..Agenda::default() };
        lts.states().filter(|&state| is_dirty(state)).for_each(|state| agenda.soil(state, &mut partition));
        let (signatures, group_of) = (Signatures::default(), vec![0; lts.state_count()]);
        Self { lts, ranks, partition, agenda, predecessors: None, signatures, dirty, group_of, sizes }
    }

    /// Splits blocks until all are stable, if the budget allows.
    fn refine(mut self, budget: Budget, meter: &mut Meter) -> Result<Option<Classes>, Stop> {
        while let Some(block) = self.agenda.pop() {
            if budget.is_spent(meter) {
                return Ok(None);
            }
            let cost = self.list_dirty_states(block) + self.group(block, meter)?;
            let parts = self.partition.split(block, &self.dirty, &self.group_of, &mut self.sizes);
            if parts.end == self.lts.state_count() {
                break;
            }
            self.agenda.record(block, parts.end, cost);
            self.soil_predecessors(block, parts, meter)?;
        }
        Ok(Some(Classes::new(self.lts.states().map(|state| self.partition.block_of(state).0))))
    }

    /// Lists the dirty states and all that reach them inertly, successors first. Returns the work done.
    fn list_dirty_states(&mut self, block: BlockId) -> usize {
        self.dirty.clear();
        self.dirty.extend_from_slice(self.partition.dirty_states(block));
        let Some(ranks) = self.ranks else { return 0 };
        let (mut next, mut work) = (0, 0);
        // Until there are predecessors nothing has been split, and so the whole block is dirty.
        while let (Some((_, taus)), Some(&state)) = (&self.predecessors, self.dirty.get(next)) {
            next += 1;
            work += taus.of(state).len();
            for &source in taus.of(state) {
                if self.partition.block_of(source) == block && self.partition.soil(source).is_some() {
                    self.dirty.push(source);
                }
            }
        }
        self.dirty.sort_unstable_by_key(|state| ranks[state.index()]);
        work
    }

    /// Groups the dirty states by signature. None belongs with the clean states, which reach no new block.
    fn group(&mut self, block: BlockId, meter: &mut Meter) -> Result<usize, Stop> {
        self.sizes.clear();
        if let [only] = self.dirty[..] {
            self.group_of[only.index()] = 0;
            self.sizes.push(1);
            return Ok(1);
        }
        self.signatures.clear(self.dirty.len());
        let mut cost = 0;
        for index in 0..self.dirty.len() {
            let state = self.dirty[index];
            let group = self.sign(state, block);
            self.group_of[state.index()] = group;
            self.sizes.resize(self.signatures.count(), 0);
            self.sizes[group as usize] += 1;
            let work = 1 + self.lts.row(state).len();
            meter.charge_at(work, self.partition.block_count())?;
            cost += work;
        }
        Ok(cost)
    }

    #[inline]
    fn sign(&mut self, state: StateId, block: BlockId) -> u32 {
        let pair = |event: EventId, place: u32| u64::from(event.0) << 32 | u64::from(place);
        // Groups are told from blocks by numbering them after the blocks.
        let first_group = self.partition.block_count() as u32;
        let mut latest_inert = None;
        self.signatures.draft.clear();
        for transition in self.lts.row(state) {
            let (event, target) = (transition.event, transition.target);
            let mut place = self.partition.block_of(target).0;
            if event == EventId::TAU && self.ranks.is_some() && place == block.0 {
                if target == state {
                    continue;
                }
                if self.partition.is_dirty(target) {
                    latest_inert = latest_inert.max(Some(self.group_of[target.index()]));
                    place = first_group + self.group_of[target.index()];
                }
            }
            self.signatures.draft.push(pair(event, place));
        }
        self.signatures.draft.sort_unstable();
        self.signatures.draft.dedup();
        // A signature names only earlier groups, so only the latest can cover this one.
        latest_inert
            .filter(|&group| self.signatures.covers_draft(group, pair(EventId::TAU, first_group + group)))
            .unwrap_or_else(|| self.signatures.intern_draft())
    }

    fn soil_predecessors(
        &mut self,
        block: BlockId,
        parts: std::ops::Range<usize>,
        meter: &mut Meter,
    ) -> Result<(), Stop> {
        if parts.is_empty() {
            return Ok(());
        }
        self.dirty.clear();
        self.dirty.extend(parts.clone().flat_map(|part| self.partition.states(BlockId::new(part))));
        let (lts, may_be_inert) = (self.lts, |event| event == EventId::TAU && self.ranks.is_some());
        let (others, taus) = self.predecessors.get_or_insert_with(|| {
            (Predecessors::new(lts, |event| !may_be_inert(event)), Predecessors::new(lts, may_be_inert))
        });
        for &state in &self.dirty {
            others.of(state).iter().for_each(|&source| self.agenda.soil(source, &mut self.partition));
            for &source in taus.of(state) {
                // The signatures have already told apart the τ steps between parts of this split.
                let from = self.partition.block_of(source);
                if from != block && !parts.contains(&from.index()) {
                    self.agenda.soil(source, &mut self.partition);
                }
            }
            meter.charge_at(1 + others.of(state).len() + taus.of(state).len(), parts.end)?;
        }
        Ok(())
    }
}

/// The blocks that have dirty states, queued by the logarithm of what they last cost.
#[derive(Default)]
struct Agenda {
    queues: [Vec<BlockId>; 32],
    occupied: u32,
    costs: Vec<u8>,
}

impl Agenda {
    #[inline]
    fn soil(&mut self, state: StateId, partition: &mut Partition) {
        if partition.soil(state) == Some(1) {
            let block = partition.block_of(state);
            let cost = self.costs[block.index()];
            self.queues[usize::from(cost)].push(block);
            self.occupied |= 1 << cost;
        }
    }

    fn pop(&mut self) -> Option<BlockId> {
        let queue = self.queues.get_mut(self.occupied.trailing_zeros() as usize)?;
        if queue.len() == 1 {
            self.occupied &= self.occupied - 1;
        }
        queue.pop()
    }

    /// Notes the cost of a split against the block and its new parts.
    fn record(&mut self, block: BlockId, block_count: usize, cost: usize) {
        let cost = cost.max(1).ilog2().min(31) as u8;
        self.costs[block.index()] = cost;
        self.costs.resize(block_count, cost);
    }
}

/// The distinct signatures of one split, each a sorted list of (event, place) pairs.
#[derive(Default)]
struct Signatures {
    draft: Vec<u64>,
    pairs: Vec<u64>,
    bounds: Vec<usize>,
    table: HashTable<(u64, u32)>,
}

impl Signatures {
    fn clear(&mut self, most: usize) {
        self.pairs.clear();
        self.bounds.clear();
        self.bounds.push(0);
        // Emptying a table takes as long as it is large.
        if self.table.capacity() > 8 * most + 64 {
            self.table = HashTable::new();
        }
        self.table.clear();
    }

    fn count(&self) -> usize {
        self.bounds.len() - 1
    }

    fn get(&self, group: u32) -> &[u64] {
        &self.pairs[self.bounds[group as usize]..self.bounds[group as usize + 1]]
    }

    fn covers_draft(&self, group: u32, except: u64) -> bool {
        let signature = self.get(group);
        self.draft.iter().all(|pair| *pair == except || signature.binary_search(pair).is_ok())
    }

    fn intern_draft(&mut self) -> u32 {
        let hash = FxBuildHasher.hash_one(&self.draft);
        if let Some(&(_, group)) =
            self.table.find(hash, |&(old, group)| old == hash && self.get(group) == self.draft)
        {
            return group;
        }
        let group = self.count() as u32;
        self.pairs.extend_from_slice(&self.draft);
        self.bounds.push(self.pairs.len());
        self.table.insert_unique(hash, (hash, group), |&(hash, _)| hash);
        group
    }
}

/// For each state, the sources of some of the transitions into it.
struct Predecessors {
    starts: Vec<u32>,
    sources: Vec<StateId>,
}

impl Predecessors {
    fn new(lts: &Lts, wanted: impl Fn(EventId) -> bool) -> Self {
        let targets =
            |state| lts.row(state).iter().filter(|step| wanted(step.event)).map(|step| step.target.index());
        let mut starts = vec![0; lts.state_count() + 1];
        lts.states().flat_map(targets).for_each(|target| starts[target] += 1);
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut sources = vec![StateId::INITIAL; total as usize];
        for state in lts.states().rev() {
            for target in targets(state) {
                starts[target] -= 1;
                sources[starts[target] as usize] = state;
            }
        }
        Self { starts, sources }
    }

    #[inline]
    fn of(&self, state: StateId) -> &[StateId] {
        &self.sources[self.starts[state.index()] as usize..self.starts[state.index() + 1] as usize]
    }
}
