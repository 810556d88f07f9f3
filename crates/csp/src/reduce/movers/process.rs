//! The calls and returns that a process can move, and the moves that a search then keeps.
//!
//! A rule *depends* on a call or a return if it has a part in a leaf that this moves, or shows an event of its owner in
//! the specification. A return must exclude all that depends on it, so it can be brought forward to where it is first
//! enabled. A call can be put off until the first move that depends on it. One leaf, which is then *waiting*, must have
//! a part in every such move. It waits in copies of its states, so that a state shows which calls have just been made.
//!
//! A call that nothing follows can be left out of a counterexample, unless that ends in a refusal. So only in a stable
//! state may further calls be made beside it.

use std::collections::BTreeSet;
use std::sync::Arc;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::Interface;
use super::interface::Direction;
use crate::compile::{Layout, LeafId, Network, Part, RuleId, Walk};
use crate::ids::{EventId, StateId};
use crate::lts::{Lts, Transition};
use crate::model::Model;
use crate::monitor::{Meter, Stop};
use crate::reduce::reach::{Reach, Transitions, are_disjoint};
use crate::search::{Any, Moves};

/// Some of the leaves that can wait, as a set of bits.
type Waiters = u64;

#[derive(Clone, Default)]
enum Role {
    #[default]
    Other,
    Return,
    /// With the leaf that waits, and for each move that can come next, the parts that it needs of other leaves.
    Call(Waiters, Vec<SmallVec<[Part; 2]>>),
}

/// A leaf that can wait.
struct Waiter {
    leaf: LeafId,
    /// Its first state that is a copy, and the original of each.
    first_copy: usize,
    originals: IndexSet<StateId>,
}

pub(crate) struct Movers {
    /// The network with the copied states. It has the same rules.
    pub(crate) network: Arc<Network>,
    roles: Vec<Role>,
    waiters: Vec<Waiter>,
    /// For each rule, the leaves whose wait it can end.
    resumes: Vec<Waiters>,
    /// Those of these sets that have several leaves.
    joint: Vec<Waiters>,
    sees_refusals: bool,
}

impl Movers {
    /// The movers of a flat network, unless it has none.
    pub(crate) fn new(
        network: &Network,
        interface: &Interface,
        model: Model,
        meter: &mut Meter,
    ) -> Result<Option<Self>, Stop> {
        let reach = Reach::new(network, |_| true, meter)?;
        // Where an event that the specification lacks cuts others off, there is a counterexample already.
        let foreign = reach.by_event.iter().filter(|(event, _)| !interface.events.contains(event));
        let foreign = foreign.flat_map(|(_, rules)| rules).copied().collect_vec();
        let is_within = |allowed: &BTreeSet<_>| reach.by_event.keys().all(|it| allowed.contains(it));
        if reach.by_event.contains_key(&EventId::TICK)
            || !interface.afterwards.iter().all(is_within)
            || reach.urgent(&foreign, meter)?.is_none()
        {
            return Ok(None);
        }
        let (count, sees_refusals) = (network.rules.len(), model.sees_refusals());
        let (mut roles, mut resumes) = (vec![Role::Other; count], vec![0; count]);
        let (mut waiting, mut returns, mut copied) =
            (IndexSet::new(), vec![false; count], FxHashSet::default());
        for (event, rules) in &reach.by_event {
            let Some(&(direction, owner)) = interface.movable.get(event) else { continue };
            for &rule in rules.iter().filter(|&&rule| !reach.cuts(rule)) {
                let mover = Mover::new(&reach, interface, rule, owner, meter)?;
                if direction == Direction::Return {
                    returns[rule] = mover.is_return(sees_refusals);
                } else if let Some((part, next)) = mover.call()
                    && (waiting.len() < Waiters::BITS as usize || waiting.contains(&part.leaf))
                {
                    let bit = 1 << waiting.insert_full(part.leaf).0;
                    next.iter().for_each(|&next| resumes[next] |= bit);
                    roles[rule] = Role::Call(bit, next.iter().map(|&next| mover.other_parts(next)).collect());
                    copied.insert(part);
                }
            }
        }
        let cyclic = network.on_cycles(returns.clone());
        (0..count).filter(|&rule| returns[rule] && !cyclic[rule]).for_each(|rule| roles[rule] = Role::Return);
        if roles.iter().all(|role| matches!(role, Role::Other)) {
            return Ok(None);
        }
        let mut network = network.clone();
        let waiters = waiting.into_iter().map(|leaf| Waiter::new(&mut network, leaf, &copied)).collect();
        let joint = resumes.iter().copied().filter(|set: &Waiters| set.count_ones() > 1).unique().collect();
        Ok(Some(Self { network: Arc::new(network), roles, waiters, resumes, joint, sees_refusals }))
    }

