//! One share of the visited states, with one owner at a time: a hash table whose buckets are cache lines.
//!
//! Narrow states lie in the table itself, XORed with the initial state, so an empty slot reads as the one state
//! that is always present. Wide states lie in an arena, and a slot holds part of the hash and their number.

use super::Width;
use super::block::{Block, Comparer, Job, LINE_WORDS, Line, dispatch, prefetch};
use crate::monitor::Stop;

/// How many states ahead of its lookup a line is fetched.
const LOOKAHEAD: usize = 32;
/// How many narrow states are sieved at a time.
const SIEVE: usize = 256;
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

#[inline(always)]
fn home(hash: u64, lines: usize) -> usize {
    (((hash >> 32) * lines as u64) >> 32) as usize
}

pub struct Partition {
    block: Block,
    len: usize,
    /// The initial state, if it is narrow.
    origin: [u64; 2],
    /// The wide states, or the narrow ones that are left in the sieve.
    arena: Vec<u64>,
    /// How many partitions share the search, which tells how large the whole store is.
    peers: usize,
    /// How many states it is likely to end with, or 0.
    pub expected: usize,
}

impl Partition {
    pub fn new(initial: &[u64], peers: usize) -> Self {
        let origin = [initial[0], initial[initial.len().min(2) - 1]];
        Self { block: Block::Heap(Vec::new()), len: 0, origin, arena: Vec::new(), peers, expected: 0 }
    }

    /// Adds `states`, and appends those that are new to `fresh`.
    pub fn insert<W: Width>(&mut self, width: W, states: &[u64], fresh: &mut Vec<u64>) -> Result<(), Stop> {
        let mut rest = states;
        while !rest.is_empty() {
            if self.is_nearly_full(width, 0) {
                self.grow(width)?;
            }
            // Even if all of these are new, some slot stays empty, which is what ends a probe.
            let room = (self.slots::<W>(width) * 29 / 32).saturating_sub(self.len).max(1);
            let (batch, later) = rest.split_at(rest.len().min(room * width.words()));
            let before = fresh.len();
            dispatch(Insert { partition: self, width, states: batch, fresh });
            self.len += (fresh.len() - before) / width.words();
            rest = later;
        }
        Ok(())
    }

    /// Forgets every state, and keeps the memory.
    pub fn clear(&mut self) {
        bytemuck::fill_zeroes(self.block.lines_mut());
        self.arena.clear();
        self.len = 0;
    }

    /// The bytes of the table, and of the arena once it is full.
    pub fn bytes(&self) -> usize {
        size_of_val(self.block.lines()) + self.arena.capacity() * size_of::<u64>()
    }

    /// The bytes in the table now, and once it has grown.
    pub fn growth(&self, width: impl Width) -> (usize, usize) {
        (size_of_val(self.block.lines()), self.grown_lines(width) * size_of::<Line>())
    }

    /// Whether `more` states might make it grow.
    pub fn is_nearly_full<W: Width>(&self, width: W, more: usize) -> bool {
        // The fewer slots a line has, the sooner lines overflow.
        self.len + more >= self.slots::<W>(width) * if width.words() == 2 { 23 } else { 27 } / 32
    }

    /// A bound on the numbers that [`Self::locate`] gives.
    pub fn slots<W: Width>(&self, width: W) -> usize {
        self.block.lines().len() * LINE_WORDS / if W::NARROW { width.words() } else { 1 }
    }

    /// Calls `found` with each of `states` that is present, and a number that is its own until the next insertion.
    pub fn locate<W: Width>(&self, width: W, states: &[u64], found: impl FnMut(usize, &[u64])) {
        if !self.block.lines().is_empty() {
            dispatch(Locate { partition: self, width, states, found });
        }
    }

    /// Rehashing is most of the cost of a small table, and spare room most of the cost of a large one.
    fn grown_lines(&self, width: impl Width) -> usize {
        let lines = self.block.lines().len();
        let usual = match (size_of_val(self.block.lines()) * self.peers) >> 20 {
            0..32 => (lines * 4).max(8),
            32..128 => lines * 2,
            _ if width.words() == 1 => lines * 5 / 4,
            _ => lines * 3 / 2,
        };
        // A table of one-word states that is three quarters full does not grow.
        let enough = self.expected * 4 / 3 / LINE_WORDS;
        if width.words() == 1 && enough > lines + lines / 4 { usual.min(enough) } else { usual }
    }

