//! The reductions, on models too large for plain search, and on the constructs that each must handle or decline.
//! `tests/semantics` compares them with the reference semantics on random networks.

mod constructs;
mod hints;
mod reach;
mod symmetry;

use aeting::check::{Options, Outcome, Reduce, Session};

/// The outcome of a script's first assertion.
fn check(text: &str, options: &Options) -> Outcome {
    Session::from_source("model.csp", text).unwrap_or_else(|errors| panic!("{errors}")).check(0, options)
}

fn under(reduce: Reduce) -> Options {
    Options::default().with_reduce(reduce)
}
