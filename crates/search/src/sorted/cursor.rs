//! Reading a sorted run forwards. Pages and blocks that hold nothing of interest are passed over without decoding.

use std::borrow::Cow;
use std::hint::select_unpredictable;

use super::codec::Encoded;
use super::run::{Page, Run};
use crate::Width;
use crate::monitor::Stop;
use crate::width::less;

/// The states from one, if it is given, up to but not including another.
#[derive(Clone, Copy)]
pub struct Span<'a> {
    pub from: Option<&'a [u64]>,
    pub to: Option<&'a [u64]>,
}

pub struct Cursor<'a, W> {
    width: W,
    run: &'a Run,
    to: Option<&'a [u64]>,
    next_page: usize,
    /// The current page, and where its next block starts.
    bytes: Cow<'a, [u8]>,
    next_block: usize,
    /// The states of the current block, and how many of its words have been consumed.
    block: Vec<u64>,
    consumed: usize,
}

impl<'a, W: Width> Cursor<'a, W> {
    /// A cursor at the first state of a span.
    pub fn new(width: W, run: &'a Run, span: Span<'a>) -> Result<Self, Stop> {
        let (bytes, block) = Default::default();
        let mut cursor =
            Self { width, run, to: span.to, next_page: 0, bytes, next_block: 0, block, consumed: 0 };
        if let Some(from) = span.from {
            cursor.seek(from)?;
            cursor.consumed = cursor.words_before(from);
        }
        Ok(cursor)
    }

    /// Some of the next states, or none at the end of the span.
    pub fn peek(&mut self) -> Result<&[u64], Stop> {
        if self.consumed == self.block.len() {
            if self.next_block == self.bytes.len() && self.next_page < self.run.pages.len() {
                self.open(self.next_page)?;
            }
            if self.next_block < self.bytes.len() {
                self.decode(self.next_block);
            }
        }
        let last = self.block.rchunks_exact(self.width.words()).next();
        let to = self.to.filter(|to| last.is_some_and(|last| !less(self.width, last, to)));
        let end = to.map_or(self.block.len(), |to| self.words_before(to));
        Ok(&self.block[self.consumed..end])
    }

    pub fn consume(&mut self, words: usize) {
        self.consumed += words;
    }

    /// Whether the run has a state. The states that are asked about must ascend.
    #[inline(always)]
    pub fn contains(&mut self, state: &[u64]) -> Result<bool, Stop> {
        let words = self.width.words();
        if self.block.is_empty() || less(self.width, &self.block[self.block.len() - words..], state) {
            self.seek(state)?;
        }
        let at = self.words_before(state);
        Ok(self.block.get(at..at + words).is_some_and(|other| !less(self.width, state, other)))
    }

    /// The words of the current block that belong to states before this one.
    #[inline(always)]
    fn words_before(&self, state: &[u64]) -> usize {
        let (words, block) = (self.width.words(), &self.block[..]);
        let (mut base, mut size) = (0, block.len() / words);
        while size > 1 {
            let middle = base + size / 2 * words;
            base = select_unpredictable(less(self.width, &block[middle..], state), middle, base);
            size -= size / 2;
        }
        base + words * usize::from(size == 1 && less(self.width, &block[base..], state))
    }

    /// Moves on to the last block that starts at or before a state, if that is a later one.
    fn seek(&mut self, state: &[u64]) -> Result<(), Stop> {
        let (width, later) = (self.width, &self.run.pages[self.next_page..]);
        let is_reached = |page: &Page| !less(width, state, &page.first);
        if later.first().is_some_and(is_reached) {
            // The page is usually near, so the search for it starts with short steps.
            let mut end = 1;
            while later.get(end).is_some_and(is_reached) {
                end *= 2;
            }
            self.open(self.next_page + later[..end.min(later.len())].partition_point(is_reached) - 1)?;
        }
        let (mut at, mut chosen) = (self.next_block, None);
        while at < self.bytes.len()
            && Encoded(&self.bytes[at..]).first(width.words()).le(state.iter().copied())
        {
            chosen = Some(at);
            at += Encoded(&self.bytes[at..]).len();
        }
        if let Some(at) = chosen {
            self.decode(at);
        }
        Ok(())
    }

    fn open(&mut self, page: usize) -> Result<(), Stop> {
        (self.bytes, self.next_block, self.next_page) = (self.run.pages[page].body.read()?, 0, page + 1);
        Ok(())
    }

    fn decode(&mut self, at: usize) {
        let encoded = Encoded(&self.bytes[at..]);
        self.block.clear();
        encoded.decode(self.width, &mut self.block);
        (self.next_block, self.consumed) = (at + encoded.len(), 0);
    }
}
