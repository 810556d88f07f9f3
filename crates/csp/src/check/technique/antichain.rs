//! Antichains (De Wulf and others, "Antichains: a new algorithm for checking universality of finite automata", 2006;
//! Laveaux, Groote and Willemse, "Correct and efficient antichain algorithms for refinement checking", 2021).
//!
//! A node of a normal form is a set of the specification's states, and a smaller set allows less. So a state need not
//! be followed with one node if it is followed with a subset of that node: whatever goes wrong later goes wrong there
//! too, and no later. The nodes beyond the larger set are then never made. Any level may be left untested.

use std::sync::{Arc, RwLock};

use itertools::Itertools;
use smallvec::SmallVec;

use super::{About, Applies, Context, Name, Schedule, Technique};
use crate::check::Reduce;
use crate::check::exploration::{Answer, Exploration};
use crate::check::reductions::Pruner;
use crate::check::specification::Claim;
use crate::compile::{Generator, Numbering};
use crate::eval::Result;
use crate::ids::StateId;
use crate::monitor::Meter;
use crate::search::{Any, Moves};
use crate::tuning::{ANTICHAIN_FACTOR, ANTICHAIN_TRIAL_WORK, FEW_NODES, SUBSUMPTION_WORK};

/// The pairs that are not followed.
#[derive(Default)]
struct Subsumed(RwLock<Numbering>);

impl Pruner for Subsumed {
    fn name(&self) -> Name {
        Name::Antichain
    }

    fn prune(&self, _: &Generator, state: &[u64], moves: &mut Moves, from: usize) {
        if self.0.read().expect("no writer panics").find(state).is_some() {
            moves.set_len(from);
        }
    }

    fn survives_restart(&self) -> bool {
        false
    }
}

/// Stops plain search from following the subsumed pairs of its levels.
#[derive(Default)]
pub(super) struct Antichain {
    /// The states of the process, and the least nodes that each has been paired with.
    states: Numbering,
    least: Vec<SmallVec<[StateId; 2]>>,
    subsumed: Arc<Subsumed>,
    /// How many pairs have been tested, and how many of those were subsumed.
    tested: u64,
    skipped: u64,
    spent: u64,
    restarts: u32,
}

impl Antichain {
    /// Forgets everything if the search has started again.
    fn follow(&mut self, search: &Exploration) {
        if self.restarts != search.restarts {
            *self = Self { restarts: search.restarts, ..Self::default() };
        }
    }

    /// Whether it has been saving more than it costs, or the next level is within a small share of the work.
    fn is_worth_trying(&self, search: &Exploration) -> bool {
        let (each, pace) = ((self.spent / self.tested.max(1)).max(SUBSUMPTION_WORK as u64), &search.pace);
        let is_affordable = self.spent / ANTICHAIN_FACTOR < pace.spent;
        let saving = self.skipped > self.tested / 8 && is_affordable
            || self.skipped > 0 && self.spent < pace.compiling;
        let share = ANTICHAIN_TRIAL_WORK + pace.spent / 50 + pace.compiling / 8;
        saving || self.spent + search.frontier() * each < share
    }
}

impl Technique for Antichain {
    fn about(&self) -> About {
        About { name: "antichains", forced_by: &[Reduce::Antichain], schedule: Schedule::BeforeLevels }
    }

    fn applies(&mut self, context: &Context) -> Applies {
        let specification = &context.problem.specification;
        if !matches!(specification.claim, Claim::Refines(_))
            || specification.members(StateId::INITIAL).is_none()
        {
            return Applies::No("no specification is left to normalise");
        }
        self.follow(context.plain);
        let pays = specification.extent().values > FEW_NODES && self.is_worth_trying(context.plain);
        if pays || context.is_forced() { Applies::Yes } else { Applies::NotYet }
    }

    fn advance(&mut self, context: &mut Context, meter: &mut Meter) -> Result<Option<(Answer, Name)>> {
        if context.is_forced() {
            context.problem.helped_by = Name::Antichain;
        }
        let Context { problem, plain, .. } = context;
        plain.refresh(problem)?;
        // A node has all its members only once it is expanded. Two with the same could otherwise take turns to
        // subsume each other along a τ-cycle, and neither would go all the way round.
        let layout = &plain.system.generator.layout;
        let pairs = plain.level().chunks_exact(layout.words);
        let nodes = pairs.map(|pair| StateId::new(layout.observer.get(Any(layout.words), pair)));
        problem.specification.expand(problem.compiler, nodes.sorted_unstable().dedup().collect())?;
        plain.refresh(problem)?;
        self.follow(plain);
        let (layout, had_skipped) = (&plain.system.generator.layout, self.skipped > 0);
        let (width, members) =
            (Any(layout.words), |node| problem.specification.members(node).unwrap_or_default());
        let node = |pair: &[u64]| StateId::new(layout.observer.get(width, pair));
        let mut pairs: Vec<&[u64]> = plain.level().chunks_exact(layout.words).collect();
        pairs.sort_unstable_by_key(|&pair| (members(node(pair)).len(), pair));
        let (mut subsumed, mut state) =
            (self.subsumed.0.write().expect("no writer panics"), vec![0; width.0]);
        for pair in pairs {
            let (own, mut work) = (node(pair), SUBSUMPTION_WORK);
            state.copy_from_slice(pair);
            layout.observer.add(width, &mut state, -(own.0 as i32));
            let number = self.states.number(width, &state);
            self.least.resize_with(self.states.len(), SmallVec::new);
            let least = &mut self.least[number.index()];
            if least.iter().any(|&other| is_proper_subset(members(other), members(own), &mut work)) {
                subsumed.number(width, pair);
                self.skipped += 1;
            } else {
                least.retain(|&mut other| !is_proper_subset(members(own), members(other), &mut work));
                least.push(own);
            }
            self.tested += 1;
            meter.charge(work)?;
        }
        self.spent += meter.spent();
        if self.skipped > 0 && !had_skipped {
            plain.reductions.pruners.push(self.subsumed.clone());
        }
        Ok(None)
    }
}

/// Both sets ascend.
fn is_proper_subset(mut small: &[StateId], mut large: &[StateId], work: &mut usize) -> bool {
    *work += 1;
    if small.len() >= large.len() || small.last() > large.last() {
        return false;
    }
    // The two often share long runs, which are passed over without a search.
    while let Some(first) = small.first() {
        large = &large[large.partition_point(|other| other < first)..];
        let shared = small.iter().zip(large).take_while(|(a, b)| a == b).count();
        *work += 1 + shared / 16;
        if shared == 0 {
            return false;
        }
        (small, large) = (&small[shared..], &large[shared..]);
    }
    true
}
