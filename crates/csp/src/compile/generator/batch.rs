//! The moves of a batch of narrow states, by masks.
//!
//! For one state, each load waits on the one before, and each short loop ends at a point that cannot be predicted.
//! Here each stage is one long loop over the batch, whose rounds the processor can overlap.

use std::hint::select_unpredictable;

use super::masked::{BLOCK_WORDS, Block, FIELDS, MAX_WORDS, Masked, NO_FIELD, Row};
use crate::search::{BATCH, Moves, Origin, Width};

/// For each field, the row of each state.
type Rows = [[Row; BATCH]; FIELDS];

/// A word of a state's mask that is not 0, and the origin of its first lane as a number.
type Word = [u64; 2];

/// The words in the masks of a batch.
const MASK_WORDS: usize = MAX_WORDS * BATCH;

impl Masked {
    /// Makes the moves of some states, with their origins and ends.
    #[inline(always)]
    pub(super) fn expand_all<W: Width>(&self, width: W, states: &[u64], moves: &mut Moves) {
        let (mut scratch, mut spill) = (std::mem::take(&mut moves.scratch), std::mem::take(&mut moves.spill));
        scratch.resize(scratch.len().max(2 * BATCH * FIELDS), 0);
        spill.resize(spill.len().max(3 * MASK_WORDS + 2), 0);
        let rows: &mut Rows =
            bytemuck::from_bytes_mut(bytemuck::cast_slice_mut(&mut scratch[..2 * BATCH * FIELDS]));
        let (masks, words) = spill.split_at_mut(MASK_WORDS);
        let (masks, words) = (bytemuck::cast_slice_mut(masks), words.as_chunks_mut().0);
        self.mask(width, states, rows, masks);
        let count = self.list(states.len() / width.words(), masks, words, &mut moves.ends);
        let (labels, targets, origins) = moves.renew(width, count);
        self.walk(width, states, words, (labels, targets, origins));
        self.look_up(width, rows, targets, origins);
        (moves.scratch, moves.spill) = (scratch, spill);
    }

    #[inline(always)]
    fn mask(&self, width: impl Width, states: &[u64], rows: &mut Rows, masks: &mut [[Block; BATCH]]) {
        let count = states.len() / width.words();
        rows[usize::from(NO_FIELD)][..count].fill([0; 2]);
        for (&(field, ref table), rows) in self.fields.iter().zip(&mut *rows) {
            let table = &table[..];
            for (row, state) in rows.iter_mut().zip(states.chunks_exact(width.words())) {
                *row = table[field.get(width, state)];
            }
        }
        for (menus, masks) in self.menus.iter().map(Vec::as_slice).zip(masks) {
            masks[..count].fill([!0; BLOCK_WORDS]);
            for rows in &rows[..self.fields.len()] {
                for (mask, &[menu, _]) in masks[..count].iter_mut().zip(rows) {
                    let menu = menus[menu as usize];
                    *mask = std::array::from_fn(|word| mask[word] & menu[word]);
                }
            }
        }
    }

    /// Lists the words that have a lane, and counts the moves up to the end of each state and in all.
    #[inline(always)]
    fn list(
        &self,
        states: usize,
        masks: &[[Block; BATCH]],
        words: &mut [Word],
        ends: &mut Vec<u32>,
    ) -> usize {
        let (length, mut listed, mut count) = (self.rules.len().div_ceil(64), 0, 0);
        ends.resize(states, 0);
        for (state, end) in ends.iter_mut().enumerate() {
            for word in 0..length {
                let bits = masks[word / BLOCK_WORDS][state % BATCH][word % BLOCK_WORDS];
                words[listed] = [bits, Origin::new(state, word * 64).0.into()];
                listed += usize::from(bits != 0);
                count += bits.count_ones();
            }
            *end = count;
        }
        count as usize
    }

    /// Makes a move of each lane, with the steps that are the same from every state.
    #[inline(always)]
    fn walk(
        &self,
        width: impl Width,
        states: &[u64],
        words: &[Word],
        (labels, targets, origins): (&mut [u32], &mut [u64], &mut [Origin]),
    ) {
        let (rules, size) = (&self.rules[..], width.words());
        let sums = &self.sums[..rules.len() * size];
        let (mut at, mut bits) = (0, words[0][0]);
        for ((label, target), origin) in labels.iter_mut().zip(targets.chunks_exact_mut(size)).zip(origins) {
            let number = words[at][1] as u32 + bits.trailing_zeros();
            let rest = bits & bits.wrapping_sub(1);
            (at, bits) =
                (at + usize::from(rest == 0), select_unpredictable(rest == 0, words[at + 1][0], rest));
            *origin = Origin(number);
            let (state, lane) = (origin.state(), origin.way());
            *label = rules[lane];
            for (word, target) in target.iter_mut().enumerate() {
                *target = states[state * size + word].wrapping_add(sums[lane * size + word]);
            }
        }
    }

    /// Adds the other steps, and clears what is to be cleared.
    #[inline(always)]
    fn look_up(&self, width: impl Width, rows: &Rows, targets: &mut [u64], origins: &[Origin]) {
        let (slots, steps) = (&self.slots[..], &self.steps[..]);
        let row = |field: u8, origin: &Origin| rows[usize::from(field)][origin.state()];
        for lookups in self.even.iter().map(Vec::as_slice) {
            for (target, origin) in targets.chunks_exact_mut(width.words()).zip(origins) {
                let lookup = lookups[origin.way()];
                lookup.apply(width, slots, steps, row(lookup.field, origin), target);
            }
        }
        if self.is_uneven {
            for (target, origin) in targets.chunks_exact_mut(width.words()).zip(origins) {
                self.finish(width, origin.way(), target, |field| row(field, origin));
            }
        }
    }
}
