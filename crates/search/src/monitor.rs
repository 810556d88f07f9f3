//! The one way in which long work reports its progress and is told to stop.

/// Why work stopped short of an answer: a limit was reached, or the user interrupted it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Stopped(pub String);

/// How far a check has got.
#[derive(Clone, Copy, Debug)]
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

/// Watches a check. It is called every few milliseconds of work, from any one thread at a time.
pub trait Monitor: Send + Sync {
    /// Hears of progress; an error stops the check, which is then undecided.
    fn observe(&self, progress: Progress<'_>) -> Result<(), Stopped>;

    /// Asked before a large block of memory is taken at once.
    fn reserve(&self, _bytes: usize) -> Result<(), Stopped> {
        Ok(())
    }
}

/// The monitor that never stops anything.
#[derive(Clone, Copy, Debug, Default)]
pub struct Unlimited;

impl Monitor for Unlimited {
    fn observe(&self, _: Progress<'_>) -> Result<(), Stopped> {
        Ok(())
    }
}
