//! The hash tables of a search, one for each partition.

use super::exchange::{Crew, append, owner};
use super::partition::Partition;
use super::{Width, hash};
use crate::monitor::{Meter, Stop};

const SLICE_STATES: usize = 32;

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
    fn insert<W: Width>(&mut self, width: W, states: &[u64], meter: &Meter) -> Result<(), Stop> {
        for (index, some) in states.chunks(width.words() << 15).enumerate() {
            if index > 0 {
                meter.fork().charge(4 * some.len())?;
                meter.reserve(growth(width, std::slice::from_ref(self), 1, |_| some.len()))?;
            }
            self.partition.insert(width, some, &mut self.fresh)?;
        }
        Ok(())
    }
}

pub struct Tables(pub Vec<Shard>);

impl Tables {
    /// So many empty partitions, a power of two. They may take `member` to be present already.
    pub fn new(member: &[u64], count: usize) -> Self {
        let shard =
            |_| Shard { partition: Partition::new(member, count), fresh: Vec::new(), outcome: Ok(()) };
        Self((0..count).map(shard).collect())
    }

    /// The number of partitions.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn bytes(&self) -> usize {
        self.0.iter().map(|shard| shard.partition.bytes()).sum()
    }

    /// Forgets every state, and keeps the memory.
    pub fn clear(&mut self, crew: &Crew) {
        crew.each(&mut self.0, |_, shard| shard.partition.clear());
    }

    /// Adds states that are known to be distinct.
    pub fn fill<W: Width>(&mut self, width: W, states: &[u64], meter: &Meter) -> Result<(), Stop> {
        let (mut sorted, mut meter) = (vec![Vec::new(); self.len()], meter.fork());
        for some in states.chunks(width.words() << 16) {
            for state in some.chunks_exact(width.words()) {
                sorted[owner(hash(state), self.len())].extend_from_slice(state);
            }
            meter.charge(2 * some.len())?;
            meter.reserve(growth(width, &self.0, 1, |index| sorted[index].len()))?;
            for (shard, states) in self.0.iter_mut().zip(&mut sorted) {
                shard.insert(width, states, &meter)?;
                shard.fresh.clear();
                states.clear();
            }
        }
        Ok(())
    }

    /// The bytes that they may grow by when they take in the last round.
    pub fn growth<W: Width>(&self, width: W, crew: &Crew) -> usize {
        growth(width, &self.0, crew.len(), |index| crew.inbox(index).map(<[u64]>::len).sum())
    }

    /// Takes in the successors of the last round, and appends those that are new to `found`. It takes a slice from each
    /// partition in turn, which keeps them roughly in the order in which they were made, so that neighbours are
    /// expanded together.
    pub fn absorb<W: Width>(
        &mut self,
        width: W,
        crew: &Crew,
        found: &mut Vec<u64>,
        meter: &Meter,
    ) -> Result<(), Stop> {
        let (shards, words) = (&mut self.0, width.words());
        if let [only] = &mut shards[..] {
            crew.inbox(0).try_for_each(|states| only.insert(width, states, meter))?;
            append(found, &only.fresh)?;
            only.fresh.clear();
            return Ok(());
        }
        crew.each(shards, |index, shard| {
            shard.outcome = crew.inbox(index).try_for_each(|states| shard.insert(width, states, meter));
        });
        shards.iter().try_for_each(|shard| shard.outcome.clone())?;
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
}

/// The memory that partitions may grow by. Each frees its old table, but not before it has the new.
fn growth<W: Width>(
    width: W,
    shards: &[Shard],
    workers: usize,
    incoming_words: impl Fn(usize) -> usize,
) -> usize {
    let is_growing = |&(index, shard): &(usize, &Shard)| {
        shard.partition.is_nearly_full(width, incoming_words(index) / width.words())
    };
    let growing =
        shards.iter().enumerate().filter(is_growing).map(|(_, shard)| shard.partition.growth(width));
    growing.enumerate().map(|(index, (old, new))| if index < workers { new } else { new - old }).sum()
}
