//! An error counts where a run reaches it, and comes with its place and its trace. Neither an error nor a limit harms a
//! later check.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use aeting::check::{Options, Reduce, Session, Verdict};
use aeting::monitor::{Monitor, Progress, Stop};

use crate::{holds, outcomes, plain};

#[test]
fn unguarded_recursion_is_an_error_in_its_own_assertion() {
    let definitions = [
        "P = P [] a -> STOP",
        "P = P ||| STOP",
        "P = P ; SKIP",
        "P = P \\ {a}",
        "P = Q /\\ STOP\nQ = P [> STOP",
        "transparent sbisim\nP = sbisim(P)",
        "P = Q(0)\nQ(n) = Q(n + 1) [] a -> STOP",
        "P = a -> Q\nQ = Q [] STOP",
    ];
    for definition in definitions {
        let script = format!("channel a\n{definition}\nassert P :[deadlock free]\nassert STOP [T= STOP");
        let outcomes = outcomes(&script, &plain(1));
        assert!(
            matches!(&outcomes[0].verdict, Verdict::Error(fault) if fault.message.contains("recursion")),
            "{definition}"
        );
        assert_eq!(outcomes[1].verdict, Verdict::Passed);
    }
}

#[test]
fn guarded_recursion_through_operators_is_finite() {
    holds(
        "transparent sbisim, normal\nchannel a, b
        Hidden = (a -> b -> Hidden) \\ {a}
        Choice = (STOP |~| Choice) [] a -> Choice
        Rounds = (a -> SKIP ||| b -> SKIP) ; Rounds
        Squashed = sbisim(a -> normal(b -> Squashed))
        assert RUN({b}) [FD= Hidden
        assert RUN({a}) [F= Choice
        assert Rounds :[deadlock free]
        assert Squashed :[deterministic]",
    );
}

#[test]
fn a_fault_met_by_a_shared_machine_is_met_again() {
    let script = "channel t\nchannel c : {0..3}\nchannel d : {0..1}\ntransparent lazynorm
        C(n) = if n < 5000 then t -> C(n+1) else c.3 -> STOP\nS = lazynorm(C(0) [[c <- d]])
        assert RUN({t}) [T= S\nassert RUN({t}) [T= S";
    let verdicts: Vec<_> = outcomes(script, &plain(1)).iter().map(|outcome| outcome.holds()).collect();
    assert_eq!(verdicts, [None, None]);
}

/// Stops the check at one report of progress.
struct StopAt(AtomicU32);

impl Monitor for StopAt {
    fn observe(&self, _: Progress<'_>) -> Result<(), Stop> {
        if self.0.fetch_sub(1, Ordering::Relaxed) == 0 { Err(Stop::Cancelled("stop".into())) } else { Ok(()) }
    }
}

#[test]
fn a_check_that_was_stopped_anywhere_leaves_the_next_one_right() {
    let script = "channel t\nchannel c : {0..3000}\ntransparent lazynorm
        C(n) = if n == 40 then c?x -> STOP else t -> C(n+1)
        W(k) = if k == 0 then C(0) else W(k-1) ||| STOP
        assert RUN({t}) [T= lazynorm(W(8))";
    for stop in 0.. {
        let mut session = Session::from_source("test.csp", script).unwrap();
        session.set_eager_states(4);
        let first = session.check(0, &plain(1).with_monitor(Arc::new(StopAt(stop.into()))));
        assert_eq!(session.check(0, &plain(1)).holds(), Some(false), "after a stop at report {stop}");
        if first.holds().is_some() {
            assert!(stop > 3, "the check is too short to be stopped");
            break;
        }
    }
}

#[test]
fn a_compression_is_left_out_of_its_own_recursion_at_any_size() {
    for (size, function) in itertools::iproduct!([5, 5000], ["sbisim", "normal", "lazynorm"]) {
        let script = format!(
            "transparent {function}\nchannel a, b
            P = a -> C(0)
            C(n) = if n < {size} then a -> C(n + 1) else b -> {function}(P)"
        );
        for [first, second] in [["P", "F(P)"], ["F(P)", "P"]] {
            let assertions = format!("assert {first} :[deadlock free]\nassert {second} :[deadlock free]");
            holds(&format!("{script}\nF(X) = {function}(X)\n{assertions}"));
        }
    }
}

#[test]
fn recursion_through_chase_or_priority_is_an_error_at_any_size() {
    for (size, wrapped) in itertools::iproduct!([5, 5000], ["chase(C(0))", "prioritise(C(0), <{a}>)"]) {
        let script = format!(
            "external chase, prioritise\nchannel a
            C(n) = if n < {size} then a -> C(n + 1) else a -> {wrapped}
            assert {wrapped} :[deadlock free]\nassert C(0) :[deadlock free]"
        );
        for outcome in outcomes(&script, &plain(1)) {
            assert!(
                matches!(&outcome.verdict, Verdict::Error(fault) if fault.message.contains("recurses through")),
                "{script}: {:?}",
                outcome.verdict
            );
        }
    }
}

#[test]
fn compressions_nest_deeply_and_endless_nesting_names_the_limit() {
    let script = "transparent normal\nchannel a
        Row(0) = RUN({a})
        Row(n) = normal(Row(n - 1) [| {a} |] RUN({a}))
        Endless(n) = normal(a -> Endless(n + 1))
        assert Row(1500) :[deadlock free]\nassert Endless(0) :[deadlock free]";
    let outcomes = outcomes(script, &plain(1));
    assert_eq!(outcomes[0].verdict, Verdict::Passed);
    assert!(
        matches!(&outcomes[1].verdict, Verdict::Error(fault) if fault.message.contains("nest more than"))
    );
}

#[test]
fn nothing_follows_the_termination_of_a_watchdog() {
    holds(
        "external trace_watchdog, failure_watchdog\nchannel a, b, bark
        S = SKIP [] a -> bark -> STOP
        W = trace_watchdog(SKIP, {a}, bark)
        P = SKIP [| {a} |] failure_watchdog(SKIP, {a}, bark)
        assert S [T= W\nassert b -> S [T= b -> W
        assert not P :[deadlock free [F]]\nassert not b -> P :[deadlock free [F]]
        assert P :[divergence free]",
    );
}

const TECHNIQUES: [Reduce; 6] =
    [Reduce::None, Reduce::Auto, Reduce::Stubborn, Reduce::Compose, Reduce::Symbolic, Reduce::Antichain];

/// The notes of an assertion's error, or else whether it holds. Every technique must give the same.
fn answer(script: &str, assertion: &str) -> Result<bool, String> {
    let answers = TECHNIQUES.map(|reduce| {
        let options = Options::default().with_reduce(reduce);
        let outcome = outcomes(&format!("{script}\nassert {assertion}"), &options).remove(0);
        match &outcome.verdict {
            Verdict::Error(error) => Err(format!("{}; {}", error.message, error.notes.join("; "))),
            _ => Ok(outcome.holds().expect("the check is small")),
        }
    });
    assert!(answers.iter().all(|answer| *answer == answers[0]), "{assertion}: {answers:?}");
    answers[0].clone()
}

const READER: &str = "transparent normal, diamond, sbisim\nexternal chase, prioritise
    channel c : {0..2}\nchannel out, low : {1..2}\nchannel a, b
    Reader = c?x -> out.x -> Reader
    Good(R) = R [| {| c |} |] (c.1 -> c.2 -> RUN({a}))
    Bad(R) = R [| {| c |} |] (c.1 -> c.0 -> RUN({a}))";

#[test]
fn an_error_counts_just_where_a_run_reaches_it() {
    let readers = [
        "Reader",
        "normal(Reader)",
        "sbisim(diamond(Reader ||| STOP))",
        "chase(Reader)",
        "prioritise(Reader, <{}, {| c |}>)",
        "Reader |\\ {| c, out |}",
        "Reader [ {| c, out |} || {} ] STOP",
        "(Reader ||| STOP) /\\ STOP",
    ];
    let claims = ["RUN(Events) [T= #", "CHAOS(Events) [FD= #", "# :[deadlock free]", "# :[divergence free]"];
    for (reader, claim) in itertools::iproduct!(readers, claims.into_iter().chain(["# :[deterministic]"])) {
        let check = |system| answer(READER, &claim.replace('#', &format!("{system}({reader})")));
        assert_eq!(check("Good"), Ok(true), "{reader}, {claim}");
        let error = check("Bad").expect_err(reader);
        assert!(error.starts_with("out.0 is not a value of out"), "{reader}, {claim}: {error}");
        assert!(error.ends_with("after the trace <c.1, out.1, c.0>"), "{reader}, {claim}: {error}");
    }
}

#[test]
fn the_nearer_of_an_error_and_a_counterexample_decides() {
    assert_eq!(answer(READER, "RUN({| c |}) [T= Bad(Reader)"), Ok(false));
    assert!(
        answer(READER, "RUN({| c, out |}) [T= Bad(Reader) ||| a -> a -> a -> STOP [| {a} |] STOP").is_err()
    );
    assert!(
        answer(READER, "RUN({| c, out, a |}) [T= Bad(Reader) ||| a -> a -> a -> a -> a -> b -> STOP")
            .is_err()
    );
}

#[test]
fn an_error_of_a_specification_or_a_renaming_has_a_trace_too() {
    let cases = [
        ("Reader [T= c.1 -> out.1 -> STOP", None),
        ("Reader [T= c.1 -> out.1 -> c.0 -> STOP", Some("<c.1, out.1, c.0>")),
        ("Reader :[has trace]: <c.1, out.1>", None),
        ("Reader :[has trace]: <c.0, out.1>", Some("<c.0>")),
        ("RUN(Events) [T= (a -> c.0 -> STOP)[[ c <- low ]] [| {a} |] STOP", None),
        ("RUN(Events) [T= (a -> c.0 -> STOP)[[ c <- low ]] [| {| low |} |] STOP", Some("<a>")),
        ("Bad(Reader) \\ {| c |} :[divergence free]", Some("<(c.1), out.1, (c.0)>")),
    ];
    for (assertion, trace) in cases {
        let found = answer(READER, assertion);
        assert!(
            trace.map_or(found == Ok(true), |it| found.clone().is_err_and(|error| error.ends_with(it))),
            "{assertion}: {found:?}"
        );
    }
}

#[test]
fn an_error_counts_in_a_state_that_is_never_stable() {
    let script = format!("{READER}\nP = a -> out.0 -> STOP\nSpin = b -> Spin\nSys = P ||| (Spin \\ {{b}})");
    let refinements = itertools::iproduct!(["Sys", "P"], ["T", "F", "FD", "V", "R"], ["Sys", "a -> DIV"])
        // A specification that diverges at once allows everything.
        .filter(|&(left, model, _)| (left, model) != ("Sys", "FD"))
        .filter(|&(left, model, right)| (left, model, right) != ("P", "FD", "Sys"))
        .filter(|&(left, model, right)| left == "P" || model == "T" || right == "Sys")
        .map(|(left, model, right)| format!("{left} [{model}= {right}"));
    for assertion in refinements.chain(["Sys :[deterministic [F]]".into(), "Sys :[deadlock free [F]]".into()])
    {
        let error = answer(&script, &assertion).expect_err(&assertion);
        assert!(error.starts_with("out.0 is not") && error.ends_with("<a>"), "{assertion}: {error}");
    }
}

#[test]
fn chase_does_not_step_past_an_error() {
    let script = format!(
        "{READER}\nchannel t : {{0..5}}\nP(x) = a -> out.x -> STOP\nQ = a -> b -> STOP
        Busy = ||| i : {{0..5}} @ Count(i, 0)\nCount(i, n) = t.i -> Count(i, (n + 1) % 6)"
    );
    let systems = [
        "(P(#) [| {a} |] Q) [| {b} |> STOP",
        "(P(#) /\\ b -> STOP) [| {a, b} |] Q",
        "((P(#) ||| STOP) /\\ b -> STOP) [| {a, b} |] Q",
        "((P(#) /\\ b -> STOP) [] STOP) [| {a, b} |] Q",
        "(((P(#) ||| STOP) /\\ b -> STOP) [] t.0 -> STOP) [| {a, b} |] Q",
        "((((P(#) ||| STOP) /\\ b -> STOP) [] t.0 -> STOP) [| {a, b} |] Q) ||| Busy",
    ];
    let claims = ["# :[divergence free]", "RUN(Events) [T= #"];
    for (system, claim) in itertools::iproduct!(systems, claims) {
        let check = |value| claim.replace('#', &format!("chase(({}) \\ {{b}})", system.replace('#', value)));
        assert_eq!(answer(&script, &check("1")), Ok(true), "{system}, {claim}");
        let error = answer(&script, &check("0")).expect_err(system);
        assert!(error.starts_with("out.0 is not") && error.ends_with("<a>"), "{system}, {claim}: {error}");
    }
}

#[test]
fn a_compression_around_an_input_that_cannot_be_listed_is_dropped() {
    for (values, compression) in
        itertools::iproduct!(["Int", "{0..1000000000}"], ["sbisim", "normal", "diamond"])
    {
        let script = format!(
            "transparent {compression}\nchannel set, get : {values}\nV(x) = set?y -> V(y) [] get!x -> V(x)
            Sys(n) = {compression}({compression}(V(0)) ||| STOP) [| {{| set, get |}} |] (set!1 -> get!n -> RUN({{set.2}}))
            assert Sys(1) :[deadlock free]\nassert Sys(2) :[deadlock free]"
        );
        let verdicts: Vec<_> = outcomes(&script, &Options::default()).iter().map(|it| it.holds()).collect();
        assert_eq!(verdicts, [Some(true), Some(false)], "{compression} over {values}");
    }
}

#[test]
fn a_set_may_hold_an_event_that_is_out_of_range_until_it_is_offered() {
    let script = "channel grab : {1..2}\nShared = { grab.p | p <- {0..2} }\nP = grab?p -> P";
    assert_eq!(answer(script, "P [| Shared |] P :[deadlock free]"), Ok(true));
    for process in ["RUN(Shared)", "[] e : Shared @ e -> STOP", "(P [| Shared |] P) ||| grab.0 -> STOP"] {
        let error = answer(script, &format!("({process}) :[divergence free]")).expect_err(process);
        assert!(error.starts_with("grab.0 is not a value of grab"), "{process}: {error}");
    }
}

#[test]
fn a_limit_that_is_reached_while_evaluating_names_the_definition() {
    let script = "channel c : Bool\nSlow = { x | x <- {0..99999}, y <- {0..99999}, x + y < 0 }
        assert c.empty(Slow) -> STOP :[deadlock free]";
    let mut options = plain(1);
    options.limits.timeout = Some(std::time::Duration::from_millis(50));
    let Verdict::Undecided(stop) = outcomes(script, &options).remove(0).verdict else {
        panic!("it was decided")
    };
    assert!(stop.reason().ends_with("while evaluating Slow"), "{stop}");
}
