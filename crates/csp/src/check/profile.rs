//! Where the time of a check went. Nothing here has any effect on the course of the check.

use std::time::Duration;

use crate::clock::Instant;

/// A part of a check. Evaluation is lazy, so some of it is counted in whichever phase needed it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Phase {
    /// Evaluating the processes of the assertion as far as their first operators.
    Evaluating,
    /// Compiling and normalising the specification, before the search.
    Specification,
    /// Compiling the process, with the compressions that the script names.
    Compiling,
    /// Plain search.
    Searching,
    /// Tabulating the states of components, and the nodes of the specification, that a search has reached.
    Extending,
    /// The turns of the other techniques.
    Reducing,
    /// Replaying counterexamples and putting them into the script's own names.
    Explaining,
}

impl Phase {
    /// Its name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Evaluating => "evaluating",
            Self::Specification => "compiling the specification",
            Self::Compiling => "compiling the process",
            Self::Searching => "plain search",
            Self::Extending => "compiling during the search",
            Self::Reducing => "other techniques",
            Self::Explaining => "explaining",
        }
    }
}

/// What one technique cost, and what came of it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Trial {
    /// What was tried, such as "stubborn sets".
    pub name: &'static str,
    /// Its work, which is the same on every run. A unit costs about as much as one transition of plain search.
    pub work: u64,
    /// Its time, with the compiling that it asked for.
    pub time: Duration,
    /// How it ended, or why it did not start, in words for people.
    pub result: String,
}

/// Where the time of a check went, what was tried, and why the technique that decided it did.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Profile {
    /// The time of each phase that was entered, in the order in which they began.
    pub phases: Vec<(Phase, Duration)>,
    /// Plain search, and each technique that was considered beside it.
    pub trials: Vec<Trial>,
    /// Why the winner won, in words for people. It is empty if the check was not decided.
    pub reason: String,
}

/// Makes the profile of a check.
pub(super) struct Recorder {
    pub(super) profile: Profile,
    phase: Phase,
    since: Instant,
}

impl Recorder {
    pub(super) fn start() -> Self {
        Self { profile: Profile::default(), phase: Phase::Evaluating, since: Instant::now() }
    }

    /// Counts the time from now on towards a phase, and returns the one before.
    pub(super) fn enter(&mut self, phase: Phase) -> Phase {
        let now = Instant::now();
        let time = now - std::mem::replace(&mut self.since, now);
        match self.profile.phases.iter_mut().find(|known| known.0 == self.phase) {
            Some(known) => known.1 += time,
            None => self.profile.phases.push((self.phase, time)),
        }
        std::mem::replace(&mut self.phase, phase)
    }

    pub(super) fn finish(mut self) -> Profile {
        self.enter(self.phase);
        self.profile
    }
}
