//! Adding many states to a table. Most are present already, so each batch is first sieved of those, with no branch to
//! mispredict and with many reads of memory under way at once. Only the rest are looked up in full.

use std::hint::select_unpredictable;

use super::Partition;
use super::listed::Listed;
use super::probe::{Pipeline, View, find_word, hash, home, key};
use crate::Width;
use crate::block::{Comparer, Job, LINE_WORDS, prefetch};

/// How many states are sieved at a time. A place among them fits a byte.
const SIEVE: usize = 256;
/// Fewer states are quicker one by one.
const LEAST_SIEVED: usize = 8;

pub struct Insert<'a, W> {
    pub partition: &'a mut Partition,
    pub width: W,
    pub states: &'a [u64],
    pub listed: &'a [u64],
    pub fresh: &'a mut Vec<u64>,
}

impl<W: Width> Job for Insert<'_, W> {
    type Output = ();

    #[inline(always)]
    fn run(mut self, comparer: impl Comparer) {
        let words = self.width.words();
        if self.states.len() < LEAST_SIEVED * words {
            self.states.chunks_exact(words).for_each(|state| self.one(comparer, state, hash(state)));
        } else if words == 1 {
            self.single_words(comparer);
        } else {
            self.wide(comparer);
        }
    }
}

impl<W: Width> Insert<'_, W> {
    #[inline(always)]
    fn view(&self) -> View<'_> {
        self.partition.view(Listed { earlier: self.listed, fresh: self.fresh })
    }

    #[inline(always)]
    fn one(&mut self, comparer: impl Comparer, state: &[u64], hash: u64) {
        let probe = self.view().probe(self.width, comparer, state, hash);
        if !probe.present {
            let Partition { block, origin, turn, .. } = self.partition;
            let slot = &mut block.lines_mut()[probe.line].0[probe.word];
            *slot = match self.width.words() {
                1 => state[0] ^ *origin,
                words => key(hash, self.listed.len() / words + turn.offset(self.fresh.len() / words)),
            };
            self.fresh.extend_from_slice(state);
        }
    }

    #[inline(always)]
    fn single_words(self, comparer: impl Comparer) {
        let Self { partition: Partition { block, origin, .. }, width, states, fresh, .. } = self;
        let (lines, origin) = (block.lines_mut(), *origin);
        let (mut pipeline, mut doubtful) = (Pipeline::new(width, states, lines), [0; SIEVE]);
        for batch in states.chunks(SIEVE) {
            let mut end = 0;
            for &state in batch {
                let at = home(pipeline.next(lines), lines.len());
                let absent = comparer.matches(&lines[at], !0, state ^ origin) == 0;
                prefetch(lines, at + usize::from(absent & (lines[at].0[LINE_WORDS - 1] != 0)));
                doubtful[end % SIEVE] = state;
                end += usize::from(absent);
            }
            for &state in &doubtful[..end] {
                let probe = find_word(lines, comparer, state ^ origin, hash(&[state]));
                if !probe.present {
                    lines[probe.line].0[probe.word] = state ^ origin;
                    fresh.push(state);
                }
            }
        }
    }

    #[inline(always)]
    fn wide(mut self, comparer: impl Comparer) {
        let (width, words) = (self.width, self.width.words());
        let mut pipeline = Pipeline::new(width, self.states, self.view().lines);
        // The places in the batch of the states that resemble one in their home line, with its number, and of the others.
        let (mut hashes, mut likely, mut doubtful) = ([0; SIEVE], [(0u8, 0u32); SIEVE], [0u8; SIEVE]);
        for batch in self.states.chunks(SIEVE * words) {
            let (view, mut likelies, mut doubtfuls) = (self.view(), 0, 0);
            let state = |place: u8| &batch[usize::from(place) * words..][..words];
            let line_after = |at: usize| at + usize::from(view.lines[at].0[LINE_WORDS - 1] != 0);
            for (place, hash) in hashes[..batch.len() / words].iter_mut().enumerate() {
                *hash = pipeline.next(view.lines);
                let at = home(*hash, view.lines.len());
                let (is_likely, number) = view.suspect(width, comparer, at, *hash);
                prefetch(view.lines, select_unpredictable(is_likely, at, line_after(at)));
                (likely[likelies % SIEVE], doubtful[doubtfuls % SIEVE]) =
                    ((place as u8, number as u32), place as u8);
                likelies += usize::from(is_likely);
                doubtfuls += usize::from(!is_likely);
            }
            // A state whose home was full may be in the next line.
            for &place in &doubtful[..doubtfuls] {
                let hash = hashes[usize::from(place)];
                let at = line_after(home(hash, view.lines.len())).min(view.lines.len() - 1);
                view.suspect(width, comparer, at, hash);
            }
            for &(place, number) in &likely[..likelies] {
                if !view.holds(width, number as usize, state(place)) {
                    doubtful[doubtfuls] = place;
                    doubtfuls += 1;
                }
            }
            for &place in &doubtful[..doubtfuls] {
                self.one(comparer, state(place), hashes[usize::from(place)]);
            }
        }
    }
}
