//! What keeps an evaluation from running for ever, or from overflowing the stack.

use super::datum::CAPACITY;
use super::{Error, Evaluator, Result};
use crate::monitor::{Progress, Stop};

/// The most members that a set may have when it is listed, and the most transitions of one state.
pub(super) const MAX_MEMBERS: u64 = 1 << 24;

/// The most items of a sequence that one operation goes through.
pub(super) const MAX_ITEMS: usize = 10_000_000;

/// The most calls in a row that each end by making the next.
pub(super) const MAX_TAIL_CALLS: usize = 5_000_000;

/// The stack is taken in stretches of this size, and no more of them than [`MAX_STRETCHES`].
const STRETCH: usize = 8 << 20;
const MAX_STRETCHES: usize = 80;

/// The stack that the levels between two checks can use.
const RED_ZONE: usize = 256 << 10;

/// What a step of evaluation costs on the meter.
pub(super) const STEP_WORK: usize = 4;

/// The steps that may go into a value which may never be needed.
const BRIEF: u64 = 1 << 16;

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
    pub(super) fn steps(&mut self, count: usize) -> Result<()> {
        if self.meter.count(count.saturating_mul(STEP_WORK)) { self.report() } else { Ok(()) }
    }

    #[cold]
    fn report(&mut self) -> Result<()> {
        self.meter.check(Progress::Evaluating)?;
        if self.work() >= self.deadline {
            return Err(Stop::Paused.into());
        }
        if self.store.load().max(self.terms.len()) > CAPACITY {
            return Err(Stop::too_large(format!("more than {CAPACITY} distinct values or processes")).into());
        }
        Ok(())
    }

    /// Runs something, unless it fails or takes long. It ends as if the monitor had stopped it, so that nothing
    /// within it takes that for a fault and keeps it.
    pub(super) fn briefly<T>(&mut self, run: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        let (outer, height) = (self.deadline, self.stack.len());
        let deadline = outer.min(self.work() + BRIEF);
        self.deadline = deadline;
        let result = run(self);
        self.deadline = outer;
        self.stack.truncate(height);
        match result {
            Err(stopped)
                if stopped.cause().is_err_and(|stop| *stop != Stop::Paused || self.work() < deadline) =>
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
