//! The rules of a network that can ever be enabled, and the states in which each leaf takes its part in them.
//!
//! Each leaf is followed by itself, along the rules whose parts are all offered somewhere. That finds all that can
//! happen, and perhaps more.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::compile::{LeafId, Network, Part};
use crate::ids::{EventId, StateId};
use crate::monitor::{Meter, Stop};

/// The transitions of one leaf on one event, from the states that it can reach.
#[derive(Default)]
pub(super) struct Transitions {
    /// These two ascend.
    pub(super) sources: Vec<StateId>,
    pub(super) targets: Vec<StateId>,
    /// Whether one of them is not a loop.
    changes: bool,
    /// Whether they are part of a rule that is followed.
    is_taken: bool,
    rules: Vec<usize>,
}

pub(super) struct Reach<'a> {
    pub(super) network: &'a Network,
    is_live: Vec<bool>,
    /// For each leaf, how many states it can reach, and the live rules that it has a part in.
    states: Vec<usize>,
    rules_of: Vec<Vec<usize>>,
    /// The live rules of each visible event, apart from probes.
    pub(super) by_event: BTreeMap<EventId, Vec<usize>>,
    parts: FxHashMap<Part, Transitions>,
    /// For each rank of a live rule that can be cut, the ranks of the live rules that cut it.
    above: BTreeMap<u32, BTreeSet<u32>>,
}

/// Whether two ascending lists have no state in common.
pub(super) fn are_disjoint(left: &[StateId], right: &[StateId]) -> bool {
    let (short, long) = if left.len() < right.len() { (left, right) } else { (right, left) };
    short.iter().all(|state| long.binary_search(state).is_err())
}

impl<'a> Reach<'a> {
    /// What a complete network can do, short of taking a rule that is not `followed`.
    pub(super) fn new(
        network: &'a Network,
        followed: impl Fn(usize) -> bool,
        meter: &mut Meter,
    ) -> Result<Self, Stop> {
        let mut parts = FxHashMap::<Part, Transitions>::default();
        for (index, rule) in network.rules.iter().enumerate() {
            meter.charge(4 * rule.parts.len())?;
            rule.parts.iter().for_each(|&part| parts.entry(part).or_default().rules.push(index));
        }
        let mut missing = network.rules.iter().map(|rule| rule.parts.len()).collect_vec();
        let mut reached = network.leaves.iter().map(|leaf| vec![false; leaf.state_count()]).collect_vec();
        let mut pending = (0..reached.len()).map(|leaf| (LeafId::new(leaf), StateId::INITIAL)).collect_vec();
        let moving = network.moving_rules().len();
        while let Some((leaf, state)) = pending.pop() {
            if std::mem::replace(&mut reached[leaf.index()][state.index()], true) {
                continue;
            }
            let row = network.leaves[leaf.index()].row(state);
            meter.charge(1 + 4 * row.len())?;
            for step in row {
                let Some(own) = parts.get_mut(&Part { leaf, event: step.event }) else { continue };
                let waiting = if own.sources.is_empty() { own.rules.clone() } else { Vec::new() };
                own.sources.push(state);
                own.targets.push(step.target);
                own.changes |= step.target != state;
                pending.extend(own.is_taken.then_some((leaf, step.target)));
                for rule in waiting {
                    missing[rule] -= 1;
                    let is_taken = missing[rule] == 0 && rule < moving && followed(rule);
                    for part in network.rules[rule].parts.iter().filter(|_| is_taken) {
                        let own = parts.entry(*part).or_default();
                        if !std::mem::replace(&mut own.is_taken, true) {
                            pending.extend(own.targets.iter().map(|&target| (part.leaf, target)));
                        }
                    }
                }
            }
        }
        for states in parts.values_mut().flat_map(|own| [&mut own.sources, &mut own.targets]) {
            states.sort_unstable();
            states.dedup();
        }
        let mut new = Self {
            network,
            is_live: missing.into_iter().map(|missing| missing == 0).collect(),
            states: reached.iter().map(|leaf| leaf.iter().filter(|&&is| is).count()).collect(),
            rules_of: vec![Vec::new(); reached.len()],
            by_event: BTreeMap::new(),
            parts,
            above: BTreeMap::new(),
        };
        new.index();
        Ok(new)
    }

