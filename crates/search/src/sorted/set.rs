//! Sorting, merging and filtering runs. Threads share each by taking different spans of states.

use std::hint::select_unpredictable;

use super::cursor::{Cursor, Span, less};
use super::{Pages, Run};
use crate::monitor::{Meter, Stop};
use crate::threads::{each, sort};
use crate::{Width, with_width};

/// A run is merged into the one before it once it has this fraction of its states. With more runs there is less
/// merging, and more looking up.
const MERGE_RATIO: usize = 3;
/// The words that are gathered before they are encoded.
const BUFFER_WORDS: usize = 1 << 11;
/// The fewest states that are worth giving a thread.
const PIECE_STATES: usize = 1 << 12;

/// A set of states: some sorted runs, the longest first.
#[derive(Default)]
pub struct Set(Vec<Run>);

impl Set {
    pub fn add(&mut self, sorter: &Sorter, mut run: Run) -> Result<(), Stop> {
        while let Some(last) = self.0.pop_if(|last| last.len() <= run.len() * MERGE_RATIO) {
            run = sorter.merge(&last, &run)?;
        }
        self.0.extend((run.len() > 0).then_some(run));
        Ok(())
    }

    /// Empties the set, and gives its states as one run.
    pub fn take(&mut self, sorter: &Sorter) -> Result<Run, Stop> {
        let last = self.0.pop().unwrap_or_else(|| sorter.empty());
        self.0.drain(..).try_rfold(last, |run, longer| sorter.merge(&longer, &run))
    }

    pub fn runs(&self) -> &[Run] {
        &self.0
    }
}

/// Which states a filter keeps.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keep {
    /// Those that are in each of the other runs.
    Present,
    /// Those that are in none of them.
    Absent,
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

impl Sorter {
    pub fn empty(&self) -> Run {
        Run::new(self.words, &self.pages)
    }

    /// The run of some states, without repeats. It may reorder them.
    pub fn sort(&self, states: &mut [u64]) -> Result<Run, Stop> {
        match self.words {
            1 => self.sort_items(states, std::slice::from_ref),
            2 => self.sort_items(states.as_chunks_mut::<2>().0, |state| state),
            words => {
                self.meter.reserve(states.len() / words * size_of::<&[u64]>())?;
                self.sort_items(&mut states.chunks_exact(words).collect::<Vec<_>>(), |state| state)
            }
        }
    }

    fn sort_items<T: Ord + Send + Sync>(
        &self,
        items: &mut [T],
        words: impl Fn(&T) -> &[u64] + Sync,
    ) -> Result<Run, Stop> {
        let pieces = self.pieces(items.len());
        sort(pieces > 1, items);
        self.write(pieces, |piece, writer| {
            for at in items.len() * piece / pieces..items.len() * (piece + 1) / pieces {
                if at == 0 || items[at - 1] != items[at] {
                    writer.buffer.extend_from_slice(words(&items[at]));
                    writer.pass(1)?;
                }
            }
            Ok(())
        })
    }

    /// The states of a run that are present in other runs, or absent from them.
    pub fn filter(&self, run: &Run, keep: Keep, others: &[Run]) -> Result<Run, Stop> {
        self.write_spans(run, |span, writer| {
            with_width!(self.words, |width| filter(width, span, run, keep, others, writer))
        })
    }

    /// The states of either run.
    fn merge(&self, a: &Run, b: &Run) -> Result<Run, Stop> {
        self.write_spans(if a.len() < b.len() { b } else { a }, |span, writer| {
            with_width!(self.words, |width| merge(width, span, a, b, writer))
        })
    }

    fn pieces(&self, states: usize) -> usize {
        if self.threads == 1 { 1 } else { (states / PIECE_STATES).clamp(1, 4 * self.threads) }
    }

    /// Writes a run in spans, which divide `guide` evenly.
    fn write_spans(
        &self,
        guide: &Run,
        work: impl Fn(Span, &mut Writer) -> Result<(), Stop> + Sync,
    ) -> Result<Run, Stop> {
        let pieces = self.pieces(guide.len()).min(guide.pages.len()).max(1);
        let edge = |piece| {
            (1..pieces).contains(&piece).then(|| &*guide.pages[guide.pages.len() * piece / pieces].first)
        };
        self.write(pieces, |piece, writer| work(Span { from: edge(piece), to: edge(piece + 1) }, writer))
    }

    /// Writes a run in pieces, all at once.
    fn write(
        &self,
        pieces: usize,
        work: impl Fn(usize, &mut Writer) -> Result<(), Stop> + Sync,
    ) -> Result<Run, Stop> {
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
        let (block, start) = (cursor.peek()?, writer.buffer.len());
        let len = block.len();
        if len == 0 {
            return Ok(());
        }
        writer.buffer.extend_from_slice(block);
        cursor.consume(len);
        for other in &mut others {
            let (states, mut kept) = (&mut writer.buffer[start..], 0);
            for at in (0..states.len()).step_by(words) {
                let is_present = other.contains(&states[at..at + words])?;
                states.copy_within(at..at + words, kept);
                kept += words * usize::from(is_present == (keep == Keep::Present));
            }
            writer.buffer.truncate(start + kept);
        }
        writer.pass(len * (1 + others.len()))?;
    }
}
