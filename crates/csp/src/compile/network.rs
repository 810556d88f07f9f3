//! A process as plain data: tabulated leaves, and flat rules that say which of their events happen together.

use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;

use crate::ids::{EventId, StateId, id};
use crate::lts::Lts;

id! {
    /// A leaf of a network.
    pub(crate) LeafId
}

id! {
    /// A rule of a network.
    pub(crate) RuleId
}

id! {
    /// An operator or leaf of the skeleton that a network was made from.
    pub(crate) NodeId
}

/// One leaf's share in a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Part {
    pub(crate) leaf: LeafId,
    pub(crate) event: EventId,
}

/// When each of these leaves can take its event, they all move and the network shows `event`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Rule {
    pub(crate) event: EventId,
    /// At least one, ascending by leaf. A leaf's own τ needs a rule like any other event.
    pub(crate) parts: SmallVec<[Part; 2]>,
    /// The leaves that go back to their initial states afterwards, because an operator has left them.
    pub(crate) clears: Vec<Range<u32>>,
    /// Where an operator changed the event, and to what, innermost first. Only explanations read this.
    pub(crate) changes: SmallVec<[(NodeId, EventId); 1]>,
}

/// Which rules give way to which.
#[derive(Clone, Debug, Default)]
pub(crate) struct Priority {
    /// The rank of each rule, if it has one.
    pub(crate) ranks: Vec<Option<u32>>,
    /// For each rank, those that cut it wherever they are enabled.
    pub(crate) above: Vec<Vec<u32>>,
}

/// Leaves and rules. A state is a state of each leaf, and every leaf starts in its initial state.
///
/// A state is stable when no τ rule is enabled and each labelled leaf has settled on one of its acceptances, which
/// then stands for its initials. The leaves under a priority have no labels.
#[derive(Clone, Debug, Default)]
pub(crate) struct Network {
    pub(crate) leaves: Vec<Arc<Lts>>,
    pub(crate) rules: Vec<Rule>,
    pub(crate) priority: Option<Priority>,
}

/// One move of a network.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Step {
    pub(crate) rule: RuleId,
    /// Where the leaf of each part goes.
    pub(crate) targets: SmallVec<[StateId; 2]>,
}

/// A walk from the initial state of a network.
#[derive(Clone, Debug, Default)]
pub(crate) struct Walk {
    pub(crate) steps: Vec<Step>,
    /// If it ends in a τ-cycle, the first step of the cycle.
    pub(crate) cycle: Option<usize>,
}

impl Network {
    /// Moves `state` by a step.
    pub(crate) fn take(&self, step: &Step, state: &mut [StateId]) {
        let rule = &self.rules[step.rule.index()];
        for (part, &target) in rule.parts.iter().zip(&step.targets) {
            state[part.leaf.index()] = target;
        }
        for leaves in &rule.clears {
            state[leaves.start as usize..leaves.end as usize].fill(StateId::INITIAL);
        }
    }
}
