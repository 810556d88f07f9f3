//! One script: verdicts, errors, exit statuses and the choice of assertions.

use std::io::{BufRead, BufReader};

use crate::sandbox::{BROKEN, FAILING, PASSING, Sandbox, TOUR, steady};

#[test]
fn the_exit_status_tells_what_happened() {
    let sandbox = Sandbox::with(&[
        ("pass.csp", PASSING),
        ("fail.csp", FAILING),
        ("broken.csp", BROKEN),
        ("empty.csp", ""),
    ]);
    for (words, code) in [
        ("pass.csp", 0),
        ("empty.csp", 0),
        ("fail.csp", 1),
        ("fail.csp --format json", 1),
        ("fail.csp --typecheck", 0),
        ("pass.csp fail.csp", 1),
        ("broken.csp", 2),
        ("broken.csp --typecheck", 2),
        ("fail.csp broken.csp", 2),
        ("absent.csp", 2),
        ("", 2),
        ("pass.csp --threads 0", 2),
        ("pass.csp --timeout soon", 2),
        ("pass.csp --format dot", 2),
        ("pass.csp --report absent/page.html", 2),
    ] {
        assert_eq!(sandbox.run(words).code, code, "{words}");
    }
}

#[test]
fn an_error_shows_its_place_and_its_line() {
    let sandbox = Sandbox::with(&[("broken.csp", BROKEN)]);
    sandbox.run("broken.csp").complains("broken.csp:2:10").complains("P = a -> Missing");
}

#[test]
fn an_error_in_one_assertion_does_not_stop_the_others() {
    let script = "channel c : {0}\nassert c.(1 / 0) -> STOP [T= STOP\nassert STOP [T= STOP";
    Sandbox::with(&[]).feed(&["-"], script).exits(2).says("STOP [T= STOP: Passed").complains("<stdin>:2:");
}

#[test]
fn assertions_are_picked_by_index_or_by_pattern() {
    let sandbox = Sandbox::with(&[("tour.csp", TOUR)]);
    let picked = |choice: &[&str]| {
        let ran = sandbox.feed(&[&["tour.csp", "--format", "json"], choice].concat(), "");
        let results = ran.object()["results"].as_array().unwrap().clone();
        results.iter().map(|result| result["index"].as_u64().unwrap()).collect::<Vec<_>>()
    };
    assert_eq!(picked(&["--index", "3"]), [3]);
    assert_eq!(picked(&["--assert", "Spec  [T="]), [1, 9, 10]);
    assert_eq!(picked(&["--assert", "not*STOP", "--assert", "Team"]), [3, 9]);
    assert_eq!(picked(&["--assert", "Team", "--list"]), [3]);
    sandbox.run("tour.csp --index 12").exits(2).complains("has 12 assertions");
    sandbox.run("tour.csp --assert Nobody").exits(2).complains("no assertion matches `Nobody`");
}

#[test]
fn a_constant_can_be_overridden() {
    let sandbox = Sandbox::with(&[("n.csp", "N = 1\nprint N * 2\n")]);
    sandbox.run("n.csp -D N=12").exits(0).says("24");
    sandbox.run("n.csp -DN=2 -DN=3").exits(0).says("6");
    sandbox.run("n.csp -D M=12").exits(2).complains("no constant `M`");
    sandbox.run("n.csp -D N").exits(2).complains("NAME=VALUE");
}

#[test]
fn several_counterexamples_can_be_asked_for() {
    let script = "channel a, b\nP(n) = STOP\nassert STOP [T= (a -> STOP |~| b -> STOP)";
    let ran = Sandbox::with(&[]).feed(&["-", "--counterexamples", "5"], script);
    ran.exits(1).says("counterexample 2 of 2").says("then:  a").says("then:  b");
}

#[test]
fn the_report_is_the_same_at_any_thread_count() {
    let sandbox = Sandbox::with(&[("tour.csp", TOUR)]);
    assert_eq!(
        steady(&sandbox.run("tour.csp --threads 1").out),
        steady(&sandbox.run("tour.csp --threads 3").out)
    );
}

#[test]
fn a_script_gives_the_same_report_however_it_was_saved() {
    let sandbox = Sandbox::with(&[("tour.csp", TOUR)]);
    let clean = steady(&sandbox.run("tour.csp").out);
    sandbox.write("tour.csp", format!("\u{feff}{}", TOUR.trim_end().replace('\n', "\r\n")));
    assert_eq!(steady(&sandbox.run("tour.csp").out), clean);
}

#[test]
fn output_never_replaces_a_script_or_a_good_file() {
    let sandbox = Sandbox::with(&[("a.csp", PASSING), ("b.csp", FAILING), ("old.txt", "old")]);
    for words in ["--out a.csp b.csp", "--report a.csp b.csp", "--save-baseline a.csp b.csp"] {
        sandbox.run(words).exits(2);
    }
    sandbox.run("a.csp --out old.txt --baseline absent.json").exits(2);
    assert_eq!([sandbox.read("a.csp"), sandbox.read("old.txt")], [PASSING, "old"]);
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let sandbox = Sandbox::with(&[("long.csp", &"print <0..9999>\n".repeat(40))]);
    let mut child = sandbox.command(&["long.csp"]).spawn().unwrap();
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    let ended = child.wait_with_output().unwrap();
    assert_eq!((ended.status.code(), ended.stderr), (Some(0), Vec::new()));
}

#[test]
fn completions_are_written_for_each_shell() {
    for shell in ["bash", "zsh", "fish"] {
        Sandbox::with(&[]).feed(&["--completions", shell], "").exits(0).says("save-baseline");
    }
}
