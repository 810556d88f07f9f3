//! Where each leaf's state lies in a packed state.
//!
//! Small neighbouring leaves share a field as the digits of one number, which wastes no bits between them and lets
//! one table lookup serve them all. A leaf that is still growing has a field of its own, with room to spare.

use std::ops::Range;

use super::{LeafId, Network};
use crate::ids::StateId;
use crate::lts::Lts;
use crate::search::{Any, Width};
use crate::tuning::{GROUP_TRANSITIONS, GROUP_VALUES, SPARE_BITS};

const MAX_BITS: u32 = 30;

/// Some adjacent bits of one word.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Field {
    pub(crate) word: u32,
    pub(crate) shift: u32,
    pub(crate) mask: u64,
}

impl Field {
    #[inline(always)]
    pub(crate) fn get(self, width: impl Width, state: &[u64]) -> usize {
        ((width.get(state, self.word) >> self.shift) & self.mask) as usize
    }

    /// Adds to the value, which must stay within the field.
    #[inline(always)]
    pub(crate) fn add(self, width: impl Width, state: &mut [u64], step: i32) {
        width.add(state, self.word, (i64::from(step) << self.shift) as u64);
    }

    /// The number of its first bit in a state.
    pub(super) fn place(self) -> u32 {
        self.word * u64::BITS + self.shift
    }

    /// Whether it has room for this many values.
    pub(crate) fn holds(self, values: usize) -> bool {
        values as u64 <= self.mask + 1
    }
}

/// How many values something has so far, and whether it may get more.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Extent {
    pub(crate) values: usize,
    pub(crate) growing: bool,
}

impl Extent {
    /// The extent of a single value, which needs no bits.
    pub(crate) const UNIT: Self = Self { values: 1, growing: false };

    fn bits(self) -> u32 {
        let needed = self.values.next_power_of_two().trailing_zeros();
        if self.growing { (needed + SPARE_BITS).min(MAX_BITS) } else { needed }
    }
}

/// The leaves that share a field.
#[derive(Clone, Debug)]
pub(super) struct Group {
    pub(super) leaves: Range<usize>,
    pub(super) extent: Extent,
    pub(super) field: Field,
}

/// The place of one leaf in its group. Its state is the group's value over `stride`, modulo `radix`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Digit {
    pub(super) group: usize,
    pub(super) stride: u32,
    radix: u32,
}

impl Digit {
    #[inline(always)]
    pub(super) fn of(self, value: usize) -> StateId {
        StateId(if self.radix == u32::MAX { value as u32 } else { value as u32 / self.stride % self.radix })
    }
}

/// The packing of a network's states, with one more field for whatever observes it.
#[derive(Clone, Debug)]
pub(crate) struct Layout {
    pub(super) groups: Vec<Group>,
    pub(super) digits: Vec<Digit>,
    pub(crate) observer: Field,
    pub(crate) words: usize,
}

impl Layout {
    /// A tight layout. It allows for a rule that comes to clear one of `clearable` as the leaves grow. If it must be
    /// `lasting`, growing leaves get all the room that they could ever need.
    pub(crate) fn new(network: &Network, clearable: &[Range<u32>], observer: Extent, lasting: bool) -> Self {
        let (mut groups, digits) = group(network, clearable);
        if lasting {
            groups
                .iter_mut()
                .filter(|group| group.extent.growing)
                .for_each(|group| group.extent.values = 1 << MAX_BITS);
        }
        let extents: Vec<_> = groups.iter().map(|group| group.extent).chain([observer]).collect();
        let (fields, words) = pack(&extents);
        groups.iter_mut().zip(&fields).for_each(|(group, &field)| group.field = field);
        Self { observer: fields[groups.len()], groups, digits, words }
    }

    pub(crate) fn leaf_count(&self) -> usize {
        self.digits.len()
    }

    /// The state of one leaf.
    #[inline(always)]
    pub(crate) fn leaf_state(&self, width: impl Width, state: &[u64], leaf: LeafId) -> StateId {
        let digit = self.digits[leaf.index()];
        digit.of(self.groups[digit.group].field.get(width, state))
    }

