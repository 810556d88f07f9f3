//! The buffer that successors are written into.

use std::sync::{Mutex, OnceLock, PoisonError};

use super::{BATCH, Width};
use crate::monitor::{Meter, Stop};

/// The most moves that one state may have.
pub const MAX_MOVES: usize = 1 << 24;

/// Labelled successor states. The vectors run past `len`, so that a move can be written before it is known to
/// be enabled and then kept or dropped without a branch.
#[derive(Default)]
pub struct Moves {
    len: usize,
    labels: Vec<u32>,
    states: Vec<u64>,
    /// Where each move of a batch came from.
    pub origins: Vec<Origin>,
    /// Where the moves of each state of a batch end.
    pub ends: Vec<u32>,
    /// Room for a space's own use during one expansion.
    pub scratch: Vec<u32>,
    /// Room for whole states during one expansion.
    pub spill: Vec<u64>,
    /// What a space remembers from one expansion to the next. Another space may have used it last.
    pub memo: Vec<u64>,
    /// Room for the moves of a second state during one expansion.
    pub spare_moves: Option<Box<Moves>>,
    /// What a space charges for a state that takes long. Without it the space is never stopped.
    meter: Option<Mutex<Meter>>,
    stop: OnceLock<Stop>,
}

/// The number of a state in its batch, and which of the space's ways to move it took.
#[derive(Clone, Copy, Debug, Default)]
pub struct Origin(pub u32);

impl Origin {
    /// The numbers of consecutive ways are consecutive.
    #[inline(always)]
    pub fn new(state: usize, way: usize) -> Self {
        Self((state << 16 | way) as u32)
    }

    /// The number of the state in its batch.
    #[inline(always)]
    pub fn state(self) -> usize {
        (self.0 >> 16) as usize % BATCH
    }

    /// The number of the way to move.
    #[inline(always)]
    pub fn way(self) -> usize {
        usize::from(self.0 as u16)
    }
}

impl Moves {
    /// A buffer whose expansions a limit can cut short. Nothing that an expansion gives may be relied on until
    /// [`Self::check`] has passed.
    pub fn metered(meter: &Meter) -> Self {
        let mut moves = Self::default();
        moves.set_meter(meter);
        moves
    }

    /// Makes it as [`Self::metered`] does, and keeps its room.
    pub fn set_meter(&mut self, meter: &Meter) {
        (self.meter, self.stop) = (Some(Mutex::new(meter.fork())), OnceLock::new());
    }

    /// Gives the reason if an expansion was cut short.
    #[inline]
    pub fn check(&self) -> Result<(), Stop> {
        self.stop.get().map_or(Ok(()), |stop| Err(stop.clone()))
    }

    /// Charges the work of an expansion, and says whether it may go on.
    #[cold]
    pub fn may_work(&self, work: usize) -> bool {
        self.ask(|meter| meter.charge(work))
    }

    /// Says whether a state may have this many more moves.
    #[cold]
    pub fn may_add(&self, width: impl Width, count: usize) -> bool {
        self.ask(|meter| {
            if count > MAX_MOVES {
                return Err(Stop::too_large(format!("one state has more than {MAX_MOVES} transitions")));
            }
            // The buffer doubles, and the targets are copied on their way to the table.
            let needed = (self.len + count) * (width.words() + 1);
            meter.reserve(4 * size_of::<u64>() * needed.saturating_sub(self.states.len()))?;
            meter.charge(count * width.words())
        })
    }

    fn ask(&self, question: impl FnOnce(&mut Meter) -> Result<(), Stop>) -> bool {
        if let (Some(meter), None) = (&self.meter, self.stop.get())
            && let Err(stop) = question(&mut meter.lock().unwrap_or_else(PoisonError::into_inner))
        {
            _ = self.stop.set(stop);
        }
        self.stop.get().is_none()
    }

    /// How many moves there are.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no moves.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Sets the number of moves, which drops some or keeps those written into [`Self::spare`].
    #[inline(always)]
    pub fn set_len(&mut self, len: usize) {
        self.len = len;
    }

    /// The labels of the moves from the `from`th on.
    #[inline(always)]
    pub fn labels(&self, from: usize) -> &[u32] {
        &self.labels[from..self.len]
    }

    /// The targets of the moves from the `from`th on, end to end.
    #[inline(always)]
    pub fn targets(&self, width: impl Width, from: usize) -> &[u64] {
        &self.states[from * width.words()..self.len * width.words()]
    }

    /// The targets of all the moves, to be changed.
    #[inline(always)]
    pub fn targets_mut(&mut self, width: impl Width) -> &mut [u64] {
        &mut self.states[..self.len * width.words()]
    }

    /// The label of each move from the `from`th on, and its target, to be changed.
    #[inline(always)]
    pub fn iter_mut(&mut self, width: impl Width, from: usize) -> impl Iterator<Item = (u32, &mut [u64])> {
        let targets = self.states[from * width.words()..].chunks_exact_mut(width.words());
        self.labels[from..self.len].iter().copied().zip(targets)
    }

    /// Each move's label and target.
    pub fn iter(&self, width: impl Width) -> impl Iterator<Item = (u32, &[u64])> {
        self.labels(0).iter().copied().zip(self.targets(width, 0).chunks_exact(width.words()))
    }

    /// Room for `count` more labels and targets, beside the scratch.
    #[inline(always)]
    pub fn spare(&mut self, width: impl Width, count: usize) -> (&mut [u32], &mut [u64], &[u32]) {
        let (end, words) = (self.len + count, width.words());
        if self.labels.len() < end || self.states.len() < end * words {
            self.labels.resize(end * 2, 0);
            self.states.resize(end * 2 * words, 0);
        }
        (&mut self.labels[self.len..end], &mut self.states[self.len * words..end * words], &self.scratch)
    }

    /// Replaces the moves by so many, whose labels, targets and origins are to be filled in.
    #[inline(always)]
    pub fn renew(&mut self, width: impl Width, count: usize) -> (&mut [u32], &mut [u64], &mut [Origin]) {
        self.len = 0;
        self.spare(width, count);
        self.len = count;
        self.origins.resize(self.origins.len().max(count), Origin::default());
        (&mut self.labels[..count], &mut self.states[..count * width.words()], &mut self.origins[..count])
    }

    /// Appends a move.
    #[inline(always)]
    pub fn push(&mut self, width: impl Width, label: u32, target: &[u64]) {
        let (labels, targets, _) = self.spare(width, 1);
        labels[0] = label;
        targets.copy_from_slice(&target[..width.words()]);
        self.len += 1;
    }

    /// Of the moves from the `from`th on, keeps those that `keep` accepts. It may change their targets.
    #[inline(always)]
    pub fn retain(&mut self, width: impl Width, from: usize, mut keep: impl FnMut(u32, &mut [u64]) -> bool) {
        let (words, mut kept) = (width.words(), from);
        let (labels, states) = (&mut self.labels[..self.len], &mut self.states[..self.len * words]);
        for at in from..labels.len() {
            if keep(labels[at], &mut states[at * words..][..words]) {
                if kept != at {
                    labels[kept] = labels[at];
                    states.copy_within(at * words..(at + 1) * words, kept * words);
                }
                kept += 1;
            }
        }
        self.len = kept;
    }
}
