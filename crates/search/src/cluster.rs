//! Processes that share a search. Every rank runs the whole check, which is deterministic, so all make the same
//! calls in the same order and number everything alike. Only the states of a large search are divided among them.
//!
//! Each message ends in a tag that says which exchange its sender is at. A rank that has stopped at a limit, or is
//! out of step, is thus noticed by all the others at once, and none of them goes on to a verdict.

use std::sync::{Arc, Mutex, PoisonError};

use super::hash;
use crate::monitor::{Limit, Stop};

/// The tag of a rank that has ended its check. The rest of its message is the reason, if it stopped early.
const ENDED: u64 = 0;

/// A way for processes to send words to each other.
pub trait Transport: Send + Sync {
    /// The number of this process, from 0.
    fn rank(&self) -> usize;

    /// How many processes there are.
    fn ranks(&self) -> usize;

    /// How many of them share the memory of this machine.
    fn ranks_on_host(&self) -> usize {
        1
    }

    /// Sends each rank its message, this one included, and waits for the message of each. If a rank is lost, this
    /// must not return.
    fn exchange(&self, messages: Vec<Vec<u64>>) -> Vec<Vec<u64>>;
}

/// The processes that run the same checks, one check at a time.
pub struct Cluster {
    transport: Box<dyn Transport>,
    /// A digest of the exchanges of this check so far, or why there can be no more.
    history: Mutex<Result<u64, Stop>>,
}

impl Cluster {
    /// The cluster of the processes that a transport joins.
    pub fn new(transport: impl Transport + 'static) -> Arc<Self> {
        Arc::new(Self { transport: Box::new(transport), history: Mutex::new(Ok(0)) })
    }

    /// The number of this process, from 0.
    pub fn rank(&self) -> usize {
        self.transport.rank()
    }

    /// How many processes there are.
    pub fn ranks(&self) -> usize {
        self.transport.ranks()
    }

    /// How many of them share the memory of this machine.
    pub fn ranks_on_host(&self) -> usize {
        self.transport.ranks_on_host()
    }

    /// Waits until every rank has ended its check, and stops those that are still searching. Every rank must call
    /// this after every check, with the reason if it stopped early.
    pub fn end_check(&self, stop: Option<&Stop>) {
        let reason = stop.map_or("", Stop::reason);
        let message: Vec<_> = reason.chars().map(u64::from).chain([ENDED]).collect();
        let has_ended = |message: &Vec<u64>| message.last() == Some(&ENDED);
        while !self.transport.exchange(vec![message.clone(); self.ranks()]).iter().all(has_ended) {}
        *self.history.lock().unwrap_or_else(PoisonError::into_inner) = Ok(0);
    }

    /// Sends each rank its message, and gives the message of each. All ranks must give the same `subject`.
    pub(crate) fn exchange(
        &self,
        subject: &[u64],
        mut messages: Vec<Vec<u64>>,
    ) -> Result<Vec<Vec<u64>>, Stop> {
        let mut history = self.history.lock().unwrap_or_else(PoisonError::into_inner);
        let tag = hash(&[history.clone()?, hash(subject)]).max(ENDED + 1);
        messages.iter_mut().for_each(|message| message.push(tag));
        let mut messages = self.transport.exchange(messages);
        let tags: Vec<_> = messages.iter_mut().map(Vec::pop).collect();
        let stopped = (0..tags.len()).find(|&rank| tags[rank] == Some(ENDED) && !messages[rank].is_empty());
        *history = match stopped {
            Some(rank) => {
                let letters = messages[rank].iter().filter_map(|&letter| char::from_u32(letter as u32));
                Err(Stop::Limit(Limit::Rank, format!("rank {rank}: {}", letters.collect::<String>())))
            }
            None if tags.iter().all(|&other| other == Some(tag)) => Ok(tag),
            None => Err(Stop::Limit(
                Limit::Rank,
                "the ranks are not running the same check: give them the same program, scripts and options"
                    .into(),
            )),
        };
        history.clone().map(|_| messages)
    }
}

/// What an exchange is for, which goes into its tag.
#[derive(Clone, Copy)]
pub enum Subject {
    Split = 1,
    Successors,
    Findings,
    Level,
    Parent,
    Cycle,
}

/// The ranks that hold the states of one search, which at first is this one alone.
#[derive(Clone, Default)]
pub struct Ranks(pub Option<Arc<Cluster>>);

impl Ranks {
    #[inline]
    pub fn own(&self) -> usize {
        self.0.as_ref().map_or(0, |cluster| cluster.rank())
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.0.as_ref().map_or(1, |cluster| cluster.ranks())
    }

    /// The words of all the ranks, end to end.
    pub fn gather(&self, subject: Subject, words: Vec<u64>) -> Result<Vec<u64>, Stop> {
        let Some(cluster) = &self.0 else { return Ok(words) };
        Ok(cluster.exchange(&[subject as u64], vec![words; cluster.ranks()])?.concat())
    }

    /// The sum of a number over all the ranks.
    #[inline]
    pub fn sum(&self, subject: Subject, number: u64) -> Result<u64, Stop> {
        if self.0.is_none() { Ok(number) } else { Ok(self.gather(subject, vec![number])?.iter().sum()) }
    }

    /// Whether something is so at any rank.
    #[inline]
    pub fn any(&self, subject: Subject, is_so: bool) -> Result<bool, Stop> {
        Ok(self.sum(subject, is_so.into())? > 0)
    }
}

/// The rank that a state with this hash belongs to. It uses bits that choose neither partition nor line.
#[inline(always)]
pub fn rank_of(hash: u64, ranks: usize) -> usize {
    (((hash & 0xF_FFFF) * ranks as u64) >> 20) as usize
}
