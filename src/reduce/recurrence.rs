//! Which rules may lie on a τ-cycle, judged from the leaves alone.
//!
//! On a cycle of the network each leaf goes round a cycle of its own. So a rule is ruled out when one of its leaves
//! has no cycle through its event among the rules that remain, and that may rule out others in turn.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::Meter;
use crate::compile::Network;
use crate::ids::EventId;
use crate::lts::components;
use crate::monitor::Stopped;

/// For each rule of a flat network, whether it may be taken again and again with nothing visible between.
pub(crate) fn recurrent_rules(network: &Network, meter: &mut Meter) -> Result<Vec<bool>, Stopped> {
    let mut recurrent: Vec<bool> = network.rules.iter().map(|rule| rule.event == EventId::TAU).collect();
    let mut uses = vec![Vec::new(); network.leaves.len()];
    for (index, rule) in network.rules.iter().enumerate().filter(|&(index, _)| recurrent[index]) {
        rule.parts.iter().for_each(|part| uses[part.leaf.index()].push((index, part.event)));
    }
    let mut queued: Vec<bool> = uses.iter().map(|uses| !uses.is_empty()).collect();
    let mut queue: VecDeque<usize> = (0..uses.len()).filter(|&leaf| queued[leaf]).collect();
    while let Some(leaf) = queue.pop_front() {
        let lts = &network.leaves[leaf];
        meter.charge(2 * (lts.state_count() + lts.transition_count() + uses[leaf].len()))?;
        uses[leaf].retain(|&(rule, _)| recurrent[rule]);
        let live: FxHashSet<EventId> = uses[leaf].iter().map(|&(_, event)| event).collect();
        let component = components(lts, |event| live.contains(&event));
        let mut cyclic = FxHashSet::default();
        for state in lts.states() {
            let inner = lts.row(state).iter().filter(|step| component[step.target.index()] == component[state.index()]);
            cyclic.extend(inner.map(|step| step.event));
        }
        for &(rule, _) in uses[leaf].iter().filter(|(_, event)| !cyclic.contains(event)) {
            recurrent[rule] = false;
            for part in &network.rules[rule].parts {
                if !std::mem::replace(&mut queued[part.leaf.index()], true) {
                    queue.push_back(part.leaf.index());
                }
            }
        }
        queued[leaf] = false;
    }
    Ok(recurrent)
}
