//! One share of the visited states, with one owner at a time: a hash table whose buckets are cache lines.
//!
//! A state of one word lies in the table itself, XORed with the initial state, so an empty slot reads as the one state
//! that is always present. A wider state lies only in the list of the states found, and its slot holds half of its hash
//! and its number in that list.

mod insert;
mod listed;
mod probe;

pub use listed::{SLICE_STATES, Turn};
pub use probe::hash;

use self::insert::Insert;
use self::listed::Listed;
use self::probe::{Pipeline, View, find_word, home, key, next};
use super::block::{Block, Comparer, Job, LINE_WORDS, Line, dispatch};
use super::width::with_exact_width;
use super::{Any, Width};
use crate::monitor::Stop;

pub struct Partition {
    block: Block,
    len: usize,
    words: usize,
    /// The initial state, if it has one word.
    origin: u64,
    turn: Turn,
    /// How many states it is likely to end with, or 0.
    pub expected: usize,
}

impl Partition {
    pub fn new(initial: &[u64], turn: Turn) -> Self {
        let (block, words, origin) = (Block::Heap(Vec::new()), initial.len(), initial[0]);
        Self { block, len: 0, words, origin, turn, expected: 0 }
    }

    /// Adds `states`, and appends those that are new to `fresh`. They are numbered for their turns after `listed`.
    pub fn insert(&mut self, states: &[u64], listed: &[u64], fresh: &mut Vec<u64>) -> Result<(), Stop> {
        with_exact_width!(self.words, |width| {
            let (words, mut rest) = (width.words(), states);
            while !rest.is_empty() {
                self.make_room()?;
                // Even if all of these are new, some slot stays empty, which is what ends a probe.
                let room = (self.slots() / 32 * 29).saturating_sub(self.len).max(1);
                let (batch, later) = rest.split_at(rest.len().min(room * words));
                let before = fresh.len();
                dispatch(Insert { partition: self, width, states: batch, listed, fresh });
                self.len += (fresh.len() - before) / words;
                rest = later;
            }
        });
        Ok(())
    }

    /// Says that the fresh states from the one with this index on have missed their turns after the `earlier` states of the
    /// list, and have been put in a row from the number `first`.
    pub fn renumber(&mut self, fresh: &[u64], from: usize, earlier: usize, first: usize) {
        let (words, turn) = (self.words, self.turn);
        if words > 1 {
            let numbers = (from..).map(|index| earlier + turn.offset(index)).zip(first..);
            let (lines, states) = (self.block.lines_mut(), &fresh[from * words..]);
            dispatch(Renumber { lines, width: Any(words), states, numbers });
        }
    }

    /// Adds a state that is not present, and has this number in the list.
    pub fn add(&mut self, state: &[u64], number: usize) -> Result<(), Stop> {
        self.make_room()?;
        let (lines, hash) = (self.block.lines_mut(), hash(state));
        let mut at = home(hash, lines.len());
        loop {
            if let Some(slot) = lines[at].0.iter_mut().find(|slot| **slot == 0) {
                *slot = if self.words == 1 { state[0] ^ self.origin } else { key(hash, number) };
                self.len += 1;
                return Ok(());
            }
            at = next(at, lines.len());
        }
    }

    /// Forgets every state, and keeps the memory.
    pub fn clear(&mut self) {
        bytemuck::fill_zeroes(self.block.lines_mut());
        self.len = 0;
    }

    /// The bytes of the table.
    #[inline]
    pub fn bytes(&self) -> usize {
        size_of_val(self.block.lines())
    }

    /// The bytes of the table once it has grown.
    pub fn grown_bytes(&self) -> usize {
        Block::bytes(self.grown_lines())
    }

    /// Whether so many more words of states might make it grow.
    #[inline]
    pub fn is_nearly_full(&self, more_words: usize) -> bool {
        self.len * self.words + more_words >= self.slots() / 32 * 27 * self.words
    }

    /// A bound on the numbers that [`Self::locate`] gives.
    #[inline]
    pub fn slots(&self) -> usize {
        self.block.lines().len() * LINE_WORDS
    }

