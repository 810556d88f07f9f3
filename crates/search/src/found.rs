//! The states that a search has found, level after level, and how they are read. There are no parent links: paths
//! are found again from these.
//!
//! At first they lie in one vector, and the hash tables hold them all. Once memory is short they are compacted into
//! sorted runs. The tables then hold only the latest states, so what they call new is only a candidate, until it has
//! been looked up in the runs.

use std::ops::Range;

use super::Storage;
use super::monitor::{Meter, Stop};
use super::sorted::{BLOCK_STATES, Bloom, Keep, Pages, Run, Set, Sorter};
use super::words::Words;

/// The words that are decoded at a time, for each worker.
const READ_WORDS: usize = 1 << 16;
/// The plain states are compacted in so many pieces.
const PIECES: usize = 16;

#[derive(Default)]
pub struct Found {
    /// Every state, or after compaction the latest candidates.
    pub plain: Words,
    pub compact: Option<Compact>,
}

pub struct Compact {
    words: usize,
    pub pages: Pages,
    levels: Run,
    /// The same states as `levels`, for looking up.
    visited: Set,
    /// A Bloom filter of the visited states, and their number at which it is next asked whether to have one.
    bloom: Option<Bloom>,
    bloom_until: usize,
    candidates: Set,
    /// How many of the plain words are among the candidates already, and stay only because the tables refer to them.
    flushed: usize,
}

impl Compact {
    fn sorter(&self, threads: usize, meter: &Meter) -> Sorter {
        Sorter { words: self.words, pages: self.pages.clone(), threads, meter: meter.fork() }
    }

    /// Compresses the latest candidates.
    fn flush(&mut self, sorter: &Sorter, plain: &mut Words) -> Result<(), Stop> {
        self.candidates.add(sorter, sorter.sort(&mut plain[self.flushed..])?)?;
        // The tables have their own copies of states of one word.
        if self.words == 1 {
            plain.truncate(0);
        }
        self.flushed = plain.len();
        Ok(())
    }

    fn settle(&mut self, sorter: &Sorter, plain: &mut Words, storage: &Storage) -> Result<(), Stop> {
        self.flush(sorter, plain)?;
        let (candidates, visited) = (self.candidates.take(sorter)?, self.levels.len());
        if candidates.len() == 0 {
            return Ok(());
        }
        if visited >= self.bloom_until {
            self.bloom = None;
            // More candidates than this have most blocks decoded anyway.
            if candidates.len() < visited / BLOCK_STATES {
                self.bloom = Bloom::new(sorter, self.visited.runs(), storage.room() / 4)?;
                self.bloom_until = self.bloom.as_ref().map_or(visited + visited / 8, Bloom::capacity);
            }
        }
        let new = sorter.filter(candidates, Keep::Absent(self.bloom.as_ref()), self.visited.runs())?;
        self.levels.copy(&new)?;
        self.visited.add(sorter, new)
    }
}

impl Found {
    /// The words of the states that are known to be distinct.
    #[inline]
    pub fn len(&self) -> usize {
        self.compact.as_ref().map_or(self.plain.len(), |compact| compact.levels.len() * compact.words)
    }

