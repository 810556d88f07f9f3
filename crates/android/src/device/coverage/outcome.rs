//! How a test ended.

use std::fmt;

use serde::{Deserialize, Serialize};

/// How a test ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Outcome {
    /// It passed.
    Passed,
    /// It failed, and the app did not crash.
    Failed,
    /// It could not be tried, as when it needs root.
    Skipped,
    /// The app crashed or froze under it.
    Crashed,
    /// The device was lost or the run was stopped. The test is still to do.
    Interrupted,
    /// Its steps went through, but a changed method that it claims to cover did not run.
    Missed,
}

impl Outcome {
    /// Whether it shows a fault in the app or the test.
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Failed | Self::Crashed | Self::Missed)
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(&format!("{self:?}").to_lowercase())
    }
}
