//! A sequence of compressed states, which grows only at its end.

use std::ops::Range;

use super::codec::{BLOCK_STATES, Encoded, encode};
use super::page::{Body, Pages};
use crate::Any;
use crate::monitor::Stop;

/// Some blocks, end to end.
pub(super) struct Page {
    pub first: Box<[u64]>,
    /// The number of states in the pages before it.
    before: usize,
    pub body: Body,
}

/// A sequence of compressed states.
pub struct Run {
    words: usize,
    len: usize,
    pub(super) pages: Vec<Page>,
    home: Pages,
}

impl Run {
    pub fn new(words: usize, home: &Pages) -> Self {
        Self { words, len: 0, pages: Vec::new(), home: home.clone() }
    }

    /// The number of states.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Appends the states in `buffer` that make up whole blocks, and leaves the others there.
    pub(super) fn drain(&mut self, buffer: &mut Vec<u64>) -> Result<(), Stop> {
        let whole = buffer.len() - buffer.len() % (BLOCK_STATES * self.words);
        self.extend(&buffer[..whole])?;
        buffer.drain(..whole);
        Ok(())
    }

    pub(super) fn extend(&mut self, states: &[u64]) -> Result<(), Stop> {
        let mut bytes = Vec::new();
        for block in states.chunks(BLOCK_STATES * self.words) {
            bytes.clear();
            encode(self.words, block, &mut bytes);
            self.push(&bytes, block.len() / self.words)?;
        }
        Ok(())
    }

    /// Appends blocks that hold so many states.
    fn push(&mut self, blocks: &[u8], states: usize) -> Result<(), Stop> {
        match self.pages.last_mut() {
            Some(Page { body: Body::Memory(bytes), .. }) if bytes.len() + blocks.len() <= self.home.bytes => {
                bytes.extend_from_slice(blocks);
            }
            _ => {
                self.close()?;
                let mut bytes = Vec::with_capacity(self.home.bytes);
                bytes.extend_from_slice(blocks);
                let first = Encoded(blocks).first(self.words).collect();
                self.pages.push(Page { first, before: self.len, body: Body::Memory(bytes) });
            }
        }
        self.len += states;
        Ok(())
    }

    fn close(&mut self) -> Result<(), Stop> {
        self.pages.last_mut().map_or(Ok(()), |page| self.home.close(&mut page.body))
    }

    /// Appends another run by taking its pages.
    pub fn append(&mut self, other: Self) -> Result<(), Stop> {
        self.close()?;
        self.pages
            .extend(other.pages.into_iter().map(|page| Page { before: self.len + page.before, ..page }));
        self.len += other.len;
        Ok(())
    }

    /// Frees the pages of a sorted run that lie wholly before a state. Only cursors can read it after that.
    pub(super) fn free_before(&mut self, state: &[u64]) {
        self.pages.drain(..self.pages.partition_point(|page| *page.first <= *state).saturating_sub(1));
    }

    /// Appends a copy of another run.
    pub fn copy(&mut self, other: &Self) -> Result<(), Stop> {
        for (index, page) in other.pages.iter().enumerate() {
            let end = other.pages.get(index + 1).map_or(other.len, |next| next.before);
            self.push(&page.body.read()?, end - page.before)?;
        }
        Ok(())
    }

    /// Replaces `out` by the states whose numbers are in a range.
    pub fn read(&self, range: Range<usize>, out: &mut Vec<u64>) -> Result<(), Stop> {
        out.clear();
        let first = self.pages.partition_point(|page| page.before <= range.start).saturating_sub(1);
        for page in self.pages[first..].iter().take_while(|page| page.before < range.end) {
            let (bytes, mut at, mut number) = (page.body.read()?, 0, page.before);
            while at < bytes.len() && number < range.end {
                let block = Encoded(&bytes[at..]);
                if number + block.states() > range.start {
                    block.decode(Any(self.words), out);
                    out.drain(..range.start.saturating_sub(number) * self.words);
                }
                (at, number) = (at + block.len(), number + block.states());
            }
        }
        out.truncate(range.len() * self.words);
        Ok(())
    }
}