    #[cold]
    fn grow<W: Width>(&mut self, width: W) -> Result<(), Stop> {
        let mut block = Block::new(self.grown_lines(width))?;
        let lines = block.lines_mut();
        let words = if W::NARROW { width.words() } else { 1 };
        if !W::NARROW {
            let room = lines.len() * LINE_WORDS;
            if room > u32::MAX as usize {
                return Err(Stop::out_of_memory());
            }
            self.arena
                .try_reserve_exact(room * width.words() - self.arena.len())
                .map_err(|_| Stop::out_of_memory())?;
        }
        // A line's place rises with the hash, so this reads and writes both tables nearly in order.
        let mut filled = vec![0u8; lines.len()];
        for line in self.block.lines() {
            for slot in line.0.chunks_exact(words).take_while(|slot| slot.iter().any(|&word| word != 0)) {
                let state = [slot[0] ^ self.origin[0], slot[words - 1] ^ self.origin[1]];
                let mut at = home(if W::NARROW { hash(&state[..words]) } else { slot[0] }, lines.len());
                while usize::from(filled[at]) == LINE_WORDS {
                    at = next(at, lines.len());
                }
                lines[at].0[usize::from(filled[at])..][..words].copy_from_slice(slot);
                filled[at] += words as u8;
            }
        }
        self.block = block;
        Ok(())
    }
}

#[inline(always)]
fn next(line: usize, lines: usize) -> usize {
    if line + 1 == lines { 0 } else { line + 1 }
}

/// Where a state is or would go, and what that slot holds when it is there.
struct Probe {
    line: usize,
    word: usize,
    key: [u64; 2],
    present: bool,
}

/// What a lookup reads.
#[derive(Clone, Copy)]
struct View<'a> {
    lines: &'a [Line],
    arena: &'a [u64],
    origin: [u64; 2],
}

/// A bit for the first word of each slot that holds a narrow key.
#[inline(always)]
fn slots(width: impl Width, comparer: impl Comparer, line: &Line, key: [u64; 2]) -> u32 {
    let words = comparer.matches(line, !0, key);
    if width.words() == 1 { words } else { words & words >> 1 & 0x55 }
}

impl View<'_> {
    /// What the table holds for a narrow state.
    #[inline(always)]
    fn key(self, state: &[u64]) -> [u64; 2] {
        [state[0] ^ self.origin[0], state[state.len() - 1] ^ self.origin[state.len() - 1]]
    }

    #[inline(always)]
    fn probe<W: Width>(self, width: W, comparer: impl Comparer, state: &[u64], hash: u64) -> Probe {
        let (words, mut at) = (width.words(), home(hash, self.lines.len()));
        loop {
            let line = &self.lines[at];
            if W::NARROW {
                let key = self.key(state);
                let equal = slots(width, comparer, line, key);
                let either = equal | slots(width, comparer, line, [0; 2]);
                if either != 0 {
                    let word = either.trailing_zeros() as usize % LINE_WORDS;
                    return Probe { line: at, word, key, present: equal != 0 };
                }
            } else {
                let empty = comparer.matches(line, !0, [0; 2]);
                let mut alike = comparer.matches(line, TAG, [hash & TAG; 2]) & !empty;
                while alike != 0 {
                    let word = alike.trailing_zeros() as usize;
                    let key = line.0[word];
                    if same(&self.arena[(key as u32 as usize - 1) * words..][..words], state) {
                        return Probe { line: at, word, key: [key; 2], present: true };
                    }
                    alike &= alike - 1;
                }
                if empty != 0 {
                    let key = hash & TAG | (self.arena.len() / words + 1) as u64;
                    return Probe {
                        line: at,
                        word: empty.trailing_zeros() as usize,
                        key: [key; 2],
                        present: false,
                    };
                }
            }
            at = next(at, self.lines.len());
        }
    }

    /// Starts to fetch the wide state that a lookup of `hash` will most likely be compared with.
    #[inline(always)]
    fn prefetch_state(self, words: usize, comparer: impl Comparer, hash: u64) {
        let line = &self.lines[home(hash, self.lines.len())];
        let word = comparer.matches(line, TAG, [hash & TAG; 2]).trailing_zeros() as usize % LINE_WORDS;
        prefetch(self.arena, (line.0[word] as u32 as usize).wrapping_sub(1).wrapping_mul(words));
    }
}

#[inline(always)]
fn same(a: &[u64], b: &[u64]) -> bool {
    a.iter().zip(b).fold(0, |difference, (a, b)| difference | (a ^ b)) == 0
}

