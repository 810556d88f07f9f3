//! Shapes that are ordinary in CSPm, at sizes where anything quadratic would never finish.

use crate::{holds, outcomes, plain};

#[test]
fn a_choice_may_be_built_by_recursion() {
    holds(
        "channel c : {0..30000}\nAny(n) = if n < 0 then STOP else c.n -> STOP [] Any(n - 1)\nassert c?x -> STOP [FD= Any(30000)",
    );
}

#[test]
fn a_monitor_s_long_trace_is_followed() {
    let trace = ["put.1", "put.0", "get.1", "get.0"].repeat(2000).join(", ");
    let queue =
        "channel put, get : {0, 1}\nQ(s) = put?x -> Q(s ^ <x>) [] s != <> & get!head(s) -> Q(tail(s))\n";
    for model in ["T", "F", "FD"] {
        holds(&format!(
            "{queue}assert Q(<>) :[has trace [{model}]]: <{trace}>\nassert not Q(<>) :[has trace [{model}]]: <{trace}, get.0>"
        ));
    }
}

#[test]
fn groups_that_synchronise_on_one_event_do_not_multiply_rules_without_end() {
    let script = "channel a\nGroup = ||| i : {1..9} @ RUN({a})\nassert ([| {a} |] i : {1..9} @ Group) :[deadlock free]";
    let outcome = outcomes(script, &plain(1)).remove(0);
    assert_eq!((outcome.holds(), outcome.counts.states), (Some(true), 1));
}
