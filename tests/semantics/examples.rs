//! The scripts in `models/`. A comment above each assertion says `-- Passes` or `-- Fails`, and may go on to give
//! the visible events of the counterexample as `after <..>`.

use std::path::Path;

use aeting::check::{Reduce, Session};
use itertools::Itertools;

use crate::comparison::options;

/// The comment that opens with a verdict above each assertion.
fn expectations(text: &str) -> Vec<&str> {
    let (mut expectations, mut latest) = (Vec::new(), None);
    for line in text.lines() {
        if line.starts_with("-- Passes") || line.starts_with("-- Fails") {
            latest = Some(line);
        } else if line.starts_with("assert") {
            expectations.push(latest.take().unwrap_or_else(|| panic!("no verdict is given for {line}")));
        }
    }
    expectations
}

#[test]
fn every_example_gets_the_verdicts_that_it_states() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("models");
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let paths = paths.filter(|path| path.extension().is_some_and(|end| end == "csp")).sorted().collect_vec();
    assert!(paths.len() >= 12);
    for (path, reduce) in paths.iter().cartesian_product([Reduce::Auto, Reduce::None]) {
        let text = std::fs::read_to_string(path).unwrap();
        let mut session = Session::load(path).unwrap_or_else(|errors| panic!("{errors}"));
        for (index, expectation) in expectations(&text).into_iter().enumerate() {
            let outcome = session.check(index, &options(reduce, 0));
            let context = format!("{}: {expectation}: {:?}", path.display(), outcome.verdict);
            assert_eq!(outcome.holds(), Some(expectation.starts_with("-- Passes")), "{context}");
            if let Some((trace, _)) =
                expectation.split_once("after <").and_then(|(_, rest)| rest.split_once('>'))
            {
                assert_eq!(outcome.counterexamples[0].trace().join(", "), trace, "{context}");
            }
        }
    }
}
