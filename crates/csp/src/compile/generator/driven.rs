//! Finds the moves of a network that has many rules, or leaves that still grow.
//!
//! Each rule is *driven* by one of its fields, the one that is least often willing. The value of a field picks a row
//! of entries, one for each rule that it drives and is willing to take. The other fields of the rule, its *partners*,
//! are asked through a cell of their own row, which holds what to add to the field or says that it is not willing.

use smallvec::SmallVec;

use super::add;
use super::plan::Plan;
use crate::compile::layout::Field;
use crate::search::{Moves, Width};

/// The cell of a partner that is not willing. The cells just above it index [`Driven::choices`].
pub(super) const UNWILLING: i32 = i32::MIN;
const LEAST_STEP: i32 = -(1 << 30);
/// How many candidates are listed at once, whether or not a row has that many.
const BURST: usize = 8;

/// The words of moves past which a state asks the meter before it makes them.
const LARGE: usize = 1 << 12;

/// What one value of a field can do.
#[derive(Clone, Copy)]
pub(super) struct Row {
    pub(super) first: u32,
    pub(super) count: u32,
    /// Where its cells start. A dense row has one for each column. A sparse row has their number, their columns
    /// ascending, and then the cells.
    pub(super) cells: u32,
}

impl Row {
    pub(super) const MISSING: Self = Self { first: 0, count: u32::MAX, cells: 0 };
}

/// A field with its rows.
pub(super) struct Table {
    pub(super) field: Field,
    pub(super) rows: Vec<Row>,
}

/// One move of a driver, with the first partner to ask. That partner is dense and never has a choice.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub(super) rule: u32,
    pub(super) step: i32,
    pub(super) column: u32,
    pub(super) driver: u16,
    pub(super) partner: u16,
}

/// A partner that an [`Entry`] does not ask.
#[derive(Clone, Copy)]
pub(super) struct Partner {
    pub(super) table: u16,
    pub(super) dense: bool,
    pub(super) column: u32,
}

/// What is left of a rule after its entry: more partners, and fields to clear.
#[derive(Default)]
pub(super) struct Rest {
    pub(super) partners: SmallVec<[Partner; 2]>,
    pub(super) clears: Vec<(u32, u64)>,
}

/// The rows of every field.
pub(super) struct Driven {
    pub(super) tables: Vec<Table>,
    /// The tables that are read in every state, if many need not be because they are complete and drive no rule.
    pub(super) busy: Option<Vec<u16>>,
    /// The first bit of each table's field, and then one for the partner of a rule that has none.
    pub(super) places: Vec<u32>,
    pub(super) entries: Vec<Entry>,
    pub(super) cells: Vec<i32>,
    pub(super) choices: Vec<Box<[i32]>>,
    /// For each rule, unless no rule has any.
    pub(super) rests: Vec<Option<Box<Rest>>>,
    /// The most entries that one state can have.
    pub(super) most: usize,
    pub(super) plan: Plan,
}

impl Driven {
    /// Appends the moves of a state. If a leaf's row is missing it appends none, and says so.
    #[inline(always)]
    pub(super) fn expand<W: Width>(&self, width: W, state: &[u64], moves: &mut Moves) -> bool {
        let state = &state[..width.words()];
        let Some(count) = self.list(width, state, &mut moves.scratch) else { return false };
        if count * width.words() > LARGE && !moves.may_add(width, count) {
            return true;
        }
        let from = moves.len();
        self.sift(width, state, count, moves);
        if !self.rests.is_empty() {
            self.finish(width, state, from, moves);
        }
        true
    }

    /// Writes where each table's cells start, and after those the candidate entries, whose number it gives.
    #[inline(always)]
    fn list<W: Width>(&self, width: W, state: &[u64], scratch: &mut Vec<u32>) -> Option<usize> {
        let room = self.places.len() + self.most + BURST;
        if scratch.len() < room {
            scratch.resize(room, 0);
        }
        let (starts, candidates) = scratch.split_at_mut(self.places.len());
        let mut end = 0;
        for at in 0..self.busy.as_ref().map_or(self.tables.len(), Vec::len) {
            let index = self.busy.as_ref().map_or(at, |busy| usize::from(busy[at]));
            let table = &self.tables[index];
            let row = table
                .rows
                .get(table.field.get(width, state))
                .filter(|row| row.count != Row::MISSING.count)?;
            starts[index] = row.cells;
            let mut done = 0;
            loop {
                let burst: [u32; BURST] = std::array::from_fn(|index| row.first + done + index as u32);
                candidates[end + done as usize..][..BURST].copy_from_slice(&burst);
                done += BURST as u32;
                if done >= row.count {
                    break;
                }
            }
            end += row.count as usize;
        }
        starts[self.tables.len()] = 0;
        Some(end)
    }

