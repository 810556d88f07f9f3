//! `aeting run` and `aeting coverage --live` on simulated devices.

use std::{
    fs,
    io::{BufRead, BufReader, Read},
    process::{Child, Command, Stdio},
    thread,
    time::Duration,
};

use aeting::device::{
    coverage::Outcome,
    run::{Results, Round, Strategy},
    simulator::Condition::{self, Dying, Flaky, Ok, Unauthorised},
};
use itertools::Itertools;
use serde_json::json;

use crate::bench::{Bench, Ended, has_module, notes};

const FIRST: Round = Round { strategy: Strategy::Aeting, run: 1 };

pub fn bench(conditions: &[Condition]) -> Option<Bench> {
    has_module("pytest").then(|| Bench::new(conditions))
}

pub fn command(bench: &Bench, tests: &str, options: &[&str]) -> Command {
    bench.command("aeting", &[&["run", &notes(tests), "--changes", &notes("changes.json")], options].concat())
}

pub fn run(bench: &Bench, tests: &str, options: &[&str]) -> Ended {
    command(bench, tests, options).output().unwrap().into()
}

fn results(bench: &Bench) -> Results {
    Results::read(&bench.path("aeting-results")).unwrap()
}

fn outcomes(bench: &Bench) -> Vec<Outcome> {
    results(bench).records(FIRST).iter().map(|record| record.outcome).collect()
}

pub fn log(bench: &Bench) -> String {
    bench.device(1).shell(&["logcat", "-d"]).unwrap()
}

/// Sends a signal, such as the `INT` of Ctrl-C.
pub fn signal(child: &Child, name: &str) {
    assert!(
        Command::new("sh").args(["-c", &format!("kill -{name} {}", child.id())]).status().unwrap().success()
    );
}

#[test]
fn coverage_is_by_test_and_the_saved_log_agrees() {
    let Some(bench) = bench(&[Ok, Unauthorised]) else { return };
    // What was logged before the run does not count.
    bench.device(1).shell(&["log", "-t", "AETing", "aeting:hit Lorg/notes/Lab;->index()V"]).unwrap();
    run(&bench, "sound.py", &[])
        .expect(0, &["Covered 3 of 8", "4 passed, 1 skipped", "needs root", "unauthorised"]);

    let report = bench.json("aeting-results/coverage.json");
    assert_eq!(
        report["tests"][1]["covered"],
        json!(["Lorg/notes/Home;->onCreate()V", "Lorg/notes/Home;->signIn()V"])
    );
    let saved = "aeting-results/logs/simulated-1.logcat";
    let from_log =
        bench.aeting(&["coverage", saved, "--changes", &notes("changes.json"), "--format", "json"]).json();
    for (test, key) in (0..5).cartesian_product(["name", "covered"]) {
        assert_eq!(from_log["tests"][test][key], report["tests"][test][key]);
    }
    assert_eq!(
        bench.read("aeting-results/runs.csv"),
        "app,changed_methods,strategy,run,covered\norg.notes,8,aeting,1,3\n"
    );
    let page = bench.read("aeting-results/coverage.html");
    assert!(page.contains("$(reboot) &lt;b&gt;") && page.contains("Coverage over time"));

    // Neither the run nor the odd test's name cleared the data, so the app is still signed in.
    run(&bench, "sound.py", &["--fail-under", "30"])
        .expect(1, &["aeting run 2: Covered 2 of 8", "under the 30%"]);
    bench
        .aeting(&["coverage", "aeting-results", "--run", "1", "--fail-under", "37.5"])
        .expect(0, &["Covered 3 of 8"]);
}

#[test]
fn a_crash_and_a_freeze_come_with_stack_and_steps_and_the_run_outlives_any_test() {
    let Some(bench) = bench(&[Ok]) else { return };
    run(&bench, "faulty.py", &["--timeout", "3"]).expect(
        1,
        &[
            "Crash: java.io.IOError: <b>disk</b>\n    at org.notes.Lab.export(",
            "Freeze: Input dispatching timed out\n    at org.notes.Lab.index(",
            "::test_freeze:\n    1. am start -S -n org.notes/.Lab\n    2. input tap 1 200\n",
            "AssertionError",
            "pytest died",
            "more than 3 s",
        ],
    );
    use Outcome::*;
    assert_eq!(outcomes(&bench), [Crashed, Crashed, Failed, Failed, Failed, Passed]);
    assert!(!bench.read("aeting-results/coverage.html").contains("<b>disk"));
}

