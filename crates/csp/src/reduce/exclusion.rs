//! Rules that are never enabled together, such as those of two threads inside one lock.
//!
//! Each two leaves that move together are explored as a pair, with the rest of the network taken to agree to anything.
//! That gives, for an event of one, every state that the other can be in. Two rules exclude each other when they
//! need some leaf to be in different places.

use std::collections::BTreeSet;

use fixedbitset::FixedBitSet;
use itertools::{EitherOrBoth, Itertools};
use rustc_hash::{FxHashMap, FxHashSet};

use super::compose::{Merge, Move};
use crate::compile::{LeafId, Network, Part};
use crate::eval::Result;
use crate::ids::{EventId, StateId};
use crate::monitor::Meter;
use crate::tuning::{EXCLUSION_PAIRS, EXCLUSION_PARTS};

/// Some leaves, each with the states that it can be in.
type Whereabouts = Vec<(LeafId, FixedBitSet)>;

pub(super) struct Exclusion {
    /// For each rule, ascending by leaf.
    rules: Vec<Whereabouts>,
}

impl Exclusion {
    /// The exclusions of a flat network.
    pub(super) fn new(network: &Network, meter: &mut Meter) -> Result<Self> {
        let (mut parts, mut changing) = (FxHashMap::<Part, Whereabouts>::default(), FxHashSet::default());
        let mut rules_of = vec![Vec::new(); network.leaves.len()];
        for (leaf, lts) in (0..).map(LeafId).zip(&network.leaves) {
            meter.spend(lts.transition_count())?;
            for (state, step) in
                lts.states().flat_map(|state| lts.row(state).iter().map(move |step| (state, step)))
            {
                let part = Part { leaf, event: step.event };
                let none = || vec![(leaf, FixedBitSet::with_capacity(lts.state_count()))];
                parts.entry(part).or_insert_with(none)[0].1.insert(state.index());
                changing.extend((step.target != state).then_some(part));
            }
        }
        let mut pairs = BTreeSet::new();
        for (index, rule) in network.rules.iter().enumerate() {
            rule.parts.iter().for_each(|part| rules_of[part.leaf.index()].push(index));
            let moving = rule
                .parts
                .iter()
                .filter(|part| rule.parts.len() <= EXCLUSION_PARTS && changing.contains(part));
            pairs.extend(moving.map(|part| part.leaf).array_combinations::<2>());
        }
        for pair in pairs {
            let rules = pair.iter().flat_map(|leaf| &rules_of[leaf.index()]);
            for (side, rows) in reach(network, pair, rules.copied(), meter)?.into_iter().enumerate() {
                note(network, [pair[side], pair[1 - side]], &rows, &mut parts, meter)?;
            }
        }
        let mut rules = Vec::new();
        for rule in &network.rules {
            let known =
                rule.parts.iter().filter_map(|part| parts.get(part)).flatten().sorted_by_key(|known| known.0);
            meter.spend(known.as_slice().iter().map(|known| 1 + known.1.len() / 512).sum())?;
            let joined =
                known.cloned().coalesce(|a, b| if a.0 == b.0 { Ok((a.0, &a.1 & &b.1)) } else { Err((a, b)) });
            rules.push(joined.collect());
        }
        Ok(Self { rules })
    }

    /// Whether two rules are seen never to be enabled together.
    pub(super) fn holds(&self, first: usize, second: usize) -> bool {
        let both = self.rules[first].iter().merge_join_by(&self.rules[second], |a, b| a.0.cmp(&b.0));
        both.filter_map(EitherOrBoth::both).any(|(a, b)| a.1.is_disjoint(&b.1))
    }
}

/// For each state of either leaf, the states of the other that it can be found with. Nothing, if they are too many.
fn reach(
    network: &Network,
    pair: [LeafId; 2],
    rules: impl Iterator<Item = usize>,
    meter: &mut Meter,
) -> Result<Vec<Vec<FixedBitSet>>> {
    let tables = pair.map(|leaf| network.leaves[leaf.index()].clone());
    let [left, right] = tables.each_ref().map(|lts| lts.state_count());
    if left * right > EXCLUSION_PAIRS {
        return Ok(Vec::new());
    }
    let event = |rule: usize, leaf| {
        network.rules[rule].parts.iter().find(|part| part.leaf == leaf).map(|part| part.event)
    };
    let moves: Vec<_> = rules.map(|rule| pair.map(|leaf| event(rule, leaf))).unique().collect();
    meter.spend(8 * moves.len() + left * right / 256)?;
    let product = Merge::new(tables, moves.into_iter().map(|events| Move { events, label: EventId::TAU }));
    let mut rows =
        vec![vec![FixedBitSet::with_capacity(right); left], vec![FixedBitSet::with_capacity(left); right]];
    let mut stack = vec![[StateId::INITIAL; 2]];
    rows[0][0].insert(0);
    while let Some(state @ [a, b]) = stack.pop() {
        rows[1][b.index()].insert(a.index());
        let unseen = |_, target @ [a, b]: [StateId; 2]| {
            stack.extend((!rows[0][a.index()].put(b.index())).then_some(target))
        };
        meter.spend(product.successors(state, unseen) / 2)?;
    }
    Ok(rows)
}

/// Notes where the `other` leaf can be when `leaf` offers each of its events.
fn note(
    network: &Network,
    [leaf, other]: [LeafId; 2],
    rows: &[FixedBitSet],
    parts: &mut FxHashMap<Part, Whereabouts>,
    meter: &mut Meter,
) -> Result<()> {
    let lts = &network.leaves[leaf.index()];
    for (state, row) in lts.states().zip(rows) {
        meter.spend(lts.row(state).len() * (1 + row.len() / 1024))?;
        for step in lts.row(state) {
            let known = parts.entry(Part { leaf, event: step.event }).or_default();
            match known.last_mut() {
                Some((last, states)) if *last == other => states.union_with(row),
                _ => known.push((other, row.clone())),
            }
        }
    }
    Ok(())
}
