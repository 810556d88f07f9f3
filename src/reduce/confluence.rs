//! Confluence (Milner, "Communication and concurrency", 1989; Groote and van de Pol, "State space reduction using
//! partial τ-confluence", 2000): a proof of determinism from the leaves and the rules, with no search.
//!
//! Suppose that no event can be taken in two ways at once, and that a τ move neither disables another move nor
//! changes where the two lead. Then all the states after one trace can be brought together by τ moves, each keeping
//! its events on the way. A stable one has nowhere to go, so it offers all that any of them does.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Halt, Meter};
use crate::compile::{Network, Rule};
use crate::ids::{EventId, StateId};
use crate::lts::Lts;

/// Whether a flat network is seen to be confluent. Two rules are taken to be enabled together unless a leaf that
/// they share is never ready for both.
pub(crate) fn is_confluent(network: &Network, meter: &mut Meter) -> Result<bool, Halt> {
    let mut leaves = Vec::new();
    for lts in &network.leaves {
        meter.spend(4 * lts.transition_count())?;
        let steps = lts.states().flat_map(|state| lts.row(state).iter().map(move |step| (step.event, state)));
        leaves.push(Leaf { lts, sources: steps.into_group_map().into_iter().collect(), rules: Vec::new() });
    }
    for rule in &network.rules {
        for part in &rule.parts {
            let leaf = &mut leaves[part.leaf.index()];
            meter.spend(1 + leaf.sources(part.event).len() / 4)?;
            if !leaf.sources(part.event).is_sorted_by(|a, b| a < b) {
                return Ok(false);
            }
            leaf.rules.push(rule);
        }
    }
    let visible = network.rules.iter().filter(|rule| rule.event != EventId::TAU);
    for alike in visible.sorted_by_key(|rule| rule.event).collect_vec().chunk_by(|a, b| a.event == b.event) {
        for [first, second] in alike.iter().array_combinations() {
            if meeting(&leaves, first, second, meter)? != Meeting::Never {
                return Ok(false);
            }
        }
    }
    for silent in network.rules.iter().filter(|rule| rule.event == EventId::TAU) {
        let neighbours = silent.parts.iter().flat_map(|part| &leaves[part.leaf.index()].rules);
        for other in neighbours.filter(|other| other.parts != silent.parts || other.event != silent.event) {
            if meeting(&leaves, silent, other, meter)? == Meeting::Conflicting {
                return Ok(false);
            }
        }
    }
    Ok(true)
}

struct Leaf<'a> {
    lts: &'a Lts,
    /// For each event, the source of each of its transitions, ascending.
    sources: FxHashMap<EventId, Vec<StateId>>,
    rules: Vec<&'a Rule>,
}

impl Leaf<'_> {
    fn sources(&self, event: EventId) -> &[StateId] {
        self.sources.get(&event).map_or(&[], Vec::as_slice)
    }

    fn after(&self, state: StateId, event: EventId) -> Option<StateId> {
        self.lts.afters(state, event).first().map(|step| step.target)
    }
}

/// What can happen where two rules are both enabled.
#[derive(PartialEq, Eq)]
enum Meeting {
    Never,
    /// Each can follow the other, to the same state.
    Commuting,
    Conflicting,
}

fn meeting(leaves: &[Leaf], first: &Rule, second: &Rule, meter: &mut Meter) -> Result<Meeting, Halt> {
    let mut meeting = Meeting::Commuting;
    meter.spend(first.parts.len())?;
    for part in &first.parts {
        let Ok(at) = second.parts.binary_search_by_key(&part.leaf, |part| part.leaf) else { continue };
        let (leaf, a, b) = (&leaves[part.leaf.index()], part.event, second.parts[at].event);
        meter.spend(leaf.sources(a).len())?;
        let mut forks = leaf
            .sources(a)
            .iter()
            .filter_map(|&state| leaf.after(state, a).zip(leaf.after(state, b)))
            .peekable();
        if forks.peek().is_none() {
            return Ok(Meeting::Never);
        }
        if !forks
            .all(|(left, right)| leaf.after(left, b).is_some_and(|end| leaf.after(right, a) == Some(end)))
        {
            meeting = Meeting::Conflicting;
        }
    }
    Ok(meeting)
}
