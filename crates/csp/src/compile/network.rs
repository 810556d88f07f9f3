//! A process as plain data: tabulated leaves, and flat rules that say which of their events happen together.

use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;

use crate::eval::Evaluator;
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

/// Which rules give way to which. The network's last rules are the probes, and then those that are chased.
#[derive(Clone, Debug, Default)]
pub(crate) struct Priority {
    /// The rank of each rule, if it has one. The priorities treat the rules of one rank alike.
    pub(crate) ranks: Vec<Option<u32>>,
    /// In turn, each of these ranks is cut wherever one of its list is enabled and has not been cut.
    pub(crate) cuts: Vec<(u32, Vec<u32>)>,
    /// The rules that are never taken. They stand for moves that cut others inside a priority, and may be blocked outside.
    pub(crate) probes: Range<usize>,
    /// The τ rules under `chase`. After each move, the first that is enabled is taken, until none is.
    pub(crate) chased: Range<usize>,
    /// The leaves of those rules, ascending.
    pub(crate) chased_leaves: Vec<LeafId>,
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
    /// Where the leaf of each part goes, and then each of [`Priority::chased_leaves`].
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
    /// Whether some rule is for a fault event, so that a run may reach an evaluation error.
    pub(crate) fn may_err(&self, evaluator: &Evaluator) -> bool {
        evaluator.first_fault(self.rules.iter().map(|rule| rule.event)).is_some()
    }

    /// Whether it has τ rules that `chase` follows.
    pub(crate) fn is_chased(&self) -> bool {
        self.priority.as_ref().is_some_and(|priority| !priority.chased.is_empty())
    }

    /// The leaves that a step by a rule gives targets for.
    pub(crate) fn moved_by(&self, rule: &Rule) -> impl Iterator<Item = LeafId> {
        let chased = self.priority.iter().flat_map(|priority| &priority.chased_leaves);
        rule.parts.iter().map(|part| part.leaf).chain(chased.copied())
    }

    /// The rules that a move can be made by.
    pub(crate) fn moving_rules(&self) -> &[Rule] {
        &self.rules[..self.priority.as_ref().map_or(self.rules.len(), |priority| priority.probes.start)]
    }

    /// Moves `state` by a step.
    pub(crate) fn take(&self, step: &Step, state: &mut [StateId]) {
        let rule = &self.rules[step.rule.index()];
        for (leaf, &target) in self.moved_by(rule).zip(&step.targets) {
            state[leaf.index()] = target;
        }
        for leaves in &rule.clears {
            state[leaves.start as usize..leaves.end as usize].fill(StateId::INITIAL);
        }
    }
}
