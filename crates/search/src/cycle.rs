//! Cycles among the states found, by peeling: count the edges into each state, and remove states that have none
//! until no more can go (Kahn's topological sort, a round at a time). What remains lies on or after a cycle.
//!
//! The counts need hash tables. While the states are too many for those, they are peeled as a sorted run instead: each
//! pass keeps the states that are successors of the states that are left. Both ways leave the same states.

use super::cluster::Subject;
use super::exchange::{Crew, Repeats, Tally};
use super::found::{Reader, Source};
use super::partition::Partition;
use super::sorted::{Keep, Run, Set, Sorter};
use super::store::Store;
use super::tables::Tables;
use super::words::append;
use super::{Expansion, Moves, Path, Search, Space, Width, with_width};
use crate::monitor::{Meter, Stop};

/// The most bytes that peeling in tables takes for each word of a state.
const PEELING_BYTES: usize = 64;
/// The most words that are sorted at a time.
const SORT_WORDS: usize = 1 << 24;

/// The number of edges into each state of a partition, and the states that a pass picked.
#[repr(align(128))]
struct Degrees<'a> {
    partition: &'a Partition,
    /// The list of states that the partition goes with.
    listed: &'a [u64],
    counts: Vec<u32>,
    picked: Vec<u64>,
}

/// The space in which each state leads to itself, so that a pass over it visits the states themselves.
struct Itself;

impl Space for Itself {
    #[inline(always)]
    fn expand<W: Width>(&self, width: W, state: &[u64], moves: &mut Moves) -> Expansion {
        moves.push(width, 0, state);
        Expansion::Done
    }
}

/// The space in which the states that have an edge are the ones sought.
struct Sources<'a, S>(&'a S);

impl<S: Space> Space for Sources<'_, S> {
    #[inline(always)]
    fn expand<W: Width>(&self, width: W, state: &[u64], moves: &mut Moves) -> Expansion {
        let from = moves.len();
        self.0.expand(width, state, moves);
        if moves.len() > from { Expansion::Bad } else { Expansion::Done }
    }
}

/// What is given the workers after each round, and the states that the round sought.
type AfterRound<'a> = &'a mut dyn FnMut(&Crew, &[u64]) -> Result<(), Stop>;

struct Peeling<'a, W> {
    width: W,
    crew: Crew<'a>,
    meter: &'a mut Meter,
}

