//! Symmetry: which sets are found, how many states are left, and what must not be taken for a symmetry.

use std::time::Duration;

use aeting::check::{Outcome, Reduce, Technique, Violation};
use aeting::limits::Limits;
use itertools::Itertools;

use crate::{check, under};

fn forced(text: &str) -> Outcome {
    check(
        text,
        &under(Reduce::Symmetry).with_limits(Limits::default().with_timeout(Duration::from_secs(600))),
    )
}

fn sets(outcome: &Outcome) -> String {
    outcome.symmetry.sets.iter().join("; ")
}

#[test]
fn one_state_of_each_orbit_is_searched() {
    let cycles = "channel a, b, c : {1..20}\nP(i) = a.i -> b.i -> c.i -> P(i)\nS = ||| i : {1..20} @ P(i)";
    let pointers = "Id = {1..5}\nchannel to : Id.Id\nP(i) = to.i?j -> Q(i, j)\nQ(i, j) = to.i.j -> Q(i, j)\n\
                    S = ||| i : Id @ P(i)";
    // These are the multisets of 20 from 3, and the partial functions on five unlabelled points (OEIS A126285).
    for (system, orbits) in [(cycles, 231), (pointers, 121)] {
        let outcome = forced(&format!("{system}\nassert S :[deadlock free [F]]"));
        assert_eq!((outcome.holds(), outcome.counts.states), (Some(true), orbits), "{system}");
    }
}

#[test]
fn the_report_names_the_sets() {
    let threads = "P(t) = go.t -> stop.t -> P(t)\nS = ||| t : Id @ P(t)\nchannel go, stop : Id";
    for (text, expected) in [
        (format!("datatype Id = A | B | C\n{threads}"), "{A, B, C}"),
        (format!("Id = {{3..6}}\n{threads}"), "{3..6} as in field 1 of go"),
        (format!("datatype Id = Boss | A | B\nP(Boss) = go.Boss -> P(Boss)\n{threads}"), "{A, B}"),
        (
            "Id = {0, 1}\nData = {0, 1}\nchannel put, get : Id.Data\nP(t) = put.t?v -> get.t.v -> P(t)\n\
             S = ||| t : Id @ P(t)"
                .into(),
            "{0, 1} as in field 1 of put; {0, 1} as in field 2 of put",
        ),
        (
            "datatype Id = A | B | C\nchannel go : Id\nchannel seen : Set(Id)\nP(t) = go.t -> P(t)\n\
             Log(s) = go?t -> Log(union(s, {t})) [] seen.s -> Log({})\nS = (||| t : Id @ P(t)) [| {| go |} |] Log({})"
                .into(),
            "{A, B, C}",
        ),
    ] {
        let outcome = forced(&format!("{text}\nassert S :[deadlock free]"));
        assert_eq!((outcome.holds(), sets(&outcome).as_str()), (Some(true), expected), "{text}");
    }
}

#[test]
fn a_hint_says_why_there_is_no_symmetry() {
    let head =
        "datatype Id = A | B\nchannel go, stop : Id\nP(t) = go.t -> stop.t -> P(t)\nS = P(A) ||| P(B)\n";
    for (claim, why) in [
        (
            "P(A) ||| RUN({go.B}) :[deadlock free]",
            "the process has the event stop.A, but not its counterpart",
        ),
        ("P(A) ||| stop.B -> P(B) :[deadlock free]", "P(A) has no counterpart"),
        (
            "S \\ {go.A} :[deadlock free]",
            "is not synchronised, renamed, hidden or ranked as its counterpart is",
        ),
        ("P(A) ||| RUN({go.B, stop.B}) [T= S", "the specification tells them apart"),
    ] {
        for hint in ["", ": Id"] {
            let outcome =
                check(&format!("{head}assert {claim} :[symmetry reduce]{hint}"), &under(Reduce::Auto));
            let [obstacle] = &outcome.symmetry.obstacles[..] else {
                panic!("{claim}: {:?}", outcome.symmetry)
            };
            assert!(
                obstacle.starts_with("A and B cannot change places") && obstacle.ends_with(why),
                "{obstacle}"
            );
            assert_eq!(outcome.holds(), Some(true));
        }
    }
    for (claim, hint) in [("S", ":[symmetry reduce]: Id"), ("S \\ {go.A}", "")] {
        let outcome = check(&format!("{head}assert {claim} :[deadlock free] {hint}"), &under(Reduce::Auto));
        assert!(outcome.symmetry.obstacles.is_empty(), "{claim}");
    }
}

