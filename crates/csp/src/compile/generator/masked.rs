//! Finds the moves of a complete network that has few rules, with no work on those that are not enabled.
//!
//! A *lane* is a rule with a choice of target for each of its sides. The value of a field has a *menu*: the mask of
//! the lanes that it does not block. The lanes that are left in the AND of the menus are the moves.

use std::hint::select_unpredictable;

use super::add;
use crate::compile::layout::Field;
use crate::search::{Moves, Width};

/// Masks are read this many words at a time, which is one vector register.
pub(super) const BLOCK_WORDS: usize = 4;
/// With more words in a mask, driving the rules is as quick.
pub(super) const MAX_WORDS: usize = 32;
/// A field is numbered by a byte. The last number stands for no field, and its every step is 0.
pub(super) const NO_FIELD: u8 = u8::MAX;
pub(super) const FIELDS: usize = NO_FIELD as usize + 1;

pub(super) type Block = [u64; BLOCK_WORDS];

/// For one value of a field: its menu, and where its steps start.
pub(super) type Row = [u32; 2];

/// A side whose step depends on the value of its field.
#[derive(Clone, Copy)]
pub(super) struct Lookup {
    /// With the menu added, this is where to find the place of the step among those of the row.
    pub(super) slot: u32,
    pub(super) place: u16,
    pub(super) field: u8,
}

#[derive(Default)]
pub(super) struct Masked {
    pub(super) fields: Vec<(Field, Vec<Row>)>,
    /// For each block of lanes, that part of each menu.
    pub(super) menus: Vec<Vec<Block>>,
    /// For each lane, its rule.
    pub(super) rules: Vec<u32>,
    /// For each lane, the sum of its other steps, as wide as a state.
    pub(super) sums: Vec<u64>,
    /// For each lane, the bits that it does not clear. Empty if none clears any.
    pub(super) kept: Vec<u64>,
    /// The first lookup of each lane, then the second of each, with padding where a lane has fewer.
    pub(super) even: Vec<Vec<Lookup>>,
    /// For each lane, any other lookups.
    pub(super) odd: Vec<Box<[Lookup]>>,
    /// Whether any lane has odd lookups, or clears something.
    pub(super) is_uneven: bool,
    pub(super) slots: Vec<u16>,
    pub(super) steps: Vec<i32>,
}

/// The words of a mask that are not 0, with their numbers.
struct Enabled {
    words: [u64; MAX_WORDS],
    numbers: [u8; MAX_WORDS],
    lanes: usize,
}

impl Masked {
    /// Appends the moves of a state.
    #[inline(always)]
    pub(super) fn expand<W: Width>(&self, width: W, state: &[u64], moves: &mut Moves) {
        let enabled = self.enabled(self.rows(width, state, &mut moves.scratch));
        let (labels, targets, scratch) = moves.spare(width, enabled.lanes);
        let rows = &scratch.as_chunks().0[..FIELDS];
        let (mut at, mut bits) = (0, enabled.words[0]);
        for (label, target) in labels.iter_mut().zip(targets.chunks_exact_mut(width.words())) {
            let lane = usize::from(enabled.numbers[at % MAX_WORDS]) * 64 + bits.trailing_zeros() as usize;
            // Where one word ends and the next starts cannot be predicted.
            let (rest, next) = (bits & bits.wrapping_sub(1), enabled.words[(at + 1) % MAX_WORDS]);
            (at, bits) = (at + usize::from(rest == 0), select_unpredictable(rest == 0, next, rest));
            *label = self.take(width, lane, state, rows, target);
        }
        moves.set_len(moves.len() + enabled.lanes);
    }

    /// Appends the move of the first lane that is enabled, if any is.
    #[inline(always)]
    pub(super) fn expand_first<W: Width>(&self, width: W, state: &[u64], moves: &mut Moves) {
        let rows = self.rows(width, state, &mut moves.scratch);
        let mut first = usize::MAX;
        for (block, menus) in self.menus.iter().enumerate().rev() {
            for (word, bits) in common(menus, rows).into_iter().enumerate().rev() {
                let lane = (block * BLOCK_WORDS + word) * 64 + bits.trailing_zeros() as usize;
                first = select_unpredictable(bits == 0, first, lane);
            }
        }
        if first != usize::MAX {
            let (labels, target, scratch) = moves.spare(width, 1);
            labels[0] = self.take(width, first, state, &scratch.as_chunks().0[..FIELDS], target);
            moves.set_len(moves.len() + 1);
        }
    }

