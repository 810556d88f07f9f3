//! The breadth-first search itself. Its caller drives it a level at a time, and extends the space in between.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::cluster::{Ranks, Subject, rank_of};
use super::exchange::{Exchange, Repeats, Tally};
use super::found::{Reader, Source};
use super::store::Store;
use super::words::{Words, append};
use super::{Cluster, Space, Storage, Width, hash, with_width};
use crate::monitor::{Meter, Progress, Stop};

/// A search keeps one partition, on one rank, until it has this many states, since a narrow level is not worth sorting.
const SPLIT_STATES: usize = 1 << 14;
/// It also waits for a level with that number of states divided by this.
const SPLIT_FRONTIER_RATIO: usize = 256;

/// A search in progress.
pub struct Search {
    pub(crate) words: usize,
    pub(crate) store: Store,
    pub(crate) exchange: Exchange,
    cluster: Option<Arc<Cluster>>,
    /// The states of all ranks: up to and including the current level, in it, and after it.
    states: u64,
    frontier: u64,
    next: u64,
    /// The current level, if it has been asked for and does not lie in one vector.
    current: OnceLock<Result<Vec<u64>, Stop>>,
    tally: Tally,
    pub(crate) meter: Meter,
}

impl Search {
    /// A search whose current level is `initial` alone.
    pub fn new(initial: &[u64], threads: usize, meter: Meter) -> Result<Self, Stop> {
        Ok(Self {
            words: initial.len(),
            store: Store::new(initial, &meter)?,
            exchange: Exchange::new(threads, &meter),
            cluster: None,
            states: 1,
            frontier: 1,
            next: 0,
            current: OnceLock::new(),
            tally: Tally::default(),
            meter,
        })
    }

    /// Lets it keep states elsewhere than in hash tables.
    #[must_use]
    pub fn with_storage(mut self, storage: Storage) -> Self {
        self.store.storage = storage;
        self
    }

    /// Lets the ranks of a cluster divide it among them once it is large. Each then expands only its own states, so
    /// the space must not keep notes of what it has expanded. Until then each rank does the whole search.
    pub fn share_with(&mut self, cluster: Option<&Arc<Cluster>>) {
        self.cluster = cluster.cloned();
    }

    /// The number of the current level, from 0.
    #[inline]
    pub fn ply(&self) -> usize {
        self.store.ends.len() - 1
    }

    /// The number of states up to and including the current level.
    #[inline]
    pub fn states(&self) -> u64 {
        self.states
    }

    /// The states of the current level, end to end. If they cannot be had this gives none, and the next expansion fails.
    pub fn current(&self) -> &[u64] {
        if let (Source::Plain(found), 1) = (self.store.found.source(), self.exchange.ranks.len()) {
            return &found[self.level(self.ply())];
        }
        let collect = || {
            let mut own = Vec::new();
            self.meter.reserve(self.frontier as usize * self.words * size_of::<u64>())?;
            self.read(self.ply(), |states| append(&mut own, states))?;
            self.exchange.ranks.gather(Subject::Level, own)
        };
        self.current.get_or_init(collect).as_deref().unwrap_or_default()
    }

    /// The number of transitions followed.
    #[inline]
    pub fn transitions(&self) -> u64 {
        self.tally.transitions
    }

    /// The number of states in the current level.
    #[inline]
    pub fn frontier(&self) -> u64 {
        self.frontier
    }

    /// Expands the current level, or only some states from [`Self::take_pending`] once the space has been extended.
    pub fn expand(&mut self, space: &impl Space, only: Option<&[u64]>) -> Result<(), Stop> {
        self.current.take().transpose()?;
        if only.is_none() && self.is_due_to_split() {
            self.split()?;
        }
        let mut tally = Tally::default();
        let absorbed = with_width!(self.words, |width| self.absorb(width, space, only, &mut tally));
        let ranks = &self.exchange.ranks;
        if let Err(stop) = absorbed {
            self.tally.transitions += tally.transitions;
            return Err(stop);
        }
        let next = (self.store.found.len() - self.level(self.ply()).end) / self.words;
        self.next = ranks.sum(Subject::Findings, next as u64)?;
        self.tally.transitions += ranks.sum(Subject::Findings, tally.transitions)?;
        if ranks.any(Subject::Findings, !tally.bad.is_empty() || !tally.pending.is_empty())? {
            self.tally.bad.append(&mut ranks.gather(Subject::Findings, tally.bad)?);
            self.tally.pending.append(&mut ranks.gather(Subject::Findings, tally.pending)?);
        }
        Ok(())
    }

    /// Takes the states that the space could not expand, ascending and end to end.
    #[inline]
    pub fn take_pending(&mut self) -> Vec<u64> {
        sorted(self.words, std::mem::take(&mut self.tally.pending), usize::MAX)
    }

