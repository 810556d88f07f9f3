//! All the states of a search on one rank, and when they move from hash tables to sorted runs.

use std::ops::Range;

use super::exchange::Crew;
use super::found::Found;
use super::sorted::{Pages, Sorter};
use super::tables::Tables;
use super::{Search, Storage, Width, with_width};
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
        let shards = &mut self.store.tables.0;
        let each = states / shards.len();
        shards.iter_mut().for_each(|shard| shard.partition.expected = each);
    }
}

impl Store {
    pub fn new(initial: &[u64], meter: &Meter) -> Result<Self, Stop> {
        let mut store = Self {
            initial: initial.into(),
            tables: Tables(Vec::new()),
            found: Found { plain: initial.to_vec(), compact: None },
            ends: vec![initial.len()],
            storage: Storage::default(),
            approved: LEAST_BYTES,
        };
        store.repartition(1, meter)?;
        Ok(store)
    }

    pub fn level(&self, ply: usize) -> Range<usize> {
        ply.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[ply]
    }

    /// Changes the states. The tables must then be made again.
    pub fn replace(&mut self, plain: Vec<u64>, ends: Vec<usize>) {
        (self.found, self.ends) = (Found { plain, compact: None }, ends);
    }

    /// Spreads the plain states over `count` new partitions.
    pub fn repartition(&mut self, count: usize, meter: &Meter) -> Result<(), Stop> {
        self.empty_tables(count);
        with_width!(self.initial.len(), |width| self.tables.fill(width, &self.found.plain, meter))
    }

    fn empty_tables(&mut self, count: usize) {
        (self.tables, self.approved) = (Tables::new(&self.initial, count), LEAST_BYTES);
    }

    /// The bytes of the tables and the plain states.
    pub fn held(&self) -> usize {
        self.tables.bytes() + self.found.plain.capacity() * size_of::<u64>()
    }

    /// Whether a test has asked for the plain states to be compressed by now.
    fn is_past_threshold(&self) -> bool {
        self.storage.threshold.is_some_and(|bytes| size_of_val(&self.found.plain[..]) > bytes)
    }

    /// Whether so many more bytes would be too many.
    pub fn lacks(&self, bytes: usize) -> bool {
        match self.storage.threshold {
            Some(threshold) => bytes > threshold,
            None => bytes > LEAST_BYTES && bytes > self.storage.room(),
        }
    }

    /// Sees to it that the tables can take in the last round. The current level has been expanded up to `expanded`.
    pub fn make_room<W: Width>(
        &mut self,
        width: W,
        crew: &Crew,
        expanded: usize,
        meter: &Meter,
    ) -> Result<(), Stop> {
        let (held, growth) = (self.held(), self.tables.growth(width, crew));
        if held + growth <= self.approved && !self.is_past_threshold() {
            return meter.reserve(growth);
        }
        let room = self.storage.room();
        let most = match (&self.found.compact, &self.storage.scratch) {
            // The plain states grow before the next measurement, and some room is needed to compact them.
            (None, _) => (held + room) / 8 * 7,
            // Sorting needs room, and so do the runs unless they are on disk.
            (Some(_), Some(_)) => (held + room) / 2,
            (Some(_), None) => (held + room) / 3,
        };
        if held + growth <= most && !self.is_past_threshold() {
            self.approved = LEAST_BYTES.max(held + growth + held / 16);
        } else if self.found.compact.is_some() && held <= most {
            self.found.flush(crew.len(), meter)?;
            self.tables.clear(crew);
        } else {
            self.compact(crew.len(), expanded, meter)?;
        }
        meter.reserve(self.tables.growth(width, crew))
    }

    /// Frees the tables and compresses every state. The current level has been expanded up to `expanded`.
    pub fn compact(&mut self, threads: usize, expanded: usize, meter: &Meter) -> Result<Pages, Stop> {
        self.empty_tables(self.tables.len());
        if let Some(pages) = self.found.compact.as_ref().map(|compact| compact.pages.clone()) {
            self.found.flush(threads, meter)?;
            self.found.plain = Vec::new();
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
