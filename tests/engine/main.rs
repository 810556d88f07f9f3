//! The compiler and the search, through the public API.

mod batches;
mod chase;
mod corpus;
mod coverage;
mod explanations;
mod faults;
mod laziness;
mod liveness;
mod scale;
mod sizes;
mod storage;
mod thesis;

use aeting::check::{Options, Outcome, Reduce, Session};

fn plain(threads: usize) -> Options {
    Options::default().with_threads(threads).with_reduce(Reduce::None)
}

/// The outcome of each assertion of a script.
fn outcomes(script: &str, options: &Options) -> Vec<Outcome> {
    let mut session = Session::from_source("test.csp", script).unwrap_or_else(|errors| panic!("{errors}"));
    (0..session.script().assertions().len()).map(|index| session.check(index, options)).collect()
}

/// Checks that every assertion of a script holds as written, with reductions and without.
#[track_caller]
fn holds(script: &str) {
    for options in [plain(2), Options::default()] {
        for outcome in outcomes(script, &options) {
            assert_eq!(outcome.holds(), Some(true), "{}: {:?}", outcome.assertion.text, outcome.verdict);
        }
    }
}

fn trace(outcome: &Outcome) -> Vec<&str> {
    outcome.counterexamples[0].trace().map(|event| event.name()).collect()
}
