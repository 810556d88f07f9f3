//! Why a technique has no answer yet.

use crate::eval::Error;
use crate::monitor::Stop;

/// Why a technique has no answer yet.
#[derive(Debug)]
pub(crate) enum Halt {
    /// Its allowance has gone. It can go on with another.
    Spent,
    /// The monitor stopped the check, or the specification could not be evaluated.
    Failed(Error),
}

impl From<Stop> for Halt {
    fn from(stopped: Stop) -> Self {
        if stopped == Stop::Paused { Self::Spent } else { Self::Failed(stopped.into()) }
    }
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}
