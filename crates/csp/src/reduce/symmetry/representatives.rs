//! The representative of a packed state.
//!
//! Each value is coloured by the roles that it has in the leaves' states. While values are tied, a state that mentions
//! several passes the colour of each to the others, which tells apart the nodes of a linked list. The values are then
//! renamed so that their colours ascend. Two states of one orbit nearly always end as the same state.
//!
//! Where many components are in the same state, most moves are images of others, and those are not made at all.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;

use super::colouring::Colouring;
use super::orbits::NodeOrbits;
use super::orbits::Route;
use super::roles::{Mention, mentions};
use super::{Automorphism, mix};
use crate::compile::{Layout, LeafId, Network};
use crate::ids::StateId;
use crate::monitor::{Meter, Stop};
use crate::search::{Any, Moves};
use crate::tuning::PRUNED_SET;

/// For one set, what the swap of its first value with each other does to the network.
pub(crate) type Generators = Vec<Arc<Automorphism>>;

/// What is known of the symmetry of a specification.
pub(crate) enum NodeAction<'a> {
    /// Some nodes, and for each swap, set after set, the place among them of the image of each.
    Images(&'a [StateId], Vec<&'a [StateId]>),
    Orbits(Box<NodeOrbits>),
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

pub(crate) struct Representatives {
    layout: Layout,
    /// The leaves that some swap changes, each with the numbers of its states.
    leaves: Vec<(LeafId, Range<u32>)>,
    /// The number of each node that is permuted like a leaf's state. Any other is looked up in `orbits`.
    nodes: Vec<Option<u32>>,
    pub(crate) orbits: NodeOrbits,
    locals: Vec<Local>,
    mentions: Vec<Mention>,
    /// The values of each set. All sets' values are numbered together.
    sets: Vec<Range<usize>>,
    /// For each value but the first of its set, what exchanging the two does to the locals and to the network.
    swaps: Vec<Vec<u32>>,
    automorphisms: Vec<Option<Arc<Automorphism>>>,
    pruning: Option<Pruning>,
}

