//! Which τ rules could lie on a τ-cycle.
//!
//! On a cycle of the network each leaf goes round a cycle of its own, or is reset and goes on from its initial state. So
//! a rule is cleared of suspicion when one of its parts lies on no such way through its leaf, counting only the rules
//! that are still suspect.

use std::collections::VecDeque;
use std::sync::Arc;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashSet};
use smallvec::SmallVec;

use super::Network;
use crate::ids::{EventId, StateId};
use crate::lts::{Lts, Transition, components};

impl Network {
    /// For each rule, whether it could lie on a τ-cycle through rows that are tabulated.
    pub(crate) fn suspects(&self) -> Vec<bool> {
        self.on_cycles(self.rules.iter().map(|rule| rule.event == EventId::TAU).collect())
    }

    /// Of some rules, those that could lie on a cycle of just such rules.
    pub(crate) fn on_cycles(&self, mut suspect: Vec<bool>) -> Vec<bool> {
        let mut shares = self.shares(&suspect);
        let mut is_queued: Vec<_> = shares.iter().map(|shares| !shares.is_empty()).collect();
        let mut queue: VecDeque<_> = is_queued.iter().positions(|&is_queued| is_queued).collect();
        let mut resets = self.resets(&suspect);
        while let Some(leaf) = queue.pop_front() {
            is_queued[leaf] = false;
            shares[leaf].retain(|&(rule, _)| suspect[rule]);
            let rows = cyclic_rows(&self.leaves[leaf], &shares[leaf], resets[leaf] > 0);
            let cyclic: FxHashSet<_> = rows.flatten().map(|step| step.event).collect();
            for &(rule, _) in shares[leaf].iter().filter(|(_, event)| !cyclic.contains(event)) {
                suspect[rule] = false;
                let mut enqueue = |other: usize| {
                    queue.extend((!std::mem::replace(&mut is_queued[other], true)).then_some(other));
                };
                let leaves = self.rules[rule].parts.iter().map(|part| part.leaf.index());
                leaves.filter(|&other| other != leaf).for_each(&mut enqueue);
                for cleared in self.rules[rule].clears.iter().cloned().flatten().map(|leaf| leaf as usize) {
                    resets[cleared] -= 1;
                    if resets[cleared] == 0 {
                        enqueue(cleared);
                    }
                }
            }
        }
        suspect
    }

    /// The network with only those transitions of its leaves that could lie on a cycle of the `suspects`.
    pub(crate) fn cyclic_part(&self, suspects: &[bool]) -> Self {
        let cut = |(lts, shares, resets): (&Arc<Lts>, Vec<_>, usize)| {
            Arc::new(Lts::from_rows(cyclic_rows(lts, &shares, resets > 0)))
        };
        let leaves =
            itertools::izip!(&self.leaves, self.shares(suspects), self.resets(suspects)).map(cut).collect();
        Self { leaves, rules: self.rules.clone(), priority: None }
    }

    /// For each leaf, how often the chosen rules reset it.
    fn resets(&self, chosen: &[bool]) -> Vec<usize> {
        let mut resets = vec![0; self.leaves.len()];
        for (rule, _) in self.rules.iter().zip(chosen).filter(|pair| *pair.1) {
            rule.clears.iter().cloned().flatten().for_each(|leaf| resets[leaf as usize] += 1);
        }
        resets
    }

    /// For each leaf, the chosen rules that it has a part in, with its events.
    fn shares(&self, chosen: &[bool]) -> Vec<Vec<(usize, EventId)>> {
        let mut shares = vec![Vec::new(); self.leaves.len()];
        for (index, rule) in self.rules.iter().enumerate().filter(|&(index, _)| chosen[index]) {
            rule.parts.iter().for_each(|part| shares[part.leaf.index()].push((index, part.event)));
        }
        shares
    }
}

/// For each state, its transitions that lie on a cycle of the events of these shares. If the leaf `is_reset`, those
/// that the events lead to from the initial state count too.
fn cyclic_rows(
    lts: &Lts,
    shares: &[(usize, EventId)],
    is_reset: bool,
) -> impl Iterator<Item = SmallVec<[Transition; 4]>> {
    let events: FxHashSet<_> = shares.iter().map(|share| share.1).collect();
    let component = components(lts, |event| events.contains(&event));
    let (mut after_reset, mut next) =
        (IndexSet::<_, FxBuildHasher>::from_iter(is_reset.then_some(StateId::INITIAL)), 0);
    while let Some(&state) = after_reset.get_index(next) {
        after_reset.extend(
            lts.row(state).iter().filter(|step| events.contains(&step.event)).map(|step| step.target),
        );
        next += 1;
    }
    lts.states().map(move |state| {
        let is_after_reset = after_reset.contains(&state);
        let is_cyclic =
            |step: &&Transition| is_after_reset || component[step.target.index()] == component[state.index()];
        lts.row(state).iter().filter(is_cyclic).filter(|step| events.contains(&step.event)).copied().collect()
    })
}
