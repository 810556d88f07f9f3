//! `chase` on packed states: after a move, the first enabled τ rule is taken until none is.
//!
//! The source of a move is stable, so a τ rule is enabled in the target only if one of its leaves has changed. Each
//! state of a leaf lists the τ rules that it is willing to take, and only those lists are tried. Many states agree
//! in the leaves under `chase`, so each thread also remembers where its latest runs of τ moves ended.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::add;
use super::driven::UNWILLING;
use crate::compile::layout::Field;
use crate::compile::{Layout, LeafId, Network, Part, Priority};
use crate::ids::StateId;
use crate::search::{Moves, Width, hash};
use crate::tuning::CHASED_MEMO_WORDS;

/// Tells the tables of one network from those of another, in a memo that both have used.
static NEXT_STAMP: AtomicU64 = AtomicU64::new(1);

/// A leaf under `chase`. Its state is a digit of its field, which is found by multiplying with reciprocals.
struct Leaf {
    field: Field,
    over_stride: u64,
    over_radix: u64,
    radix: u64,
    /// Where its states start in [`Chasing::willing`].
    first: usize,
}

impl Leaf {
    #[inline(always)]
    fn state(&self, width: impl Width, state: &[u64]) -> usize {
        let value = (self.field.get(width, state) as u64 * self.over_stride) >> 32;
        (value - ((value * self.over_radix) >> 32) * self.radix) as usize
    }
}

/// A part of a τ rule: its leaf, and where its step from each state of that leaf is in [`Chasing::steps`].
#[derive(Clone, Copy)]
struct Share {
    leaf: u32,
    steps: u32,
}

/// Some bits of a state, and what they must be. It is a quick test that rules out most τ rules.
#[derive(Clone, Copy, Default)]
struct Bits {
    word: u32,
    mask: u64,
    value: u64,
}

impl Bits {
    /// The test of a part that has to wait for one state of its leaf, if that leaf has bits of its own.
    fn awaited(network: &Network, layout: &Layout, part: Part) -> Option<Self> {
        let (lts, digit) = (&network.leaves[part.leaf.index()], layout.digits[part.leaf.index()]);
        let (Field { word, shift, .. }, radix) = (layout.groups[digit.group].field, lts.state_count() as u64);
        let state =
            lts.states().filter(|&state| !lts.afters(state, part.event).is_empty()).exactly_one().ok()?;
        let shift = shift + digit.stride.trailing_zeros();
        (state != StateId::INITIAL && digit.stride.is_power_of_two() && radix.is_power_of_two())
            .then(|| Self { word, mask: (radix - 1) << shift, value: u64::from(state.0) << shift })
    }
}

/// Lists of items, end to end.
struct Lists<T> {
    items: Vec<T>,
    ends: Vec<u32>,
}

impl<T, L: IntoIterator<Item = T>> FromIterator<L> for Lists<T> {
    fn from_iter<I: IntoIterator<Item = L>>(all: I) -> Self {
        let mut lists = Self { items: Vec::new(), ends: vec![0] };
        for list in all {
            lists.items.extend(list);
            lists.ends.push(lists.items.len() as u32);
        }
        lists
    }
}

impl<T> Lists<T> {
    #[inline(always)]
    fn get(&self, index: usize) -> &[T] {
        &self.items[self.ends[index] as usize..self.ends[index + 1] as usize]
    }
}

/// The tables of the τ rules under `chase`. Here those rules, and their leaves, are numbered from 0.
pub(super) struct Chasing {
    leaves: Vec<Leaf>,
    /// For each τ rule, its parts.
    shares: Lists<Share>,
    steps: Vec<i32>,
    /// For each state of each leaf, the τ rules that it is willing to take, each with a test of another leaf.
    willing: Lists<(u32, Bits)>,
    /// For each rule of the network, those of the leaves that it can change.
    changed: Lists<u32>,
    /// For each word of a state, the bits of the fields that hold the leaves.
    masks: Vec<u64>,
    stamp: u64,
}

