//! Long runs: limits and Ctrl-C.

use crate::sandbox::{ENDLESS, FAILING, PASSING, Sandbox};

#[test]
fn at_a_limit_the_assertion_is_undecided_and_the_others_still_run() {
    let sandbox = Sandbox::with(&[("endless.csp", ENDLESS)]);
    for (limit, reason) in [
        ("--timeout 0.3", "reached the time limit of 0.3 s"),
        ("--max-states 5k", "reached the limit of 5,000 states"),
        ("--max-memory 40M", "reached the memory limit of 40 MB"),
    ] {
        let ran =
            sandbox.run(&format!("endless.csp {limit}")).exits(3).says(reason).says("Count(0) was growing");
        let ran = ran.says("RUN({up}) :[deadlock free]: Passed");
        assert_eq!(ran.err, "", "there is no progress line in a pipe");
    }
}

#[test]
fn in_json_an_undecided_assertion_has_errors_and_no_result() {
    let ran = Sandbox::with(&[]).feed(&["-", "--max-states", "100", "--format", "json"], ENDLESS).exits(3);
    let results = &ran.object()["results"];
    assert!(
        results[0]["errors"][0].as_str().unwrap().contains("100 states")
            && results[0].get("result").is_none()
    );
    assert_eq!(results[1]["result"], 1);
}

#[test]
fn limits_cover_evaluation_and_compression() {
    for process in [
        "if card({n | n <- {0..99999}, m <- {0..99999}, m % 7 == 9}) == 0 then STOP else SKIP",
        "sbisim(Count(0))",
    ] {
        let script = format!("transparent sbisim\n{ENDLESS}assert STOP [T= {process}");
        Sandbox::with(&[])
            .feed(&["-", "--index", "2", "--timeout", "0.2", "--reduce", "none"], &script)
            .exits(3)
            .says("time limit");
    }
}

#[test]
fn the_memory_limit_covers_printing_and_one_huge_state() {
    for script in [
        "datatype T = L | N.T.T\nt(0) = L\nt(n) = let x = t(n-1) within N.x.x\nprint t(40)",
        "channel a\nW = a -> W [] a -> B\nB = a -> W [] a -> STOP\nassert [| {a} |] i : {1..23} @ W :[deadlock free]",
        "channel a\nP(s, n) = P(union(s, {(n, n)}), n + 1)\nassert P({}, 0) :[deadlock free]",
    ] {
        Sandbox::with(&[]).feed(&["-", "--max-memory", "60M"], script).exits(3).says("memory limit of 60 MB");
    }
}

#[test]
fn the_limit_on_states_is_exact_for_a_search_that_passes() {
    let script = "channel a : {0..4}\nP(n) = a.n -> a.n -> a.((n+1)%5) -> P(n)\nassert (||| n : {0..4} @ P(n)) :[deadlock free]";
    let sandbox = Sandbox::with(&[("p.csp", script)]);
    sandbox.run("p.csp --reduce none --max-states 243").exits(0);
    sandbox.run("p.csp --reduce none --max-states 242").exits(3);
}

#[test]
fn a_failure_matters_more_than_an_undecided_check() {
    Sandbox::with(&[("a.csp", ENDLESS), ("b.csp", FAILING)]).run(". --max-states 100").exits(1);
}

#[test]
fn one_script_that_takes_all_the_memory_does_not_spoil_the_others() {
    let sandbox = Sandbox::with(&[("a.csp", ENDLESS)]);
    (0..20).for_each(|n| sandbox.write(&format!("b{n}.csp"), PASSING));
    sandbox.run(". --max-memory 40M -j 3").exits(3).says("21 passed; 0 failed; 1 undecided");
}

#[cfg(unix)]
#[test]
fn ctrl_c_prints_what_is_known() {
    use std::io::{BufRead, BufReader, Read};

    let sandbox = Sandbox::with(&[("long.csp", &format!("assert STOP [T= STOP\n{ENDLESS}"))]);
    let mut child =
        sandbox.command(&["long.csp", "--timeout", "20", "--save-baseline", "known.json"]).spawn().unwrap();
    let (mut out, mut report) = (BufReader::new(child.stdout.take().unwrap()), String::new());
    out.read_line(&mut report).unwrap();
    std::process::Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    out.read_to_string(&mut report).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(3));
    assert!(report.contains("1 passed") && report.contains("stopped early"), "{report}");
    assert!(!sandbox.path("known.json").exists());
}

/// Four million states.
const GRID: &str = "channel up : {0, 1}\nCount(i, n) = n < 1999 & up.i -> Count(i, n + 1)\n\
                    assert RUN(Events) [T= Count(0, 0) ||| Count(1, 0)\n";

#[test]
#[cfg(unix)]
fn a_disk_that_takes_no_more_leaves_the_assertion_undecided_and_no_file_behind() {
    let sandbox = Sandbox::with(&[("grid.csp", GRID)]);
    let mut command = std::process::Command::new("sh");
    let line = r#"ulimit -f 64; exec "$0" grid.csp --reduce none --max-memory 40M --scratch ."#;
    command.args(["-c", line, env!("CARGO_BIN_EXE_aeting-check")]).current_dir(sandbox.path("."));
    let output = command.output().unwrap();
    assert_eq!(output.status.code(), Some(3), "{output:?}");
    assert!(String::from_utf8_lossy(&output.stdout).contains("cannot keep states in ."), "{output:?}");
    assert_eq!(sandbox.path(".").read_dir().unwrap().count(), 1);
}

#[test]
fn a_search_that_is_short_of_memory_goes_on_with_the_same_counts() {
    let sandbox = Sandbox::with(&[("grid.csp", GRID)]);
    let ran = sandbox.run("grid.csp --reduce none --max-memory 60M --scratch . --format json").exits(0);
    assert_eq!(ran.object()["results"][0]["visited_states"], 4_000_000);
    sandbox.run("grid.csp --scratch missing").exits(2).complains("no such folder");
}
