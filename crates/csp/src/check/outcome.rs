//! What a check gives back.

use std::time::Duration;

use super::{Counterexample, Profile, Symmetry, Technique, Warning};
use crate::monitor::Stop;
use crate::search::Search;
use crate::syntax::{Assertion, Diagnostic};

/// Whether an assertion holds as it is written, `not` included.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It holds.
    Passed,
    /// It does not hold.
    Failed,
    /// The monitor stopped the check, or memory ran out.
    Undecided(Stop),
    /// Evaluating or compiling its processes failed.
    Error(Diagnostic),
}

/// The size of a search.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// States visited.
    pub states: u64,
    /// Transitions followed.
    pub transitions: u64,
    /// Breadth-first levels expanded in full.
    pub plies: u64,
}

impl Counts {
    /// The size of a search so far.
    pub(super) fn of(search: &Search) -> Self {
        Self { states: search.states(), transitions: search.transitions(), plies: search.ply() as u64 }
    }
}

/// The result of checking one assertion.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// What was checked.
    pub assertion: Assertion,
    /// Whether it holds.
    pub verdict: Verdict,
    /// Why the claim inside any `not` is false. So a passing `assert not` has some, and a failing one has none.
    pub counterexamples: Vec<Counterexample>,
    /// Why a pass says less than it seems to. A reason that is costly to prove is left out.
    pub warnings: Vec<Warning>,
    /// What decided it.
    pub technique: Technique,
    /// The symmetry that was used, or why there was none.
    pub symmetry: Symmetry,
    /// The size of the search that decided it, or how far the search got.
    pub counts: Counts,
    /// The time taken, with evaluation and compilation.
    pub time: Duration,
    /// Where that time went, and what was tried.
    pub profile: Profile,
}

impl Outcome {
    /// Whether the assertion holds, if it was decided.
    pub fn holds(&self) -> Option<bool> {
        match self.verdict {
            Verdict::Passed => Some(true),
            Verdict::Failed => Some(false),
            Verdict::Undecided(_) | Verdict::Error(_) => None,
        }
    }
}
