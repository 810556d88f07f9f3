//! What an explanation says of the specification, of common mistakes, and of the parts inside a sequence.

use crate::sandbox::Sandbox;

fn output(script: &str, words: &str) -> String {
    let run = Sandbox::with(&[("model.csp", script)]).run(&format!("model.csp {words}"));
    run.out + &run.err
}

const CROSSED: &str = "transparent sbisim\nchannel x, y, done
Left = x -> y -> SKIP\nRight = y -> x -> SKIP\nNet = Left [| {x, y} |] Right\n";

#[test]
fn each_mistake_is_named() {
    for (script, expected) in [
        (
            "channel x, y\nP = y -> x -> P\nQ = x -> Q\nassert P [ {x} || {x} ] Q :[deadlock free]",
            "P offers y, which is outside its alphabet {x}",
        ),
        ("channel c : {0}\nP = c?v -> SKIP ; c.v -> P", "`c?v` binds it, but its scope ends at the `;`"),
        ("channel x\nassert x -> STOP [] SKIP [F= x -> STOP [> SKIP", "offers both ✓ and another move"),
        (
            "channel x\nN(n) = n < 2 & x -> N(n + 1)\nassert N(0) [T= RUN({x})",
            "N(0), now N(2), allows nothing",
        ),
        (
            "channel x, y\nN(n) = n < 1 & x -> N(n + 1)\nY = y -> Y\nS = N(0) ||| Y\nassert S [T= RUN({x})",
            "S, now [N(1), Y], allows {y}",
        ),
    ] {
        let found = output(script, "");
        assert!(found.contains(expected), "{found}");
    }
}

#[test]
fn no_mistake_is_named_that_was_not_made() {
    for (script, wrong) in [
        ("channel c : {0}\nP = (c?v -> SKIP) [] c.v -> P", "scope"),
        ("channel x\nassert x -> SKIP [F= STOP", "✓"),
        ("channel x, y\nP = x -> P\nassert P [ {x} || {x, y} ] STOP :[deadlock free]", "alphabet"),
    ] {
        let found = output(script, "");
        assert!(!found.contains(wrong) && !found.contains("Passed"), "{found}");
    }
}

#[test]
fn components_are_shown_through_a_sequence() {
    for process in ["Net ; RUN({done})", "sbisim(Net) ; RUN({done})", "(Net ; SKIP) ; RUN({done})"] {
        let found = output(&format!("{CROSSED}assert {process} :[deadlock free]"), "");
        assert!(found.contains("Left waits for Right on x"), "{found}");
    }
}

#[test]
fn the_probe_shows_hidden_events_and_who_takes_part() {
    let script =
        "channel take : {1, 2}\nUser = take?n -> Has(n)\nHas(n) = take.n -> User\nPool = take?_ -> Pool
                  System = (User [| {| take |} |] Pool) \\ {| take |}";
    let sandbox = Sandbox::with(&[("model.csp", script)]);
    let found = sandbox.feed(&["model.csp", "-e", ":probe System", "-e", "2"], "").out;
    for line in ["τ (take.1)  by User to Has(1), Pool", "after <τ (take.2)>", "User is at Has(2)"] {
        assert!(found.contains(line), "{found}");
    }
}

#[test]
fn a_step_of_the_report_leads_to_the_line_of_its_prefix() {
    let script = "channel x, y\nP = x ->\n  y -> STOP\nQ = y -> Q\nassert P [| {y} |] Q :[deadlock free]";
    let page = output(script, "--format html");
    let lines: Vec<_> =
        page.split("class=\"part\" href=\"#file0-line").skip(1).map(|rest| &rest[..1]).collect();
    assert_eq!(lines, ["2", "3", "4"]);
}
