//! Counts the work of a compression, so that it can be interrupted and can give up at the same point on every run.

use super::Lts;
use crate::monitor::Stopped;

/// Hears how many states a compression has so far. An error stops it.
pub type Poll<'a> = &'a mut dyn FnMut(usize) -> Result<(), Stopped>;

/// A few milliseconds of work.
const POLL_INTERVAL: usize = 1 << 17;

/// The work that a budgeted step may always do, so that small systems are compressed in full.
const LEAST_BUDGET: usize = 1 << 22;

/// Work done so far. A unit is about one visit to a state or a transition.
pub(super) struct Effort<'a> {
    poll: Poll<'a>,
    spent: usize,
    next_poll: usize,
}

/// The point at which a step gives up.
#[derive(Clone, Copy)]
pub(super) struct Budget(usize);

impl Budget {
    pub(super) const UNLIMITED: Self = Self(usize::MAX);
}

impl<'a> Effort<'a> {
    pub(super) fn new(poll: Poll<'a>) -> Self {
        Self { poll, spent: 0, next_poll: POLL_INTERVAL }
    }

    #[inline]
    pub(super) fn spend(&mut self, work: usize, states: usize) -> Result<(), Stopped> {
        self.spent += work;
        if self.spent < self.next_poll {
            return Ok(());
        }
        self.next_poll = self.spent + POLL_INTERVAL;
        (self.poll)(states)
    }

    /// A budget, from now, of so many passes over a system.
    pub(super) fn share(&self, passes: usize, lts: &Lts) -> Budget {
        Budget(self.spent + passes * (lts.state_count() + lts.transition_count()))
    }

    /// The same, but ample for any small system.
    pub(super) fn budget(&self, passes: usize, lts: &Lts) -> Budget {
        Budget(self.share(passes, lts).0 + LEAST_BUDGET)
    }

    pub(super) fn exceeds(&self, budget: Budget) -> bool {
        !self.affords(0, budget)
    }

    pub(super) fn affords(&self, work: usize, budget: Budget) -> bool {
        self.spent + work <= budget.0
    }
}
