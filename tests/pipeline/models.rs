//! The printed CSPm, checked as a script, against the oracle.

use aeting::{
    check::{Options, Session, Verdict},
    route::Router,
};
use proptest::{prelude::*, sample::subsequence};

use crate::oracle::{cases, config};

/// Names that are no identifiers, or are CSPm's or the model's own, or would run together.
const NAMES: [&str; 24] = [
    "a.b", "a_b", "a-b", "a b", "a_b_2", "STOP", "Path", "NB", "Found", "trans", "dest", "let", "True",
    "Events", "設定", "主页", "1", "x\n-}", "{- y", "f0", "Outside", "normal", "X", "'",
];

proptest! {
    #![proptest_config(config(120))]

    #[test]
    fn the_model_has_a_counterexample_as_long_as_the_route(
        mut case in prop_oneof![cases(10, 0, false), cases(6, 0, true), cases(6, 2, true)],
        names in subsequence(&NAMES[..], 10).prop_shuffle(),
    ) {
        case.names = names.into_iter().take(case.names.len()).map(String::from).collect();
        let model = Router::new(case.structure()).cspm(&case.query()).unwrap();
        let mut session = Session::from_source("model.csp", &model).unwrap_or_else(|error| panic!("{error}\n{model}"));
        let outcome = session.check(0, &Options::default().with_threads(1));
        let expected = if case.distance().is_some() { Verdict::Failed } else { Verdict::Passed };
        prop_assert_eq!(outcome.verdict, expected, "{}", model);
        prop_assert_eq!(outcome.counterexamples.first().map(|it| it.trace().count()), case.distance(), "{}", model);
    }
}