    /// Calls `found` with each of `states` that is present, and a number that is its own until the next insertion.
    pub fn locate(
        &self,
        width: impl Width,
        states: &[u64],
        listed: &[u64],
        found: impl FnMut(usize, &[u64]),
    ) {
        if self.slots() > 0 {
            dispatch(Locate {
                view: self.view(Listed { earlier: listed, fresh: &[] }),
                width,
                states,
                found,
            });
        }
    }

    #[inline(always)]
    fn view<'a>(&'a self, listed: Listed<'a>) -> View<'a> {
        View { lines: self.block.lines(), listed, turn: self.turn, origin: self.origin }
    }

    #[inline]
    fn make_room(&mut self) -> Result<(), Stop> {
        if self.is_nearly_full(0) { self.grow() } else { Ok(()) }
    }

    /// Rehashing is most of the cost of a small table, and spare room most of the cost of a large one.
    fn grown_lines(&self) -> usize {
        let lines = self.block.lines().len();
        let usual = match (self.bytes() * self.turn.peers) >> 20 {
            // A search that has only one partition by now has narrow levels. Nothing can be fetched ahead in those, so
            // it matters more that the table fits the processor's cache.
            2..32 if self.turn.peers == 1 => lines * 2,
            0..32 => (lines * 4).max(8),
            32..128 => lines * 2,
            _ if self.words == 1 => lines * 5 / 4,
            _ => lines * 3 / 2,
        };
        // A table that is three quarters full does not grow.
        let enough = self.expected / 3 * 4 / LINE_WORDS;
        if enough > lines + lines / 4 { usual.min(enough) } else { usual }
    }

    #[cold]
    fn grow(&mut self) -> Result<(), Stop> {
        let mut block = Block::new(self.grown_lines())?;
        let (old, new, origin) = (self.block.lines(), block.lines_mut(), self.origin);
        match self.words {
            1 => rehash(old, new, |slot| hash(&[slot ^ origin])),
            _ => rehash(old, new, |slot| slot),
        }
        self.block = block;
        Ok(())
    }
}

/// A line's place rises with the hash, so this reads and writes both tables nearly in order.
fn rehash(old: &[Line], new: &mut [Line], hash_of: impl Fn(u64) -> u64) {
    let mut filled = vec![0u8; new.len()];
    for line in old {
        for &slot in line.0.iter().take_while(|&&slot| slot != 0) {
            let mut at = home(hash_of(slot), new.len());
            while usize::from(filled[at]) == LINE_WORDS {
                at = next(at, new.len());
            }
            new[at].0[usize::from(filled[at])] = slot;
            filled[at] += 1;
        }
    }
}

struct Renumber<'a, I> {
    lines: &'a mut [Line],
    width: Any,
    states: &'a [u64],
    /// The old and the new number of each state.
    numbers: I,
}

impl<I: Iterator<Item = (usize, usize)>> Job for Renumber<'_, I> {
    type Output = ();

    /// A slot that has been renumbered may come to equal one that has not. It does not matter which of the two is
    /// changed next, since they have the same home.
    #[inline(always)]
    fn run(self, comparer: impl Comparer) {
        let Self { lines, width, states, numbers } = self;
        let mut pipeline = Pipeline::new(width, states, lines);
        for (old, new) in numbers.take(states.len() / width.words()) {
            let hash = pipeline.next(lines);
            let probe = find_word(lines, comparer, key(hash, old), hash);
            lines[probe.line].0[probe.word] = key(hash, new);
        }
    }
}

struct Locate<'a, W, F> {
    view: View<'a>,
    width: W,
    states: &'a [u64],
    found: F,
}

impl<W: Width, F: FnMut(usize, &[u64])> Job for Locate<'_, W, F> {
    type Output = ();

    #[inline(always)]
    fn run(self, comparer: impl Comparer) {
        let Self { view, width, states, mut found } = self;
        let mut pipeline = Pipeline::new(width, states, view.lines);
        for state in states.chunks_exact(width.words()) {
            let hash = pipeline.next(view.lines);
            if width.words() > 1 {
                let soon = pipeline.halfway();
                view.suspect(width, comparer, home(soon, view.lines.len()), soon);
            }
            let probe = view.probe(width, comparer, state, hash);
            if probe.present {
                found(probe.line * LINE_WORDS + probe.word, state);
            }
        }
    }
}
