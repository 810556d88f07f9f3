//! The representative of a packed state.
//!
//! Each value is coloured by the roles that it has in the leaves' states. While values are tied, a state that mentions
//! several passes the colour of each to the others, which tells apart the nodes of a linked list. The values are then
//! renamed so that their colours ascend. Two states of one orbit nearly always end as the same state.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;

use super::roles::{Mention, mentions};
use super::{Automorphism, mix};
use crate::compile::{Layout, LeafId, Network};
use crate::ids::StateId;
use crate::monitor::{Meter, Stop};
use crate::search::Any;

/// For one set, what the swap of its first value with each other does to the network.
pub(crate) type Generators = Vec<Arc<Automorphism>>;

/// What the same swaps, set after set, do to some nodes of the specification.
pub(crate) struct NodeAction<'a> {
    pub(crate) nodes: &'a [StateId],
    /// For each swap and each node, the place of its image among `nodes`.
    pub(crate) images: Vec<&'a [StateId]>,
}

/// One state of one leaf, or one node. These are numbered together, so that a state of the product is a set of them.
#[derive(Clone, Default)]
struct Local {
    /// What it adds to one word of a packed state.
    bits: u64,
    first_mention: u32,
    word: u16,
    mentions: u8,
    /// Whether it mentions values in different roles.
    links: bool,
}

const NONE: u32 = u32::MAX;

pub(crate) struct Representatives {
    layout: Layout,
    /// The leaves that some swap changes, each with the numbers of its states.
    leaves: Vec<(LeafId, Range<u32>)>,
    /// The number of each node of the specification that the swaps are known for.
    nodes: Vec<u32>,
    locals: Vec<Local>,
    mentions: Vec<Mention>,
    /// The values of each set. All sets' values are numbered together.
    sets: Vec<Range<usize>>,
    /// For each value but the first of its set, what exchanging the two does to the locals and to the network.
    swaps: Vec<Vec<u32>>,
    automorphisms: Vec<Option<Arc<Automorphism>>>,
}

/// The room for work on one state.
#[derive(Default)]
struct Scratch {
    locals: Vec<u32>,
    /// The locals that may yet tell tied values apart.
    linking: Vec<u32>,
    colouring: Colouring,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

impl Representatives {
    pub(crate) fn new(
        network: &Network,
        layout: &Layout,
        generators: Vec<Generators>,
        NodeAction { nodes, images }: NodeAction,
        meter: &mut Meter,
    ) -> Result<Self, Stop> {
        let (mut leaves, mut starts, mut count) = (Vec::new(), Vec::new(), 0);
        for (leaf, lts) in (0..).map(LeafId).zip(&network.leaves) {
            let keeps =
                |it: &Automorphism| it.leaves[leaf.index()] == leaf && it.states[leaf.index()].is_sorted();
            starts.push(count);
            if !generators.iter().flatten().all(|automorphism| keeps(automorphism)) {
                leaves.push((leaf, count..count + lts.state_count() as u32));
                count += lts.state_count() as u32;
            }
        }
        let (mut sets, mut swaps, mut automorphisms) = (Vec::new(), Vec::new(), Vec::new());
        let (total, mut images) = (count as usize + nodes.len(), images.into_iter());
        for set in generators {
            meter.reserve(total * (set.len() + 1) * (size_of::<u32>() + size_of::<Mention>()))?;
            sets.push(swaps.len()..swaps.len() + set.len() + 1);
            swaps.push(Vec::new());
            automorphisms.push(None);
            for (automorphism, images) in set.into_iter().zip(&mut images) {
                let of_leaf = |(leaf, _): &(LeafId, _)| {
                    let start = starts[automorphism.leaves[leaf.index()].index()];
                    automorphism.states[leaf.index()].iter().map(move |state| start + state.0)
                };
                swaps.push(
                    leaves.iter().flat_map(of_leaf).chain(images.iter().map(|it| count + it.0)).collect(),
                );
                automorphisms.push(Some(automorphism));
            }
        }
        let (ranges, mentions) = mentions(total, &sets, &swaps, meter)?;
        let local = |Range { start, end }: Range<u32>| Local {
            first_mention: start,
            mentions: (end - start) as u8,
            links: !mentions[start as usize..end as usize].iter().map(|it| it.role).all_equal(),
            ..Local::default()
        };
        let mut numbers = vec![NONE; nodes.iter().max().map_or(0, |last| last.index() + 1)];
        nodes.iter().zip(count..).for_each(|(node, number)| numbers[node.index()] = number);
        let (locals, layout) = (ranges.into_iter().map(local).collect(), layout.clone());
        let mut new = Self { layout, leaves, nodes: numbers, locals, mentions, sets, swaps, automorphisms };
        new.pack_by(new.layout.clone());
        Ok(new)
    }

