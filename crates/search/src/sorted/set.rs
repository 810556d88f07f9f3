//! Sorting, merging and filtering runs. Threads share each by taking different spans of states.

use std::hint::select_unpredictable;

use super::codec::take_lowest;
use super::cursor::{Cursor, Span};
use super::order::{Entry, order, sort};
use super::{Bloom, Pages, Run};
use crate::block::prefetch;
use crate::monitor::{Meter, Stop};
use crate::threads::each;
use crate::width::{Width, less, same, with_exact_width};

/// A run is merged into the one before it once it has this fraction of its states. With more runs there is less
/// merging, and more looking up.
const MERGE_RATIO: usize = 3;
/// The words that are gathered before they are encoded.
const BUFFER_WORDS: usize = 1 << 11;
/// The fewest states that are worth giving a thread.
const PIECE_STATES: usize = 1 << 10;
/// How many states ahead of its turn a wide state is fetched.
const LOOKAHEAD: usize = 32;
/// Long runs are merged or filtered in so many stages, and what has been read is freed after each.
const STAGES: usize = 16;
/// The fewest pages in a stage, for each thread.
const STAGE_PAGES: usize = 64;

/// A set of states: some sorted runs, the longest first.
#[derive(Default)]
pub struct Set(Vec<Run>);

impl Set {
    pub fn add(&mut self, sorter: &Sorter, mut run: Run) -> Result<(), Stop> {
        while let Some(last) = self.0.pop_if(|last| last.len() <= run.len() * MERGE_RATIO) {
            run = sorter.merge(last, run)?;
        }
        self.0.extend((run.len() > 0).then_some(run));
        Ok(())
    }

    /// Empties the set, and gives its states as one run.
    pub fn take(&mut self, sorter: &Sorter) -> Result<Run, Stop> {
        let last = self.0.pop().unwrap_or_else(|| sorter.empty());
        self.0.drain(..).try_rfold(last, |run, longer| sorter.merge(longer, run))
    }

    pub fn runs(&self) -> &[Run] {
        &self.0
    }
}

/// Which states a filter keeps.
#[derive(Clone, Copy)]
pub enum Keep<'a> {
    /// Those that are in one of the other runs.
    Present,
    /// Those that are in none of them. If there is a Bloom filter of those runs, these states are added to it.
    Absent(Option<&'a Bloom>),
}

/// What work on runs needs.
pub struct Sorter {
    pub words: usize,
    pub pages: Pages,
    /// The threads that are at hand.
    pub threads: usize,
    pub meter: Meter,
}

/// A run that is being written.
struct Writer {
    run: Run,
    buffer: Vec<u64>,
    meter: Meter,
}

impl Writer {
    /// Encodes the buffer if it is full, and charges for so many words having been handled.
    #[inline]
    fn pass(&mut self, words: usize) -> Result<(), Stop> {
        if self.buffer.len() >= BUFFER_WORDS {
            self.run.drain(&mut self.buffer)?;
        }
        self.meter.charge(words)
    }
}

/// Writes the piece of a run that has some number.
type Piece<'a> = &'a (dyn Fn(usize, &mut Writer) -> Result<(), Stop> + Sync);

impl Sorter {
    pub fn empty(&self) -> Run {
        Run::new(self.words, &self.pages)
    }

    /// The run of some states, without repeats. It reorders states of one word, and leaves wider ones in place.
    pub fn sort(&self, states: &mut [u64]) -> Result<Run, Stop> {
        if self.words == 1 {
            sort(self.threads, states, |&state| state);
            return self.write_sorted(states.len(), |at| std::slice::from_ref(&states[at]));
        }
        self.meter.reserve(states.len() / self.words * size_of::<Entry>())?;
        let entries = order(self.threads, self.words, states);
        with_exact_width!(self.words, |width| {
            self.write_sorted(entries.len(), |at| {
                prefetch(states, entries.get(at + LOOKAHEAD).map_or(0, |entry| entry.start));
                &states[entries[at].start..][..width.words()]
            })
        })
    }