/// What the swap of each value with the one before it does.
struct Pruning {
    /// For each value and each local, its image and the place of that among a state's locals.
    images: Vec<Vec<[u32; 2]>>,
    /// For each rule, a bit for each value whose swap makes an earlier rule of it.
    lowered: Vec<u128>,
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
        action: NodeAction,
        meter: &mut Meter,
    ) -> Result<Self, Stop> {
        let (nodes, images, orbits) = match action {
            NodeAction::Images(nodes, images) => (nodes, images, NodeOrbits::default()),
            NodeAction::Orbits(orbits) => (&[][..], Vec::new(), *orbits),
        };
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
            meter.reserve(total * (set.len() + 1) * (3 * size_of::<u32>() + size_of::<Mention>()))?;
            sets.push(swaps.len()..swaps.len() + set.len() + 1);
            swaps.push(Vec::new());
            automorphisms.push(None);
            for automorphism in set {
                let of_leaf = |(leaf, _): &(LeafId, _)| {
                    let start = starts[automorphism.leaves[leaf.index()].index()];
                    automorphism.states[leaf.index()].iter().map(move |state| start + state.0)
                };
                let of_nodes = images.next().unwrap_or_default().iter().map(|image| count + image.0);
                swaps.push(leaves.iter().flat_map(of_leaf).chain(of_nodes).collect());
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
        let mut numbers = vec![None; nodes.iter().max().map_or(0, |last| last.index() + 1)];
        nodes.iter().zip(count..).for_each(|(node, number)| numbers[node.index()] = Some(number));
        let (locals, layout, nodes) = (ranges.into_iter().map(local).collect(), layout.clone(), numbers);
        let mut new = Self {
            layout,
            leaves,
            nodes,
            orbits,
            locals,
            mentions,
            sets,
            swaps,
            automorphisms,
            pruning: None,
        };
        new.pack_by(new.layout.clone());
        if new.sets.iter().any(|set| set.len() >= PRUNED_SET) {
            meter.charge((total + network.rules.len()) * new.swaps.len())?;
            new.pruning = Some(new.pruning(network.rules.len()));
        }
        Ok(new)
    }

    /// The swaps with the first value of a set that together exchange a value with the one before it.
    #[inline(always)]
    fn neighbourly(&self, value: usize) -> impl Iterator<Item = usize> + use<> {
        let is_second = self.automorphisms[value - 1].is_none();
        [value, value - 1, value].into_iter().take(if is_second { 1 } else { 3 })
    }

    fn pruning(&self, rules: usize) -> Pruning {
        let (mut images, mut lowered) = (vec![Vec::new(); self.swaps.len()], vec![0; rules]);
        for value in self.sets.iter().flat_map(|set| set.clone().skip(1)) {
            let image =
                |local| self.neighbourly(value).fold(local, |local, swap| self.swaps[swap][local as usize]);
            let placed =
                |image| [image, self.leaves.partition_point(|(_, numbers)| numbers.end <= image) as u32];
            images[value] = (0..self.locals.len() as u32).map(image).map(placed).collect();
            for (rule, bits) in lowered.iter_mut().enumerate() {
                let swaps = self.neighbourly(value).flat_map(|swap| &self.automorphisms[swap]);
                *bits |= u128::from(swaps.fold(rule, |rule, swap| swap.rules[rule].index()) < rule) << value;
            }
        }
        Pruning { images, lowered }
    }

    pub(crate) fn pack_by(&mut self, layout: Layout) {
        for (leaf, numbers) in &self.leaves {
            let (word, unit) = layout.unit(*leaf);
            for (state, number) in (0..).zip(numbers.clone()) {
                let local = &mut self.locals[number as usize];
                (local.word, local.bits) = (word as u16, state * unit);
            }
        }
        for (node, number) in (0u64..).zip(&self.nodes).filter_map(|(node, number)| Some((node, (*number)?)))
        {
            let local = &mut self.locals[number as usize];
            (local.word, local.bits) = (layout.observer.word as u16, node << layout.observer.shift);
        }
        self.layout = layout;
    }

    /// About the work of finding one representative.
    pub(crate) fn work(&self) -> u64 {
        2 + (self.leaves.len() + self.swaps.len()) as u64 / 4
    }

    /// Whether [`Self::drop_images`] does anything.
    pub(crate) fn has_pruning(&self) -> bool {
        self.pruning.is_some()
    }

    /// Drops each move whose rule becomes an earlier one under a swap that keeps the state. The two targets are then in
    /// one orbit.
    pub(crate) fn drop_images(&self, state: &[u64], moves: &mut Moves, from: usize) {
        let Some(Pruning { images, lowered }) = &self.pruning else { return };
        let wanted = moves.labels(from).iter().fold(0, |bits, &rule| bits | lowered[rule as usize]);
        let keeping = SCRATCH.with_borrow_mut(|scratch| {
            let Some((_, [], cells)) = self.unpack(state, &mut scratch.locals) else { return 0 };
            self.add_roles(cells, scratch);
            let Scratch { locals, colouring, .. } = scratch;
            let stays = |[image, place]: [u32; 2]| locals[place as usize] == image;
            let keeps = |&value: &usize| {
                wanted >> value & 1 == 1
                    && colouring.is_like_previous(value)
                    && locals.iter().all(|&local| stays(images[value][local as usize]))
            };
            (1..self.swaps.len()).filter(keeps).fold(0u128, |bits, value| bits | 1 << value)
        });
        moves.retain(Any(state.len()), from, |rule, _| lowered[rule as usize] & keeping == 0);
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

    /// Reads the locals of a state. Gives what must be added to its node and the swaps that go with that, and the cells
    /// within which values may then be permuted. There is nothing if the node's symmetry is unknown.
    #[inline(always)]
    fn unpack(&self, state: &[u64], locals: &mut Vec<u32>) -> Option<Route<'_, i32>> {
        let width = Any(state.len());
        let number = |(leaf, numbers): &(LeafId, Range<u32>)| {
            numbers.start + self.layout.leaf_state(width, state, *leaf).0
        };
        locals.clear();
        locals.extend(self.leaves.iter().map(number));
        let node = self.layout.observer.get(width, state);
        if let Some(&Some(number)) = self.nodes.get(node) {
            locals.push(number);
            return Some((0, &[], &self.sets));
        }
        let (chosen, route, cells) = self.orbits.of(node)?;
        Some((chosen as i32 - node as i32, route, cells))
    }

    #[inline(always)]
    fn replace_one(&self, state: &mut [u64], scratch: &mut Scratch, mut note: impl FnMut(usize)) {
        let Some((step, route, cells)) = self.unpack(state, &mut scratch.locals) else { return };
        self.layout.observer.add(Any(state.len()), state, step);
        let mut is_changed = false;
        let mut swap = |value: usize, locals: &mut [u32]| {
            if !std::mem::replace(&mut is_changed, true) {
                self.add(state, locals, u64::wrapping_sub);
            }
            let images = &self.swaps[value][..];
            locals.iter_mut().for_each(|local| *local = images[*local as usize]);
            note(value);
        };
        for &value in route {
            self.neighbourly(value.into()).for_each(|value| swap(value, &mut scratch.locals));
        }
        self.add_roles(cells, scratch);
        self.refine(scratch);
        let places = scratch.colouring.places();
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
                places.swap(set.start, other);
                swap(other, &mut scratch.locals);
            }
        }
        if is_changed {
            self.add(state, &scratch.locals, u64::wrapping_add);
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

    /// Starts a colouring with these cells, and adds the roles of each value to it.
    #[inline(always)]
    fn add_roles(&self, cells: &[Range<usize>], Scratch { locals, linking, colouring }: &mut Scratch) {
        colouring.reset(cells);
        linking.clear();
        for &local in locals.iter() {
            self.mentioned(local).iter().for_each(|it| colouring.add(it.value, it.role));
            if self.locals[local as usize].links {
                linking.push(local);
            }
        }
    }

    /// Orders the values, as far as the locals tell them apart.
    #[inline(always)]
    fn refine(&self, Scratch { linking, colouring, .. }: &mut Scratch) {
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
