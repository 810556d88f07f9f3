//! Recursion that has no meaning is an error with a place, and neither an error nor a limit harms a later check.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use aeting::check::{Session, Verdict};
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
fn recursion_through_chase_is_an_error() {
    let outcomes =
        outcomes("external chase\nchannel a\nP = chase(a -> P)\nassert P :[deadlock free]", &plain(1));
    assert!(
        matches!(&outcomes[0].verdict, Verdict::Error(fault) if fault.message.contains("recurses through"))
    );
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
fn chase_follows_the_same_steps_in_every_model() {
    let script = "external chase\nchannel a, b\nP = chase(CHAOS({a}) [] b -> STOP)
        assert b -> STOP [T= P\nassert b -> STOP [F= P\nassert b -> STOP [FD= P";
    assert!(outcomes(script, &plain(1)).iter().all(|outcome| outcome.holds() == Some(true)));
}
