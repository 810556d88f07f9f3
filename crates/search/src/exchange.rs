//! Rounds of work shared among threads: each worker expands some states and sorts their successors by
//! partition, and then each partition takes in its own. In a cluster, the ranks swap successors in between.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::block::{Comparer, Job, dispatch};
use super::cluster::{Cluster, Ranks, Subject};
use super::outboxes::Outboxes;
use super::threads::{Pool, each};
use super::{BATCH, Expansion, Moves, Space, Width};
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
    outboxes: Outboxes,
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
    is_alone: bool,
    repeats: Repeats,
}

impl<W: Width, S: Space> Job for Expand<'_, W, S> {
    type Output = ();

    #[inline(always)]
    fn run(self, _: impl Comparer) {
        let Self {
            worker: Worker { work, moves, outboxes, tally },
            width,
            space,
            states,
            claimed,
            is_alone,
            repeats,
        } = self;
        let (words, mut gathered) = (width.words(), 0);
        let chunk_words = if W::NARROW { BATCH * words } else { (BATCH * 4).div_ceil(words) * words };
        let visited = (repeats == Repeats::MayDrop).then_some(states);
        while gathered < ROUND_WORDS {
            // A locked addition would be much of the cost of a level of one state.
            let start = match is_alone {
                true => claimed.load(Ordering::Relaxed),
                false => claimed.fetch_add(chunk_words, Ordering::Relaxed),
            };
            if is_alone {
                claimed.store(start + chunk_words, Ordering::Relaxed);
            }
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
            gathered += outboxes.post(width, moves.targets_mut(width), visited) + BATCH * words;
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

/// The workers of a search.
pub struct Exchange {
    workers: Vec<Worker>,
    pool: Option<Pool>,
    pub ranks: Ranks,
}

impl Exchange {
    pub fn new(threads: usize, meter: &Meter) -> Self {
        let worker = |_| Worker { moves: Moves::metered(meter), ..Worker::default() };
        Self { workers: (0..threads.max(1)).map(worker).collect(), pool: None, ranks: Ranks::default() }
    }

    pub fn threads(&self) -> usize {
        self.workers.len()
    }

    /// Runs `work` on the threads if `states` are enough to share, and tells it whether it has them.
    pub fn share<R: Send>(
        &mut self,
        states: usize,
        partitions: usize,
        work: impl FnOnce(Crew<'_>) -> R + Send,
    ) -> R {
        let (threads, ranks) = (self.workers.len(), &self.ranks);
        if threads > 1 && states >= PARALLEL_STATES {
            if self.pool.is_none() {
                // One thread gives the same answer, so it does not matter if no more can be had.
                self.pool = Pool::new(threads);
            }
            if let Some(pool) = &self.pool {
                return pool.install(|| work(Crew { workers: &mut self.workers, ranks, partitions }));
            }
        }
        work(Crew { workers: &mut self.workers[..1], ranks, partitions })
    }
}

/// The workers that are at hand for one job.
pub struct Crew<'a> {
    workers: &'a mut [Worker],
    pub ranks: &'a Ranks,
    /// How many partitions each rank has.
    pub partitions: usize,
}

impl Crew<'_> {
    /// Applies `work` to each item, at once if there are several workers.
    pub fn each<T: Send>(&self, items: &mut [T], work: impl Fn(usize, &mut T) + Sync) {
        each(self.len() > 1, items, work);
    }

    /// How many workers there are.
    pub fn len(&self) -> usize {
        self.workers.len()
    }

    /// Expands a round's worth from the start of `states`, and gives the number of words used up. It gives nothing
    /// once no rank has any states left.
    pub fn round<W: Width>(
        &mut self,
        width: W,
        space: &impl Space,
        states: &[u64],
        repeats: Repeats,
    ) -> Result<Option<usize>, Stop> {
        let (ranks, partitions, claimed) = (self.ranks, self.partitions, AtomicUsize::new(0));
        if states.is_empty() && ranks.len() == 1 {
            return Ok(None);
        }
        let is_alone = self.len() == 1;
        each(!is_alone, self.workers, |_, worker| {
            worker.outboxes.empty(ranks.len(), partitions);
            dispatch(Expand { worker, width, space, states, claimed: &claimed, is_alone, repeats });
        });
        self.workers.iter().try_for_each(|worker| worker.moves.check())?;
        let is_active = match &ranks.0 {
            Some(cluster) => self.swap(cluster, !states.is_empty())?,
            None => true,
        };
        Ok(is_active.then(|| claimed.into_inner().min(states.len())))
    }

    /// Sends the other ranks their successors and takes in this rank's, and says whether any rank was active. A message
    /// is that flag, and for each partition a number of words and those words.
    fn swap(&mut self, cluster: &Cluster, is_active: bool) -> Result<bool, Stop> {
        let (own, partitions) = (cluster.rank(), self.partitions);
        let message = |rank| {
            let outboxes = rank * partitions..(rank + usize::from(rank != own)) * partitions;
            let len = |outbox| self.outboxes(outbox).map(<[u64]>::len).sum::<usize>();
            let mut message = Vec::with_capacity(outboxes.clone().map(len).sum::<usize>() + partitions + 2);
            message.push(is_active.into());
            for outbox in outboxes {
                message.push(len(outbox) as u64);
                self.outboxes(outbox).for_each(|states| message.extend_from_slice(states));
            }
            message
        };
        let messages = (0..cluster.ranks()).map(message).collect();
        let messages = cluster.exchange(&[Subject::Successors as u64], messages)?;
        for mut rest in messages.iter().map(|message| &message[1..]) {
            for inbox in &mut self.workers[0].outboxes.boxes[own * partitions..][..partitions] {
                let Some((&len, after)) = rest.split_first() else { break };
                inbox.extend_from_slice(&after[..len as usize]);
                rest = &after[len as usize..];
            }
        }
        Ok(messages.iter().any(|message| message[0] != 0))
    }

    #[inline]
    fn outboxes(&self, index: usize) -> impl Iterator<Item = &[u64]> {
        self.workers.iter().map(move |worker| &worker.outboxes.boxes[index][..])
    }

    /// The successors that the last round gathered for one partition of this rank.
    #[inline]
    pub fn inbox(&self, partition: usize) -> impl Iterator<Item = &[u64]> {
        self.outboxes(self.ranks.own() * self.partitions + partition)
    }

    /// How many words [`Self::inbox`] gives.
    #[inline]
    pub fn inbox_words(&self, partition: usize) -> usize {
        self.inbox(partition).map(<[u64]>::len).sum()
    }

    /// Moves the workers' findings into `total`, and gives the work that they took.
    #[inline]
    pub fn collect(&mut self, total: &mut Tally) -> usize {
        let mut all = 0;
        for Worker { work, tally, .. } in self.workers.iter_mut() {
            all += std::mem::take(work);
            total.transitions += std::mem::take(&mut tally.transitions);
            if !tally.bad.is_empty() || !tally.pending.is_empty() {
                total.bad.append(&mut tally.bad);
                total.pending.append(&mut tally.pending);
            }
        }
        all
    }
}