    /// Takes the least `most` of the bad states of the current level, end to end.
    #[inline]
    pub fn take_bad(&mut self, most: usize) -> Vec<u64> {
        sorted(self.words, std::mem::take(&mut self.tally.bad), most)
    }

    /// Moves on to the next level, if it has any states.
    #[inline]
    pub fn advance(&mut self) -> bool {
        let more = self.next > 0;
        if more {
            self.store.ends.push(self.store.found.len());
            self.current.take();
            self.frontier = std::mem::take(&mut self.next);
            self.states += self.frontier;
        }
        more
    }

    /// How far the search has got.
    #[inline]
    pub fn progress(&self) -> Progress<'static> {
        let states = self.states + self.next;
        Progress::Searching { ply: self.ply() as u64, states, transitions: self.tally.transitions }
    }

    /// Where this rank's part of a level lies among the words found.
    pub(crate) fn level(&self, ply: usize) -> Range<usize> {
        self.store.level(ply)
    }

    /// Gives this rank's part of a level to `visit`, some states at a time.
    pub(crate) fn read(&self, ply: usize, visit: impl FnMut(&[u64]) -> Result<(), Stop>) -> Result<(), Stop> {
        Reader::new(self.words, self.level(ply), 1).for_each(self.store.found.source(), visit)
    }

    #[inline]
    fn is_due_to_split(&self) -> bool {
        let least = self.store.storage.threshold.map_or(SPLIT_STATES, |bytes| bytes / 8 / self.words);
        self.store.tables.len() == 1
            && self.states > least as u64
            && self.frontier > (least / SPLIT_FRONTIER_RATIO) as u64
    }

    /// Divides the search among partitions, and among the ranks of a cluster.
    fn split(&mut self) -> Result<(), Stop> {
        let mut partitions = (self.exchange.threads() * 4).next_power_of_two().clamp(16, 1024);
        if let Some(cluster) = self.cluster.clone().filter(|cluster| cluster.ranks() > 1) {
            let (mut own, mut ends, mut digest) = (Words::default(), Vec::new(), 0u64);
            for ply in 0..=self.ply() {
                self.read(ply, |states| {
                    for state in states.chunks_exact(self.words) {
                        digest = digest.wrapping_add(hash(state));
                        if rank_of(hash(state), cluster.ranks()) == cluster.rank() {
                            own.append(state)?;
                        }
                    }
                    Ok(())
                })?;
                ends.push(own.len());
            }
            let subject = [Subject::Split as u64, digest, self.tally.transitions];
            let wishes = cluster.exchange(&subject, vec![vec![partitions as u64]; cluster.ranks()])?;
            partitions = wishes.concat().into_iter().max().unwrap_or(1) as usize;
            self.store.replace(own, ends);
            self.exchange.ranks = Ranks(Some(cluster));
        }
        self.store.repartition(partitions, &self.meter)
    }

    /// Adds the successors of `given`, or else of the current level, to the next level.
    fn absorb<W: Width>(
        &mut self,
        width: W,
        space: &impl Space,
        given: Option<&[u64]>,
        tally: &mut Tally,
    ) -> Result<(), Stop> {
        let (words, ply, level) = (width.words(), self.ply() as u64, self.level(self.ply()));
        let (own, ranks) = (self.exchange.ranks.own(), self.exchange.ranks.len());
        // Every rank is given the same states, and expands its share of them.
        let edge = |states: &[u64], rank| states.len() / words * rank / ranks * words;
        let range = given.map_or(level.clone(), |states| edge(states, own)..edge(states, own + 1));
        let (before, transitions, start) =
            (self.states + self.next, self.tally.transitions, self.store.found.len());
        self.meter.set_progress(self.progress());
        let Self { store, exchange, meter, .. } = self;
        exchange.share(range.len() / words, store.tables.len(), |mut crew| {
            let mut reader = Reader::new(words, range, crew.len());
            loop {
                let states = reader.peek(given.map_or(store.found.source(), Source::Plain))?;
                let Some(used) = crew.round(width, space, states, Repeats::MayDrop)? else { break };
                reader.consume(used);
                if meter.count(crew.collect(tally)) || store.storage.threshold.is_some() {
                    let states = before + (store.found.len().saturating_sub(start) / words) as u64;
                    meter.check(Progress::Searching {
                        ply,
                        states,
                        transitions: transitions + tally.transitions,
                    })?;
                }
                // The partitions fill evenly, so they all grow within a few rounds, however short those are.
                let expanded = if given.is_some() { level.end } else { reader.rest.start };
                store.make_room(&crew, expanded, meter)?;
                store.tables.absorb(&crew, &mut store.found.plain, meter)?;
            }
            store.found.settle(crew.len(), &store.storage, meter)
        })
    }
}

/// The least `most` of some states, ascending.
#[inline]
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
