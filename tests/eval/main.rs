//! The evaluator, as scripts see it.

mod corpus;
mod faults;
mod limits;
mod processes;
mod values;

use aeting::check::{Options, Outcome, Reduce, Session, Verdict};

fn load(script: &str) -> Session {
    Session::from_source("test.csp", script).unwrap_or_else(|errors| panic!("{errors}"))
}

/// Checks that each expression prints as expected.
fn assert_values(script: &str, cases: &[(&str, &str)]) {
    let mut session = load(script);
    for (expression, expected) in cases {
        let value = session.evaluate(expression).unwrap_or_else(|error| panic!("{expression}: {error}"));
        assert_eq!(value, *expected, "{expression}");
    }
}

/// Checks that each expression is well typed, and fails with a message that holds the expected words.
fn assert_faults(script: &str, cases: &[(&str, &str)]) {
    let mut session = load(script);
    for (expression, expected) in cases {
        session.script_mut().type_of(expression).unwrap_or_else(|errors| panic!("{errors}"));
        match session.evaluate(expression) {
            Ok(value) => panic!("{expression} gave {value}"),
            Err(error) => assert!(error.to_string().contains(expected), "{expression}: {error}"),
        }
    }
}

fn check(session: &mut Session, assertion: &str) -> Outcome {
    let options = Options::default().with_threads(1).with_reduce(Reduce::None);
    session.check_text(assertion, &options).unwrap_or_else(|errors| panic!("{errors}"))
}

/// Checks that the processes of each pair refine each other in the failures-divergences model.
fn assert_equivalent(script: &str, pairs: &[(&str, &str)]) {
    let mut session = load(script);
    for (a, b) in pairs {
        for assertion in [format!("({a}) [FD= ({b})"), format!("({b}) [FD= ({a})")] {
            assert_eq!(check(&mut session, &assertion).verdict, Verdict::Passed, "{assertion}");
        }
    }
}

/// Checks that exploring each process ends in an error that holds the expected words.
fn assert_process_faults(script: &str, cases: &[(&str, &str)]) {
    let mut session = load(script);
    for (process, expected) in cases {
        let Verdict::Error(error) = check(&mut session, &format!("({process}) :[divergence free]")).verdict
        else {
            panic!("{process} has no error")
        };
        let line = error.one_line(session.script().sources());
        assert!(line.contains(expected), "{process}: {line}");
    }
}
