//! Looking for a state in a table.

use std::hint::select_unpredictable;

use super::listed::{Listed, Turn};
use crate::Width;
use crate::block::{Comparer, LINE_WORDS, Line, prefetch};
use crate::width::same;

/// How many states ahead of its lookup a line is fetched.
const LOOKAHEAD: usize = 32;
/// The part of a wide state's slot that comes from its hash.
const TAG: u64 = !0 << 32;

/// The hash of a state. The top bits pick the line, and bits 20 and up the partition.
#[inline(always)]
pub fn hash(state: &[u64]) -> u64 {
    let folded = state.iter().fold(0, |hash: u64, &word| {
        let product = u128::from(hash ^ word ^ 0x2D35_8DCC_AA6C_78A5) * 0x9E37_79B9_7F4A_7C15;
        product as u64 ^ (product >> 64) as u64
    });
    folded.wrapping_mul(0xD6E8_FEB8_6659_FD93)
}

/// The line at which the search for a state starts.
#[inline(always)]
pub fn home(hash: u64, lines: usize) -> usize {
    (((hash >> 32) * lines as u64) >> 32) as usize
}

#[inline(always)]
pub fn next(line: usize, lines: usize) -> usize {
    if line + 1 == lines { 0 } else { line + 1 }
}

/// What a slot holds for the wide state with this hash and number. It is never zero.
#[inline(always)]
pub fn key(hash: u64, number: usize) -> u64 {
    hash & TAG | (number + 1) as u64
}

#[inline(always)]
fn number(key: u64) -> usize {
    (key as u32).wrapping_sub(1) as usize
}

/// The slot where a state is, or would go.
pub struct Probe {
    pub line: usize,
    pub word: usize,
    pub present: bool,
}

/// Looks for a slot that holds exactly `word`.
#[inline(always)]
pub fn find_word(lines: &[Line], comparer: impl Comparer, word: u64, hash: u64) -> Probe {
    let mut at = home(hash, lines.len());
    loop {
        let equal = comparer.matches(&lines[at], !0, word);
        let either = equal | comparer.matches(&lines[at], !0, 0);
        if either != 0 {
            return Probe {
                line: at,
                word: either.trailing_zeros() as usize % LINE_WORDS,
                present: equal != 0,
            };
        }
        at = next(at, lines.len());
    }
}

/// What a lookup reads.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub lines: &'a [Line],
    pub listed: Listed<'a>,
    pub turn: Turn,
    pub origin: u64,
}

impl View<'_> {
    /// Whether a wide state has this number.
    #[inline(always)]
    pub fn holds(self, width: impl Width, number: usize, state: &[u64]) -> bool {
        same(self.listed.get(width.words(), self.turn, number), state)
    }

    #[inline(always)]
    pub fn probe(self, width: impl Width, comparer: impl Comparer, state: &[u64], hash: u64) -> Probe {
        if width.words() == 1 {
            return find_word(self.lines, comparer, state[0] ^ self.origin, hash);
        }
        let mut at = home(hash, self.lines.len());
        loop {
            let line = &self.lines[at];
            let empty = comparer.matches(line, !0, 0);
            let mut alike = comparer.matches(line, TAG, hash & TAG) & !empty;
            while alike != 0 {
                let word = alike.trailing_zeros() as usize % LINE_WORDS;
                if self.holds(width, number(line.0[word]), state) {
                    return Probe { line: at, word, present: true };
                }
                alike &= alike - 1;
            }
            if empty != 0 {
                return Probe {
                    line: at,
                    word: empty.trailing_zeros() as usize % LINE_WORDS,
                    present: false,
                };
            }
            at = next(at, self.lines.len());
        }
    }

    /// Whether a line has a wide state that may have this hash, and if so the number of the first. It starts to fetch
    /// that state, and has no branch.
    #[inline(always)]
    pub fn suspect(
        self,
        width: impl Width,
        comparer: impl Comparer,
        line: usize,
        hash: u64,
    ) -> (bool, usize) {
        let line = &self.lines[line];
        let alike = comparer.matches(line, TAG, hash & TAG);
        let key = line.0[alike.trailing_zeros() as usize % LINE_WORDS];
        let is_found = (alike != 0) & (key != 0);
        let number = select_unpredictable(is_found, number(key), 0);
        let at = (number * width.words()).min(self.listed.earlier.len());
        prefetch(self.listed.earlier, at);
        // A state may straddle two cache lines.
        prefetch(self.listed.earlier, at + width.words() - 1);
        (is_found, number)
    }
}

/// The hashes of the states whose lines are on their way.
pub struct Pipeline<'a, W> {
    width: W,
    ahead: &'a [u64],
    hashes: [u64; LOOKAHEAD],
    done: usize,
}

impl<'a, W: Width> Pipeline<'a, W> {
    #[inline(always)]
    pub fn new(width: W, states: &'a [u64], lines: &[Line]) -> Self {
        let mut pipeline = Self { width, ahead: states, hashes: [0; LOOKAHEAD], done: 0 };
        for _ in 0..LOOKAHEAD {
            pipeline.next(lines);
        }
        Self { done: 0, ..pipeline }
    }

    /// The hash of the next state.
    #[inline(always)]
    pub fn next(&mut self, lines: &[Line]) -> u64 {
        let slot = &mut self.hashes[self.done % LOOKAHEAD];
        let next = *slot;
        if let Some((state, rest)) = self.ahead.split_at_checked(self.width.words()) {
            self.ahead = rest;
            *slot = hash(state);
            prefetch(lines, home(*slot, lines.len()));
        }
        self.done += 1;
        next
    }

    /// The hash of a later state, whose line has most likely arrived.
    #[inline(always)]
    pub fn halfway(&self) -> u64 {
        self.hashes[(self.done + LOOKAHEAD / 2) % LOOKAHEAD]
    }
}