impl Chasing {
    /// There is none if the network has no rules to chase.
    pub(super) fn new(network: &Network, layout: &Layout) -> Option<Self> {
        let Priority { chased, chased_leaves, .. } = network.priority.as_ref()?;
        let number = |leaf: LeafId| chased_leaves.binary_search(&leaf).ok().map(|at| at as u32);
        let rules = Some(&network.rules[Range::clone(chased)]).filter(|rules| !rules.is_empty())?;
        let takers =
            (0..).zip(rules).flat_map(|(index, rule)| rule.parts.iter().map(move |&part| (part, index)));
        let takers: FxHashMap<Part, Vec<u32>> = takers.into_group_map().into_iter().collect();
        let (mut leaves, mut willing, mut steps) = (Vec::new(), Vec::new(), Vec::new());
        let (mut starts, mut changing) = (FxHashMap::default(), FxHashSet::default());
        let awaited: FxHashMap<_, _> =
            takers.keys().filter_map(|&part| Some((part, Bits::awaited(network, layout, part)?))).collect();
        let mut masks = vec![0; layout.words];
        for &leaf in chased_leaves {
            let tested = |&rule: &u32| {
                let mut others = rules[rule as usize].parts.iter().filter(|part| part.leaf != leaf);
                (rule, others.find_map(|part| awaited.get(part)).copied().unwrap_or_default())
            };
            let (lts, digit) = (&network.leaves[leaf.index()], layout.digits[leaf.index()]);
            let (group, radix) = (&layout.groups[digit.group], lts.state_count() as u64);
            masks[group.field.word as usize] |= group.field.mask << group.field.shift;
            // The reciprocals are exact for the few values of a shared field. Any other field has one digit.
            let over_radix = if group.leaves.len() > 1 { (1 << 32) / radix + 1 } else { 0 };
            let over_stride = (1 << 32) / u64::from(digit.stride) + 1;
            leaves.push(Leaf { field: group.field, over_stride, over_radix, radix, first: willing.len() });
            for state in lts.states() {
                let mut offered = Vec::new();
                for step in lts.row(state) {
                    let part = Part { leaf, event: step.event };
                    changing.extend((step.target != state).then_some(part));
                    let Some(takers) = takers.get(&part) else { continue };
                    let start = *starts.entry(part).or_insert_with(|| {
                        steps.resize(steps.len() + lts.state_count(), UNWILLING);
                        steps.len() - lts.state_count()
                    });
                    steps[start + state.index()] =
                        (step.target.0 as i32 - state.0 as i32) * digit.stride as i32;
                    offered.extend(takers.iter().map(tested));
                }
                willing.push(offered);
            }
        }
        let share = |part: &Part| Some(Share { leaf: number(part.leaf)?, steps: *starts.get(part)? as u32 });
        let changed = network.rules.iter().map(|rule| {
            rule.parts.iter().filter(|part| changing.contains(part)).filter_map(|part| number(part.leaf))
        });
        Some(Self {
            shares: rules.iter().map(|rule| rule.parts.iter().filter_map(share)).collect(),
            changed: changed.collect(),
            willing: willing.into_iter().collect(),
            leaves,
            steps,
            masks,
            stamp: NEXT_STAMP.fetch_add(1, Ordering::Relaxed),
        })
    }

    /// Replaces the target of each move of `source`, from the `from`th on, by the stable state that it leads to.
    #[inline(never)]
    pub(super) fn settle<W: Width>(&self, width: W, source: &[u64], from: usize, moves: &mut Moves) {
        let (mut candidates, mut memo) = (BinaryHeap::new(), std::mem::take(&mut moves.memo));
        for (rule, target) in moves.iter_mut(width, from) {
            for leaf in self.changed.get(rule as usize).iter().map(|&leaf| &self.leaves[leaf as usize]) {
                if leaf.state(width, source) != leaf.state(width, target) {
                    self.wake(width, leaf, target, &mut candidates);
                }
            }
            if !candidates.is_empty() {
                self.follow(width, target, &mut candidates, &mut memo);
            }
        }
        moves.memo = memo;
    }

    /// Takes τ rules until none is enabled. The memo is pairs of a start and an end, and then the stamp. It begins as
    /// zeros, which is right, since the initial state is stable.
    fn follow(
        &self,
        width: impl Width,
        state: &mut [u64],
        candidates: &mut BinaryHeap<Reverse<u32>>,
        memo: &mut Vec<u64>,
    ) {
        let words = width.words();
        let pairs = CHASED_MEMO_WORDS.div_ceil(2 * words).next_power_of_two();
        if memo.last() != Some(&self.stamp) {
            *memo = vec![0; pairs * 2 * words + 1];
            memo[pairs * 2 * words] = self.stamp;
        }
        let own: SmallVec<[u64; 64]> =
            state.iter().zip(&self.masks).map(|(word, mask)| word & mask).collect();
        let pair = (hash(&own) >> 32) as usize & (pairs - 1);
        let (start, end) = memo[pair * 2 * words..][..2 * words].split_at_mut(words);
        if *start == own[..] {
            candidates.clear();
            itertools::izip!(state, &own, end).for_each(|(word, own, end)| *word ^= own ^ *end);
            return;
        }
        while let Some(Reverse(rule)) = candidates.pop() {
            if self.is_enabled(width, rule, state) {
                self.take(width, rule, state, candidates);
            }
        }
        start.copy_from_slice(&own);
        itertools::izip!(end, state, &self.masks).for_each(|(end, word, mask)| *end = *word & mask);
    }

    #[inline(always)]
    fn step(&self, width: impl Width, share: Share, state: &[u64]) -> i32 {
        self.steps[share.steps as usize + self.leaves[share.leaf as usize].state(width, state)]
    }

    #[inline(always)]
    fn is_enabled(&self, width: impl Width, rule: u32, state: &[u64]) -> bool {
        self.shares.get(rule as usize).iter().all(|&share| self.step(width, share, state) != UNWILLING)
    }

    /// Makes candidates of the enabled rules of a leaf.
    #[inline(always)]
    fn wake(&self, width: impl Width, leaf: &Leaf, state: &[u64], candidates: &mut BinaryHeap<Reverse<u32>>) {
        for &(rule, test) in self.willing.get(leaf.first + leaf.state(width, state)) {
            if width.get(state, test.word) & test.mask == test.value && self.is_enabled(width, rule, state) {
                candidates.push(Reverse(rule));
            }
        }
    }

    #[inline(always)]
    fn take(
        &self,
        width: impl Width,
        rule: u32,
        state: &mut [u64],
        candidates: &mut BinaryHeap<Reverse<u32>>,
    ) {
        let mut moved = SmallVec::<[&Leaf; 4]>::new();
        for &share in self.shares.get(rule as usize) {
            let (leaf, step) = (&self.leaves[share.leaf as usize], self.step(width, share, state));
            if step != 0 {
                add(width, state, leaf.field.place(), step);
                moved.push(leaf);
            }
        }
        moved.into_iter().for_each(|leaf| self.wake(width, leaf, state, candidates));
    }
}
