//! The order of the leaves in a diagram. A level's nodes must remember all that the leaves above it tell of those
//! below, so leaves that change together should stand together.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::compile::{LeafId, Network};
use crate::tuning::CHANGE_WEIGHT;

/// For each leaf, the others that it shares rules with, and how much.
struct Ties(Vec<Vec<(usize, u64)>>);

/// Orders of the leaves of a flat network, each from the top. The most promising is last.
pub(super) fn candidates(network: &Network) -> Vec<Vec<LeafId>> {
    let ties = Ties::new(network);
    let written: Vec<usize> = (0..network.leaves.len()).collect();
    // The last leaf to be reached from any is at an end, if the network has one.
    let grown = ties.grow(ties.grow(0)[written.len() - 1]);
    let reversed = |order: &[usize]| order.iter().rev().copied().collect::<Vec<_>>();
    let mut orders = vec![reversed(&written), written, reversed(&grown), grown];
    orders.sort_by_cached_key(|order| ties.span(order));
    // Where all leaves are tied to a few small ones, such as shared variables, those do best on top.
    for mut order in orders.clone() {
        order.sort_by_key(|&leaf| network.leaves[leaf].state_count().ilog2());
        orders.push(order);
    }
    let orders: Vec<Vec<LeafId>> =
        orders.into_iter().unique().map(|order| order.into_iter().map(LeafId::new).collect()).collect();
    orders.into_iter().rev().collect()
}

impl Ties {
    fn new(network: &Network) -> Self {
        let changing = network.leaves.iter().map(|lts| {
            let changes = |state| lts.row(state).iter().filter(move |step| step.target != state);
            lts.states().flat_map(changes).map(|step| step.event).collect::<FxHashSet<_>>()
        });
        let changing: Vec<_> = changing.collect();
        let mut ties = vec![FxHashMap::<usize, u64>::default(); network.leaves.len()];
        for rule in &network.rules {
            // Each part is tied to the next few, so that a rule of all the leaves costs little.
            for (at, first) in rule.parts.iter().enumerate() {
                for second in rule.parts[at + 1..].iter().take(3) {
                    let both =
                        [first, second].iter().all(|part| changing[part.leaf.index()].contains(&part.event));
                    let weight = if both { CHANGE_WEIGHT } else { 1 } * 64 / (rule.parts.len() as u64 - 1);
                    *ties[first.leaf.index()].entry(second.leaf.index()).or_default() += weight;
                    *ties[second.leaf.index()].entry(first.leaf.index()).or_default() += weight;
                }
            }
        }
        Self(ties.into_iter().map(|ties| ties.into_iter().collect()).collect())
    }

    /// The order that starts at `first`, and goes on with the leaf that is most fully tied to those before it.
    fn grow(&self, first: usize) -> Vec<usize> {
        let totals: Vec<u64> =
            self.0.iter().map(|ties| ties.iter().map(|&(_, weight)| weight).sum()).collect();
        let (mut tied, mut placed) = (vec![0; totals.len()], vec![false; totals.len()]);
        let mut queue: BinaryHeap<_> =
            (0..totals.len()).map(|leaf| (u64::from(leaf == first), Reverse(0), Reverse(leaf))).collect();
        let mut order = Vec::new();
        while let Some((_, _, Reverse(leaf))) = queue.pop() {
            if std::mem::replace(&mut placed[leaf], true) {
                continue;
            }
            order.push(leaf);
            for &(other, weight) in self.0[leaf].iter().filter(|&&(other, _)| !placed[other]) {
                tied[other] += weight;
                queue.push((
                    (tied[other] << 20) / totals[other].max(1),
                    Reverse(order.len()),
                    Reverse(other),
                ));
            }
        }
        order
    }

    /// The weight that crosses each boundary between levels, all told.
    fn span(&self, order: &[usize]) -> u64 {
        let mut level = vec![0; order.len()];
        order.iter().enumerate().for_each(|(at, &leaf)| level[leaf] = at as u64);
        let each = |leaf: usize| {
            self.0[leaf]
                .iter()
                .map(|&(other, weight)| weight * level[leaf].abs_diff(level[other]))
                .sum::<u64>()
        };
        (0..order.len()).map(each).sum()
    }
}
