//! The states that a search has found, level after level, and how they are read. There are no parent links: paths
//! are found again from these.
//!
//! At first they lie in one vector, and the hash tables hold them all. Once memory is short they are compacted into
//! sorted runs. The tables then hold only the latest states, so what they call new is only a candidate, until it has
//! been looked up in the runs.

use std::ops::Range;

use super::monitor::{Meter, Stop};
use super::sorted::{Keep, Pages, Run, Set, Sorter};

/// The words that are decoded at a time, for each worker.
const READ_WORDS: usize = 1 << 16;

#[derive(Default)]
pub struct Found {
    /// Every state, or after compaction the latest candidates.
    pub plain: Vec<u64>,
    pub compact: Option<Compact>,
}

pub struct Compact {
    words: usize,
    pub pages: Pages,
    levels: Run,
    /// The same states as `levels`, for looking up.
    visited: Set,
    candidates: Set,
}

impl Compact {
    fn sorter(&self, threads: usize, meter: &Meter) -> Sorter {
        Sorter { words: self.words, pages: self.pages.clone(), threads, meter: meter.fork() }
    }
}

impl Found {
    /// The words of the states that are known to be distinct.
    pub fn len(&self) -> usize {
        self.compact.as_ref().map_or(self.plain.len(), |compact| compact.levels.len() * compact.words)
    }

    pub fn source(&self) -> Source<'_> {
        self.compact.as_ref().map_or(Source::Plain(&self.plain), |compact| Source::Run(&compact.levels))
    }

    /// Compacts the states up to the last of `ends`. Each stays between the same two ends. The rest are candidates.
    pub fn compact(&mut self, sorter: &Sorter, ends: impl Iterator<Item = usize>) -> Result<(), Stop> {
        let (mut levels, mut visited, mut start) = (sorter.empty(), Set::default(), 0);
        for end in ends {
            let run = sorter.sort(&mut self.plain[start..end])?;
            levels.copy(&run)?;
            start = end;
        }
        // The states are given up from the end as they are encoded, so that both forms are never held in full.
        let (mut candidates, piece) = (Set::default(), (start / sorter.words).div_ceil(4) * sorter.words);
        candidates.add(sorter, sorter.sort(&mut self.plain[start..])?)?;
        while start > 0 {
            self.plain.truncate(start);
            self.plain.shrink_to_fit();
            start = start.saturating_sub(piece);
            visited.add(sorter, sorter.sort(&mut self.plain[start..])?)?;
        }
        let compact =
            Compact { words: sorter.words, pages: sorter.pages.clone(), levels, visited, candidates };
        *self = Self { plain: Vec::new(), compact: Some(compact) };
        Ok(())
    }

    /// Compresses the latest candidates, if there are such.
    pub fn flush(&mut self, threads: usize, meter: &Meter) -> Result<(), Stop> {
        let Some(compact) = &mut self.compact else { return Ok(()) };
        let sorter = &compact.sorter(threads, meter);
        compact.candidates.add(sorter, sorter.sort(&mut self.plain)?)?;
        self.plain.clear();
        Ok(())
    }

    /// Keeps the candidates that are new, and drops the others.
    pub fn settle(&mut self, threads: usize, meter: &Meter) -> Result<(), Stop> {
        self.flush(threads, meter)?;
        let Some(compact) = &mut self.compact else { return Ok(()) };
        let sorter = &compact.sorter(threads, meter);
        let new = sorter.filter(&compact.candidates.take(sorter)?, Keep::Absent, compact.visited.runs())?;
        compact.levels.copy(&new)?;
        compact.visited.add(sorter, new)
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
