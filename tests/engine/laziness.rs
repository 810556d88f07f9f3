//! Components with infinitely many states are tabulated only as far as a search goes.

use crate::{holds, outcomes, plain, trace};

const COUNTER: &str = "channel up, down\nC(n) = up -> C(n+1) [] n > 0 & down -> C(n-1)\n\
                       Allow(n, k) = k < n & up -> Allow(n, k+1) [] k > 0 & down -> Allow(n, k-1)\n";

#[test]
fn a_partner_holds_an_unbounded_counter_in_check() {
    for bound in [3, 20_000] {
        let script = format!("{COUNTER}assert C(0) [| {{up, down}} |] Allow({bound}, 0) :[deadlock free]");
        let outcome = outcomes(&script, &plain(1)).remove(0);
        assert_eq!((outcome.holds(), outcome.counts.states), (Some(true), bound + 1));
    }
}

#[test]
fn infinite_processes_with_short_counterexamples_are_decided() {
    let assertions =
        "external chase, prioritise\ntransparent lazynorm\nSpawn = up -> (Spawn ||| down -> STOP)
        assert not STOP [T= C(0)
        assert C(0) [T= Allow(5000, 0)
        assert not C(0) [F= Allow(5000, 0)
        assert not C(0) \\ {up, down} :[divergence free]
        assert not Allow(4, 0) [T= Spawn
        assert Spawn [T= up -> up -> down -> up -> STOP
        assert not Allow(5000, 0) [T= chase(C(0) ||| STOP) ||| STOP
        assert not Allow(5000, 0) [T= lazynorm(C(0))
        assert prioritise(C(0), <{down}, {up}>) ||| STOP :[deadlock free]
        assert C(0) :[has trace [T]]: <up, up, down>";
    holds(&format!("{COUNTER}{assertions}"));
}

#[test]
fn a_leaf_can_gain_events_as_it_grows() {
    let script =
        "channel say : Int\nP(n) = say.n -> P(n+1)\nassert RUN({say.n | n <- {0..9999}}) [T= P(0) ||| STOP";
    assert_eq!(trace(&outcomes(script, &plain(1))[0]).len(), 10_000);
}

#[test]
fn an_overflow_counts_only_where_it_is_reached() {
    let doubling = "channel a\nD(n) = n > 0 & a -> D(2 * n)\n";
    holds(&format!("{doubling}assert RUN({{a}}) [T= D(1) [| {{a}} |] a -> a -> STOP"));
    assert_eq!(outcomes(&format!("{doubling}assert RUN({{a}}) [T= D(1)"), &plain(1))[0].holds(), None);
}

#[test]
fn a_switch_can_first_leave_an_operand_after_its_states_were_packed() {
    let script = "channel a, b\nLong(n) = if n == 0 then b -> STOP else SKIP ; Long(n - 1)
        P = (a -> STOP ||| a -> STOP) /\\ Long(6000)
        assert a -> (a -> b -> STOP [] b -> STOP) [] b -> STOP [T= P";
    holds(script);
}
