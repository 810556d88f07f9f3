//! Which τ rules could lie on a τ-cycle.
//!
//! On a cycle of the network each leaf goes round a cycle of its own. So a rule is cleared of suspicion when one of
//! its parts lies on no cycle of its leaf, counting only the events of rules that are still suspect. A rule that
//! resets leaves is no exception: the outermost switch that changed its mode could never change it back.

use rustc_hash::FxHashSet;

use super::Network;
use crate::ids::EventId;
use crate::lts::components;

impl Network {
    /// For each rule, whether it could lie on a τ-cycle through rows that are tabulated.
    pub(crate) fn suspects(&self) -> Vec<bool> {
        let mut suspect: Vec<bool> = self.rules.iter().map(|rule| rule.event == EventId::TAU).collect();
        let mut shares = vec![Vec::new(); self.leaves.len()];
        for (index, rule) in self.rules.iter().enumerate().filter(|&(index, _)| suspect[index]) {
            rule.parts.iter().for_each(|part| shares[part.leaf.index()].push((index, part.event)));
        }
        let mut queue: indexmap::IndexSet<usize> =
            (0..shares.len()).filter(|&leaf| !shares[leaf].is_empty()).collect();
        while let Some(leaf) = queue.pop() {
            shares[leaf].retain(|&(rule, _)| suspect[rule]);
            let (lts, silent) =
                (&self.leaves[leaf], shares[leaf].iter().map(|share| share.1).collect::<FxHashSet<_>>());
            let component = components(lts, |event| silent.contains(&event));
            let mut cyclic = FxHashSet::default();
            for state in lts.states() {
                let within = lts
                    .row(state)
                    .iter()
                    .filter(|to| component[to.target.index()] == component[state.index()]);
                cyclic.extend(within.map(|transition| transition.event));
            }
            for &(rule, _) in shares[leaf].iter().filter(|(_, event)| !cyclic.contains(event)) {
                suspect[rule] = false;
                queue.extend(
                    self.rules[rule]
                        .parts
                        .iter()
                        .map(|part| part.leaf.index())
                        .filter(|&other| other != leaf),
                );
            }
        }
        suspect
    }
}