    fn index(&mut self) {
        let ranks: BTreeSet<u32> = self.live().filter_map(|rule| self.rank(rule)).collect();
        for (lower, higher) in self.network.priority.iter().flat_map(|priority| &priority.cuts) {
            for &rank in higher.iter().filter(|rank| ranks.contains(rank) && ranks.contains(lower)) {
                self.above.entry(*lower).or_default().insert(rank);
            }
        }
        for index in self.live().collect_vec() {
            let rule = &self.network.rules[index];
            rule.parts.iter().for_each(|part| self.rules_of[part.leaf.index()].push(index));
            if rule.event != EventId::TAU && !self.is_probe(index) {
                self.by_event.entry(rule.event).or_default().push(index);
            }
        }
    }

    /// The rules that may be enabled somewhere.
    pub(super) fn live(&self) -> impl Iterator<Item = usize> {
        self.is_live.iter().positions(|&is_live| is_live)
    }

    /// Those that a leaf has a part in, ascending.
    pub(super) fn rules_of(&self, leaf: LeafId) -> &[usize] {
        &self.rules_of[leaf.index()]
    }

    /// Whether a leaf never leaves its initial state.
    pub(super) fn is_still(&self, leaf: LeafId) -> bool {
        self.states[leaf.index()] == 1
    }

    pub(super) fn of_part(&self, part: Part) -> &Transitions {
        &self.parts[&part]
    }

    /// The transitions by which a leaf takes part in a rule, if it does.
    pub(super) fn share(&self, rule: usize, leaf: LeafId) -> Option<&Transitions> {
        let parts = &self.network.rules[rule].parts;
        Some(self.of_part(parts[parts.binary_search_by_key(&leaf, |part| part.leaf).ok()?]))
    }

    /// Whether just one live rule has a part.
    pub(super) fn has_one_rule(&self, part: Part) -> bool {
        self.of_part(part).rules.iter().filter(|&&rule| self.is_live[rule]).count() == 1
    }

    /// Whether a part is a loop in every state of its leaf.
    pub(super) fn is_constant(&self, part: Part) -> bool {
        let own = self.of_part(part);
        !own.changes && own.sources.len() == self.states[part.leaf.index()]
    }

    /// Whether a part is a loop that its leaf never withdraws once it has offered it. No rule may clear the leaf.
    pub(super) fn is_lasting(&self, part: Part, meter: &mut Meter) -> Result<bool, Stop> {
        let (own, lts) = (self.of_part(part), &self.network.leaves[part.leaf.index()]);
        if own.changes || self.is_constant(part) {
            return Ok(!own.changes);
        }
        let is_taken = |event| self.parts.get(&Part { event, ..part }).is_some_and(|it| it.is_taken);
        for &state in &own.sources {
            meter.charge(lts.row(state).len())?;
            if lts
                .row(state)
                .iter()
                .any(|step| own.sources.binary_search(&step.target).is_err() && is_taken(step.event))
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub(super) fn is_probe(&self, rule: usize) -> bool {
        rule >= self.network.moving_rules().len()
    }

    /// Whether no trace shows a rule.
    pub(super) fn is_hidden(&self, rule: usize) -> bool {
        self.network.rules[rule].event == EventId::TAU || self.is_probe(rule)
    }

    pub(super) fn rank(&self, rule: usize) -> Option<u32> {
        self.network.priority.as_ref()?.ranks[rule]
    }

    /// The ranks that can cut a rule off.
    pub(super) fn above(&self, rule: usize) -> &BTreeSet<u32> {
        static NONE: BTreeSet<u32> = BTreeSet::new();
        self.rank(rule).and_then(|rank| self.above.get(&rank)).unwrap_or(&NONE)
    }

    /// Whether a rule can cut another off.
    pub(super) fn cuts(&self, rule: usize) -> bool {
        self.rank(rule).is_some_and(|rank| self.above.values().any(|higher| higher.contains(&rank)))
    }

    /// The *urgent* rules: the τ rules that cut others off, and are never cut. There is no answer unless every other
    /// rule that cuts is enabled only where one of the `ends` can be taken.
    pub(super) fn urgent(&self, ends: &[usize], meter: &mut Meter) -> Result<Option<Vec<bool>>, Stop> {
        let (rules, mut urgent) = (&self.network.rules, vec![false; self.is_live.len()]);
        for rule in self.live().filter(|&rule| self.cuts(rule)) {
            meter.charge(1 + ends.len())?;
            let is_implied = |part: &Part| rules[rule].parts.contains(part) || self.is_constant(*part);
            let follows =
                |&end: &usize| self.above(end).is_empty() && rules[end].parts.iter().all(is_implied);
            if !ends.iter().any(follows) {
                if rules[rule].event != EventId::TAU || self.is_probe(rule) || !self.above(rule).is_empty() {
                    return Ok(None);
                }
                urgent[rule] = true;
            }
        }
        Ok(Some(urgent))
    }
}