/// The hashes of the states whose lines are on their way.
struct Pipeline<'a, W> {
    width: W,
    ahead: &'a [u64],
    hashes: [u64; LOOKAHEAD],
    done: usize,
}

impl<'a, W: Width> Pipeline<'a, W> {
    #[inline(always)]
    fn new(width: W, states: &'a [u64], lines: &[Line]) -> Self {
        let mut pipeline = Self { width, ahead: states, hashes: [0; LOOKAHEAD], done: 0 };
        for _ in 0..LOOKAHEAD {
            pipeline.next(lines);
        }
        Self { done: 0, ..pipeline }
    }

    /// The hash of the next state.
    #[inline(always)]
    fn next(&mut self, lines: &[Line]) -> u64 {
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

    /// Looks up the next state.
    #[inline(always)]
    fn probe(&mut self, view: View<'_>, comparer: impl Comparer, state: &[u64]) -> Probe {
        let hash = self.next(view.lines);
        if !W::NARROW {
            view.prefetch_state(state.len(), comparer, self.hashes[(self.done + LOOKAHEAD / 2) % LOOKAHEAD]);
        }
        view.probe(self.width, comparer, state, hash)
    }
}

struct Insert<'a, W> {
    partition: &'a mut Partition,
    width: W,
    states: &'a [u64],
    fresh: &'a mut Vec<u64>,
}

impl<W: Width> Job for Insert<'_, W> {
    type Output = ();

    #[inline(always)]
    fn run(self, comparer: impl Comparer) {
        if W::NARROW { self.narrow(comparer) } else { self.wide(comparer) }
    }
}

impl<W: Width> Insert<'_, W> {
    /// Most states are in their home lines already, so each batch is first sieved of those, with no branch or write.
    #[inline(always)]
    fn narrow(self, comparer: impl Comparer) {
        let Self { partition: Partition { block, arena, origin, .. }, width, states, fresh } = self;
        arena.resize(SIEVE * width.words(), 0);
        let (lines, origin, words) = (block.lines_mut(), *origin, width.words());
        let (mut pipeline, doubtful) = (Pipeline::new(width, states, lines), &mut arena[..SIEVE * words]);
        for batch in states.chunks(SIEVE * words) {
            let (view, mut end) = (View { lines, arena: &[], origin }, 0);
            for state in batch.chunks_exact(words) {
                let at = home(pipeline.next(view.lines), view.lines.len());
                let absent = slots(width, comparer, &view.lines[at], view.key(state)) == 0;
                prefetch(view.lines, at + usize::from(absent & (view.lines[at].0[LINE_WORDS - words] != 0)));
                doubtful[end % SIEVE * words..][..words].copy_from_slice(state);
                end += usize::from(absent);
            }
            for state in doubtful[..end * words].chunks_exact(words) {
                let probe = View { lines, arena: &[], origin }.probe(width, comparer, state, hash(state));
                if !probe.present {
                    lines[probe.line].0[probe.word..][..words].copy_from_slice(&probe.key[..words]);
                    fresh.extend_from_slice(state);
                }
            }
        }
    }

    #[inline(always)]
    fn wide(self, comparer: impl Comparer) {
        let Self { partition: Partition { block, arena, origin, .. }, width, states, fresh } = self;
        let (lines, origin) = (block.lines_mut(), *origin);
        let mut pipeline = Pipeline::new(width, states, lines);
        for state in states.chunks_exact(width.words()) {
            let probe = pipeline.probe(View { lines, arena, origin }, comparer, state);
            if !probe.present {
                lines[probe.line].0[probe.word] = probe.key[0];
                arena.extend_from_slice(state);
                fresh.extend_from_slice(state);
            }
        }
    }
}

struct Locate<'a, W, F> {
    partition: &'a Partition,
    width: W,
    states: &'a [u64],
    found: F,
}

impl<W: Width, F: FnMut(usize, &[u64])> Job for Locate<'_, W, F> {
    type Output = ();

    #[inline(always)]
    fn run(mut self, comparer: impl Comparer) {
        let Partition { block, arena, origin, .. } = self.partition;
        let view = View { lines: block.lines(), arena, origin: *origin };
        let per_slot = if W::NARROW { self.width.words() } else { 1 };
        let mut pipeline = Pipeline::new(self.width, self.states, view.lines);
        for state in self.states.chunks_exact(self.width.words()) {
            let probe = pipeline.probe(view, comparer, state);
            if probe.present {
                (self.found)((probe.line * LINE_WORDS + probe.word) / per_slot, state);
            }
        }
    }
}
