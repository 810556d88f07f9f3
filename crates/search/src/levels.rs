//! The breadth-first search itself. Its caller drives it a level at a time, and extends the space in between.

use std::ops::Range;

use super::exchange::{Exchange, Repeats, Tally, append, owner};
use super::partition::Partition;
use super::{Space, Width, with_width};
use crate::monitor::{Meter, Progress, Stop};

/// A search keeps one partition until it has this many states, since a narrow level is not worth sorting.
const SPLIT_STATES: usize = 1 << 14;
const SLICE_STATES: usize = 32;

/// A partition, and what its owner has to hand back from a round.
#[repr(align(128))]
pub struct Shard {
    pub partition: Partition,
    fresh: Vec<u64>,
    outcome: Result<(), Stop>,
}

impl Shard {
    fn new(initial: &[u64], peers: usize) -> Self {
        Self { partition: Partition::new(initial, peers), fresh: Vec::new(), outcome: Ok(()) }
    }

    /// Takes in some states. A round is usually short, but one state can have millions of successors.
    #[inline]
    fn insert<W: Width>(&mut self, width: W, states: &[u64], meter: &Meter) -> Result<(), Stop> {
        for (index, some) in states.chunks(width.words() << 15).enumerate() {
            if index > 0 {
                meter.fork().charge(4 * some.len())?;
                reserve(width, std::slice::from_ref(self), 1, |_| some.len(), meter)?;
            }
            self.partition.insert(width, some, &mut self.fresh)?;
        }
        Ok(())
    }
}

/// A search in progress.
pub struct Search {
    pub(crate) words: usize,
    pub(crate) shards: Vec<Shard>,
    pub(crate) exchange: Exchange,
    /// Every state found, level after level. There are no parent links: paths are found again from these.
    pub(crate) found: Vec<u64>,
    /// Where each level ends in `found`. The last is the current level.
    pub ends: Vec<usize>,
    tally: Tally,
    pub(crate) meter: Meter,
}

impl Search {
    /// A search whose current level is `initial` alone.
    pub fn new(initial: &[u64], threads: usize, meter: Meter) -> Result<Self, Stop> {
        let mut search = Self {
            words: initial.len(),
            shards: Vec::new(),
            exchange: Exchange::new(threads, &meter),
            found: initial.to_vec(),
            ends: vec![initial.len()],
            tally: Tally::default(),
            meter,
        };
        with_width!(search.words, |width| search.repartition(width, 1))?;
        Ok(search)
    }

    /// The number of the current level, from 0.
    pub fn ply(&self) -> usize {
        self.ends.len() - 1
    }

    /// The number of states up to and including the current level.
    pub fn states(&self) -> u64 {
        (self.level(self.ply()).end / self.words) as u64
    }

    /// The states of the current level, end to end.
    pub fn current(&self) -> &[u64] {
        &self.found[self.level(self.ply())]
    }

    /// The number of transitions followed.
    pub fn transitions(&self) -> u64 {
        self.tally.transitions
    }

    /// The number of states in the current level.
    pub fn frontier(&self) -> u64 {
        (self.level(self.ply()).len() / self.words) as u64
    }

    /// Expands the current level, or only some states from [`Self::take_pending`] once the space has been extended.
    pub fn expand(&mut self, space: &impl Space, only: Option<&[u64]>) -> Result<(), Stop> {
        with_width!(self.words, |width| self.absorb(width, space, only))
    }

    /// Takes the states that the space could not expand, ascending and end to end.
    pub fn take_pending(&mut self) -> Vec<u64> {
        sorted(self.words, std::mem::take(&mut self.tally.pending), usize::MAX)
    }

    /// Takes the least `most` of the bad states of the current level, end to end.
    pub fn take_bad(&mut self, most: usize) -> Vec<u64> {
        sorted(self.words, std::mem::take(&mut self.tally.bad), most)
    }

    /// Moves on to the next level, if it has any states.
    pub fn advance(&mut self) -> bool {
        let more = self.found.len() > self.level(self.ply()).end;
        if more {
            self.ends.push(self.found.len());
        }
        more
    }

    /// Where a level lies in `found`.
    pub fn level(&self, ply: usize) -> Range<usize> {
        ply.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[ply]
    }

