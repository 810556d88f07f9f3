//! `chase` follows the rule in the manual, whatever else has been checked and however it is checked.

use aeting::check::Session;

use crate::holds;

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

#[test]
fn a_set_of_processes_has_one_order_whichever_was_met_first() {
    for first in ["A", "B", "Then(b)"] {
        let mut session = Session::from_source("test.csp", DECLARATIONS).unwrap();
        session.process(first).unwrap();
        assert_eq!(session.evaluate("{Then(b), B, Then(a), A}").unwrap(), "{A, B, Then(a), Then(b)}");
    }
}