    pub(crate) fn pack_by(&mut self, layout: Layout) {
        for (leaf, numbers) in &self.leaves {
            let (word, unit) = layout.unit(*leaf);
            for (state, number) in (0..).zip(numbers.clone()) {
                let local = &mut self.locals[number as usize];
                (local.word, local.bits) = (word as u16, state * unit);
            }
        }
        for (node, &number) in (0u64..).zip(&self.nodes).filter(|&(_, &number)| number != NONE) {
            let local = &mut self.locals[number as usize];
            (local.word, local.bits) = (layout.observer.word as u16, node << layout.observer.shift);
        }
        self.layout = layout;
    }

    /// About the work of finding one representative.
    pub(crate) fn work(&self) -> u64 {
        4 + (self.leaves.len() + self.swaps.len()) as u64 / 3
    }

    /// Replaces each of some states by its representative.
    pub(crate) fn replace<'a>(&self, states: impl Iterator<Item = &'a mut [u64]>) {
        SCRATCH.with_borrow_mut(|scratch| states.for_each(|state| self.replace_one(state, scratch, |_| ())));
    }

    /// The automorphisms that take a state to its representative, in order.
    pub(crate) fn route(&self, state: &[u64]) -> Vec<Arc<Automorphism>> {
        let mut route = Vec::new();
        let note = |value: usize| route.extend(self.automorphisms[value].clone());
        self.replace_one(&mut state.to_vec(), &mut Scratch::default(), note);
        route
    }

    #[inline(always)]
    fn replace_one(&self, state: &mut [u64], scratch: &mut Scratch, mut note: impl FnMut(usize)) {
        let width = Any(state.len());
        let Some(&node) = self.nodes.get(self.layout.observer.get(width, state)).filter(|&&it| it != NONE)
        else {
            return;
        };
        let number = |(leaf, numbers): &(LeafId, Range<u32>)| {
            numbers.start + self.layout.leaf_state(width, state, *leaf).0
        };
        scratch.locals.clear();
        scratch.locals.extend(self.leaves.iter().map(number));
        scratch.locals.push(node);
        self.colour(scratch);
        let Scratch { locals, colouring, .. } = scratch;
        let (places, mut is_changed) = (colouring.places(), false);
        for set in &self.sets {
            let mut misplaced = set.start + 1;
            loop {
                // The first place holds each value on its way to its own.
                let mut other = usize::from(places[set.start]);
                if other == set.start {
                    let Some(next) = (misplaced..set.end).find(|&at| usize::from(places[at]) != at) else {
                        break;
                    };
                    (other, misplaced) = (next, next);
                }
                if !std::mem::replace(&mut is_changed, true) {
                    self.add(state, locals, u64::wrapping_sub);
                }
                places.swap(set.start, other);
                let swap = &self.swaps[other][..];
                locals.iter_mut().for_each(|local| *local = swap[*local as usize]);
                note(other);
            }
        }
        if is_changed {
            self.add(state, locals, u64::wrapping_add);
        }
    }

    #[inline(always)]
    fn add(&self, state: &mut [u64], locals: &[u32], join: impl Fn(u64, u64) -> u64) {
        for &local in locals {
            let Local { bits, word, .. } = self.locals[local as usize];
            state[usize::from(word)] = join(state[usize::from(word)], bits);
        }
    }

    #[inline(always)]
    fn mentioned(&self, local: u32) -> &[Mention] {
        let Local { first_mention, mentions, .. } = self.locals[local as usize];
        &self.mentions[first_mention as usize..][..usize::from(mentions)]
    }

