//! Warnings about passes that say little.

use crate::sandbox::Sandbox;

#[test]
fn a_vacuous_pass_has_a_warning_and_fails_only_if_that_is_denied() {
    let sandbox = Sandbox::with(&[("a.csp", include_str!("../../models/vacuous.csp"))]);
    let object = sandbox.run("a.csp --format json").exits(0).object();
    for (index, cause) in ["waits for: coin", "no stable state", "diverges at once"].into_iter().enumerate() {
        let warnings = object["results"][index]["warnings"].as_array().expect(cause);
        assert!(matches!(&warnings[..], [only] if only.as_str().unwrap().contains(cause)), "{warnings:?}");
    }
    sandbox.run("a.csp").exits(0).says("warning: the process has no stable state");
    sandbox.run("a.csp --deny-warnings").exits(1).says("Passed, but warnings are denied");
}

#[test]
fn a_pass_that_means_something_has_none() {
    let script = r"channel a, b, h
Spec = a -> b -> Spec
Late(n) = if n == 0 then Spec else h -> Late(n - 1)
Busy = h -> Busy
assert Spec [F= Late(50) \ {h}
assert Spec [T= (Spec ||| Busy) \ {h}
assert SKIP [F= (SKIP [] Busy) \ {h}
assert STOP [T= Spec \ {a, b}
assert RUN({a}) [T= STOP
assert (let S = a -> S [] b -> STOP within S) [T= RUN({a})
assert CHAOS(Events) [FD= Spec
assert CHAOS({a}) [F= (Busy [| {h} |] CHAOS({h})) \ {h}
assert Spec :[has trace [T]]: <>
assert a -> Busy \ {h} [FD= a -> STOP
";
    Sandbox::with(&[("a.csp", script)]).run("a.csp --deny-warnings").exits(0).omits("warning");
}

#[test]
fn a_specification_that_allows_everything_or_only_idles_has_a_warning() {
    let script = "channel a, idle\nchannel c : {0..2}\nP = a -> P\nassert RUN(Events) [T= P\nassert CHAOS(Events) [F= P\n\
                  assert (a -> STOP) ||| RUN({idle}) [T= RUN({idle})";
    let ran = Sandbox::with(&[("a.csp", script)]).run("a.csp");
    assert_eq!(ran.exits(0).says("waits for: a").out.matches("allows every event").count(), 2);
}
