//! Which τ rules could lie on a τ-cycle.
//!
//! On a cycle of the network each leaf goes round a cycle of its own. So a rule is cleared of suspicion when one of
//! its parts lies on no cycle of its leaf, counting only the events of rules that are still suspect. A rule that
//! resets leaves is no exception: the outermost switch that changed its mode could never change it back.

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::Network;
use crate::ids::EventId;
use crate::lts::{Lts, Transition, components};

impl Network {
    /// For each rule, whether it could lie on a τ-cycle through rows that are tabulated.
    pub(crate) fn suspects(&self) -> Vec<bool> {
        self.on_cycles(self.rules.iter().map(|rule| rule.event == EventId::TAU).collect())
    }

    /// Of some rules, those that could lie on a cycle of just such rules.
    pub(crate) fn on_cycles(&self, mut suspect: Vec<bool>) -> Vec<bool> {
        let mut shares = self.shares(&suspect);
        let mut queue: IndexSet<usize> = (0..shares.len()).filter(|&leaf| !shares[leaf].is_empty()).collect();
        while let Some(leaf) = queue.pop() {
            shares[leaf].retain(|&(rule, _)| suspect[rule]);
            let cyclic: FxHashSet<_> =
                cyclic_rows(&self.leaves[leaf], &shares[leaf]).flatten().map(|step| step.event).collect();
            for &(rule, _) in shares[leaf].iter().filter(|(_, event)| !cyclic.contains(event)) {
                suspect[rule] = false;
                let leaves = self.rules[rule].parts.iter().map(|part| part.leaf.index());
                queue.extend(leaves.filter(|&other| other != leaf));
            }
        }
        suspect
    }

    /// The network with only those transitions of its leaves that could lie on a cycle of the `suspects`.
    pub(crate) fn cyclic_part(&self, suspects: &[bool]) -> Self {
        let cut = |(lts, shares): (&Arc<Lts>, Vec<_>)| Arc::new(Lts::from_rows(cyclic_rows(lts, &shares)));
        let leaves = self.leaves.iter().zip(self.shares(suspects)).map(cut).collect();
        Self { leaves, rules: self.rules.clone(), priority: None }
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

/// For each state, its transitions that lie on a cycle of the events of these shares.
fn cyclic_rows(lts: &Lts, shares: &[(usize, EventId)]) -> impl Iterator<Item = SmallVec<[Transition; 4]>> {
    let events: FxHashSet<_> = shares.iter().map(|share| share.1).collect();
    let component = components(lts, |event| events.contains(&event));
    lts.states().map(move |state| {
        let within =
            lts.row(state).iter().filter(|step| component[step.target.index()] == component[state.index()]);
        within.filter(|step| events.contains(&step.event)).copied().collect()
    })
}