    fn write_sorted<'a>(&self, len: usize, state: impl Fn(usize) -> &'a [u64] + Sync) -> Result<Run, Stop> {
        let pieces = self.pieces(len);
        self.write(pieces, &|piece, writer| {
            let range = len * piece / pieces..len * (piece + 1) / pieces;
            let mut last = range.start.checked_sub(1).map(&state);
            for state in range.map(&state) {
                if last.replace(state).is_none_or(|last| !same(last, state)) {
                    writer.buffer.extend_from_slice(state);
                    writer.pass(1)?;
                }
            }
            Ok(())
        })
    }

    /// The states of a run that are present in other runs, or absent from them.
    pub fn filter(&self, run: Run, keep: Keep, others: &[Run]) -> Result<Run, Stop> {
        self.write_spans([run], |[run], span, writer| {
            with_exact_width!(self.words, |width| filter(width, span, run, keep, others, writer))
        })
    }

    /// The states of either run.
    fn merge(&self, a: Run, b: Run) -> Result<Run, Stop> {
        self.write_spans(if a.len() < b.len() { [b, a] } else { [a, b] }, |[a, b], span, writer| {
            with_exact_width!(self.words, |width| merge(width, span, a, b, writer))
        })
    }

    /// How many pieces the work on so many states is divided into.
    pub(super) fn pieces(&self, states: usize) -> usize {
        if self.threads == 1 { 1 } else { (states / PIECE_STATES).clamp(1, 4 * self.threads) }
    }

    /// Writes a run from some others, in spans that divide the first of them evenly. They are freed on the way, so little
    /// more room is needed than they had.
    fn write_spans<const N: usize>(
        &self,
        mut runs: [Run; N],
        work: impl Fn(&[Run; N], Span, &mut Writer) -> Result<(), Stop> + Sync,
    ) -> Result<Run, Stop> {
        let stage_pages = (runs[0].pages.len() / STAGES).max(STAGE_PAGES * self.threads);
        let (mut whole, mut from) = (self.empty(), None::<Box<[u64]>>);
        loop {
            let guide = &runs[0].pages;
            let pages = guide.len().min(stage_pages);
            let pieces = self.pieces(runs[0].len()).min(pages).max(1);
            let edge = |piece| match piece {
                0 => from.as_deref(),
                _ => guide.get(pages * piece / pieces).map(|page| &*page.first),
            };
            let span = |piece| Span { from: edge(piece), to: edge(piece + 1) };
            whole.append(self.write(pieces, &|piece, writer| work(&runs, span(piece), writer))?)?;
            let Some(to) = edge(pieces).map(Box::from) else { return Ok(whole) };
            runs.iter_mut().for_each(|run| run.free_before(&to));
            from = Some(to);
        }
    }

    /// Writes a run in pieces, all at once.
    fn write(&self, pieces: usize, work: Piece) -> Result<Run, Stop> {
        let mut written: Vec<_> = (0..pieces).map(|_| Ok(self.empty())).collect();
        each(pieces > 1, &mut written, |piece, written| {
            let mut writer = Writer { run: self.empty(), buffer: Vec::new(), meter: self.meter.fork() };
            let done = work(piece, &mut writer).and_then(|()| writer.run.extend(&writer.buffer));
            *written = done.map(|()| writer.run);
        });
        written.into_iter().try_fold(self.empty(), |mut whole, piece| whole.append(piece?).map(|()| whole))
    }
}

fn merge<W: Width>(width: W, span: Span, a: &Run, b: &Run, writer: &mut Writer) -> Result<(), Stop> {
    let (mut a, mut b, words) = (Cursor::new(width, a, span)?, Cursor::new(width, b, span)?, width.words());
    loop {
        let (left, right, mut from_left, mut from_right) = (a.peek()?, b.peek()?, 0, 0);
        if left.is_empty() && right.is_empty() {
            return Ok(());
        }
        if left.is_empty() || right.is_empty() {
            writer.buffer.extend(left.iter().chain(right));
            (from_left, from_right) = (left.len(), right.len());
        }
        while from_left < left.len() && from_right < right.len() {
            let (x, y) = (&left[from_left..][..words], &right[from_right..][..words]);
            let (x_is_less, y_is_less) = (less(width, x, y), less(width, y, x));
            writer.buffer.extend_from_slice(select_unpredictable(x_is_less, x, y));
            from_left += words * usize::from(!y_is_less);
            from_right += words * usize::from(!x_is_less);
        }
        a.consume(from_left);
        b.consume(from_right);
        writer.pass(from_left + from_right)?;
    }
}

fn filter<W: Width>(
    width: W,
    span: Span,
    run: &Run,
    keep: Keep,
    others: &[Run],
    writer: &mut Writer,
) -> Result<(), Stop> {
    // The latest states are the likeliest to be met again, so their run is tried first.
    let others = others.iter().rev().map(|other| Cursor::new(width, other, span));
    let mut others = others.collect::<Result<Vec<_>, _>>()?;
    let (mut cursor, words) = (Cursor::new(width, run, span)?, width.words());
    loop {
        let block = cursor.peek()?;
        let (len, state) = (block.len(), |index: usize| &block[index * words..][..words]);
        if len == 0 {
            return Ok(());
        }
        // These have a bit for each state of the block.
        let (all, mut present) = (u64::MAX >> (64 - len / words), 0);
        let possible = if let Keep::Absent(Some(bloom)) = keep { bloom.add(width, block) } else { all };
        for other in &mut others {
            let mut open = possible & !present;
            while open != 0 {
                let index = take_lowest(&mut open);
                present |= u64::from(other.contains(state(index))?) << index;
            }
        }
        let mut kept = if let Keep::Present = keep { present } else { all & !present };
        while kept != 0 {
            writer.buffer.extend_from_slice(state(take_lowest(&mut kept)));
        }
        cursor.consume(len);
        writer.pass(len * (1 + others.len()))?;
    }
}
