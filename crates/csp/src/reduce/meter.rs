//! Counts work, so that a technique pauses at the same point on every run and hears of the monitor's limits.

use crate::eval::Error;
use crate::monitor::{Monitor, Progress, Stopped};

/// A few milliseconds of work.
const POLL_INTERVAL: u64 = 1 << 18;

/// Why a technique has no answer yet.
#[derive(Debug)]
pub(crate) enum Halt {
    /// Its allowance has gone. It can go on with another.
    Spent,
    /// The monitor stopped the check, or the specification could not be evaluated.
    Failed(Error),
}

impl From<Stopped> for Halt {
    fn from(stopped: Stopped) -> Self {
        Self::Failed(stopped.into())
    }
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// An allowance of work. One unit costs about as much as a transition of a plain search on one-word states.
pub(crate) struct Meter<'a> {
    monitor: &'a dyn Monitor,
    progress: Progress<'static>,
    spent: u64,
    allowance: u64,
    next_poll: u64,
}

impl<'a> Meter<'a> {
    /// A meter that repeats `progress` to the monitor as the work goes on.
    pub(crate) fn new(allowance: u64, monitor: &'a dyn Monitor, progress: Progress<'static>) -> Self {
        Self { monitor, progress, spent: 0, allowance, next_poll: POLL_INTERVAL }
    }

    pub(crate) fn monitor(&self) -> &'a dyn Monitor {
        self.monitor
    }

    pub(crate) fn spent(&self) -> u64 {
        self.spent
    }

    pub(crate) fn remaining(&self) -> u64 {
        self.allowance.saturating_sub(self.spent)
    }

    /// Does some work, which pauses after `most` even if the allowance has more.
    pub(crate) fn within<T>(&mut self, most: u64, work: impl FnOnce(&mut Self) -> T) -> T {
        let allowance = self.allowance;
        self.allowance = allowance.min(self.spent.saturating_add(most));
        let done = work(self);
        self.allowance = allowance;
        done
    }

    /// Lets the work run to its end, as it must once a counterexample is known to exist.
    pub(crate) fn lift_allowance(&mut self) {
        self.allowance = u64::MAX;
    }

    /// Counts work that cannot pause.
    #[inline]
    pub(crate) fn charge(&mut self, work: usize) -> Result<(), Stopped> {
        self.spent = self.spent.saturating_add(work as u64);
        if self.spent < self.next_poll {
            return Ok(());
        }
        self.next_poll = self.spent.saturating_add(POLL_INTERVAL);
        self.monitor.observe(self.progress)
    }

    /// Counts work, and pauses it past the allowance.
    #[inline]
    pub(crate) fn spend(&mut self, work: usize) -> Result<(), Halt> {
        self.charge(work)?;
        if self.spent > self.allowance { Err(Halt::Spent) } else { Ok(()) }
    }
}
