//! The one way in which long work reports its progress and is told to stop.

mod meter;

pub use meter::Meter;

/// Why work stopped short of an answer. The texts are for the user, and say how far the work got.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", self.reason())]
#[non_exhaustive]
pub enum Stop {
    /// A limit was reached.
    Limit(Limit, String),
    /// The user interrupted the work, or a [`Monitor`] cancelled it.
    Cancelled(String),
    /// The work has used its allowance on a [`Meter`], and can go on with another. No verdict holds this.
    Paused,
    /// The checker found a fault in itself.
    Bug(String),
}

/// What there was too little of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Limit {
    /// The time allowed.
    Time,
    /// The states allowed.
    States,
    /// The memory allowed, or that the system would give.
    Memory,
    /// A size that is fixed in the checker, which no option raises.
    Capacity,
    /// Room in the scratch folder, or a disk that works.
    Disk,
    /// Another rank of the cluster, which has stopped or is not running the same check.
    Rank,
}

impl Stop {
    /// Something is larger than the checker can represent.
    #[cold]
    pub fn too_large(reason: impl Into<String>) -> Self {
        Self::Limit(Limit::Capacity, reason.into())
    }

    /// The system refused an allocation.
    #[cold]
    pub fn out_of_memory() -> Self {
        Self::Limit(Limit::Memory, "the system has no more memory to give".into())
    }

    /// Something happened that the checker holds to be impossible.
    #[cold]
    pub fn bug(what: impl std::fmt::Display) -> Self {
        Self::Bug(format!("internal error: {what}"))
    }

    /// Why the work stopped, in words.
    pub fn reason(&self) -> &str {
        match self {
            Self::Limit(_, reason) | Self::Cancelled(reason) | Self::Bug(reason) => reason,
            Self::Paused => "the work was paused",
        }
    }
}

/// How far a check has got.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Progress<'a> {
    /// Expressions are being evaluated.
    Evaluating,
    /// One component is being tabulated, normalised or compressed.
    Compiling {
        /// The component, as the user wrote it.
        component: &'a str,
        /// Its states so far.
        states: u64,
    },
    /// The product is being searched.
    Searching {
        /// The breadth-first level being expanded, from 0.
        ply: u64,
        /// States found so far.
        states: u64,
        /// Transitions followed so far.
        transitions: u64,
    },
}

/// Watches a check. A [`Meter`] calls it about every millisecond of work, perhaps from several threads at once.
pub trait Monitor: Send + Sync {
    /// Hears of progress; an error stops the check, which is then undecided.
    fn observe(&self, progress: Progress<'_>) -> Result<(), Stop>;

    /// Asked before a large block of memory is taken at once.
    fn reserve(&self, _bytes: usize) -> Result<(), Stop> {
        Ok(())
    }
}

/// The monitor that never stops anything.
#[derive(Clone, Copy, Debug, Default)]
pub struct Unlimited;

impl Monitor for Unlimited {
    fn observe(&self, _: Progress<'_>) -> Result<(), Stop> {
        Ok(())
    }
}
