//! Limits on time, states and memory, enforced through a [`Monitor`](crate::monitor::Monitor).
//!
//! ```
//! use aeting::check::{Options, Session, Verdict};
//! use aeting::limits::Limits;
//!
//! let text = "channel up\nCount(n) = up -> Count(n + 1)\nassert Count(0) :[deadlock free]";
//! let limits = Limits::default().with_max_states(1000);
//! let options = Options::default().with_limits(limits);
//! let outcome = Session::from_source("count.csp", text)?.check(0, &options);
//! assert!(matches!(outcome.verdict, Verdict::Undecided(_)));
//! # Ok::<(), aeting::syntax::Diagnostics>(())
//! ```

mod guard;
pub(crate) mod memory;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

pub use guard::Guard;
pub(crate) use guard::WHILE_EVALUATING;

use crate::clock::Instant;
use crate::search::Storage;
#[doc(hidden)]
pub use crate::search::{Cluster, Transport};

/// When to give up on a task. By default only memory is limited.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Limits {
    /// The longest that one task may take.
    pub timeout: Option<Duration>,
    /// The most states that a search, or any one component, may have.
    pub max_states: Option<u64>,
    /// The most bytes that the whole process may hold. If none, most of what the machine or container allows.
    pub max_memory: Option<u64>,
    /// A folder in which a search keeps its states once memory is short, so that it goes on past [`Self::max_memory`].
    pub scratch: Option<PathBuf>,
    /// The processes that share each check. Only a suite can run with this.
    #[doc(hidden)]
    pub cluster: Option<Arc<Cluster>>,
    /// The bytes of states at which a search acts as if it were large. With few, small tests take the paths that large
    /// scripts take.
    #[doc(hidden)]
    pub storage_threshold: Option<usize>,
    /// Flags, any of which stops all work when it is set.
    pub interrupts: Vec<Arc<AtomicBool>>,
    /// What is told, a few times a second, how a long task is going.
    pub spectator: Option<Arc<dyn Spectator>>,
    /// When the clock of every task started, if they share one.
    start: Option<Instant>,
}

/// Something that shows how long tasks are going.
pub trait Spectator: Send + Sync {
    /// Hears of one task.
    fn show(&self, reading: Reading<'_>);
}

/// How a long task is going.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Reading<'a> {
    /// What is being worked on.
    pub task: &'a str,
    /// The ply of the search, once that has begun.
    pub ply: Option<u64>,
    /// The states of the search or, before that, of the growing component.
    pub states: u64,
    /// The component that is growing, if one is.
    pub growing: Option<&'a str>,
    /// How long it has taken.
    pub elapsed: Duration,
    /// The bytes that the process holds.
    pub memory: u64,
}

impl Limits {
    /// Sets [`Self::timeout`].
    #[must_use]
    pub fn with_timeout(self, timeout: impl Into<Option<Duration>>) -> Self {
        Self { timeout: timeout.into(), ..self }
    }

    /// Sets [`Self::max_states`].
    #[must_use]
    pub fn with_max_states(self, max_states: impl Into<Option<u64>>) -> Self {
        Self { max_states: max_states.into(), ..self }
    }

    /// Sets [`Self::max_memory`].
    #[must_use]
    pub fn with_max_memory(self, max_memory: impl Into<Option<u64>>) -> Self {
        Self { max_memory: max_memory.into(), ..self }
    }

    /// Sets [`Self::scratch`].
    #[must_use]
    pub fn with_scratch(self, scratch: impl Into<Option<PathBuf>>) -> Self {
        Self { scratch: scratch.into(), ..self }
    }

    /// Sets [`Self::spectator`].
    #[must_use]
    pub fn with_spectator(self, spectator: Option<Arc<dyn Spectator>>) -> Self {
        Self { spectator, ..self }
    }

    /// Adds a flag to [`Self::interrupts`].
    #[must_use]
    pub fn with_interrupt(mut self, flag: Arc<AtomicBool>) -> Self {
        self.interrupts.push(flag);
        self
    }

    /// Starts the clock, so that the time limit holds for all later tasks together, and for any work between them.
    #[must_use]
    pub fn started(self) -> Self {
        Self { start: Some(Instant::now()), ..self }
    }

    /// The monitor of one task, whose clock starts now unless these limits have been [started](Self::started).
    pub fn guard(&self, task: &str) -> Arc<Guard> {
        Arc::new(Guard::new(self.clone(), task))
    }

    /// Whether one of the flags is set.
    #[doc(hidden)]
    pub fn interrupted(&self) -> bool {
        self.interrupts.iter().any(|flag| flag.load(Ordering::Relaxed))
    }

    /// The memory limit in force.
    pub(crate) fn memory(&self) -> u64 {
        let sharers = || self.cluster.as_ref().map_or(1, |cluster| cluster.ranks_on_host() as u64);
        self.max_memory.unwrap_or_else(|| memory::allowed() / sharers())
    }

    /// The resident bytes at which a task stops. A table may double between two readings, so the last sixteenth of the
    /// limit is left for that.
    fn usable_memory(&self) -> u64 {
        self.memory() / 16 * 15
    }

    /// Where a search may keep its states.
    #[doc(hidden)]
    pub fn storage(&self) -> Storage {
        let limits = self.clone();
        let room = move || {
            let most = limits.usable_memory();
            let mut usage = memory::usage();
            if usage.resident > most / 2 {
                memory::release();
                usage = memory::usage();
            }
            let room =
                most.saturating_sub(usage.resident).min(memory::addressable().saturating_sub(usage.mapped));
            room.min(isize::MAX as u64) as usize
        };
        Storage {
            room: Some(Arc::new(room)),
            scratch: self.scratch.clone(),
            threshold: self.storage_threshold,
        }
    }
}