    /// The word that holds a leaf's state, and what each step of that state adds to it.
    pub(crate) fn unit(&self, leaf: LeafId) -> (u32, u64) {
        let digit = self.digits[leaf.index()];
        let field = self.groups[digit.group].field;
        (field.word, u64::from(digit.stride) << field.shift)
    }

    /// Puts one leaf in a state.
    pub(super) fn set_leaf_state(&self, state: &mut [u64], leaf: LeafId, to: StateId) {
        let (digit, width) = (self.digits[leaf.index()], Any(self.words));
        let step = (to.0 as i32 - self.leaf_state(width, state, leaf).0 as i32) * digit.stride as i32;
        self.groups[digit.group].field.add(width, state, step);
    }

    /// The packed state of these leaf states, with the observer's field 0.
    pub(crate) fn pack(&self, leaves: &[StateId]) -> Vec<u64> {
        let mut state = vec![0; self.words];
        (0..).zip(leaves).for_each(|(leaf, &to)| self.set_leaf_state(&mut state, LeafId(leaf), to));
        state
    }
}

fn group(network: &Network, clearable: &[Range<u32>]) -> (Vec<Group>, Vec<Digit>) {
    // A field is cleared whole, so none may straddle the edge of a range that a rule clears.
    let mut edges = vec![false; network.leaves.len() + 1];
    for range in network.rules.iter().flat_map(|rule| &rule.clears).chain(clearable) {
        edges[range.start as usize] = true;
        edges[range.end as usize] = true;
    }
    let sociable = |leaf: &Lts| leaf.is_complete() && !leaf.is_labelled();
    let (mut groups, mut digits, mut transitions) = (Vec::<Group>::new(), Vec::new(), 0);
    for (index, leaf) in network.leaves.iter().enumerate() {
        let values = leaf.state_count();
        let together = |group: &Group| transitions * values + leaf.transition_count() * group.extent.values;
        match groups.last_mut() {
            Some(last)
                if !edges[index]
                    && sociable(leaf)
                    && sociable(&network.leaves[index - 1])
                    && last.extent.values * values <= GROUP_VALUES
                    && together(last) <= GROUP_TRANSITIONS =>
            {
                transitions = together(last);
                let stride = last.extent.values as u32;
                last.extent.values *= values;
                last.leaves.end += 1;
                digits.push(Digit { group: groups.len() - 1, stride, radix: values as u32 });
                let before = &mut digits[index - 1];
                before.radix = network.leaves[index - 1].state_count() as u32;
            }
            _ => {
                transitions = leaf.transition_count();
                digits.push(Digit { group: groups.len(), stride: 1, radix: u32::MAX });
                let extent = Extent { values, growing: !leaf.is_complete() };
                groups.push(Group { leaves: index..index + 1, extent, field: Field::default() });
            }
        }
    }
    (groups, digits)
}

/// Fits fields into few words, the widest first, and shares out the bits left over among those that may grow.
fn pack(extents: &[Extent]) -> (Vec<Field>, usize) {
    let mut bits: Vec<u32> = extents.iter().map(|extent| extent.bits()).collect();
    let mut order: Vec<usize> = (0..extents.len()).collect();
    order.sort_by_key(|&index| std::cmp::Reverse(bits[index]));
    let mut words: Vec<(u32, Vec<usize>)> = Vec::new();
    for index in order {
        let word = words.iter().position(|(used, _)| used + bits[index] <= u64::BITS).unwrap_or_else(|| {
            words.push((0, Vec::new()));
            words.len() - 1
        });
        words[word].0 += bits[index];
        words[word].1.push(index);
    }
    let mut fields = vec![Field::default(); extents.len()];
    for (word, (used, members)) in words.iter_mut().enumerate() {
        members.sort_unstable();
        let growing = members.iter().filter(|&&index| extents[index].growing).count() as u32;
        let mut shift = 0;
        for &index in members.iter() {
            if extents[index].growing {
                bits[index] = (bits[index] + (u64::BITS - *used) / growing).min(MAX_BITS);
            }
            fields[index] =
                Field { word: word as u32, shift: shift % u64::BITS, mask: (1 << bits[index]) - 1 };
            shift += bits[index];
        }
    }
    (fields, words.len())
}