    /// Orders the values, as far as the locals tell them apart.
    #[inline(always)]
    fn colour(&self, Scratch { locals, linking, colouring }: &mut Scratch) {
        colouring.reset(&self.sets);
        linking.clear();
        for &local in locals.iter() {
            self.mentioned(local).iter().for_each(|it| colouring.add(it.value, it.role));
            if self.locals[local as usize].links {
                linking.push(local);
            }
        }
        let mut cells = colouring.split();
        while cells < self.swaps.len() {
            linking.retain(|&local| {
                let (mut context, mut has_tie) = (0u64, false);
                for it in self.mentioned(local) {
                    context = context.wrapping_add(mix(it.role.into(), colouring.cell(it.value).into()));
                    has_tie |= colouring.is_tied(it.value);
                }
                for it in self.mentioned(local).iter().filter(|_| has_tie) {
                    colouring.add(it.value, mix(context, it.role.into()) as u32);
                }
                has_tie
            });
            if linking.is_empty() {
                return;
            }
            if std::mem::replace(&mut cells, colouring.split()) == cells {
                // Tied values that are linked to each other cannot be ordered independently, so one is singled out.
                let tied = |local| self.mentioned(local).iter().filter(|it| colouring.is_tied(it.value));
                let entangled = linking.iter().filter(|&&local| !tied(local).map(|it| it.role).all_equal());
                let values = entangled.flat_map(|&local| tied(local)).map(|it| it.value);
                let Some(value) = values.min_by_key(|&value| colouring.cell(value)) else { return };
                colouring.add(value, 1);
                cells = colouring.split();
            }
        }
    }
}

/// The values in order, in cells of those that are tied. There are fewer than 256, so a byte indexes every table.
struct Colouring {
    /// For each place, its value in the low byte.
    order: Vec<u64>,
    /// For each value, the first place of its cell.
    cells: [u8; 256],
    /// For the first place of each cell, its last.
    ends: [u8; 256],
    /// For each value, a hash of what has been learnt of it since the last split.
    sums: [u32; 256],
    places: [u8; 256],
}

impl Default for Colouring {
    fn default() -> Self {
        Self { order: Vec::new(), cells: [0; 256], ends: [0; 256], sums: [0; 256], places: [0; 256] }
    }
}

impl Colouring {
    #[inline(always)]
    fn reset(&mut self, sets: &[Range<usize>]) {
        self.order.clear();
        for set in sets {
            self.order.extend(set.start as u64..set.end as u64);
            self.cells[set.clone()].fill(set.start as u8);
        }
        self.sums[..self.order.len()].fill(0);
    }

    #[inline(always)]
    fn add(&mut self, value: u32, hash: u32) {
        let sum = &mut self.sums[usize::from(value as u8)];
        *sum = sum.wrapping_add(hash);
    }

    #[inline(always)]
    fn cell(&self, value: u32) -> u8 {
        self.cells[usize::from(value as u8)]
    }

    #[inline(always)]
    fn is_tied(&self, value: u32) -> bool {
        self.ends[usize::from(self.cell(value))] != self.cell(value)
    }

    /// Splits the cells by what has been added, and counts them.
    #[inline(always)]
    fn split(&mut self) -> usize {
        for at in 0..self.order.len() {
            let value = usize::from(self.order[at] as u8);
            let sum = u64::from(std::mem::take(&mut self.sums[value]));
            let key = u64::from(self.cells[value]) << 40 | sum << 8 | value as u64;
            // The state came from a representative by one move, so insertion finds the values nearly in order.
            let mut to = at;
            while to > 0 && self.order[to - 1] > key {
                self.order[to] = self.order[to - 1];
                to -= 1;
            }
            self.order[to] = key;
        }
        let (mut count, mut start, mut colour) = (0, 0, u64::MAX);
        for (at, &key) in (0..).zip(&self.order) {
            let is_new = std::mem::replace(&mut colour, key >> 8) != key >> 8;
            (count, start) = (count + usize::from(is_new), if is_new { at } else { start });
            self.cells[usize::from(key as u8)] = start;
            self.ends[usize::from(start)] = at;
        }
        count
    }

    /// A place for each value within its cell. A value that is in its cell already stays, which saves swaps.
    #[inline(always)]
    fn places(&mut self) -> &mut [u8; 256] {
        let mut free = 0;
        for value in self.order.iter().map(|&key| key as u8) {
            let cell = self.cells[usize::from(value)];
            let place = if (cell..=self.ends[usize::from(cell)]).contains(&value) {
                value
            } else {
                free = free.max(cell);
                while self.cells[usize::from(free)] == cell {
                    free += 1;
                }
                free += 1;
                free - 1
            };
            self.places[usize::from(value)] = place;
        }
        &mut self.places
    }
}