#[test]
fn a_device_that_drops_off_and_returns_repeats_only_the_broken_test() {
    let Some(bench) = bench(&[Flaky]) else { return };
    run(&bench, "sound.py", &[]).expect(0, &["waiting for it to come back", "Covered 3 of 8"]);
    use Outcome::*;
    assert_eq!(outcomes(&bench), [Passed, Interrupted, Passed, Passed, Skipped, Passed]);
}

#[test]
fn devices_share_the_tests_and_take_over_from_a_lost_one() {
    let Some(bench) = bench(&[Dying, Ok]) else { return };
    // The second device holds its first test until the first device is gone.
    let wait = "def test_it(phone, n):\n    phone.open('Home')\n    \
                while os.environ['ANDROID_SERIAL'][-1] == '2' and 'interrupted' not in open('aeting-results/journal.jsonl').read():\n        \
                time.sleep(0.05)\n";
    bench.write(
        "test_shared.py",
        format!("import os, time, pytest\n@pytest.mark.parametrize('n', range(4))\n{wait}"),
    );
    fs::copy(notes("conftest.py"), bench.path("conftest.py")).unwrap();
    bench.aeting(&["run", ".", "--changes", &notes("changes.json")]).expect(0, &["4 passed"]);
    let results = results(&bench);
    let passed = results.records(FIRST).iter().filter(|record| record.outcome == Outcome::Passed);
    assert_eq!(passed.map(|record| &record.serial[10..]).sorted().collect_vec(), ["1", "2", "2", "2"]);
}

#[test]
fn a_run_resumes_after_its_last_device_is_lost_and_its_journal_is_torn() {
    let Some(mut bench) = bench(&[Dying]) else { return };
    run(&bench, "sound.py", &["--wait", "0"]).expect(3, &["--resume", "Covered 1 of 8"]);
    assert_eq!(bench.read("aeting-results/runs.csv").lines().count(), 1);
    bench.write(
        "aeting-results/journal.jsonl",
        bench.read("aeting-results/journal.jsonl") + "{\"test\":{\"rou",
    );

    bench.simulator = Bench::new(&[Ok]).simulator;
    run(&bench, "faulty.py", &["--resume"]).expect(2, &["pytest no longer finds"]);
    run(&bench, "sound.py", &["--resume"]).expect(0, &["tests to run: 4", "Covered 3 of 8", "4 passed"]);
}

#[test]
#[cfg(unix)]
fn ctrl_c_keeps_what_the_test_under_way_covered() {
    let Some(bench) = bench(&[Ok]) else { return };
    let chosen = ["--", "-k", "hang or last"];
    let child =
        command(&bench, "faulty.py", &chosen).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    while !log(&bench).contains("onCreate") {
        thread::sleep(Duration::from_millis(50));
    }
    run(&bench, "faulty.py", &[]).expect(2, &["in use by another run"]);
    signal(&child, "INT");
    Ended::from(child.wait_with_output().unwrap()).expect(3, &["Covered 1 of 8"]);

    let resumed = command(&bench, "faulty.py", &[&["--resume"], &chosen[..]].concat())
        .env("HANG_SECONDS", "0")
        .output();
    Ended::from(resumed.unwrap()).expect(0, &["2 passed", "Covered 2 of 8"]);
}

#[test]
fn the_experiment_gives_monkey_the_time_that_aeting_took() {
    let Some(bench) = bench(&[Ok]) else { return };
    run(
        &bench,
        "sound.py",
        &["--strategy", "monkey,aeting-no-monkey", "--repeat", "2", "--fresh", "--events", "70"],
    )
    .expect(0, &[]);
    let results = results(&bench);
    let names = results.rounds().map(|round| round.strategy.name()).collect_vec();
    assert_eq!(names, ["aeting-no-monkey", "aeting", "monkey"].repeat(2));
    for run in [1, 2] {
        let [aeting, monkey] = [Strategy::Aeting, Strategy::Monkey].map(|strategy| Round { strategy, run });
        let (left, last) =
            (results.seconds(monkey) - results.seconds(aeting), results.records(monkey).last().unwrap());
        assert!((0.0..=last.seconds).contains(&left), "only the last release may pass the time");
        // Signing in counts again only if the data was cleared.
        assert_eq!(results.coverage(&[aeting]).covered(), 3);
        assert!(log(&bench).contains(&format!("monkey {} 70\n", results.records(aeting)[4].seed)));
        assert!(
            log(&bench)
                .contains(&format!("monkey -p org.notes -s {} --throttle 100 --pct-syskeys 0", last.seed))
        );
    }
    assert!(log(&bench).contains(&format!("monkey {} 0\n", results.records(FIRST)[4].seed)));
    let compared = bench.aeting(&["compare", "aeting-results/runs.csv", "--format", "json"]).json();
    assert_eq!(compared[1]["sample"]["runs"], 2);
}

