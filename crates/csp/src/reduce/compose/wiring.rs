//! The rules of a network whose components are being merged.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::merge::{Events, Move};
use crate::compile::{LeafId, Network, Part, Rule};
use crate::ids::EventId;
use crate::lts::Lts;
use crate::tuning::CLOSE_PARTS;

/// One component or two. Components are numbered like leaves, the network's own first.
pub(super) type Operands = [Option<LeafId>; 2];

/// What a rule is apart from the operands: its event and its other parts.
type Context = (EventId, SmallVec<[Part; 2]>);

pub(super) struct Wiring {
    /// A rule that has gone has no parts. The others' parts ascend.
    rules: Vec<Rule>,
    /// For each component, its rules and perhaps some that have gone.
    rules_of: Vec<Vec<u32>>,
    /// Whether each event of a lone operand keeps a label of its own, which [`own_label`] gives.
    pub(super) keeps_events: bool,
}

/// The label of an event that shares it with no other. It is never τ or ✓.
pub(crate) fn own_label(event: EventId) -> EventId {
    EventId::new(EventId::TICK.index() + 1 + event.index())
}

/// How some operands would meet the rest of the network as one component.
pub(super) struct Interface {
    /// Moves that the rest of the network cannot tell apart share a label. Those that it cannot see are τ.
    pub(super) moves: Vec<Move>,
    /// Each label with each of its contexts, and an old rule whose place they can take.
    rules: Vec<(EventId, Context, u32)>,
    old: Vec<u32>,
    pub(super) work: usize,
}

impl Wiring {
    /// The rules of a network, which show these labels in place of their events.
    pub(super) fn new(network: &Network, labels: &[EventId]) -> Self {
        let mut rules_of = vec![Vec::new(); network.leaves.len()];
        for (index, rule) in network.rules.iter().enumerate() {
            rule.parts.iter().for_each(|part| rules_of[part.leaf.index()].push(index as u32));
        }
        let rules = network.rules.iter().zip(labels).map(|(rule, &event)| Rule { event, ..rule.clone() });
        Self { rules: rules.collect(), rules_of, keeps_events: false }
    }

    pub(super) fn rules(&self) -> impl Iterator<Item = &Rule> {
        self.rules.iter().filter(|rule| !rule.parts.is_empty())
    }

    /// How many rules a component has, at most.
    pub(super) fn degree(&self, component: LeafId) -> usize {
        self.rules_of[component.index()].len()
    }

    /// The components that share rules with one, those for which the pair would hide the most first.
    pub(super) fn neighbours(&self, component: LeafId, changes: impl Fn(Part) -> bool) -> Vec<LeafId> {
        let mut ties: FxHashMap<LeafId, f64> = FxHashMap::default();
        for rule in self.rules_of[component.index()].iter().map(|&rule| &self.rules[rule as usize]) {
            let Ok(at) = rule.parts.binary_search_by_key(&component, |part| part.leaf) else { continue };
            let near = at.saturating_sub(CLOSE_PARTS / 2)..rule.parts.len().min(at + CLOSE_PARTS / 2);
            for &part in rule.parts[near].iter().filter(|part| part.leaf != component) {
                let both_change = changes(part) && changes(rule.parts[at]);
                let weight = if both_change { 1.0 } else { 0.125 } / (rule.parts.len() - 1).pow(2) as f64;
                *ties.entry(part.leaf).or_default() += weight / self.degree(part.leaf) as f64;
            }
        }
        let mut ties: Vec<(LeafId, f64)> = ties.into_iter().collect();
        ties.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        ties.into_iter().map(|(neighbour, _)| neighbour).collect()
    }

    pub(super) fn interface(&self, operands: Operands) -> Interface {
        let mut old: Vec<u32> =
            operands.iter().flatten().flat_map(|operand| &self.rules_of[operand.index()]).copied().collect();
        old.retain(|&rule| !self.rules[rule as usize].parts.is_empty());
        old.sort_unstable();
        old.dedup();
        let mut contexts = IndexSet::<Context, FxBuildHasher>::default();
        let mut uses = IndexMap::<Events, Vec<(usize, u32)>, FxBuildHasher>::default();
        let (mut silent, mut work) = (IndexSet::<Events, FxBuildHasher>::default(), 0);
        for &index in &old {
            let rule = &self.rules[index as usize];
            work += 32 + rule.parts.len();
            let events = operands.map(|operand| {
                rule.parts.iter().find(|part| Some(part.leaf) == operand).map(|part| part.event)
            });
            let others = rule.parts.iter().filter(|part| !operands.contains(&Some(part.leaf)));
            let context: Context = (rule.event, others.copied().collect());
            if context.0 == EventId::TAU && context.1.is_empty() {
                silent.insert(events);
            } else {
                uses.entry(events).or_default().push((contexts.insert_full(context).0, index));
            }
        }
        let mut moves: Vec<Move> =
            silent.into_iter().map(|events| Move { events, label: EventId::TAU }).collect();
        let (mut labels, mut rules) = (IndexSet::<Vec<usize>, FxBuildHasher>::default(), Vec::new());
        for (events, mut uses) in uses {
            uses.sort_unstable();
            uses.dedup_by_key(|&mut (context, _)| context);
            let (number, new) = match events {
                [Some(event), None] if self.keeps_events => (event.index(), true),
                _ => labels.insert_full(uses.iter().map(|&(context, _)| context).collect()),
            };
            let label = own_label(EventId::new(number));
            moves.push(Move { events, label });
            if new {
                rules.extend(uses.iter().map(|&(context, rule)| (label, contexts[context].clone(), rule)));
            }
        }
        Interface { moves, rules, old, work }
    }

    /// Puts the next component, whose table is `lts`, in the place of the operands of a current interface.
    pub(super) fn merge(&mut self, interface: Interface, lts: &Lts) {
        let leaf = LeafId::new(self.rules_of.len());
        let used: FxHashSet<EventId> =
            lts.states().flat_map(|state| lts.row(state)).map(|step| step.event).collect();
        interface.old.iter().for_each(|&rule| self.rules[rule as usize] = Rule::default());
        let mut own = Vec::new();
        for (label, (event, mut parts), index) in interface.rules {
            if used.contains(&label) {
                parts.push(Part { leaf, event: label });
                self.rules[index as usize] = Rule { event, parts, ..Rule::default() };
                own.push(index);
            }
        }
        if used.contains(&EventId::TAU) {
            own.push(self.rules.len() as u32);
            let parts = [Part { leaf, event: EventId::TAU }].into_iter().collect();
            self.rules.push(Rule { event: EventId::TAU, parts, ..Rule::default() });
        }
        self.rules_of.push(own);
    }
}
