//! From assertions to verdicts and counterexamples.

mod antichain;
mod assertion;
mod attempts;
mod chooser;
mod composition;
mod counterexample;
mod depth_first;
mod explain;
mod exploration;
mod goal;
mod lanes;
mod minimise_specification;
mod node;
mod normalising;
mod options;
mod outcome;
mod pacing;
mod product;
mod race;
mod replay;
mod session;
mod specification;

#[doc(hidden)]
pub use composition::{Composition, Reaction, Survey};
pub use counterexample::{Allowed, Component, Counterexample, Event, Move, Share, Violation};
pub use options::{Options, Reduce, Technique, UnknownReduce};
pub use outcome::{Counts, Outcome, Verdict};
pub use session::{Error, Session, State};