    /// The number of leaves whose calls are put off.
    pub(crate) fn callers(&self) -> usize {
        self.waiters.len()
    }

    /// Whether a map of the network onto itself keeps the calls, the returns and the leaves that wait.
    pub(crate) fn are_kept_by(&self, leaves: &[LeafId], rules: &[RuleId]) -> bool {
        let leaf = |bit: &Waiters| self.waiters[bit.trailing_zeros() as usize].leaf;
        self.roles.iter().zip(rules).all(|(role, image)| match (role, &self.roles[image.index()]) {
            (Role::Call(own, _), Role::Call(other, _)) => leaves[leaf(own).index()] == leaf(other),
            (Role::Other, Role::Other) | (Role::Return, Role::Return) => true,
            _ => false,
        })
    }

    /// Of the moves of a state, from the `from`th on, keeps those that a search needs.
    pub(crate) fn prune(&self, layout: &Layout, state: &[u64], moves: &mut Moves, from: usize) {
        let width = Any(layout.words);
        let leaf_state = |leaf| layout.leaf_state(width, state, leaf);
        let is_waiting = |it: &Waiter| leaf_state(it.leaf).index() >= it.first_copy;
        let waiting: Waiters = self.waiters.iter().positions(is_waiting).map(|at| 1 << at).sum();
        let rules = || moves.labels(from).iter().map(|&rule| rule as usize);
        // The least return is kept, since symmetry may drop any other as the image of an earlier one.
        let returns = rules().filter(|&rule| waiting == 0 && matches!(self.roles[rule], Role::Return));
        if let Some(least) = returns.min() {
            return moves.retain(width, from, |rule, _| rule as usize == least);
        }
        let may_refuse =
            self.sees_refusals && rules().all(|rule| self.network.rules[rule].event != EventId::TAU);
        let is_offered = |part: &Part| {
            !self.network.leaves[part.leaf.index()].afters(leaf_state(part.leaf), part.event).is_empty()
        };
        moves.retain(width, from, |rule, _| match &self.roles[rule as usize] {
            Role::Call(bit, next) => {
                may_refuse
                    || self.joint.iter().any(|set| (waiting | bit) & !set == 0)
                    || waiting == 0 && next.iter().any(|parts| parts.iter().all(is_offered))
            }
            _ => waiting & !self.resumes[rule as usize] == 0,
        });
    }

    /// The same walk, in the network without copies.
    pub(crate) fn lift(&self, walk: &Walk) -> Walk {
        let mut walk = walk.clone();
        for step in &mut walk.steps {
            for (part, target) in self.network.rules[step.rule.index()].parts.iter().zip(&mut step.targets) {
                if let Some(waiter) = self.waiters.iter().find(|it| it.leaf == part.leaf)
                    && let Some(copy) = target.index().checked_sub(waiter.first_copy)
                {
                    *target = waiter.originals[copy];
                }
            }
        }
        walk
    }
}

impl Waiter {
    /// Has the transitions of some parts lead to copies of their targets.
    fn new(network: &mut Network, leaf: LeafId, copied: &FxHashSet<Part>) -> Self {
        let lts = &network.leaves[leaf.index()];
        let (first_copy, mut originals) = (lts.state_count(), IndexSet::new());
        let mut redirect = |&Transition { event, target }: &Transition| match copied
            .contains(&Part { leaf, event })
        {
            true => Transition { event, target: StateId::new(first_copy + originals.insert_full(target).0) },
            false => Transition { event, target },
        };
        let rows =
            lts.states().map(|state| lts.row(state).iter().map(&mut redirect).collect_vec()).collect_vec();
        let all = rows.iter().chain(originals.iter().map(|state| &rows[state.index()]));
        network.leaves[leaf.index()] = Arc::new(Lts::from_rows(all.cloned()));
        Self { leaf, first_copy, originals }
    }
}

