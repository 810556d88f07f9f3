//! Stubborn sets (Valmari, "Stubborn set methods for process algebras", 1997): from each state, follow only some
//! moves that no others can disturb.
//!
//! A set of leaves is *closed* when none of them can change before one of the set's own rules is taken: each rule
//! that would change a member is either enabled and in the set with all its leaves, or held up by another member.
//! The first rule of the set on any walk can then be taken first, and a walk with none leaves them all enabled.
//!
//! Only sets of τ moves are used, so traces keep their order, no stable state is lost, and a walk that ends in a
//! divergence still does. That is all that deadlock needs, where every event is hidden. A trace could be put off
//! for ever round a τ-cycle, so where one is possible a set must also have a move that leads on: one that lies on no
//! τ-cycle, or leads to a greater state. The greatest state of a cycle with no way out has none, and keeps all moves.

use std::sync::Arc;

use super::priority::Precedence;
use crate::compile::{LeafId, Network, RuleId};
use crate::ids::{EventId, StateId};

/// A rule that a leaf is ready for in one of its states.
#[derive(Clone, Copy)]
struct Ready {
    rule: RuleId,
    /// Whether the leaf may leave the state by it. Rules that only read a leaf do not disturb one another.
    changes: bool,
}

/// How a set holds a leaf.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Hold {
    #[default]
    Free,
    /// The set relies on its state, and so has the rules that change it.
    Read,
    /// The set changes its state, and so has the rules that read it too.
    Changed,
}

/// What is known of a flat network before the search.
pub(crate) struct Stubborn {
    network: Arc<Network>,
    /// For each leaf, its events and the rules that use them, ascending.
    /// Low rules are left out, since none can happen while a rule of the set is enabled.
    uses: Vec<Vec<(EventId, RuleId)>>,
    silent: Vec<bool>,
}

/// The room in which one thread builds sets.
#[derive(Default)]
pub(crate) struct Closure {
    holds: Vec<Hold>,
    held: Vec<LeafId>,
    /// For each rule, its standing in the current state.
    standing: Vec<Standing>,
    members: Vec<RuleId>,
    best: Vec<RuleId>,
    /// Rules looked at since this was last taken.
    pub(crate) work: u64,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Standing {
    #[default]
    Disabled,
    Enabled,
    /// Enabled, and in the set being built.
    Member,
    /// Enabled, but visible or tried already: a set that has it is no better than the best so far.
    Barred,
}

impl Stubborn {
    pub(crate) fn new(network: Arc<Network>) -> Self {
        let precedence = Precedence::of(&network);
        let mut uses = vec![Vec::new(); network.leaves.len()];
        for (index, rule) in
            network.rules.iter().enumerate().filter(|&(index, _)| precedence.low_rank(index).is_none())
        {
            rule.parts.iter().for_each(|part| uses[part.leaf.index()].push((part.event, RuleId::new(index))));
        }
        uses.iter_mut().for_each(|uses| uses.sort_unstable());
        Self { silent: precedence.silent_rules(), network, uses }
    }