impl<W: Width> Peeling<'_, W> {
    /// Expands so many words of states, a round at a time.
    fn rounds(
        &mut self,
        space: &impl Space,
        states: Source,
        len: usize,
        after: AfterRound,
    ) -> Result<(), Stop> {
        let (mut reader, mut tally) =
            (Reader::new(self.width.words(), 0..len, self.crew.len()), Tally::default());
        while let Some(used) = self.crew.round(self.width, space, reader.peek(states)?, Repeats::Keep)? {
            reader.consume(used);
            self.meter.charge(self.crew.collect(&mut tally))?;
            after(&self.crew, &tally.bad)?;
            tally.bad.clear();
        }
        Ok(())
    }

    /// Calls `pick` on the count of each successor of `states`, and gives the successors that it picked.
    fn pass(
        &mut self,
        space: &impl Space,
        states: &[u64],
        degrees: &mut [Degrees],
        pick: impl Fn(&mut u32) -> bool + Sync,
    ) -> Result<Vec<u64>, Stop> {
        let (mut all, width) = (Vec::new(), self.width);
        self.rounds(space, Source::Plain(states), states.len(), &mut |crew, _| {
            crew.each(degrees, |index, Degrees { partition, listed, counts, picked }| {
                for targets in crew.inbox(index) {
                    partition.locate(width, targets, listed, |slot, state| {
                        if pick(&mut counts[slot]) {
                            picked.extend_from_slice(state);
                        }
                    });
                }
            });
            for Degrees { picked, .. } in degrees.iter_mut() {
                append(&mut all, picked)?;
                picked.clear();
            }
            Ok(())
        })?;
        Ok(all)
    }

    /// The states that have an edge and cannot be peeled away.
    fn core(&mut self, edges: &impl Space, store: &mut Store) -> Result<Vec<u64>, Stop> {
        let (held, len) = (store.held(), store.found.len());
        let is_short = store.found.compact.is_some() || store.lacks(held);
        let ranks = self.crew.ranks;
        if !ranks.any(Subject::Cycle, is_short)? {
            let mut sources = Vec::new();
            self.rounds(&Sources(edges), store.found.source(), len, &mut |_, some| {
                append(&mut sources, some)
            })?;
            return self.peel(edges, &sources, &store.tables, &store.found.plain);
        }
        let (words, threads) = (self.width.words(), self.crew.len());
        let pages = store.compact(threads, len, self.meter)?;
        let sorter = &Sorter { words, pages, threads, meter: self.meter.fork() };
        let buffer = store.storage.threshold.unwrap_or(store.storage.room() / 4) / size_of::<u64>();
        let mut sorted =
            Sorting { sorter, set: Set::default(), buffer: Vec::new(), most: buffer.min(SORT_WORDS) };
        self.rounds(&Sources(edges), store.found.source(), len, &mut |_, some| sorted.add(some))?;
        let mut left = sorted.take()?;
        while ranks.any(Subject::Cycle, store.lacks(left.len() * words * PEELING_BYTES))? {
            self.rounds(edges, Source::Run(&left), left.len() * words, &mut |crew, _| {
                (0..crew.partitions).flat_map(|index| crew.inbox(index)).try_for_each(|some| sorted.add(some))
            })?;
            let before = left.len();
            left = sorter.filter(left, Keep::Present, &[sorted.take()?])?;
            if !ranks.any(Subject::Cycle, left.len() < before)? {
                break;
            }
        }
        let mut sources = Vec::new();
        self.meter.reserve(left.len() * words * size_of::<u64>())?;
        left.read(0..left.len(), &mut sources)?;
        let mut tables = Tables::new(sources.get(..words).unwrap_or(&vec![0; words]), self.crew.partitions);
        tables.fill(&sources, self.meter)?;
        self.peel(edges, &sources, &tables, &sources)
    }

    /// The sources that cannot be peeled away. The tables hold them, and no other state that has an edge.
    fn peel(
        &mut self,
        edges: &impl Space,
        sources: &[u64],
        tables: &Tables,
        listed: &[u64],
    ) -> Result<Vec<u64>, Stop> {
        if !self.crew.ranks.any(Subject::Cycle, !sources.is_empty())? {
            return Ok(Vec::new());
        }
        let mut degrees = Vec::new();
        for partition in tables.shards.iter().map(|shard| &shard.partition) {
            let (slots, mut counts) = (partition.slots(), Vec::new());
            self.meter.reserve(slots * size_of::<u32>())?;
            counts.try_reserve_exact(slots).map_err(|_| Stop::out_of_memory())?;
            counts.resize(slots, 0);
            degrees.push(Degrees { partition, listed, counts, picked: Vec::new() });
        }
        self.pass(edges, sources, &mut degrees, |count| {
            *count += 1;
            false
        })?;
        let mut free = self.pass(&Itself, sources, &mut degrees, |count| *count == 0)?;
        while self.crew.ranks.any(Subject::Cycle, !free.is_empty())? {
            free = self.pass(edges, &free, &mut degrees, |count| {
                *count -= 1;
                *count == 0
            })?;
        }
        self.pass(&Itself, sources, &mut degrees, |count| *count > 0)
    }
}

/// States on their way into a sorted run.
struct Sorting<'a> {
    sorter: &'a Sorter,
    set: Set,
    buffer: Vec<u64>,
    /// The words at which the buffer is sorted.
    most: usize,
}

impl Sorting<'_> {
    fn add(&mut self, states: &[u64]) -> Result<(), Stop> {
        append(&mut self.buffer, states)?;
        if self.buffer.len() > self.most { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> Result<(), Stop> {
        self.set.add(self.sorter, self.sorter.sort(&mut std::mem::take(&mut self.buffer))?)
    }

    fn take(&mut self) -> Result<Run, Stop> {
        self.flush()?;
        self.set.take(self.sorter)
    }
}

impl Search {
    /// A cycle of `edges` among the states up to the current level, which must not have been expanded or else
    /// have led nowhere new, and the level of its first state.
    pub fn cycle(&mut self, edges: &impl Space) -> Result<Option<(Path, usize)>, Stop> {
        let core = self.core(edges)?;
        if !self.exchange.ranks.any(Subject::Cycle, !core.is_empty())? {
            return Ok(None);
        }
        self.cycle_within(edges, &core)
    }

    /// This rank's states that have an edge, and lie on or after such a cycle. They are end to end, in no fixed order.
    pub fn core(&mut self, edges: &impl Space) -> Result<Vec<u64>, Stop> {
        self.meter.set_progress(self.progress());
        let Self { words, store, exchange, meter, .. } = self;
        exchange.share(store.found.len() / *words, store.tables.len(), |crew| {
            with_width!(*words, |width| Peeling { width, crew, meter }.core(edges, store))
        })
    }
}
