//! Recursion that has no meaning is an error with a place, and recursion that has one is finite.

use aeting::check::Verdict;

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
