//! The hash tables of a search, one for each partition.

use super::exchange::Crew;
use super::hash;
use super::outboxes::owner;
use super::partition::{Partition, SLICE_STATES, Turn};
use super::words::Words;
use crate::monitor::{Meter, Stop};

/// The most states of more than one word that the tables can number.
pub const MOST_NUMBERED: u64 = u32::MAX as u64;

/// A partition, and what its owner has to hand back from a round.
#[repr(align(128))]
pub struct Shard {
    pub partition: Partition,
    fresh: Vec<u64>,
    outcome: Result<(), Stop>,
}

impl Shard {
    /// Takes in some states. A round is usually short, but one state can have millions of successors.
    #[inline]
    fn insert(&mut self, words: usize, states: &[u64], listed: &[u64], meter: &Meter) -> Result<(), Stop> {
        for (index, some) in states.chunks(words << 15).enumerate() {
            if index > 0 {
                meter.fork().charge(4 * some.len())?;
                meter.reserve(growth(std::slice::from_ref(self), 1, |_| some.len()))?;
            }
            self.partition.insert(some, listed, &mut self.fresh)?;
        }
        Ok(())
    }
}

/// The tables go with a list of states. Those of more than one word are stored only there, and must keep their places.
pub struct Tables {
    pub shards: Vec<Shard>,
    words: usize,
}

impl Tables {
    /// So many empty partitions, a power of two. They may take `member` to be present already.
    pub fn new(member: &[u64], count: usize) -> Self {
        let shard = |own| {
            let partition = Partition::new(member, Turn { own, peers: count });
            Shard { partition, fresh: Vec::new(), outcome: Ok(()) }
        };
        Self { shards: (0..count).map(shard).collect(), words: member.len() }
    }

    /// The number of partitions.
    #[inline]
    pub fn len(&self) -> usize {
        self.shards.len()
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        self.shards.iter().map(|shard| shard.partition.bytes()).sum()
    }

    /// Forgets every state, and keeps the memory.
    pub fn clear(&mut self, crew: &Crew) {
        crew.each(&mut self.shards, |_, shard| shard.partition.clear());
    }

    /// Fills empty tables with a list of distinct states.
    pub fn fill(&mut self, listed: &[u64], meter: &Meter) -> Result<(), Stop> {
        let (words, count, mut meter) = (self.words, self.len(), meter.fork());
        self.check_numbers(|| listed.len())?;
        for (index, some) in listed.chunks(words << 16).enumerate() {
            meter.charge(2 * some.len())?;
            meter.reserve(growth(&self.shards, 1, |_| 2 * some.len() / count))?;
            for (number, state) in (index << 16..).zip(some.chunks_exact(words)) {
                self.shards[owner(hash(state), count)].partition.add(state, number)?;
            }
        }
        Ok(())
    }

    /// The bytes that they may grow by when they take in the last round.
    #[inline]
    pub fn growth(&self, crew: &Crew) -> usize {
        growth(&self.shards, crew.len(), |index| crew.inbox_words(index))
    }

    /// Takes in the successors of the last round, and appends those that are new to the list.
    #[inline]
    pub fn absorb(&mut self, crew: &Crew, listed: &mut Words, meter: &Meter) -> Result<(), Stop> {
        let words = self.words;
        self.check_numbers(|| {
            let most = (0..self.len()).map(|index| crew.inbox_words(index)).max().unwrap_or(0);
            listed.len() + (most + SLICE_STATES * words) * self.len()
        })?;
        let [only] = &mut self.shards[..] else { return self.absorb_in_all(crew, listed, meter) };
        crew.inbox(0).try_for_each(|states| only.insert(words, states, listed, meter))?;
        listed.append(&only.fresh)?;
        only.fresh.clear();
        Ok(())
    }

    fn absorb_in_all(&mut self, crew: &Crew, listed: &mut Words, meter: &Meter) -> Result<(), Stop> {
        let (shards, words) = (&mut self.shards, self.words);
        crew.each(shards, |index, shard| {
            shard.outcome =
                crew.inbox(index).try_for_each(|states| shard.insert(words, states, listed, meter));
        });
        shards.iter().try_for_each(|shard| shard.outcome.clone())?;
        let (earlier, slice) = (listed.len() / words, SLICE_STATES * words);
        let slices = shards.iter().map(|shard| shard.fresh.len() / slice).min().unwrap_or(0);
        for start in (0..slices * slice).step_by(slice) {
            shards.iter().try_for_each(|shard| listed.append(&shard.fresh[start..start + slice]))?;
        }
        for Shard { partition, fresh, .. } in shards.iter_mut().filter(|shard| !shard.fresh.is_empty()) {
            partition.renumber(fresh, slices * SLICE_STATES, earlier, listed.len() / words);
            listed.append(&fresh[slices * slice..])?;
            fresh.clear();
        }
        Ok(())
    }

    /// Makes sure that every state in a list of so many words can have a number, if it needs one.
    #[inline]
    fn check_numbers(&self, listed_words: impl FnOnce() -> usize) -> Result<(), Stop> {
        if self.words > 1 && listed_words() as u64 > MOST_NUMBERED * self.words as u64 {
            return Err(Stop::too_large(format!("a hash table would have more than {MOST_NUMBERED} states")));
        }
        Ok(())
    }
}

/// The memory that partitions may grow by. Each frees its old table, but not before it has the new.
#[inline]
fn growth(shards: &[Shard], workers: usize, incoming_words: impl Fn(usize) -> usize) -> usize {
    let partitions = shards.iter().map(|shard| &shard.partition).enumerate();
    let growing = partitions.filter(|(index, partition)| partition.is_nearly_full(incoming_words(*index)));
    let freed = |order, partition: &Partition| if order < workers { 0 } else { partition.bytes() };
    growing.enumerate().map(|(order, (_, partition))| partition.grown_bytes() - freed(order, partition)).sum()
}
