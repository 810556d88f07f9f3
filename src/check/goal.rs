//! What a claim can see of a network. The less that is, the more the reductions can leave out.

use super::specification::{After, Claim, Demand, Specification};
use crate::compile::Network;
use crate::ids::EventId;
use crate::model::Model;

/// A question with the same answer as the claim.
pub(super) struct Goal {
    /// The coarsest model that keeps the answer.
    pub(super) model: Model,
    /// The events that never move the specification, ascending.
    inert: Vec<EventId>,
}

impl Goal {
    pub(super) fn new(specification: &Specification, network: &Network) -> Self {
        if specification.sees_past_refusals() {
            return Self { model: specification.model, inert: Vec::new() };
        }
        let nodes = || specification.expanded(0).filter(|(_, node)| !node.chaotic);
        let known = specification.is_complete();
        let deadlock = specification.claim == Claim::DeadlockFree;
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
        let mut inert = Vec::new();
        // Hiding an event makes a state unstable, which would excuse it from offering others.
        if known && (deadlock || !refusals) {
            inert.extend(network.rules.iter().map(|rule| rule.event).filter(|&event| event != EventId::TAU));
            inert.sort_unstable();
            inert.dedup();
            inert.retain(|&event| nodes().all(|(id, node)| node.after(id, event) == After::Node(id)));
        }
        Self { model, inert }
    }

    /// What an event can be taken for. Hiding could make a τ-cycle, so where that matters the inert ones become one.
    pub(super) fn shown(&self, event: EventId) -> EventId {
        match self.inert.binary_search(&event) {
            Err(_) => event,
            Ok(_) if self.model.sees_divergence() => self.inert[0],
            Ok(_) => EventId::TAU,
        }
    }
}
