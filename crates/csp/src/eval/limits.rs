//! What keeps an evaluation from running for ever, or from overflowing the stack.

use super::datum::CAPACITY;
use super::{Error, Evaluator, Result};
use crate::monitor::{Meter, Progress, Stop};

/// The most members that a set may have when it is listed, and the most transitions of one state.
pub(crate) const MAX_MEMBERS: u64 = 1 << 24;

/// The most items of a sequence that one operation goes through.
pub(super) const MAX_ITEMS: usize = 10_000_000;

/// The most bytes of a value that is printed.
pub(super) const MAX_TEXT: usize = 1 << 28;

/// The most sets, counting repeats, that a set is built from before it is listed.
pub(super) const MAX_WEIGHT: u32 = 1 << 20;

/// The most calls in a row that each end by making the next.
pub(super) const MAX_TAIL_CALLS: usize = 5_000_000;

/// The stack is taken in stretches of this size, and no more of them than [`MAX_STRETCHES`].
const STRETCH: usize = 8 << 20;
const MAX_STRETCHES: usize = 80;

/// The stack that the levels between two checks can use.
const RED_ZONE: usize = 256 << 10;

/// What a step of evaluation costs on the meter.
pub(super) const STEP_WORK: usize = 4;

/// The work that may go into a value which may never be needed.
const BRIEF: u64 = 5 << 16;

#[cold]
pub(super) fn too_many_members() -> Error {
    Error::new(format!("a set of more than {MAX_MEMBERS} values would have to be listed"))
}

#[cold]
pub(super) fn endless_sequence() -> Error {
    Error::new(format!("all of a sequence is needed, but it is infinite or has more than {MAX_ITEMS} items"))
}

#[cold]
pub(super) fn endless_recursion() -> Error {
    Error::new("the recursion is too deep: it may never end")
}

/// Whether there is stack enough to go on until the next check.
#[inline]
pub(super) fn has_stack() -> bool {
    crate::stack::has_room(RED_ZONE)
}

impl Evaluator {
    /// Counts one step of evaluation.
    #[inline]
    pub(super) fn step(&mut self) -> Result<()> {
        self.steps(1)
    }

    #[inline]
    pub(crate) fn steps(&mut self, count: usize) -> Result<()> {
        let is_due = self.meter.count(count.saturating_mul(STEP_WORK));
        if is_due || self.meter.spent() >= self.deadline { self.report() } else { Ok(()) }
    }

    #[cold]
    fn report(&mut self) -> Result<()> {
        self.meter.check(Progress::Evaluating)?;
        if self.meter.spent() >= self.deadline {
            return Err(Stop::Paused.into());
        }
        if self.store.load().max(self.terms.load()) > CAPACITY {
            return Err(Stop::too_large(format!("more than {CAPACITY} distinct values or processes")).into());
        }
        Ok(self.meter.reserve(self.store.growth() + self.terms.growth())?)
    }

    /// Runs work that reads the evaluator while it charges a meter.
    pub(super) fn metered<T>(
        &mut self,
        work: impl FnOnce(&Self, &mut Meter) -> Result<T, Stop>,
    ) -> Result<T> {
        let mut meter = self.meter.fork();
        let done = work(self, &mut meter)?;
        self.steps(meter.spent() as usize / STEP_WORK).map(|()| done)
    }

    /// Counts the writing of the message of a fault. A script may have a fault in each of very many states.
    #[cold]
    pub(super) fn charge_fault(&mut self) -> Result<()> {
        self.steps(8 + self.writing.take().min(BRIEF * 8) as usize / STEP_WORK)
    }

    /// Counts the making of a block of this many bytes, before it is made.
    #[inline]
    pub(super) fn allocate(&mut self, bytes: usize) -> Result<()> {
        self.meter.reserve(bytes)?;
        self.steps(bytes / 64)
    }

    /// Runs something, unless it fails or takes long. It ends as if the monitor had stopped it, so that nothing
    /// within it takes that for a fault and keeps it.
    pub(super) fn briefly<T>(&mut self, run: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        let (outer, height) = (self.deadline, self.stack.len());
        let deadline = outer.min(self.meter.spent() + BRIEF);
        self.deadline = deadline;
        let result = run(self);
        self.deadline = outer;
        self.stack.truncate(height);
        match result {
            Err(stopped)
                if stopped
                    .cause()
                    .is_err_and(|stop| *stop != Stop::Paused || self.meter.spent() < deadline) =>
            {
                Err(stopped)
            }
            result => Ok(result.ok()),
        }
    }

    /// Runs one level of a recursion whose depth the script decides.
    #[inline]
    pub(super) fn deeper<T>(&mut self, level: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if has_stack() { level(self) } else { self.grow(level) }
    }

    #[cold]
    #[inline(never)]
    fn grow<T>(&mut self, level: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.stretches == MAX_STRETCHES {
            return Err(endless_recursion());
        }
        self.stretches += 1;
        let result = crate::stack::grow(STRETCH, || level(self)).unwrap_or_else(|| Err(endless_recursion()));
        self.stretches -= 1;
        result
    }
}
