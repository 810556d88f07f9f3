//! From assertions to verdicts and counterexamples.

mod assertion;
mod composition;
mod counterexample;
mod coverage;
mod determinism;
mod explain;
mod exploration;
mod goal;
mod liveness;
mod minimise_specification;
mod node;
mod normalising;
mod options;
mod outcome;
mod portfolio;
mod product;
mod profile;
mod reachability;
mod reached_error;
mod reductions;
mod replay;
mod session;
mod specification;
mod symmetry;
mod technique;
mod vacuity;

#[doc(hidden)]
pub use composition::{Composition, Reachable};
pub use counterexample::{Allowed, Component, Counterexample, Event, Move, Share, Violation};
pub use coverage::{ChannelCoverage, Coverage, Point, PointKind};
pub use options::{Options, Reduce, Technique, UnknownReduce};
pub use outcome::{Counts, Outcome, Verdict};
pub use profile::{Phase, Profile, Trial};
pub use session::{Cause, Error, Session, Standing, State};
pub use symmetry::{SymmetricSet, Symmetry};
pub use vacuity::Warning;
