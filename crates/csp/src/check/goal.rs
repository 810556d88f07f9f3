//! What a claim can see of a network. The less that is, the more the reductions can leave out.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::node::{Demand, Node};
use super::specification::Specification;
use crate::compile::Network;
use crate::ids::{EventId, StateId};
use crate::lts::After;
use crate::model::Model;

/// A question with the same answer as the claim.
pub(super) struct Goal {
    /// The coarsest model that keeps the answer.
    pub(super) model: Model,
    /// For an event, τ or the least event that the specification treats in the same way.
    stand_ins: FxHashMap<EventId, EventId>,
}

/// What a node says of one event, beyond what it says of all.
#[derive(PartialEq, Eq, Hash)]
enum Mention {
    LeadsTo(StateId),
    Fault,
    /// Offering it is enough.
    Suffices,
    /// It must be offered along with others, so nothing else will do.
    Needed(EventId),
}

impl Goal {
    pub(super) fn new(specification: &Specification, network: &Network) -> Self {
        let mut stand_ins = FxHashMap::default();
        if specification.sees_past_refusals() {
            return Self { model: specification.model, stand_ins };
        }
        let nodes = || specification.expanded(0).filter(|(_, node)| !node.chaotic);
        let known = specification.is_complete();
        let refusals = if known {
            nodes().any(|(_, node)| node.demand != Demand::Nothing)
        } else {
            specification.model.sees_refusals()
        };
        let model = match specification.model.sees_divergence() && network.suspects().contains(&true) {
            true => Model::FailuresDivergences,
            false if refusals => Model::Failures,
            false => Model::Traces,
        };
        if known {
            for class in classes(nodes().map(|(id, node)| (id, &**node)), network) {
                // Hiding an event excuses a state from offering others, and could make a τ-cycle.
                let unseen = nodes().all(|(id, node)| {
                    node.after(id, class[0]) == After::Node(id) && node.demand.is_met(&class[..1])
                });
                let stand_in = if unseen && !model.sees_divergence() { EventId::TAU } else { class[0] };
                stand_ins.extend(class.into_iter().map(|event| (event, stand_in)));
            }
        }
        Self { model, stand_ins }
    }

    /// The same question, with every event taken for itself.
    pub(super) fn without_stand_ins(self) -> Self {
        Self { stand_ins: FxHashMap::default(), ..self }
    }

    /// What an event can be taken for.
    pub(super) fn shown(&self, event: EventId) -> EventId {
        self.stand_ins.get(&event).copied().unwrap_or(event)
    }
}

/// The visible events of a network, in ascending groups that no node tells apart.
fn classes<'a>(nodes: impl Iterator<Item = (StateId, &'a Node)>, network: &Network) -> Vec<Vec<EventId>> {
    let visible = network.rules.iter().map(|rule| rule.event).filter(|&event| event != EventId::TAU);
    let mut mentions: FxHashMap<_, _> = visible.map(|event| (event, Vec::new())).collect();
    for (id, node) in nodes {
        let mut note = |event, mention| {
            mentions.entry(event).and_modify(|mentions: &mut Vec<_>| mentions.push((id, mention)));
        };
        node.afters.iter().for_each(|after| note(after.event, Mention::LeadsTo(after.target)));
        node.faults.iter().for_each(|&event| note(event, Mention::Fault));
        let Demand::OneOf(sets) = &node.demand else { continue };
        for set in sets.iter() {
            for &event in set {
                note(event, if set.len() == 1 { Mention::Suffices } else { Mention::Needed(event) });
            }
        }
    }
    let ascending = mentions.into_iter().sorted_unstable_by_key(|&(event, _)| event);
    ascending.map(|(event, mentions)| (mentions, event)).into_group_map().into_values().collect()
}
