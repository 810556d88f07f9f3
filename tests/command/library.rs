//! The same jobs from Rust.

use aeting::suite::{Baseline, Input, Suite};
use aeting::testing;
use aeting_report::repl::Repl;

use crate::sandbox::{BROKEN, FAILING, PASSING, Sandbox, TOUR};

#[test]
fn each_assertion_is_a_test_case() {
    let sandbox = Sandbox::with(&[("a.csp", PASSING), ("b.csp", FAILING), ("c.csp", BROKEN)]);
    let cases = testing::cases(&Suite::new([sandbox.path("")]).unwrap()).unwrap();
    assert!(cases[0].name().ends_with("a.csp: P :[deadlock free]"));
    let results: Vec<_> = cases.iter().map(|case| case.run().map_err(|failure| failure.0)).collect();
    let [Ok(()), Err(failure), Err(error)] = &results[..] else { panic!("{results:?}") };
    assert!(failure.contains("trace: <a>") && error.contains("Missing"), "{results:?}");
}

#[test]
fn test_cases_heed_a_baseline() {
    let sandbox = Sandbox::with(&[("tour.csp", TOUR), ("broken.csp", BROKEN)]);
    sandbox.run(". --save-baseline known.json");
    let baseline = Some(Baseline::read(sandbox.path("known.json")).unwrap());
    let suite = Suite::new([sandbox.path("")]).unwrap().with_baseline(baseline);
    assert_eq!(testing::cases(&suite).unwrap().iter().filter(|case| case.run().is_ok()).count(), 13);
    testing::assert_passes(&suite);
}

#[test]
#[should_panic(expected = "trace: <a>")]
fn a_failing_suite_panics_with_its_explanation() {
    let mut suite = Suite::default();
    suite.inputs.push(Input::Piped(FAILING.to_owned()));
    testing::assert_passes(&suite);
}

#[test]
fn the_prompt_completes_commands_names_and_offered_events() {
    let mut repl = Repl::new(Default::default(), Default::default());
    repl.load(Input::Piped(TOUR.to_owned()), Vec::new()).unwrap();
    repl.answer(":probe Lock(1)");
    let words = repl.vocabulary();
    assert!([":probe", "Worker", "union", "lock.1"].iter().all(|word| words.contains(&word.to_string())));
}
