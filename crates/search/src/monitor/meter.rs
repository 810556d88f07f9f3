//! Counts work. Every loop whose length a script controls charges a meter, which is how limits come to be checked
//! and how techniques pause at the same point on every run.

use std::sync::{Arc, LazyLock};

use super::{Monitor, Progress, Stop, Unlimited};

/// The work between two calls of the monitor.
const CHECK_EVERY: u64 = 1 << 16;

/// A count of one thread's work. A unit costs about as much as a transition of a plain search on one-word states,
/// some ten nanoseconds. Charging is an addition and a comparison; now and then it also asks the monitor.
#[derive(Clone)]
pub struct Meter {
    spent: u64,
    next_check: u64,
    /// The reading past which [`Self::spend`] pauses.
    allowance: u64,
    monitor: Arc<dyn Monitor>,
    progress: Progress<'static>,
    /// The component that is being worked on. If there is one, it is reported in place of `progress`.
    component: Option<Arc<str>>,
}

impl Default for Meter {
    /// A meter that counts, and never stops anything.
    fn default() -> Self {
        static UNLIMITED: LazyLock<Arc<dyn Monitor>> = LazyLock::new(|| Arc::new(Unlimited));
        Self::new(Arc::clone(&UNLIMITED))
    }
}

impl Meter {
    /// A meter at zero, with no end to its allowance.
    pub fn new(monitor: Arc<dyn Monitor>) -> Self {
        let (allowance, progress) = (u64::MAX, Progress::Evaluating);
        Self { spent: 0, next_check: CHECK_EVERY, allowance, monitor, progress, component: None }
    }

    /// The same meter, for work on a named component.
    #[must_use]
    pub fn on(self, component: &str) -> Self {
        Self { component: Some(component.into()), ..self }
    }

    /// A meter at zero with the same monitor, for another thread. Charge its reading to this one afterwards.
    #[must_use]
    pub fn fork(&self) -> Self {
        Self { spent: 0, next_check: CHECK_EVERY, allowance: u64::MAX, ..self.clone() }
    }

    /// What it asks whether to go on.
    pub fn monitor(&self) -> &Arc<dyn Monitor> {
        &self.monitor
    }

    /// Changes the monitor, and keeps the reading.
    pub fn set_monitor(&mut self, monitor: Arc<dyn Monitor>) {
        self.monitor = monitor;
    }

    /// Sets what the monitor is told from now on.
    pub fn set_progress(&mut self, progress: Progress<'static>) {
        self.progress = progress;
    }

    /// The work so far.
    #[inline]
    pub fn spent(&self) -> u64 {
        self.spent
    }

    /// The work that is left before a pause.
    pub fn remaining(&self) -> u64 {
        self.allowance.saturating_sub(self.spent)
    }

    /// Allows this much more work, from now, before a pause. `u64::MAX` lets the work run to its end.
    pub fn allow(&mut self, work: u64) {
        self.allowance = self.spent.saturating_add(work);
    }

    /// Does some work, which pauses after `most` even if the allowance has more.
    pub fn within<T>(&mut self, most: u64, work: impl FnOnce(&mut Self) -> T) -> T {
        let allowance = self.allowance;
        self.allowance = allowance.min(self.spent.saturating_add(most));
        let done = work(self);
        self.allowance = allowance;
        done
    }

    /// Counts work that cannot pause.
    #[inline]
    pub fn charge(&mut self, work: usize) -> Result<(), Stop> {
        self.charge_at(work, 0)
    }

    /// Counts work that cannot pause, on a component that has this many states so far.
    #[inline]
    pub fn charge_at(&mut self, work: usize, states: usize) -> Result<(), Stop> {
        if self.count(work) { self.check_at(states) } else { Ok(()) }
    }

    /// Counts work, and gives [`Stop::Paused`] past the allowance.
    #[inline]
    pub fn spend(&mut self, work: usize) -> Result<(), Stop> {
        self.charge(work)?;
        if self.spent > self.allowance { Err(Stop::Paused) } else { Ok(()) }
    }

    /// Counts work, and says whether [`Self::check`] is due. This is for callers whose progress is costly to describe.
    #[inline]
    #[must_use]
    pub fn count(&mut self, work: usize) -> bool {
        self.spent = self.spent.saturating_add(work as u64);
        self.spent >= self.next_check
    }

    /// Asks the monitor now whether to go on.
    #[cold]
    pub fn check(&mut self, progress: Progress<'_>) -> Result<(), Stop> {
        self.next_check = self.spent.saturating_add(CHECK_EVERY);
        self.monitor.observe(progress)
    }

    #[cold]
    fn check_at(&mut self, states: usize) -> Result<(), Stop> {
        match self.component.clone() {
            Some(name) => self.check(Progress::Compiling { component: &name, states: states as u64 }),
            None => self.check(self.progress),
        }
    }

    /// Asks whether this much more memory may be taken at once. A small block is left to the next check.
    #[inline]
    pub fn reserve(&self, bytes: usize) -> Result<(), Stop> {
        if bytes < 1 << 16 { Ok(()) } else { self.monitor.reserve(bytes) }
    }
}
