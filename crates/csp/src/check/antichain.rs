//! Antichains (De Wulf and others, "Antichains: a new algorithm for checking universality of finite automata", 2006;
//! Laveaux, Groote and Willemse, "Correct and efficient antichain algorithms for refinement checking", 2021).
//!
//! A node of a normal form is a set of the specification's states, and a smaller set allows less. So a state need not
//! be followed with one node if it is followed with a subset of that node: whatever goes wrong later goes wrong there
//! too, and no later. The nodes beyond the larger set are then never made. Any level may be sifted or left alone.

use std::sync::{Arc, RwLock};

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::chooser::meter;
use super::exploration::{Exploration, Problem};
use super::pacing::Pace;
use super::product::Pruner;
use super::specification::{Claim, Specification};
use crate::compile::Generator;
use crate::eval::Result;
use crate::ids::StateId;
use crate::search::{Any, Moves};
use crate::tuning::{ANTICHAIN_TRIAL_WORK, FEW_NODES, SUBSUMPTION_WORK};

type Packed = SmallVec<[u64; 2]>;

/// The pairs that are not followed.
#[derive(Default)]
struct Subsumed(RwLock<FxHashSet<Packed>>);

impl Pruner for Subsumed {
    fn prune(&self, _: &Generator, state: &[u64], moves: &mut Moves, from: usize) {
        if self.0.read().expect("no writer panics").contains(state) {
            moves.set_len(from);
        }
    }
}

/// The least nodes that each state of one search has been paired with.
#[derive(Default)]
pub(super) struct Antichain {
    least: FxHashMap<Packed, SmallVec<[StateId; 2]>>,
    subsumed: Arc<Subsumed>,
    /// How many pairs have been sifted, and how many of those were subsumed.
    sifted: u64,
    skipped: u64,
    spent: u64,
    restarts: u32,
}

impl Antichain {
    /// Whether the nodes of a specification are still sets, of which the smaller are the stricter.
    pub(super) fn applies(specification: &Specification) -> bool {
        matches!(specification.claim, Claim::Refines(_)) && specification.members(StateId::INITIAL).is_some()
    }

    /// Forgets everything if the search has started again, as it must before that takes a second step.
    pub(super) fn follow(&mut self, search: &mut Exploration) {
        if self.restarts != search.restarts {
            *self = Self { restarts: search.restarts, ..Self::default() };
            search.pruner = None;
        }
    }

    pub(super) fn has_skipped(&self) -> bool {
        self.skipped > 0
    }

    /// Whether sifting has been saving more than it costs, or the next level is within a small share of the work.
    pub(super) fn is_worth_trying(
        &self,
        search: &Exploration,
        pace: &Pace,
        specification: &Specification,
    ) -> bool {
        let each = (self.spent / self.sifted.max(1)).max(SUBSUMPTION_WORK as u64);
        let saving = self.skipped > self.sifted / 8 || self.has_skipped() && self.spent < pace.compiling;
        let share = ANTICHAIN_TRIAL_WORK + pace.spent / 50 + pace.compiling / 8;
        Self::applies(specification)
            && specification.extent().values > FEW_NODES
            && (saving || self.spent + search.frontier() * each < share)
    }

    /// Stops the search from following the subsumed pairs of its next level.
    pub(super) fn sift(&mut self, search: &mut Exploration, problem: &mut Problem) -> Result<()> {
        search.refresh(problem)?;
        // A node has all its members only once it is expanded. Two with the same could otherwise take turns to
        // subsume each other along a τ-cycle, and neither would go all the way round.
        let layout = &search.system.generator.layout;
        let pairs = search.level().chunks_exact(layout.words);
        for node in pairs.map(|pair| layout.observer.get(Any(layout.words), pair)).sorted_unstable().dedup() {
            problem.specification.node(problem.compiler, StateId::new(node))?;
        }
        search.refresh(problem)?;
        self.follow(search);
        let specification = &problem.specification;
        let mut meter = meter(u64::MAX, &problem.options.monitor, search.counts());
        let layout = &search.system.generator.layout;
        let (width, members) = (Any(layout.words), |node| specification.members(node).unwrap_or_default());
        let node = |pair: &[u64]| StateId::new(layout.observer.get(width, pair));
        let mut pairs: Vec<&[u64]> = search.level().chunks_exact(layout.words).collect();
        pairs.sort_unstable_by_key(|&pair| (members(node(pair)).len(), pair));
        let mut subsumed = self.subsumed.0.write().expect("no writer panics");
        for pair in pairs {
            let (own, mut state) = (node(pair), Packed::from_slice(pair));
            layout.observer.add(width, &mut state, -(own.0 as i32));
            let (least, mut work) = (self.least.entry(state).or_default(), SUBSUMPTION_WORK);
            if least.iter().any(|&other| is_proper_subset(members(other), members(own), &mut work)) {
                subsumed.insert(Packed::from_slice(pair));
                self.skipped += 1;
            } else {
                least.retain(|&mut other| !is_proper_subset(members(own), members(other), &mut work));
                least.push(own);
            }
            self.sifted += 1;
            meter.charge(work)?;
        }
        self.spent += meter.spent();
        if self.has_skipped() {
            search.pruner = Some(self.subsumed.clone());
        }
        Ok(())
    }
}

/// Both sets ascend.
fn is_proper_subset(small: &[StateId], mut large: &[StateId], work: &mut usize) -> bool {
    *work += 1;
    small.len() < large.len()
        && small.iter().all(|state| {
            *work += 1;
            large = &large[large.partition_point(|other| other < state)..];
            large.first() == Some(state)
        })
}