    /// Where the cells of a partner start in this state.
    #[inline(always)]
    fn start(&self, width: impl Width, table: u16, state: &[u64], starts: &[u32]) -> usize {
        if self.busy.is_none() {
            return starts[usize::from(table)] as usize;
        }
        let table = self.tables.get(usize::from(table));
        table.map_or(0, |table| table.rows[table.field.get(width, state)].cells as usize)
    }

    /// Makes a move of each candidate whose first partner is willing.
    #[inline(always)]
    fn sift<W: Width>(&self, width: W, state: &[u64], count: usize, moves: &mut Moves) {
        let (words, from) = (width.words(), moves.len());
        let (labels, targets, scratch) = moves.spare(width, count);
        let (starts, candidates) = scratch.split_at(self.places.len());
        let (entries, cells, places) = (&self.entries[..], &self.cells[..], &self.places[..]);
        let mut kept = 0;
        for &candidate in &candidates[..count] {
            let entry = entries[candidate as usize];
            let cell = cells[self.start(width, entry.partner, state, starts) + entry.column as usize];
            // Whether the partner is willing cannot be predicted, so a narrow move is written either way.
            if W::NARROW || cell != UNWILLING {
                let target = &mut targets[kept * words..][..words];
                target.copy_from_slice(state);
                add(width, target, places[usize::from(entry.driver)], entry.step);
                add(width, target, places[usize::from(entry.partner)], cell);
                labels[kept] = entry.rule;
                kept += usize::from(cell != UNWILLING);
            }
        }
        moves.set_len(from + kept);
    }

    #[inline(always)]
    fn cell(&self, partner: Partner, start: usize) -> i32 {
        let row = &self.cells[start..];
        if partner.dense {
            return row[partner.column as usize];
        }
        let count = row[0] as usize;
        row[1..=count].binary_search(&(partner.column as i32)).map_or(UNWILLING, |at| row[1 + count + at])
    }

    /// Applies the rest of each rule, which may drop its move or make several of it.
    fn finish<W: Width>(&self, width: W, state: &[u64], from: usize, moves: &mut Moves) {
        let (starts, mut spill) = (std::mem::take(&mut moves.scratch), std::mem::take(&mut moves.spill));
        spill.clear();
        // The moves of each rule multiply the choices of its partners, so they are counted before they are made.
        let (mut count, mut large) = (0usize, Vec::new());
        moves.retain(width, from, |rule, target| {
            let Some(rest) = &self.rests[rule as usize] else { return true };
            let mut open = SmallVec::<[(u32, &[i32]); 4]>::new();
            for &partner in &rest.partners {
                let place = self.places[usize::from(partner.table)];
                match self.cell(partner, self.start(width, partner.table, state, &starts)) {
                    UNWILLING => return false,
                    step @ LEAST_STEP.. => add(width, target, place, step),
                    choice => open.push((place, &self.choices[(choice - UNWILLING - 1) as usize])),
                }
            }
            if open.is_empty() {
                rest.clear(target);
                return true;
            }
            count = count
                .saturating_add(open.iter().map(|(_, steps)| steps.len()).fold(1, usize::saturating_mul));
            if count <= LARGE / width.words() {
                rest.branch(width, rule, target, &open, &mut spill);
            } else {
                large.push((rest, rule, SmallVec::<[u64; 4]>::from_slice(target), open));
            }
            false
        });
        if !large.is_empty() && moves.may_add(width, count) {
            for (rest, rule, mut target, open) in large {
                rest.branch(width, rule, &mut target, &open, &mut spill);
            }
        }
        for labelled in spill.chunks_exact(width.words() + 1) {
            moves.push(width, labelled[0] as u32, &labelled[1..]);
        }
        (moves.scratch, moves.spill) = (starts, spill);
    }
}

impl Rest {
    #[inline(always)]
    fn clear(&self, target: &mut [u64]) {
        self.clears.iter().for_each(|&(word, mask)| target[word as usize] &= !mask);
    }

    /// Appends the rule and a target for each way in which the partners that have a choice can make it.
    fn branch(
        &self,
        width: impl Width,
        rule: u32,
        target: &mut [u64],
        open: &[(u32, &[i32])],
        out: &mut Vec<u64>,
    ) {
        let Some((&(place, steps), later)) = open.split_first() else {
            out.push(rule.into());
            out.extend_from_slice(target);
            let start = out.len() - target.len();
            return self.clear(&mut out[start..]);
        };
        for &step in steps {
            add(width, target, place, step);
            self.branch(width, rule, target, later, out);
            add(width, target, place, -step);
        }
    }
}