    /// How far the search has got.
    pub fn progress(&self) -> Progress<'static> {
        let states = (self.found.len() / self.words) as u64;
        Progress::Searching { ply: self.ply() as u64, states, transitions: self.tally.transitions }
    }

    /// Spreads the states found over `count` new partitions.
    fn repartition<W: Width>(&mut self, width: W, count: usize) -> Result<(), Stop> {
        self.meter.reserve(size_of_val(&self.found[..]))?;
        let mut sorted = vec![Vec::new(); count];
        for state in self.found.chunks_exact(width.words()) {
            sorted[owner(state, count)].extend_from_slice(state);
        }
        self.shards = (0..count).map(|_| Shard::new(&self.found[..self.words], count)).collect();
        for (shard, states) in self.shards.iter_mut().zip(sorted) {
            shard.insert(width, &states, &self.meter)?;
            shard.fresh.clear();
        }
        Ok(())
    }

    /// Adds the successors of `given`, or else of the current level, to the next level.
    fn absorb<W: Width>(&mut self, width: W, space: &impl Space, given: Option<&[u64]>) -> Result<(), Stop> {
        let mut rest = given.map_or(self.level(self.ply()), |states| 0..states.len());
        if self.shards.len() == 1
            && rest.len() > 64 * self.words
            && self.found.len() > SPLIT_STATES * self.words
        {
            self.repartition(width, (self.exchange.threads() * 4).next_power_of_two().clamp(16, 1024))?;
        }
        let (words, ply) = (self.words, self.ply() as u64);
        let Self { shards, exchange, found, tally, meter, .. } = self;
        exchange.share(rest.len() / words, |mut crew| {
            while !rest.is_empty() {
                rest.start += crew.expand(
                    width,
                    space,
                    &given.unwrap_or(found)[rest.clone()],
                    shards.len(),
                    Repeats::MayDrop,
                );
                let work = crew.collect(tally)?;
                if meter.count(work) {
                    let states = (found.len() / words) as u64;
                    meter.check(Progress::Searching { ply, states, transitions: tally.transitions })?;
                    reserve(
                        width,
                        shards,
                        crew.len(),
                        |index| crew.inbox(index).map(<[u64]>::len).sum(),
                        meter,
                    )?;
                }
                crew.each(shards, |index, shard| {
                    shard.outcome =
                        crew.inbox(index).try_for_each(|states| shard.insert(width, states, meter));
                });
                shards.iter().try_for_each(|shard| shard.outcome.clone())?;
                gather(words, shards, found)?;
            }
            Ok(())
        })
    }
}

/// Moves the partitions' new states to `found`, a slice of each in turn. That keeps them roughly in the order in which
/// they were made, so that neighbours are expanded together.
fn gather(words: usize, shards: &mut [Shard], found: &mut Vec<u64>) -> Result<(), Stop> {
    let slices = (shards[0].fresh.len() / words / SLICE_STATES).max(1);
    for slice in 0..slices {
        for Shard { fresh, .. } in shards.iter() {
            let edge = |slice| fresh.len() / words * slice / slices * words;
            append(found, &fresh[edge(slice)..edge(slice + 1)])?;
        }
    }
    shards.iter_mut().for_each(|shard| shard.fresh.clear());
    Ok(())
}

/// Asks for the memory that the partitions may grow by. Each frees its old table, but not before it has the new.
fn reserve<W: Width>(
    width: W,
    shards: &[Shard],
    workers: usize,
    incoming_words: impl Fn(usize) -> usize,
    meter: &Meter,
) -> Result<(), Stop> {
    let is_growing = |&(index, shard): &(usize, &Shard)| {
        shard.partition.is_nearly_full(width, incoming_words(index) / width.words())
    };
    let growing =
        shards.iter().enumerate().filter(is_growing).map(|(_, shard)| shard.partition.growth(width));
    let bytes =
        growing.enumerate().map(|(index, (old, new))| if index < workers { new } else { new - old }).sum();
    meter.reserve(bytes)
}

/// The least `most` of some states, ascending.
pub fn sorted(words: usize, states: Vec<u64>, most: usize) -> Vec<u64> {
    if states.len() <= words && most > 0 {
        return states;
    }
    let mut each: Vec<_> = states.chunks_exact(words).collect();
    if most < each.len() {
        each.select_nth_unstable(most);
        each.truncate(most);
    }
    each.sort_unstable();
    each.concat()
}
