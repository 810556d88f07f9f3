//! `chase` follows the rule in the manual, whatever else has been checked and however it is checked.

use aeting::check::{Options, Session};

use crate::{holds, outcomes, plain, trace};

const DECLARATIONS: &str = "transparent normal, lazynorm, sbisim, diamond\nexternal chase, deter, prioritise
    channel a, b, c, h, k
    channel d : {(0, 0), (0, 1)}
    A = a -> STOP\nB = b -> STOP
    HA = h -> A\nHB = h -> B
    Either = (A [] B) [> (A |~| B)
    Open = a -> Open [> STOP
    Then(e) = c -> e -> STOP
    Late = c -> A [] h -> (B |~| (A ; STOP))
    Two = h -> c -> A [] k -> c -> B\n";

/// Each argument of `chase`, with what it gives.
const CASES: [(&str, &str); 23] = [
    ("A |~| B", "A"),
    ("B |~| A", "A"),
    ("A |~| STOP", "STOP"),
    ("Then(b) |~| Then(a)", "Then(a)"),
    ("|~| x : {(0, 1), (0, 0)} @ d.x -> STOP", "d.(0, 0) -> STOP"),
    ("(RUN({a, b}) \\ {b}) |~| RUN({b})", "RUN({b})"),
    ("Late ||| STOP", "c -> A [] h -> B"),
    ("sbisim(B |~| A)", "A"),
    ("CHAOS({a})", "Open"),
    ("normal(B |~| A)", "Either"),
    ("lazynorm(B |~| A) ||| STOP", "Either"),
    ("c -> diamond(sbisim(B |~| A) ||| STOP)", "c -> Either"),
    ("c -> STOP [] k -> normal(B |~| A)", "c -> STOP [] k -> Either"),
    ("chase(normal(B |~| A)) ||| STOP", "Either"),
    ("normal(B |~| HA) \\ {h}", "A"),
    ("normal(A |~| DIV)", "A |~| (A [] DIV)"),
    ("normal(a -> (A [] DIV))", "a -> (A [] DIV)"),
    ("(k -> A [] h -> B) \\ {h, k}", "B"),
    ("((HB ||| HA) [| {h} |] h -> STOP) \\ {h}", "B"),
    ("((||| P : {HB, HA} @ P) [| {h} |] h -> STOP) \\ {h}", "A"),
    ("chase(HB [] HA) \\ {h}", "A"),
    ("prioritise(B |~| A, <{}, {c}>)", "A"),
    ("(deter(Two) \\ {h, k}) ; STOP", "c -> A"),
];

#[test]
fn chase_takes_the_documented_step_in_every_model_and_after_any_check() {
    let histories = ["", "d.(0, 1) -> k -> b -> (HB ||| Then(b) ||| B)", "h -> a -> (HA ||| Then(a) ||| A)"];
    for ((argument, result), history) in itertools::iproduct!(CASES, histories) {
        let mut script = DECLARATIONS.to_owned();
        if !history.is_empty() {
            script += &format!("assert not {history} :[deadlock free]\n");
        }
        for model in ["T", "F", "FD", "V", "RD"] {
            script += &format!("assert {result} [{model}= chase({argument})\n");
            script += &format!("assert chase({argument}) [{model}= {result}\n");
        }
        holds(&script);
    }
}

/// Each fact follows from the one before and from the one at half its number, as the facts of an intruder do.
#[test]
fn a_wide_chase_in_a_network_reaches_the_states_that_it_reaches_as_a_leaf() {
    let script = "external chase\nchannel hear, say, infer : {0..119}\nchannel rest
        Uses(f) = {g | g <- {1..119}, g % 9 != 0, g - 1 == f or g / 2 == f}
        Ignorant(f) = (if f % 9 == 0 then hear.f else infer.f) -> Knows(f)
        Knows(f) = say.f -> Knows(f) [] infer?g:Uses(f) -> Knows(f)
        Alphabet(f) = union({hear.f, say.f, infer.f}, {infer.g | g <- Uses(f)})
        Spy = chase((|| f : {0..119} @ [Alphabet(f)] Ignorant(f)) \\ {| infer |})
        Agent(n) = n < 5 & hear?f:{0, 9, 18, 27, 36, 45, 54, 63} -> Agent(n + 1) [] say?f -> Agent(n)
        Idle(n) = rest -> Idle((n + 1) % 5000)
        System = (Agent(0) [| {| hear, say |} |] Spy) [| {rest} |] (Idle(0) [| {rest} |] STOP)
        assert System :[divergence free]
        assert RUN(diff(Events, {say.44})) [T= System";
    let [leaf, joined] =
        [plain(1), Options::default().with_threads(2)].map(|options| outcomes(script, &options));
    assert_eq!((joined[0].holds(), joined[0].counts), (Some(true), leaf[0].counts));
    assert_eq!(trace(&joined[1]).len(), trace(&leaf[1]).len());
    assert!(joined[1].counterexamples[0].components.len() > 120);
}

#[test]
fn a_set_of_processes_has_one_order_whichever_was_met_first() {
    for first in ["A", "B", "Then(b)"] {
        let mut session = Session::from_source("test.csp", DECLARATIONS).unwrap();
        session.process(first).unwrap();
        assert_eq!(session.evaluate("{Then(b), B, Then(a), A}").unwrap(), "{A, B, Then(a), Then(b)}");
    }
}
