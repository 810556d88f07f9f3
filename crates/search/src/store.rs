//! All the states of a search on one rank, and when they move from hash tables to sorted runs.

use std::ops::Range;

use super::exchange::Crew;
use super::found::Found;
use super::sorted::{Pages, Sorter};
use super::tables::{MOST_NUMBERED, Tables};
use super::words::Words;
use super::{Search, Storage};
use crate::monitor::{Meter, Stop};

/// Tables of this size are never given up, since that would save little.
const LEAST_BYTES: usize = 4 << 20;

pub struct Store {
    initial: Box<[u64]>,
    pub tables: Tables,
    pub found: Found,
    /// Where each level ends among the words found. The last is the current level.
    pub ends: Vec<usize>,
    pub storage: Storage,
    /// The bytes that the tables and the plain states may reach before the room is measured again.
    approved: usize,
}

impl Search {
    /// Says how many states it is likely to find, so that its tables grow no larger than those need.
    pub fn expect(&mut self, states: usize) {
        let shards = &mut self.store.tables.shards;
        let each = states / (shards.len() * self.exchange.ranks.len());
        shards.iter_mut().for_each(|shard| shard.partition.expected = each);
    }
}

impl Store {
    pub fn new(initial: &[u64], meter: &Meter) -> Result<Self, Stop> {
        let mut store = Self {
            initial: initial.into(),
            tables: Tables::new(initial, 0),
            found: Found { plain: Words::Heap(initial.to_vec()), compact: None },
            ends: vec![initial.len()],
            storage: Storage::default(),
            approved: LEAST_BYTES,
        };
        store.repartition(1, meter)?;
        Ok(store)
    }

    #[inline]
    pub fn level(&self, ply: usize) -> Range<usize> {
        ply.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[ply]
    }

    /// Changes the states. The tables must then be made again.
    pub fn replace(&mut self, plain: Words, ends: Vec<usize>) {
        (self.found, self.ends) = (Found { plain, compact: None }, ends);
    }

    /// Spreads the plain states over `count` new partitions.
    pub fn repartition(&mut self, count: usize, meter: &Meter) -> Result<(), Stop> {
        self.empty_tables(count);
        self.tables.fill(&self.found.plain, meter)
    }

    fn empty_tables(&mut self, count: usize) {
        (self.tables, self.approved) = (Tables::new(&self.initial, count), LEAST_BYTES);
    }

    /// The bytes of the tables and the plain states.
    #[inline]
    pub fn held(&self) -> usize {
        self.tables.bytes() + self.found.plain.bytes()
    }

    /// Whether the plain states must be compressed whatever the room, because their numbers are running out or a test
    /// has asked for it.
    #[inline]
    fn has_too_many(&self) -> bool {
        let (plain, words) = (&self.found.plain[..], self.initial.len() as u64);
        words > 1 && plain.len() as u64 > MOST_NUMBERED / 8 * 7 * words
            || self.storage.threshold.is_some_and(|bytes| size_of_val(plain) > bytes)
    }

    /// Whether so many more bytes would be too many.
    pub fn lacks(&self, bytes: usize) -> bool {
        match self.storage.threshold {
            Some(threshold) => bytes > threshold,
            None => bytes > LEAST_BYTES && bytes > self.storage.room(),
        }
    }

    /// Sees to it that the tables can take in the last round. The current level has been expanded up to `expanded`.
    #[inline]
    pub fn make_room(&mut self, crew: &Crew, expanded: usize, meter: &Meter) -> Result<(), Stop> {
        let growth = self.tables.growth(crew);
        if self.held() + growth <= self.approved && !self.has_too_many() {
            return meter.reserve(growth);
        }
        self.fit_room(crew, expanded, meter)?;
        meter.reserve(self.tables.growth(crew))
    }

    /// Measures the room, and either lets the tables grow or moves their states into sorted runs.
    #[cold]
    fn fit_room(&mut self, crew: &Crew, expanded: usize, meter: &Meter) -> Result<(), Stop> {
        let (held, growth, room) = (self.held(), self.tables.growth(crew), self.storage.room());
        self.found.save_room(room);
        let most = match (&self.found.compact, &self.storage.scratch) {
            // The plain states grow before the next measurement, and some room is needed to compact them.
            (None, _) => (held + room).saturating_sub(((held + room) / 8).max(2 * LEAST_BYTES)),
            // Sorting needs room, and so do the runs unless they are on disk.
            (Some(_), Some(_)) => (held + room) / 2,
            (Some(_), None) => (held + room) / 3,
        };
        if held + growth <= most && !self.has_too_many() {
            self.approved = LEAST_BYTES.max(held + growth + held / 16);
        } else if self.found.compact.is_some() && held <= most + most / 4 {
            self.found.flush_all(crew.len(), meter)?;
            self.tables.clear(crew);
            self.approved = LEAST_BYTES.max(held);
        } else {
            self.compact(crew.len(), expanded, meter)?;
        }
        Ok(())
    }

    /// Frees the tables and compresses every state. The current level has been expanded up to `expanded`.
    pub fn compact(&mut self, threads: usize, expanded: usize, meter: &Meter) -> Result<Pages, Stop> {
        self.empty_tables(self.tables.len());
        if let Some(pages) = self.found.compact.as_ref().map(|compact| compact.pages.clone()) {
            self.found.flush_all(threads, meter)?;
            self.found.plain = Words::default();
            return Ok(pages);
        }
        let sorter = Sorter {
            words: self.initial.len(),
            pages: Pages::new(&self.storage)?,
            threads,
            meter: meter.fork(),
        };
        let (earlier, current) = self.ends.split_at(self.ends.len() - 1);
        self.found.compact(&sorter, earlier.iter().chain([&expanded]).chain(current).copied())?;
        Ok(sorter.pages)
    }
}
