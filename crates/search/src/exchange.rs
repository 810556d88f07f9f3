//! Rounds of work shared among threads: each worker expands some states and sorts their successors by
//! partition, and then each partition takes in its own.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::block::{Comparer, Job, dispatch};
use super::recent::Recent;
use super::threads::{Pool, each};
use super::{BATCH, Expansion, Moves, Space, Width, hash};
use crate::monitor::{Meter, Stop};

/// Fewer states are quicker one by one.
const LEAST_BATCH: usize = 8;
/// Words of successors that a worker gathers in a round: enough to pay for a barrier, and few enough to stay cached.
const ROUND_WORDS: usize = 1 << 17;
/// Fewer states than this are not worth waking another thread for.
const PARALLEL_STATES: usize = 2048;

/// What the expansions since it was last taken showed.
#[derive(Default)]
pub struct Tally {
    pub transitions: u64,
    pub bad: Vec<u64>,
    pub pending: Vec<u64>,
}

/// One thread's buffers, apart in memory from those of the others.
#[derive(Default)]
#[repr(align(128))]
pub struct Worker {
    /// The work of the round, in the units of the meter.
    work: usize,
    moves: Moves,
    recent: Recent,
    owners: Vec<u16>,
    outboxes: Vec<Vec<u64>>,
    tally: Tally,
}

/// What becomes of a successor that has been passed on before.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Repeats {
    Keep,
    MayDrop,
}

/// Expands chunks of `states` until none is left or the round is full.
struct Expand<'a, W, S> {
    worker: &'a mut Worker,
    width: W,
    space: &'a S,
    states: &'a [u64],
    claimed: &'a AtomicUsize,
    repeats: Repeats,
}

impl<W: Width, S: Space> Job for Expand<'_, W, S> {
    type Output = ();

    #[inline(always)]
    fn run(self, _: impl Comparer) {
        let Self {
            worker: Worker { work, moves, recent, owners, outboxes, tally },
            width,
            space,
            states,
            claimed,
            repeats,
        } = self;
        let (words, mut gathered) = (width.words(), 0);
        let chunk_words = if W::NARROW { BATCH * words } else { (BATCH * 4).div_ceil(words) * words };
        outboxes.iter_mut().for_each(Vec::clear);
        while gathered < ROUND_WORDS {
            let start = claimed.fetch_add(chunk_words, Ordering::Relaxed);
            let Some(rest) = states.get(start..).filter(|rest| !rest.is_empty()) else { return };
            let batch = &rest[..rest.len().min(chunk_words)];
            if batch.len() < LEAST_BATCH * words || !space.expand_all(width, batch, moves) {
                expand_each(width, space, batch, moves, tally);
            }
            if moves.check().is_err() {
                return;
            }
            tally.transitions += moves.len() as u64;
            *work += 4 * moves.len() + 2 * batch.len();
            let sifts = W::NARROW && repeats == Repeats::MayDrop && outboxes.len() > 1;
            let targets = if sifts { recent.sift(width, states, moves) } else { moves.targets(width, 0) };
            gathered += targets.len() + BATCH * words;
            post(width, targets, owners, outboxes);
        }
    }
}

#[inline(always)]
fn expand_each<W: Width>(width: W, space: &impl Space, states: &[u64], moves: &mut Moves, tally: &mut Tally) {
    moves.set_len(0);
    for state in states.chunks_exact(width.words()) {
        let before = moves.len();
        match space.expand(width, state, moves) {
            Expansion::Done => continue,
            Expansion::Bad => tally.bad.extend_from_slice(state),
            Expansion::Pending => tally.pending.extend_from_slice(state),
        }
        moves.set_len(before);
    }
}

