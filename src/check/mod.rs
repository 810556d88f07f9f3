//! From assertions to verdicts and counterexamples.
#![allow(dead_code, unused_imports)]

mod composition;
mod counterexample;
mod options;
mod outcome;
mod session;

pub(crate) use composition::{Composition, Reaction};
pub use counterexample::{Allowed, Component, Counterexample, Event, Move, Share, Violation};
pub use options::{Options, Reduce, Technique};
pub use outcome::{Counts, Outcome, Verdict};
pub use session::{Error, Session, State};
