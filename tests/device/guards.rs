//! What keeps a run from doing harm, and from passing with nothing tested.

use std::{
    fs,
    process::{Child, Stdio},
    thread,
    time::{Duration, Instant},
};

use aeting::device::simulator::Condition::{Ok, Physical, Unauthorised};

use crate::{
    bench::{Bench, Ended, notes},
    runs::{bench, log, run, signal},
};

/// Waits for something that another process does.
#[track_caller]
pub fn until(is_done: impl Fn() -> bool) {
    let start = Instant::now();
    while !is_done() {
        assert!(start.elapsed() < Duration::from_secs(120), "it never happened");
        thread::sleep(Duration::from_millis(20));
    }
}

/// Writes a file of tests that have the fixture `phone`, and gives the arguments that run it.
fn written(bench: &Bench, tests: &str) -> [String; 4] {
    fs::copy(notes("conftest.py"), bench.path("conftest.py")).unwrap();
    bench.write("test_it.py", format!("import os, time, pytest\n{tests}"));
    ["run".into(), "test_it.py".into(), "--changes".into(), notes("changes.json")]
}

fn run_written(bench: &Bench, tests: &str) -> Ended {
    bench.aeting(&written(bench, tests).each_ref().map(String::as_str))
}

#[test]
fn among_several_devices_a_physical_one_is_used_only_when_named() {
    let monkey = ["--strategy", "monkey", "--duration", "0"];
    let named = [&monkey[..], &["--serial", "simulated-1"]].concat();
    for (devices, options, status, is_used) in [
        (&[Physical][..], &monkey[..], 0, true),
        (&[Physical, Ok], &monkey, 0, false),
        (&[Physical, Physical], &monkey, 2, false),
        (&[Physical, Unauthorised], &monkey, 2, false),
        (&[Physical, Ok], &named, 0, true),
    ] {
        let bench = Bench::new(devices);
        run(&bench, "sound.py", options)
            .expect(status, if is_used { &[] } else { &["--serial names it: simulated-1"] });
        assert_eq!(log(&bench).contains("aeting:"), is_used, "{devices:?}");
        assert_eq!(bench.aeting(&["devices"]).json()[0]["serial"], "simulated-1");
    }
}

/// Starts a run whose test changes some settings, and waits until it has.
#[cfg(unix)]
fn start_changing_settings(bench: &Bench) -> Child {
    let tests = "def test_it(phone):
    phone.shell('svc', 'wifi', 'disable')
    phone.shell('settings', 'put', 'system', 'user_rotation', '1')
    phone.shell('dumpsys', 'battery', 'unplug')
    try:
        phone.open('Home')
        time.sleep(float(os.environ.get('HANG_SECONDS', 0)))
    finally:
        open('ended', 'w').close()
";
    let mut command = bench.command("aeting", &written(bench, tests).each_ref().map(String::as_str));
    let child =
        command.env("HANG_SECONDS", "600").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    until(|| log(bench).contains("onCreate"));
    child
}

#[test]
#[cfg(unix)]
fn settings_are_put_back_when_a_run_is_stopped_or_by_the_run_after_a_kill() {
    let put_back = "Put back on simulated-1: wifi_on, user_rotation, battery";
    for name in ["INT", "TERM", "KILL"] {
        let Some(bench) = bench(&[Ok]) else { return };
        let get = |space, key| bench.device(1).shell(&["settings", "get", space, key]).unwrap();
        bench.device(1).shell(&["svc", "bluetooth", "disable"]).unwrap();
        let child = start_changing_settings(&bench);
        signal(&child, name);
        let ended = Ended::from(child.wait_with_output().unwrap());
        // pytest stops too, and runs its `finally` clauses.
        until(|| bench.path("ended").exists());
        if name == "KILL" {
            assert_eq!(get("global", "wifi_on"), "0\n");
            let needs_wifi =
                "def test_it(phone): assert '1' in phone.shell('settings', 'get', 'global', 'wifi_on')";
            run_written(&bench, needs_wifi).expect(0, &[put_back]);
        } else {
            ended.expect(3, &[put_back]);
        }
        let left = [
            ("global", "wifi_on"),
            ("global", "bluetooth_on"),
            ("system", "user_rotation"),
            ("global", "aeting_saved_settings"),
        ];
        assert_eq!(left.map(|(space, key)| get(space, key)), ["1\n", "0\n", "null\n", "null\n"]);
    }
}

#[test]
fn a_run_fails_on_an_error_in_the_session_s_teardown_and_when_it_skips_every_test() {
    let Some(bench) = bench(&[Ok]) else { return };
    for raise in ["raise OSError('no room')", "pytest.fail('no room')"] {
        let tests = format!(
            "@pytest.fixture(scope='session')\ndef room():\n    yield\n    {raise}\ndef test_it(room): pass"
        );
        run_written(&bench, &tests).expect(1, &["teardown of the session", "no room", "1 passed, 1 failed"]);
    }
    run_written(&bench, "def test_it(): pytest.skip('needs root')")
        .expect(1, &["was skipped, so nothing was tested"]);
}

#[test]
fn with_nothing_to_cover_fail_under_does_not_pass() {
    let bench = Bench::new(&[]);
    bench.write("none.json", r#"{"package": "a.b", "added": [], "changed": []}"#);
    bench.write("empty.log", "");
    for command in [["run", "."], ["coverage", "empty.log"]] {
        let arguments = [&command[..], &["--changes", "none.json"]].concat();
        bench.aeting(&arguments).expect(0, &[]);
        bench
            .aeting(&[&arguments[..], &["--fail-under", "0"]].concat())
            .expect(1, &["no changed method to cover"]);
    }
}

#[test]
fn the_results_remember_that_their_comparison_was_unreliable() {
    let bench = Bench::new(&[Ok]);
    let changes = r#"{"package": "org.notes", "added": ["La;->b()V"], "changed": [], "unreliable": "it is obfuscated"}"#;
    bench.write("changes.json", changes);
    let run = [
        "run",
        ".",
        "--changes",
        "changes.json",
        "--strategy",
        "monkey",
        "--duration",
        "0",
        "--fail-under",
        "0",
    ];
    bench.aeting(&run).expect(1, &["does not pass", "it is obfuscated"]);
    bench.aeting(&["coverage", "aeting-results", "--fail-under", "0"]).expect(1, &["it is obfuscated"]);
}

#[test]
fn the_saved_log_and_the_report_cannot_be_one_file() {
    let (bench, changes) = (Bench::new(&[Ok]), notes("changes.json"));
    let live = ["coverage", "--live", "--duration", "0", "--changes", &changes, "--save", "x", "-o", "./x"];
    bench.aeting(&live).expect(2, &["cannot write"]);
}