/// Sorts states by owner. The owners are worked out apart, so that no write waits for a hash to know its address.
#[inline(always)]
fn post(width: impl Width, states: &[u64], owners: &mut Vec<u16>, outboxes: &mut [Vec<u64>]) {
    owners.resize(owners.len().max(states.len() / width.words()), 0);
    for (slot, state) in owners.iter_mut().zip(states.chunks_exact(width.words())) {
        *slot = owner(state, outboxes.len()) as u16;
    }
    for (&owner, state) in owners.iter().zip(states.chunks_exact(width.words())) {
        outboxes[usize::from(owner)].extend_from_slice(state);
    }
}

/// The partition that a state belongs to, of a power of two.
#[inline(always)]
pub fn owner(state: &[u64], partitions: usize) -> usize {
    (hash(state) >> 20) as usize & (partitions - 1)
}

/// The workers of a search.
pub struct Exchange {
    workers: Vec<Worker>,
    pool: Option<Pool>,
}

impl Exchange {
    pub fn new(threads: usize, meter: &Meter) -> Self {
        let worker = |_| Worker { moves: Moves::metered(meter), ..Worker::default() };
        Self { workers: (0..threads.max(1)).map(worker).collect(), pool: None }
    }

    pub fn threads(&self) -> usize {
        self.workers.len()
    }

    /// Runs `work` on the threads if `states` are enough to share, and tells it whether it has them.
    pub fn share<R: Send>(&mut self, states: usize, work: impl FnOnce(Crew<'_>) -> R + Send) -> R {
        let threads = self.workers.len();
        if threads > 1 && states >= PARALLEL_STATES {
            if self.pool.is_none() {
                // One thread gives the same answer, so it does not matter if no more can be had.
                self.pool = Pool::new(threads);
            }
            if let Some(pool) = &self.pool {
                return pool.install(|| work(Crew(&mut self.workers)));
            }
        }
        work(Crew(&mut self.workers[..1]))
    }
}

/// The workers that are at hand for one job.
pub struct Crew<'a>(&'a mut [Worker]);

impl Crew<'_> {
    /// Applies `work` to each item, at once if there are several workers.
    pub fn each<T: Send>(&self, items: &mut [T], work: impl Fn(usize, &mut T) + Sync) {
        each(self.0.len() > 1, items, work);
    }

    /// How many workers there are.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Expands a round's worth from the start of `states`, and gives the number of words used up.
    pub fn expand<W: Width>(
        &mut self,
        width: W,
        space: &impl Space,
        states: &[u64],
        partitions: usize,
        repeats: Repeats,
    ) -> usize {
        let claimed = AtomicUsize::new(0);
        each(self.0.len() > 1, self.0, |_, worker| {
            worker.outboxes.resize_with(partitions, Vec::new);
            dispatch(Expand { worker, width, space, states, claimed: &claimed, repeats });
        });
        claimed.into_inner().min(states.len())
    }

    /// The successors that the last round gathered for one partition.
    pub fn inbox(&self, partition: usize) -> impl Iterator<Item = &[u64]> {
        self.0.iter().map(move |worker| &worker.outboxes[partition][..])
    }

    /// Moves the workers' findings into `total`, and gives the work that they took.
    pub fn collect(&mut self, total: &mut Tally) -> Result<usize, Stop> {
        let mut all = 0;
        for Worker { work, moves, tally, .. } in self.0.iter_mut() {
            moves.check()?;
            all += std::mem::take(work);
            total.transitions += std::mem::take(&mut tally.transitions);
            total.bad.append(&mut tally.bad);
            total.pending.append(&mut tally.pending);
        }
        Ok(all)
    }
}

/// Appends to a vector that may be most of memory, growing it in small steps.
pub fn append(to: &mut Vec<u64>, words: &[u64]) -> Result<(), Stop> {
    if to.capacity() - to.len() < words.len() {
        let step = if to.len() < 1 << 20 { to.len() } else { to.len() / 8 };
        to.try_reserve_exact(words.len() + step).map_err(|_| Stop::out_of_memory())?;
    }
    to.extend_from_slice(words);
    Ok(())
}