    #[inline]
    pub fn source(&self) -> Source<'_> {
        self.compact.as_ref().map_or(Source::Plain(&self.plain), |compact| Source::Run(&compact.levels))
    }

    /// Compacts the states up to the last of `ends`. Each stays between the same two ends. The rest are candidates.
    pub fn compact(
        &mut self,
        sorter: &Sorter,
        ends: impl DoubleEndedIterator<Item = usize>,
    ) -> Result<(), Stop> {
        let (words, mut ends) = (sorter.words, ends.rev().peekable());
        let (known, most) =
            (ends.peek().copied().unwrap_or(0), (self.plain.len() / words).div_ceil(PIECES) * words);
        let (mut pieces, mut visited, mut candidates) = (Vec::new(), Set::default(), Set::default());
        // The states are given up from the end as they are encoded, so that both forms are never held in full.
        while let end @ 1.. = self.plain.len() {
            let start = end.saturating_sub(most).max(if end > known { known } else { 0 });
            if start < known {
                let mut edges = vec![end];
                edges.extend(std::iter::from_fn(|| ends.next_if(|&edge| edge > start)));
                edges.push(start);
                let mut piece = sorter.empty();
                for pair in edges.windows(2).rev() {
                    piece.copy(&sorter.sort(&mut self.plain[pair[1]..pair[0]])?)?;
                }
                pieces.push(piece);
            }
            let set = if start < known { &mut visited } else { &mut candidates };
            let run = sorter.sort(&mut self.plain[start..])?;
            self.plain.truncate(start);
            self.plain.shrink_to_fit()?;
            set.add(sorter, run)?;
        }
        let mut levels = sorter.empty();
        pieces.into_iter().rev().try_for_each(|piece| levels.append(piece))?;
        let compact = Compact {
            words,
            pages: sorter.pages.clone(),
            levels,
            visited,
            bloom: None,
            bloom_until: 0,
            candidates,
            flushed: 0,
        };
        *self = Self { plain: Words::default(), compact: Some(compact) };
        Ok(())
    }

    /// Compresses the latest candidates, if there are such, and empties the plain states. The tables must then be emptied.
    pub fn flush_all(&mut self, threads: usize, meter: &Meter) -> Result<(), Stop> {
        let Some(compact) = &mut self.compact else { return Ok(()) };
        compact.flush(&compact.sorter(threads, meter), &mut self.plain)?;
        self.plain.truncate(0);
        compact.flushed = 0;
        Ok(())
    }

    /// Keeps the candidates that are new, and drops the others.
    #[inline]
    pub fn settle(&mut self, threads: usize, storage: &Storage, meter: &Meter) -> Result<(), Stop> {
        let Some(compact) = &mut self.compact else { return Ok(()) };
        compact.settle(&compact.sorter(threads, meter), &mut self.plain, storage)
    }

    /// Frees the Bloom filter, which only saves time, if it is large beside the room that is left.
    pub fn save_room(&mut self, room: usize) {
        if let Some(compact) = &mut self.compact {
            compact.bloom.take_if(|bloom| bloom.bytes() > room);
        }
    }
}

/// Some states in a row.
#[derive(Clone, Copy)]
pub enum Source<'a> {
    Plain(&'a [u64]),
    Run(&'a Run),
}

/// A place in a [`Source`]. It does not borrow the source, which may grow or be compacted between two reads.
pub struct Reader {
    words: usize,
    /// The words that have not been consumed.
    pub rest: Range<usize>,
    /// Decoded states, of which the last `unread` words start `rest`.
    buffer: Vec<u64>,
    unread: usize,
    stride: usize,
}

impl Reader {
    #[inline]
    pub fn new(words: usize, range: Range<usize>, workers: usize) -> Self {
        Self {
            words,
            rest: range,
            buffer: Vec::new(),
            unread: 0,
            stride: (READ_WORDS * workers).div_ceil(words),
        }
    }

    /// Some of the next states, or none at the end.
    #[inline]
    pub fn peek<'a>(&'a mut self, source: Source<'a>) -> Result<&'a [u64], Stop> {
        match source {
            Source::Plain(states) => Ok(&states[self.rest.clone()]),
            Source::Run(run) => {
                if self.unread == 0 && !self.rest.is_empty() {
                    let (start, end) = (self.rest.start / self.words, self.rest.end / self.words);
                    run.read(start..end.min(start + self.stride), &mut self.buffer)?;
                    self.unread = self.buffer.len();
                }
                Ok(&self.buffer[self.buffer.len() - self.unread..])
            }
        }
    }

    pub fn consume(&mut self, words: usize) {
        self.rest.start += words;
        self.unread = self.unread.saturating_sub(words);
    }

    /// Gives all the states to `visit`, some at a time.
    pub fn for_each(
        mut self,
        source: Source,
        mut visit: impl FnMut(&[u64]) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        while !self.rest.is_empty() {
            let most = self.stride * self.words;
            let states = self.peek(source)?;
            let len = states.len().min(most);
            visit(&states[..len])?;
            self.consume(len);
        }
        Ok(())
    }
}
