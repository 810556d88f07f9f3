//! Small processes on which a careless reduction gives the wrong verdict.

use aeting::check::{Reduce, Session};

use crate::{check, under};

const DEFINITIONS: &str = "
    transparent normal, chase
    external prioritise
    channel a, b, c, h, k
    Spin = (let P = h -> P within P) \\ {h}
    Ping = h -> k -> Ping
    Thrice = h -> h -> h -> Thrice
    Either = normal(a -> Either' |~| b -> Either')
    Either' = c -> STOP
    Count(n) = a -> Count(n+1)
    Both = (a -> SKIP ||| b -> SKIP)
";

const REDUCTIONS: [Reduce; 4] = [Reduce::Stubborn, Reduce::Compose, Reduce::Antichain, Reduce::Symbolic];

#[test]
fn every_reduction_gives_the_right_verdict() {
    for (claim, holds) in [
        // A τ-cycle must not put off another component for ever.
        ("STOP [T= Spin ||| (h -> a -> STOP) \\ {h}", false),
        ("STOP [T= (Ping ||| c -> a -> STOP) \\ {h, k, c}", false),
        // Divergence is no deadlock, but hiding must not make one.
        ("Spin ||| STOP :[deadlock free [F]]", true),
        ("Spin ||| STOP :[deadlock free [FD]]", false),
        ("Ping ||| Thrice :[deadlock free [FD]]", true),
        ("(Ping [| {h} |] Thrice) \\ {h} :[divergence free]", true),
        // A cycle of the whole takes several laps of each part.
        ("(Ping [| {h} |] Thrice) \\ {h, k} :[divergence free]", false),
        // An event that the specification always allows may still be one that it demands.
        ("RUN({a}) [F= RUN({a}) [| {a} |] (a -> a -> STOP)", false),
        ("CHAOS({a}) [F= RUN({a}) [| {a} |] (a -> a -> STOP)", true),
        // Events that lead to one node are not alike if the specification demands just one of them.
        ("(a -> STOP [] (b -> STOP |~| STOP)) [F= b -> STOP ||| STOP", false),
        ("(a -> STOP [] b -> STOP) [F= a -> STOP ||| STOP", false),
        ("(a -> STOP |~| b -> STOP) [F= b -> STOP ||| STOP", true),
        // Labelled states settle on one acceptance.
        ("Either [| {a, b, c} |] (a -> RUN({c})) :[has trace [F]]: <a>", false),
        ("(a -> c -> STOP |~| b -> c -> STOP) [F= Either [| {a, b} |] RUN({a, b})", true),
        // Operators that leave a network put its leaves back.
        ("(a -> b -> c -> STOP [] b -> a -> c -> STOP) [FD= Both ; c -> STOP", true),
        ("(RUN({a}) ||| RUN({b})) /\\ c -> STOP :[deadlock free]", false),
        ("(a -> STOP ||| b -> STOP) [FD= (a -> STOP ||| b -> STOP) [] (c -> STOP [| {c} |] STOP)", true),
        // A forbidden event may lie behind steps that minimising has removed.
        ("STOP [T= STOP |~| SKIP", false),
        // A move that the claim ignores still disturbs the others.
        ("((h -> STOP [] b -> STOP) ||| (k -> a -> STOP)) \\ {h, k} :[has trace [F]]: <a>", true),
        // A leaf may be unbounded.
        ("Count(0) [| {a} |] a -> a -> STOP :[divergence free]", true),
        // Termination counts as deadlock.
        ("Both :[deadlock free]", false),
        // Revivals tell apart what failures do not.
        ("((a -> Spin) [> STOP) [F= ((a -> Spin) |~| STOP) ||| STOP", true),
        ("((a -> Spin) [> STOP) [V= ((a -> Spin) |~| STOP) ||| STOP", false),
    ] {
        for reduce in REDUCTIONS {
            let outcome = check(&format!("{DEFINITIONS}\nassert {claim}"), &under(reduce));
            assert_eq!(outcome.holds(), Some(holds), "{claim} under {reduce:?}: {:?}", outcome.verdict);
        }
    }
}

#[test]
fn a_trace_of_merged_components_ends_where_a_priority_cuts_the_same_events() {
    let text = "external prioritise
        channel high, low, go, stay
        Choose = stay -> STOP [] go -> go -> high -> STOP
        assert prioritise((Choose \\ {go, stay}) ||| low -> STOP, <{}, {high}, {low}>) :[has trace [F]]: <low>";
    for reduce in [Reduce::Stubborn, Reduce::Compose, Reduce::Symbolic] {
        assert_eq!(check(text, &under(reduce)).holds(), Some(false), "{reduce:?}");
    }
}

#[test]
fn each_reduction_respects_a_priority() {
    let text = format!(
        "{DEFINITIONS}\nassert a -> b -> STOP [T= prioritise(a -> STOP ||| b -> STOP, <{{a}}, {{b}}>)"
    );
    for reduce in [Reduce::Stubborn, Reduce::Compose, Reduce::Symbolic] {
        let outcome = check(&text, &under(reduce));
        assert_eq!((outcome.holds(), outcome.technique.name()), (Some(true), reduce.name()));
    }
}

#[test]
fn a_network_that_is_not_confluent_is_searched_for_nondeterminism() {
    for process in [
        "(h -> a -> STOP [] b -> STOP) \\ {h}",
        "((h -> a -> STOP ||| h -> b -> STOP) [| {h} |] h -> STOP) \\ {h}",
        "(h -> a -> STOP [] a -> b -> STOP) \\ {h}",
        "a -> b -> STOP ||| a -> c -> STOP",
        "a -> b -> STOP [] a -> c -> STOP",
        "Either",
    ] {
        let text = format!(
            "{DEFINITIONS}\nchannel d : {{0..3}}\nassert ({process}) ||| (||| i : {{0..3}} @ d.i -> STOP) :[deterministic]"
        );
        let mut session = Session::from_source("model.csp", &text).unwrap();
        session.set_eager_states(8);
        assert_eq!(session.check(0, &under(Reduce::Auto)).holds(), Some(false), "{process}");
    }
}

#[test]
fn a_refusal_on_the_way_shows_the_events_after_which_everything_is_allowed() {
    let text = "channel a, b, c\nassert a -> DIV [] b -> c -> STOP [RD= a -> STOP [] b -> STOP";
    for &reduce in Reduce::ALL {
        let outcome = check(text, &under(reduce));
        let (step, offer) = &outcome.counterexamples[0].refusals[0];
        assert_eq!(
            (*step, offer.iter().map(|event| event.name()).collect()),
            (0, vec!["a", "b"]),
            "{reduce:?}"
        );
    }
}
