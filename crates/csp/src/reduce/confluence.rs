//! Confluence (Milner, "Communication and concurrency", 1989; Groote and van de Pol, "State space reduction using
//! partial τ-confluence", 2000), shown from the leaves and the rules with no search.
//!
//! A τ move that neither disables another move nor changes where the two lead joins two states that no model tells apart.
//!
//! Suppose that no event can be taken in two ways at once, and that every τ move is like that. Then the network
//! is deterministic: all the states after one trace can be brought together by τ moves, each keeping
//! its events on the way. A stable one has nowhere to go, so it offers all that any of them does.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::exclusion::Exclusion;
use super::priority::Precedence;
use crate::compile::{Network, Rule};
use crate::eval::Result;
use crate::ids::{EventId, StateId};
use crate::lts::Lts;
use crate::monitor::Meter;

/// Whether a flat network is seen to be confluent. Two rules are taken to be enabled together unless a leaf that
/// they share is never ready for both.
pub(crate) fn is_confluent(network: &Network, meter: &mut Meter) -> Result<bool> {
    let leaves = leaves(network, meter)?;
    if !network.rules.iter().all(|rule| is_deterministic(&leaves, rule)) {
        return Ok(false);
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
        let neighbours = neighbours(&leaves, silent).map(|other| &network.rules[other]);
        for other in neighbours.filter(|other| other.parts != silent.parts || other.event != silent.event) {
            if meeting(&leaves, silent, other, meter)? == Meeting::Conflicting {
                return Ok(false);
            }
        }
    }
    Ok(true)
}

/// For each rule of a flat network, whether a search may take it at once and forget the state before. Those are silent
/// rules that commute with whatever can be enabled beside them, and that form no cycle.
pub(crate) fn confluent_rules(network: &Network, meter: &mut Meter) -> Result<Vec<bool>> {
    let (leaves, exclusion) = (leaves(network, meter)?, Exclusion::new(network, meter)?);
    let (precedence, mut confluent) = (Precedence::of(network), Vec::new());
    for (index, (rule, is_silent)) in network.rules.iter().zip(precedence.silent_rules()).enumerate() {
        let mut so_far = is_silent && is_deterministic(&leaves, rule);
        let mut others =
            neighbours(&leaves, rule).filter(|&other| other != index && precedence.low_rank(other).is_none());
        while so_far && let Some(other) = others.next() {
            meter.spend(4)?;
            so_far = exclusion.holds(index, other)
                || meeting(&leaves, rule, &network.rules[other], meter)? != Meeting::Conflicting;
        }
        confluent.push(so_far);
    }
    Ok(network
        .on_cycles(confluent.clone())
        .into_iter()
        .zip(confluent)
        .map(|(cyclic, confluent)| confluent && !cyclic)
        .collect())
}

fn leaves<'a>(network: &'a Network, meter: &mut Meter) -> Result<Vec<Leaf<'a>>> {
    let mut leaves = Vec::new();
    for lts in &network.leaves {
        meter.spend(4 * lts.transition_count())?;
        let steps = lts.states().flat_map(|state| lts.row(state).iter().map(move |step| (step.event, state)));
        let sources: FxHashMap<_, Vec<_>> = steps.into_group_map().into_iter().collect();
        let branching = sources.iter().filter(|(_, states)| !states.is_sorted_by(|a, b| a < b));
        leaves.push(Leaf {
            lts,
            branching: branching.map(|(&event, _)| event).collect(),
            sources,
            rules: Vec::new(),
        });
    }
    for (index, rule) in network.rules.iter().enumerate() {
        meter.spend(rule.parts.len())?;
        rule.parts.iter().for_each(|part| leaves[part.leaf.index()].rules.push(index));
    }
    Ok(leaves)
}

fn is_deterministic(leaves: &[Leaf], rule: &Rule) -> bool {
    rule.parts.iter().all(|part| !leaves[part.leaf.index()].branching.contains(&part.event))
}

/// The rules that share a leaf with one, perhaps repeated.
fn neighbours(leaves: &[Leaf], rule: &Rule) -> impl Iterator<Item = usize> {
    rule.parts.iter().flat_map(|part| &leaves[part.leaf.index()].rules).copied()
}

struct Leaf<'a> {
    lts: &'a Lts,
    /// For each event, the source of each of its transitions, ascending.
    sources: FxHashMap<EventId, Vec<StateId>>,
    /// The events that some state has several transitions on.
    branching: FxHashSet<EventId>,
    rules: Vec<usize>,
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

/// The first rule must be deterministic.
fn meeting(leaves: &[Leaf], first: &Rule, second: &Rule, meter: &mut Meter) -> Result<Meeting> {
    let mut meeting = Meeting::Commuting;
    meter.spend(first.parts.len())?;
    for part in &first.parts {
        let Ok(at) = second.parts.binary_search_by_key(&part.leaf, |part| part.leaf) else { continue };
        let (leaf, a, b) = (&leaves[part.leaf.index()], part.event, second.parts[at].event);
        meter.spend(leaf.sources(a).len())?;
        let ready = leaf
            .sources(a)
            .iter()
            .filter_map(|&state| Some((leaf.after(state, a)?, leaf.lts.afters(state, b))));
        let mut forks =
            ready.flat_map(|(left, rights)| rights.iter().map(move |right| (left, right.target))).peekable();
        if forks.peek().is_none() {
            return Ok(Meeting::Never);
        }
        let joins = |(left, right)| {
            leaf.lts.afters(left, b).iter().any(|end| leaf.after(right, a) == Some(end.target))
        };
        if !forks.all(joins) {
            meeting = Meeting::Conflicting;
        }
    }
    Ok(meeting)
}