#[test]
fn a_cycle_that_permutes_the_state_is_unrolled() {
    let outcome = forced(
        "Id = {1..6}\nchannel take : Id\nchannel pass : Id.Id\n\
         Idle(i) = take.i -> Hold(i) [] pass?_:diff(Id, {i})!i -> Hold(i)\n\
         Hold(i) = pass.i?_:diff(Id, {i}) -> Idle(i)\n\
         Ring = || i : Id @ [{| take.i, pass.i.j, pass.j.i | j <- diff(Id, {i}) |}] Idle(i)\n\
         assert (Ring [| {| take |} |] take?_ -> STOP) \\ {| pass |} :[divergence free]",
    );
    assert_eq!(
        (outcome.holds(), outcome.technique, outcome.counts.states),
        (Some(false), Technique::Symmetry, 2)
    );
    assert!(
        matches!(&outcome.counterexamples[0].violation, Violation::Divergence(start) if outcome.counterexamples[0].moves.len() - start >= 2)
    );
}

/// A stack of cells with an infinite specification, which has this guard on its pop.
fn stack(guard: &str) -> String {
    format!(
        "Data = {{1..3}}\nchannel push, pop : Data\nchannel write, read : {{0..3}}.Data\n\
         Cell(i) = write.i?v -> read.i.v -> Cell(i)\n\
         Top(n) = n < 4 & push?v -> write.n.v -> Top(n + 1) [] n > 0 & read.(n - 1)?v -> pop.v -> Top(n - 1)\n\
         System = (Top(0) [| {{| write, read |}} |] (||| i : {{0..3}} @ Cell(i))) \\ {{| write, read |}}\n\
         Stack(s) = push?v:Data -> Stack(<v>^s) [] not null(s) and {guard} & pop!head(s) -> Stack(tail(s))\n\
         Last = 3\nrising(<a, b, c>) = a < b and b < c\nrising(_) = false\nis(<3, 3, 2>) = true\nis(_) = false\n\
         assert Stack(<>) [T= System"
    )
}

/// The outcome under symmetry alone, where the specification soon counts as too large to tabulate.
fn hurried(text: &str) -> Outcome {
    let mut session =
        aeting::check::Session::from_source("model.csp", text).unwrap_or_else(|errors| panic!("{errors}"));
    session.set_eager_states(128);
    session.check(0, &under(Reduce::Symmetry))
}

#[test]
fn an_infinite_specification_is_proved_symmetric_from_its_text() {
    for (guard, holds) in [("#s > 0", true), ("#s < 4", false), ("card(set(s)) < 3", false)] {
        let (outcome, plain) = (hurried(&stack(guard)), check(&stack(guard), &under(Reduce::None)));
        assert_eq!((outcome.holds(), sets(&outcome).as_str()), (Some(holds), "{1..3} as in field 1 of push"));
        assert!(4 * outcome.counts.states < plain.counts.states, "{guard}");
    }
}

#[test]
fn a_specification_that_singles_out_a_value_is_not() {
    for guard in [
        "s != <3, 3, 2>",
        "not is(s)",
        "head(s) != Last",
        "not rising(s)",
        "head(s) + #s != 5",
        "(#s < 2 or head(s) == head(seq(set(s))))",
        "not member(head(s), diff(Data, {1, 2}))",
    ] {
        let outcome = hurried(&stack(guard));
        assert_eq!((outcome.holds(), sets(&outcome).as_str()), (Some(false), ""), "{guard}");
    }
}

#[test]
fn the_default_stacks_symmetry_on_the_other_reductions() {
    let model = include_str!("../../models/free-list.csp").replace("Threads = 2", "Threads = 3");
    for locks in [true, false] {
        let text = model
            .replace("Blocks = 3", "Blocks = 4")
            .replace("System(true)", &format!("System({locks}) :[symmetry reduce]"));
        let (stacked, alone) = (check(&text, &under(Reduce::Auto)), forced(&text));
        assert_eq!([stacked.holds(), alone.holds()], [Some(locks); 2]);
        assert_eq!([stacked.technique, alone.technique], [Technique::Symmetry; 2]);
        assert!(stacked.counts.states < alone.counts.states);
    }
}

#[test]
fn a_hint_does_not_hold_up_a_shallow_counterexample() {
    let text = "datatype D = A | B | C\nchannel push, pop : D\n\
                Spec(s) = push?x -> Spec(<x>^s) [] (s != <> and head(s) != A) & pop!head(s) -> Spec(tail(s))\n\
                assert Spec(<>) [T= push?x -> pop!x -> STOP :[symmetry reduce]";
    let outcome = check(text, &under(Reduce::Auto));
    assert_eq!(outcome.holds(), Some(false));
    assert!(outcome.profile.trials.iter().all(|trial| trial.work < 1 << 26), "{:?}", outcome.profile.trials);
}

#[test]
fn a_hint_that_is_not_a_set_is_reported() {
    let text = "channel a : {1..3}\nP(i) = a.i -> P(i)\nassert ||| i : {1..3} @ P(i) :[deadlock free] :[symmetry reduce]: 5";
    let outcome = check(text, &under(Reduce::Auto));
    assert_eq!(outcome.holds(), Some(true));
    assert_eq!(outcome.symmetry.obstacles, ["the hint names something that is not a set"]);
}
