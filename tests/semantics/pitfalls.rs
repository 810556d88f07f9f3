//! Small scripts on which checkers tend to go wrong.

use aeting::check::{Reduce, Verdict, Violation};
use itertools::Itertools;

use crate::comparison::{EVERY_SETTING, all_hold, options, session};

/// Definitions, and assertions about them that all hold.
const CASES: &[(&str, &[&str])] = &[
    // An assertion may be repeated.
    ("", &["a -> STOP [T= STOP", "a -> STOP [T= STOP"]),
    ("", &["RUN({| c |}) :[deterministic]", "not CHAOS({a}) :[deterministic]", "CHAOS({}) [FD= STOP"]),
    // Termination is an event like any other, and nothing follows it.
    (
        "",
        &[
            "not a -> SKIP :[deadlock free]",
            "(a -> SKIP) ; RUN({b}) :[deadlock free]",
            "SKIP [] b -> STOP [T= SKIP /\\ b -> STOP",
            "not SKIP [] a -> STOP [F= SKIP",
            "SKIP [] a -> STOP :[deterministic]",
            "SKIP [FD= (a -> SKIP) \\ Events",
            "STOP [FD= SKIP ||| STOP",
        ],
    ),
    // Only some models see divergence.
    (
        "",
        &[
            "DIV :[deterministic [F]]",
            "not DIV :[deterministic]",
            "DIV :[deadlock free [F]]",
            "not DIV :[deadlock free]",
            "not DIV [F= STOP",
            "a -> DIV [FD= a -> b -> DIV",
            "not a -> DIV [F= a -> b -> DIV",
            "normal(a -> DIV) :[deadlock free [F]]",
            "diamond(a -> DIV) :[deadlock free [F]]",
            "not normal(a -> DIV) :[divergence free]",
        ],
    ),
    // A property is not passed for being asked in a model that cannot see it.
    (
        "P = normal(a -> STOP |~| a -> P)",
        &["not DIV :[divergence free [F]]", "not P :[deterministic [T]]", "not P :[deadlock free [T]]"],
    ),
    // A trace must by default be impossible to refuse.
    (
        "P = a -> (b -> STOP |~| STOP)",
        &["P :[has trace [T]]: <a, b>", "not P :[has trace]: <a, b>", "P :[has trace]: <a>"],
    ),
    ("module M\nexports\nNone = diff({0}, {0})\nendmodule\nchannel f : M::None", &["STOP [T= f?x -> STOP"]),
    // Renaming binds tighter than choice.
    ("Left = a -> STOP\nRight = a -> STOP", &["a -> STOP [] b -> STOP [FD= Left [] Right [[a <- b]]"]),
    // Equal components are not merged.
    ("", &["a -> a -> STOP [FD= ||| i : {0, 1} @ a -> STOP"]),
    // A hidden event that a label leaves out need not happen.
    (
        "P = a -> STOP |~| b -> STOP",
        &[
            "P \\ {a} [FD= normal(P) \\ {a}",
            "normal(P) \\ {a} [FD= P \\ {a}",
            "not normal(P) ; STOP [F= STOP",
        ],
    ),
    // The first level of a priority is not below τ.
    (
        "P = (a -> STOP) [> b -> STOP",
        &["prioritise(P, <{a}>) [T= a -> STOP", "b -> STOP [FD= prioritise(P, <{}, {a}>)"],
    ),
    ("P = (a -> STOP) [> b -> STOP", &["b -> STOP [T= P :[tau priority]: {a}"]),
    // A τ-loop cuts what is below τ, even where the model does not see divergence.
    ("P = a -> STOP [] DIV", &["STOP [T= prioritise(wbisim(P), <{}, {a}>)"]),
    // Recursion through an operator that is then left behind.
    (
        "P = (a -> SKIP ||| b -> SKIP) ; P\nQ = normal(a -> b -> SKIP) ; Q\nR = (a -> STOP) [| {a} |> R",
        &["P [FD= P", "P [T= Q", "Q :[deadlock free]", "RUN({a}) [FD= R"],
    ),
    // Recursion through hiding, a compression or an unresolved choice.
    (
        "P = (a -> b -> P) \\ {a}\nQ = normal(a -> Q)\nR = (a -> R) \\ {a}\nS = (a -> b -> S) |\\ {b}",
        &["RUN({b}) [FD= P", "P [FD= S", "RUN({a}) [FD= Q", "not R :[divergence free]", "R [FD= DIV"],
    ),
    // A partner holds an unbounded process in check, or a short counterexample comes first.
    (
        "C(n) = a -> C(n + 1) [] n > 0 & b -> C(n - 1)",
        &[
            "C(0) [| {a} |] a -> a -> a -> STOP :[divergence free]",
            "not STOP [T= C(0)",
            "C(0) [T= a -> b -> STOP",
        ],
    ),
    (
        "Spec = a -> b -> Spec\nWatch(P) = trace_watchdog(Spec, {a, b}, e.0) [| {a, b} |] P",
        &["STOP [T= Watch(Spec) \\ {a, b}", "Watch(RUN({a})) :[has trace]: <a, a, e.0>"],
    ),
    (
        "Spec = a -> Spec |~| b -> Spec\nWatch(P) = failure_watchdog(Spec, {a, b}, e.0) [| {a, b} |] P",
        &["Watch(RUN({b})) :[deadlock free [F]]", "not Watch(a -> STOP) :[deadlock free [F]]"],
    ),
];

