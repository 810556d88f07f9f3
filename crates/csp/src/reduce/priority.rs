//! What the reductions need to know of the priorities over a network that has no `chase`.
//!
//! A *low* rule is a probe, or one that some other can cut off. A *silent* rule is a τ that is not low and that cuts
//! off all that can be cut, as τ itself does under one priority. Low rules then happen only where no silent rule is
//! enabled, so whatever keeps the stable states and the other moves of a network keeps its meaning under the
//! priorities too. Every other τ, such as a hidden `tock`, has to be treated as a visible event.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexSet;
use itertools::Itertools;

use crate::compile::{Network, Priority, Rule, RuleId};
use crate::ids::EventId;

/// How the rules of a network give way to each other.
pub(super) struct Precedence<'a> {
    network: &'a Network,
    /// For each rank that can be cut, the ranks that cut it.
    above: BTreeMap<u32, BTreeSet<u32>>,
}

impl<'a> Precedence<'a> {
    pub(super) fn of(network: &'a Network) -> Self {
        let mut above = BTreeMap::<_, BTreeSet<_>>::new();
        for (lower, higher) in network.priority.iter().flat_map(|priority| &priority.cuts) {
            above.entry(*lower).or_default().extend(higher);
        }
        Self { network, above }
    }

    fn rank(&self, rule: usize) -> Option<u32> {
        self.network.priority.as_ref()?.ranks[rule]
    }

    pub(super) fn is_probe(&self, rule: usize) -> bool {
        self.network.priority.as_ref().is_some_and(|priority| priority.probes.contains(&rule))
    }

    /// The rank of a rule, if it is low.
    pub(super) fn low_rank(&self, rule: usize) -> Option<u32> {
        self.rank(rule).filter(|rank| self.above.contains_key(rank) || self.is_probe(rule))
    }

    /// Whether a rule is cut just where one that outranks it is enabled, even if that is itself cut.
    pub(super) fn is_transitive(&self) -> bool {
        let covers = |higher: &BTreeSet<u32>| {
            higher.iter().filter_map(|rank| self.above.get(rank)).all(|highest| highest.is_subset(higher))
        };
        self.above.values().all(covers)
    }

    /// The rules that cut off those of a rank.
    pub(super) fn outranking(&self, rank: u32) -> Vec<RuleId> {
        let outranks =
            |&rule: &usize| self.rank(rule).is_some_and(|other| self.above[&rank].contains(&other));
        (0..self.network.rules.len()).filter(outranks).map(RuleId::new).collect()
    }

    /// For each rule, whether it is silent.
    pub(super) fn silent_rules(&self) -> Vec<bool> {
        let tops = self.above.values().cloned().reduce(|tops, higher| &tops & &higher);
        let is_top =
            |rule| tops.as_ref().is_none_or(|tops| self.rank(rule).is_some_and(|it| tops.contains(&it)));
        let is_silent = |(index, rule): (_, &Rule)| {
            rule.event == EventId::TAU && self.low_rank(index).is_none() && is_top(index)
        };
        self.network.rules.iter().enumerate().map(is_silent).collect()
    }
}

/// What a label stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Meaning {
    event: EventId,
    rank: Option<u32>,
    is_probe: bool,
}

/// Stands for the event and the rank of each rule by one label, which is τ just for the silent rules.
pub(super) struct Labels {
    /// The label of each rule.
    pub(super) of_rules: Vec<EventId>,
    meanings: IndexSet<Meaning>,
    cuts: Option<Vec<(u32, Vec<u32>)>>,
}

impl Labels {
    pub(super) fn new(network: &Network) -> Self {
        let precedence = Precedence::of(network);
        let (silent, rules) = (precedence.silent_rules(), &network.rules);
        let meaning = |rule: usize| Meaning {
            event: rules[rule].event,
            rank: precedence.rank(rule),
            is_probe: precedence.is_probe(rule),
        };
        // If no rule is silent, the first label is kept for a meaning that no rule has.
        let unused = Meaning { event: EventId::TAU, rank: None, is_probe: true };
        let mut meanings =
            IndexSet::from([silent.iter().position(|&is_silent| is_silent).map_or(unused, meaning)]);
        let label = |(rule, is_silent)| match is_silent {
            true => EventId::TAU,
            false => EventId::new(meanings.insert_full(meaning(rule)).0),
        };
        let of_rules = silent.into_iter().enumerate().map(label).collect();
        Self { of_rules, meanings, cuts: network.priority.as_ref().map(|priority| priority.cuts.clone()) }
    }

    /// Turns the labels that a network's rules show back into events and priorities, and gives those labels.
    pub(super) fn restore(&self, network: &mut Network) -> Vec<EventId> {
        let meaning = |rule: &Rule| self.meanings[rule.event.index()];
        network.rules.sort_by_key(|rule| meaning(rule).is_probe);
        network.priority = self.cuts.as_ref().map(|cuts| {
            let ranks = network.rules.iter().map(|rule| meaning(rule).rank).collect_vec();
            let used: BTreeSet<u32> = ranks.iter().flatten().copied().collect();
            let among_used = |(lower, higher): &(u32, Vec<u32>)| {
                let higher = higher.iter().copied().filter(|rank| used.contains(rank)).collect_vec();
                (used.contains(lower) && !higher.is_empty()).then_some((*lower, higher))
            };
            let (cuts, end) = (cuts.iter().filter_map(among_used).collect(), ranks.len());
            let probes = network.rules.partition_point(|rule| !meaning(rule).is_probe)..end;
            Priority { ranks, cuts, probes, chased: end..end, chased_leaves: Vec::new() }
        });
        let restore = |rule: &mut Rule| {
            let event = meaning(rule).event;
            std::mem::replace(&mut rule.event, event)
        };
        network.rules.iter_mut().map(restore).collect()
    }
}