    /// Writes the row of each field into the scratch.
    #[inline(always)]
    fn rows<'a>(&self, width: impl Width, state: &[u64], scratch: &'a mut Vec<u32>) -> &'a [Row] {
        if scratch.len() < 2 * FIELDS {
            scratch.resize(2 * FIELDS, 0);
        }
        let rows = &mut scratch.as_chunks_mut().0[..FIELDS];
        rows[usize::from(NO_FIELD)] = [0; 2];
        for ((field, table), row) in self.fields.iter().zip(&mut *rows) {
            *row = table[field.get(width, state)];
        }
        &rows[..self.fields.len()]
    }

    #[inline(always)]
    fn enabled(&self, rows: &[Row]) -> Enabled {
        let (mut enabled, mut end) = (Enabled { words: [0; _], numbers: [0; _], lanes: 0 }, 0);
        for (block, menus) in self.menus.iter().enumerate() {
            for (word, bits) in common(menus, rows).into_iter().enumerate() {
                enabled.words[end % MAX_WORDS] = bits;
                enabled.numbers[end % MAX_WORDS] = (block * BLOCK_WORDS + word) as u8;
                enabled.lanes += bits.count_ones() as usize;
                end += usize::from(bits != 0);
            }
        }
        enabled
    }

    /// Writes the target of a lane, and gives its rule.
    #[inline(always)]
    fn take<W: Width>(&self, width: W, lane: usize, state: &[u64], rows: &[Row], target: &mut [u64]) -> u32 {
        let words = lane * width.words()..(lane + 1) * width.words();
        // A narrow target is put together in registers.
        let mut narrow = [0; 2];
        let sum = if W::NARROW { &mut narrow[..width.words()] } else { &mut *target };
        for ((sum, word), step) in sum.iter_mut().zip(state).zip(&self.sums[words]) {
            *sum = word.wrapping_add(*step);
        }
        for lookup in self.even.iter().map(|lookups| lookups[lane]) {
            lookup.apply(width, &self.slots, &self.steps, rows[usize::from(lookup.field)], sum);
        }
        if self.is_uneven {
            self.finish(width, lane, sum, |field| rows[usize::from(field)]);
        }
        if W::NARROW {
            target.copy_from_slice(&narrow[..width.words()]);
        }
        self.rules[lane]
    }

    /// Makes the odd lookups of a lane, and clears what it clears.
    #[inline(always)]
    pub(super) fn finish(&self, width: impl Width, lane: usize, target: &mut [u64], row: impl Fn(u8) -> Row) {
        for &lookup in &self.odd[lane] {
            lookup.apply(width, &self.slots, &self.steps, row(lookup.field), target);
        }
        if let Some(kept) = self.kept.get(lane * width.words()..(lane + 1) * width.words()) {
            target.iter_mut().zip(kept).for_each(|(word, kept)| *word &= kept);
        }
    }
}

impl Lookup {
    /// Adds the step that it finds in a row to a target.
    #[inline(always)]
    pub(super) fn apply(
        self,
        width: impl Width,
        slots: &[u16],
        steps: &[i32],
        [menu, first]: Row,
        target: &mut [u64],
    ) {
        let step = steps[first as usize + usize::from(slots[self.slot.wrapping_add(menu) as usize])];
        add(width, target, self.place.into(), step);
    }
}

/// The lanes of one block that are on the menu of every row.
#[inline(always)]
fn common(menus: &[Block], rows: &[Row]) -> Block {
    let mut all = [!0; BLOCK_WORDS];
    for &[menu, _] in rows {
        let menu = menus[menu as usize];
        all = std::array::from_fn(|word| all[word] & menu[word]);
    }
    all
}