#[test]
fn monkey_leaves_wifi_on_which_it_would_not_by_itself() {
    let bench = Bench::new(&[Ok]);
    let wifi = || bench.device(1).shell(&["settings", "get", "global", "wifi_on"]).unwrap();
    run(&bench, "sound.py", &["--strategy", "monkey", "--duration", "1", "--events", "9999"])
        .expect(0, &["monkey run 1"]);
    assert_eq!(wifi(), "1\n");
    assert_eq!(bench.device(1).shell(&["pidof", "com.android.commands.monkey"]).unwrap(), "");
    bench.device(1).shell(&["monkey", "-p", "org.notes", "-s", "1", "500"]).unwrap();
    assert_eq!(wifi(), "0\n");
}

#[test]
fn what_stands_in_a_run_s_way_is_named() {
    let Some(bench) = bench(&[Ok]) else { return };
    bench.write("test_broken.py", "import nothing_of_this_name\n");
    let changes = notes("changes.json");
    bench.aeting(&["run", "test_broken.py", "--changes", &changes]).expect(2, &["nothing_of_this_name"]);
    run(&bench, "conftest.py", &[]).expect(2, &["finds no test"]);
    run(&bench, "sound.py", &["--python", "./none"]).expect(2, &["--python"]);
    run(&bench, "sound.py", &["--out", "."]).expect(2, &["holds other files"]);
    run(&bench, "sound.py", &["--resume"]).expect(2, &["no run to resume"]);
    let monkey = ["--strategy", "monkey", "--duration", "0"];
    run(&bench, "sound.py", &[&monkey[..], &["--app", "org.other"]].concat())
        .expect(2, &["org.other is not installed"]);
    run(&bench, "sound.py", &monkey).expect(0, &[]);
    run(&bench, "sound.py", &["--app", "org.other"]).expect(2, &["results of another change"]);
    run(&Bench::new(&[Unauthorised]), "sound.py", &[]).expect(2, &["accept the USB debugging prompt"]);
    run(&Bench::new(&[]), "sound.py", &[]).expect(2, &["no device is attached"]);
}

#[test]
fn results_of_format_1_open() {
    let bench = Bench::new(&[]);
    let round = r#"{"strategy":"aeting","run":1}"#;
    let journal = format!(
        r#"{{"format":1}}
{{"change":{{"package":"a.b","methods":["La;->x()V","La;->y()V"]}}}}
{{"plan":{{"rounds":[{round}],"tests":["t"],"settings":{{"seed":1,"events":500,"fresh":false,"monkey_seconds":null}}}}}}
{{"test":{{"round":{round},"test":"t","serial":"s","seed":5,"outcome":"passed","message":"","seconds":2.0,"hits":[[1,0.5]],"crashes":[]}}}}
"#
    );
    bench.write("journal.jsonl", &journal);
    bench.aeting(&["coverage", "."]).expect(0, &["La;->y()V  by t", "Covered 1 of 2"]);
    for (from, to, cause) in [("\"format\":1", "\"format\":2", "newer"), ("[[1,", "[[2,", "journal.jsonl:4")]
    {
        bench.write("journal.jsonl", journal.replace(from, to));
        bench.aeting(&["coverage", "."]).expect(2, &[cause]);
    }
}

#[test]
#[cfg(unix)]
fn a_person_s_exploring_is_followed_live() {
    let bench = Bench::new(&[Ok]);
    let mut live = bench.command(
        "aeting",
        &["coverage", "--live", "--changes", &notes("changes.json"), "--save", "saved.log"],
    );
    let mut child = live.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.next().unwrap().starts_with("Following simulated-1"));
    bench.device(1).shell(&["am", "start", "-n", "org.notes/.Lab"]).unwrap();
    bench.device(1).shell(&["input", "tap", "1", "1"]).unwrap();
    assert_eq!(lines.next().unwrap().trim(), "1/8  Lorg/notes/Lab;->export()V");
    assert!(lines.next().unwrap().starts_with("Crash: java.io.IOError"));

    signal(&child, "INT");
    let mut report = String::new();
    child.stdout.take().unwrap().read_to_string(&mut report).unwrap();
    assert!(child.wait().unwrap().success());
    // Only the live report knows the device.
    let (device, rest): (Vec<_>, Vec<_>) = report.lines().partition(|line| line.contains("simulated"));
    let saved = bench.aeting(&["coverage", "saved.log", "--changes", &notes("changes.json")]).out;
    assert_eq!((saved.lines().collect_vec(), device.len()), (rest, 2));
}