    /// A small stubborn set of the `enabled` rules, ascending, that `suffices`. With none, all are needed.
    pub(crate) fn choose<'c>(
        &self,
        state: &impl Fn(LeafId) -> StateId,
        enabled: &[u32],
        mut suffices: impl FnMut(&[RuleId]) -> bool,
        closure: &'c mut Closure,
    ) -> Option<&'c [RuleId]> {
        closure.holds.resize(self.network.leaves.len(), Hold::Free);
        closure.standing.resize(self.network.rules.len(), Standing::Disabled);
        closure.best.clear();
        for &rule in enabled {
            let silent = self.silent[rule as usize];
            closure.standing[rule as usize] = if silent { Standing::Enabled } else { Standing::Barred };
        }
        let mut bound = enabled.len();
        for seed in enabled.iter().copied().map(RuleId) {
            if bound == 1 {
                break;
            }
            if closure.standing[seed.index()] == Standing::Barred {
                continue;
            }
            let closed = self.close(seed, state, bound, closure).is_some();
            closure.held.drain(..).for_each(|leaf| closure.holds[leaf.index()] = Hold::Free);
            closure.members.iter().for_each(|rule| closure.standing[rule.index()] = Standing::Enabled);
            closure.standing[seed.index()] = Standing::Barred;
            closure.members.sort_unstable();
            if closed && suffices(&closure.members) {
                bound = closure.members.len();
                std::mem::swap(&mut closure.best, &mut closure.members);
            }
            closure.members.clear();
        }
        enabled.iter().for_each(|&rule| closure.standing[rule as usize] = Standing::Disabled);
        (!closure.best.is_empty()).then_some(&closure.best)
    }

    /// Builds the set of `seed`, unless it needs a barred rule or as many as `bound`.
    fn close(
        &self,
        seed: RuleId,
        state: &impl Fn(LeafId) -> StateId,
        bound: usize,
        closure: &mut Closure,
    ) -> Option<()> {
        self.admit(seed, state, closure);
        let mut next = 0;
        while let Some(&leaf) = closure.held.get(next) {
            next += 1;
            let changed = closure.holds[leaf.index()] == Hold::Changed;
            for Ready { rule, .. } in self.ready(leaf, state(leaf)).filter(|ready| changed || ready.changes) {
                closure.work += 1;
                match closure.standing[rule.index()] {
                    Standing::Member => {}
                    Standing::Disabled => self.hold_up(rule, state, closure)?,
                    Standing::Enabled if closure.members.len() + 1 < bound => {
                        self.admit(rule, state, closure)
                    }
                    Standing::Enabled | Standing::Barred => return None,
                }
            }
        }
        Some(())
    }

    fn ready(&self, leaf: LeafId, state: StateId) -> impl Iterator<Item = Ready> {
        let uses = &self.uses[leaf.index()];
        self.network.leaves[leaf.index()].row(state).chunk_by(|a, b| a.event == b.event).flat_map(
            move |run| {
                let (event, changes) = (run[0].event, run.iter().any(|step| step.target != state));
                let from = &uses[uses.partition_point(|&(other, _)| other < event)..];
                from.iter()
                    .take_while(move |&&(other, _)| other == event)
                    .map(move |&(_, rule)| Ready { rule, changes })
            },
        )
    }

    /// Adds an enabled rule to the set.
    fn admit(&self, rule: RuleId, state: &impl Fn(LeafId) -> StateId, closure: &mut Closure) {
        closure.standing[rule.index()] = Standing::Member;
        closure.members.push(rule);
        for part in &self.network.rules[rule.index()].parts {
            let state = state(part.leaf);
            let afters = self.network.leaves[part.leaf.index()].afters(state, part.event);
            let changes = afters.iter().any(|step| step.target != state);
            closure.hold(part.leaf, if changes { Hold::Changed } else { Hold::Read });
        }
    }

    /// Makes sure that a leaf of the set keeps a rule disabled. None does if the search merely ignores the rule.
    fn hold_up(&self, rule: RuleId, state: &impl Fn(LeafId) -> StateId, closure: &mut Closure) -> Option<()> {
        let mut refuser = None;
        for part in &self.network.rules[rule.index()].parts {
            let held = closure.holds[part.leaf.index()] != Hold::Free;
            if (held || refuser.is_none())
                && self.network.leaves[part.leaf.index()].afters(state(part.leaf), part.event).is_empty()
            {
                if held {
                    return Some(());
                }
                refuser = Some(part.leaf);
            }
        }
        refuser.map(|leaf| closure.hold(leaf, Hold::Read))
    }
}

impl Closure {
    fn hold(&mut self, leaf: LeafId, hold: Hold) {
        if self.holds[leaf.index()] < hold {
            self.holds[leaf.index()] = hold;
            self.held.push(leaf);
        }
    }
}
