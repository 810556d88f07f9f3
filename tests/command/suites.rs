//! Folders of scripts, baselines and watching.

use std::io::{BufRead, BufReader};

use insta::assert_snapshot;

use crate::sandbox::{BROKEN, ENDLESS, FAILING, PASSING, Sandbox};

#[test]
fn a_folder_is_checked_in_the_order_of_its_names() {
    let sandbox = Sandbox::with(&[("m/notes.txt", "no script"), ("m/.cache/old.csp", BROKEN)]);
    let names: Vec<_> = (0..60).map(|n| format!("m/{}/{n:02}.csp", n / 10)).collect();
    names.iter().for_each(|name| sandbox.write(name, PASSING));
    let objects = sandbox.run("m --format json --threads 4").exits(0).objects();
    assert!(objects.iter().map(|object| object["file_name"].as_str().unwrap().replace('\\', "/")).eq(names));
    sandbox.run("m").says("test result: ok. 60 passed; 0 failed");
}

#[test]
fn a_folder_without_scripts_is_an_error() {
    Sandbox::with(&[("m/notes.txt", "")]).run("m").exits(2).complains("no .csp");
}

#[test]
fn a_part_of_another_script_need_not_load_by_itself() {
    let whole = "channel a\ninclude \"part.csp\"\nassert P :[deadlock free]";
    let sandbox = Sandbox::with(&[("m/whole.csp", whole), ("m/part.csp", "P = a -> P")]);
    sandbox.run("m").exits(0).says("1 passed").omits("part.csp");
    sandbox.run("m/part.csp").exits(2);
    sandbox.write("m/part.csp", "P = a -> Q");
    sandbox.run("m").exits(2).complains("part.csp:1:10");
}

#[test]
fn scripts_that_include_each_other_are_not_passed_over() {
    Sandbox::with(&[("m/a.csp", "include \"b.csp\""), ("m/b.csp", "include \"a.csp\"")]).run("m").exits(2);
}

#[test]
fn an_override_applies_to_the_scripts_that_have_the_constant() {
    let sandbox = Sandbox::with(&[("m/a.csp", PASSING), ("m/n.csp", "N = 1\nprint N * 2")]);
    sandbox.run("m -D N=21").exits(0).says("42");
    sandbox.run("m -D M=21").exits(2).complains("no script has a constant `M`");
}

#[test]
fn fail_fast_stops_at_the_first_failure_in_order() {
    let twice = format!("{FAILING}assert STOP [T= STOP");
    let sandbox = Sandbox::with(&[("m/a.csp", PASSING), ("m/b.csp", &twice), ("m/c.csp", ENDLESS)]);
    sandbox.run("m --fail-fast -j 3").exits(1).says("1 passed; 1 failed; 0 undecided").says("stopped early");
    sandbox.run("m --fail-fast --format junit").exits(1).says("<skipped");
}

#[test]
fn against_a_baseline_only_a_changed_verdict_fails() {
    let script = |process: &str| format!("channel a\nP = {process}\nassert P :[deadlock free]\n");
    let (live, stuck) = (script("a -> P"), script("STOP"));
    let reordered = format!("assert STOP [T= STOP\n{stuck}");
    let extended = format!("{live}assert STOP :[deadlock free]");
    for (before, after, code, words) in [
        (&*stuck, &*stuck, 0, "Failed, as in the baseline"),
        (&stuck, &reordered, 0, "2 passed"),
        (&stuck, &live, 1, "Passed, but the baseline has failed"),
        (&live, &stuck, 1, "Failed, but the baseline has passed"),
        (&live, &extended, 1, "Failed, and not in the baseline"),
        (&extended, &live, 1, "no longer in the script"),
        (BROKEN, BROKEN, 0, "does not load, as in the baseline"),
        (BROKEN, &live, 1, "loads, but the baseline has an error"),
        (&live, BROKEN, 2, "1 error"),
        (ENDLESS, ENDLESS, 0, "Undecided, as in the baseline"),
        (&live, &script("let C(n) = a -> C(n + 1) within C(0)"), 3, "Undecided, but the baseline has passed"),
    ] {
        let sandbox = Sandbox::with(&[("m/a.csp", before)]);
        sandbox.run("m --max-states 500 --save-baseline known.json");
        sandbox.write("m/a.csp", after);
        sandbox.run("m --max-states 500 --baseline known.json").exits(code).says(words);
    }
}

#[test]
fn a_baseline_has_a_line_for_each_assertion() {
    let twice = format!("{FAILING}assert a -> STOP :[deadlock free]");
    let sandbox = Sandbox::with(&[("m/a.csp", PASSING), ("m/deep/b.csp", &twice), ("m/c.csp", BROKEN)]);
    sandbox.run("m --save-baseline known.json");
    assert_snapshot!("baseline", sandbox.read("known.json"));
}

#[test]
fn a_baseline_of_version_one_opens_however_it_was_saved_and_wherever_the_command_runs() {
    let stored = "\u{feff}{\"version\": 1,\r\n\"scripts\": {\"../m/a.csp\": {\"a -> STOP :[deadlock free]\": \"failed\"}}}";
    let sandbox = Sandbox::with(&[("m/a.csp", FAILING), ("ci/known.json", stored)]);
    sandbox.run("./m/../m --baseline ci/known.json").exits(0);
    let mut elsewhere = sandbox.command(&["a.csp", "--baseline", "../ci/known.json"]);
    assert!(elsewhere.current_dir(sandbox.path("m")).output().unwrap().status.success());
}

#[test]
fn a_baseline_that_cannot_be_read_is_refused_and_kept() {
    let sandbox = Sandbox::with(&[("a.csp", PASSING)]);
    for (stored, cause) in [
        ("{\"version\": 2, \"scripts\": []}", "version 2"),
        ("{\"version\": 1, \"scripts\": {\"a.csp\": {\"P\": \"maybe\"}}}", "each verdict"),
        ("notes", "not a baseline"),
    ] {
        sandbox.write("known.json", stored);
        sandbox.run("a.csp --baseline known.json").exits(2).complains(cause);
        sandbox.run("a.csp --save-baseline known.json").exits(2);
        assert_eq!(sandbox.read("known.json"), stored);
    }
}

#[test]
fn saving_part_of_a_suite_keeps_the_rest() {
    let both = format!("{FAILING}assert STOP :[deadlock free]");
    let sandbox = Sandbox::with(&[("m/a.csp", &both), ("m/b.csp", FAILING)]);
    sandbox.run("m --save-baseline known.json");
    let whole = sandbox.read("known.json");
    sandbox.run("m/a.csp --index 0 --save-baseline known.json");
    assert_eq!(sandbox.read("known.json"), whole);
    std::fs::remove_file(sandbox.path("m/b.csp")).unwrap();
    sandbox.run("m --save-baseline known.json");
    assert!(!sandbox.read("known.json").contains("b.csp"));
}

#[test]
fn watching_checks_again_when_an_included_file_changes() {
    let whole = "channel a\ninclude \"part.inc\"\nassert P :[deadlock free]";
    let sandbox = Sandbox::with(&[("whole.csp", whole), ("part.inc", "P = a -> P")]);
    let mut child = sandbox.command(&["whole.csp", "--watch", "--brief"]).spawn().unwrap();
    let mut verdicts = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    let mut notices = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    notices.find(|line| line.contains("watching"));
    sandbox.write("part.inc", "P = STOP");
    let seen = [verdicts.next(), verdicts.next()];
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(seen.map(Option::unwrap), ["P :[deadlock free]: Passed", "P :[deadlock free]: Failed"]);
}