/// A rule whose event the specification allows to be moved.
struct Mover<'a> {
    reach: &'a Reach<'a>,
    interface: &'a Interface,
    rule: usize,
    owner: LeafId,
    /// Its parts, apart from loops that are never withdrawn.
    moving: Vec<Part>,
    /// The live rules that depend on it, which it is one of.
    dependents: Vec<usize>,
}

impl<'a> Mover<'a> {
    fn new(
        reach: &'a Reach,
        interface: &'a Interface,
        rule: usize,
        owner: LeafId,
        meter: &mut Meter,
    ) -> Result<Self, Stop> {
        let mut moving = Vec::new();
        for &part in &reach.network.rules[rule].parts {
            moving.extend((!reach.is_lasting(part, meter)?).then_some(part));
        }
        let owned = interface.alphabets[owner.index()].iter().filter_map(|event| reach.by_event.get(event));
        let shared = moving.iter().flat_map(|part| reach.rules_of(part.leaf));
        let dependents = owned.flatten().chain(shared).copied().sorted().dedup().collect_vec();
        meter.charge(4 * dependents.len())?;
        Ok(Self { reach, interface, rule, owner, moving, dependents })
    }

    /// The dependents that may be enabled while the moving leaves are at one end of its transitions.
    fn enabled(&self, end: fn(&Transitions) -> &[StateId]) -> impl Iterator<Item = usize> {
        self.dependents.iter().copied().filter(move |&other| {
            self.moving.iter().all(|&part| {
                let share = self.reach.share(other, part.leaf);
                share.is_none_or(|share| !are_disjoint(&share.sources, end(self.reach.of_part(part))))
            })
        })
    }

    fn event(&self, rule: usize) -> EventId {
        self.reach.network.rules[rule].event
    }

    /// A return that is never taken is added to a counterexample. To keep a refusal, it must then change nothing but the
    /// offer of its owner's events.
    fn is_return(&self, sees_refusals: bool) -> bool {
        let is_owned = |rule| self.interface.alphabets[self.owner.index()].contains(&self.event(rule));
        let is_harmless = |next| !self.reach.cuts(next) && (!sees_refusals || is_owned(next));
        self.enabled(|it| &it.sources).all(|other| other == self.rule)
            && self.enabled(|it| &it.targets).all(is_harmless)
    }

    /// If it is a call that can be put off, its part in the leaf that waits, and the rules that can end the wait.
    fn call(&self) -> Option<(Part, Vec<usize>)> {
        let (reach, next) = (self.reach, self.enabled(|it| &it.targets).collect_vec());
        let is_call =
            |rule| matches!(self.interface.movable.get(&self.event(rule)), Some((Direction::Call, _)));
        // No priority can cut the call off just before its next move.
        let can_follow = |&rule: &usize| {
            !is_call(rule) && !reach.cuts(rule) && reach.above(self.rule).is_subset(reach.above(rule))
        };
        let is_plain = |rival| !reach.is_hidden(rival) && !reach.cuts(rival);
        let waits = |part: &&Part| {
            reach.has_one_rule(**part) && next.iter().all(|&rule| reach.share(rule, part.leaf).is_some())
        };
        let part = *self.moving.iter().find(waits)?;
        (next.iter().all(can_follow) && self.enabled(|it| &it.sources).all(is_plain)).then_some((part, next))
    }

    /// The parts of another rule in the leaves that this one does not move.
    fn other_parts(&self, other: usize) -> SmallVec<[Part; 2]> {
        let parts = self.reach.network.rules[other].parts.iter().copied();
        parts.filter(|part| self.moving.iter().all(|own| own.leaf != part.leaf)).collect()
    }
}