#[test]
fn each_case_gets_its_verdict_under_every_setting() {
    let faults =
        CASES.iter().cartesian_product(EVERY_SETTING).filter_map(|((definitions, claims), reduce)| {
            let assertions = claims.iter().map(|claim| format!("assert {claim}")).collect_vec();
            all_hold(&format!("{definitions}\n"), &assertions, reduce).err()
        });
    assert_eq!(faults.collect_vec(), [""; 0]);
}

#[test]
fn a_deadlock_after_termination_is_called_that() {
    let outcome = session("assert a -> SKIP :[deadlock free]").unwrap().check(0, &options(Reduce::Auto, 1));
    assert!(outcome.counterexamples[0].is_termination());
    assert_eq!(outcome.counterexamples[0].trace().join(", "), "a, ✓");
}

#[test]
fn a_divergence_is_the_same_on_every_run() {
    let text = "L(i) = e.i -> L(i)\nassert (||| i : {0..2} @ L(i)) \\ {| e |} :[divergence free]";
    let run = |threads| session(text).unwrap().check(0, &options(Reduce::Auto, threads)).counterexamples;
    assert!(matches!(&run(1)[..], [only] if only.violation == Violation::Divergence(0)));
    assert!([1, 1, 2, 4].map(run).iter().all_equal());
}

#[test]
fn a_value_outside_its_channel_is_an_error_where_it_is_reached_even_if_it_is_blocked() {
    let text = "Next = c?x -> c!(x + 1) -> STOP\nassert RUN({| c |}) [T= Next [| {| c |} |] c.1 -> STOP";
    let outcome = session(text).unwrap().check(0, &options(Reduce::Auto, 1));
    let Verdict::Error(error) = outcome.verdict else { panic!("{:?}", outcome.verdict) };
    assert!(error.message.contains("is not a value of c: ") && error.message.contains("{0, 1"), "{error:?}");
}

#[test]
fn a_divergence_is_the_counterexample_to_determinism() {
    let outcome = session("assert DIV :[deterministic [FD]]").unwrap().check(0, &options(Reduce::Auto, 1));
    assert_eq!(outcome.counterexamples[0].violation, Violation::Divergence(0));
    assert_eq!(outcome.counterexamples[0].trace().count(), 0);
}

#[test]
fn each_value_is_printed() {
    let text = "first(<>) = 0\nfirst(<x>^_) = x
        module Table(v)\nexports\nm = (| 1 => v |)\nendmodule\ninstance T = Table(5)";
    let mut session = session(text).unwrap();
    for (expression, value) in
        [("Inter({ {0,2}, {1,2}, {0,1,2} })", "{2}"), ("first(<7..>)", "7"), ("mapLookup(T::m, 1)", "5")]
    {
        assert_eq!(session.evaluate(expression).unwrap(), value);
    }
}
