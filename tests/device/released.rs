//! What version 0.1.0 wrote still opens and runs. The files in `released/` are its output, unedited.

use std::fs;

use aeting::device::simulator::Condition::Ok;

use crate::{
    bench::{Bench, has_module, notes, project},
    runs::log,
};

fn released(name: &str) -> String {
    project(&format!("tests/device/released/{name}"))
}

#[test]
fn its_unfinished_run_is_resumed() {
    if !has_module("pytest") {
        return;
    }
    let bench = Bench::new(&[Ok]);
    fs::create_dir(bench.path("aeting-results")).unwrap();
    fs::copy(released("journal.jsonl"), bench.path("aeting-results/journal.jsonl")).unwrap();
    for name in ["sound.py", "conftest.py"] {
        fs::copy(notes(name), bench.path(name)).unwrap();
    }
    bench.aeting(&["coverage", "aeting-results"]).expect(0, &["Covered 1 of 8"]);
    let resume = ["run", "sound.py", "--changes", &notes("changes.json"), "--resume"];
    bench.aeting(&resume).expect(0, &["tests to run: 4", "Covered 3 of 8", "4 passed"]);
}

/// The APK is the app of `probes.rs` with its destructive calls, which that version did not disarm.
#[test]
fn its_probed_apk_runs_with_monkey_left_out() {
    if !has_module("pytest") {
        return;
    }
    let bench = Bench::with_apps(&[Ok], &[]);
    fs::copy(notes("conftest.py"), bench.path("conftest.py")).unwrap();
    let test = "import os\ndef test_it(phone):\n    phone.shell('am', 'start', '-n', 'org.tiny/.Main')\n    \
                assert os.environ['AETING_MONKEY_EVENTS'] == '0'\n";
    bench.write("test_it.py", test);
    bench
        .aeting(&["run", ".", "--apk", &released("probed.apk")])
        .expect(0, &["Monkey is left out", "Covered 1 of 3"]);
    assert!(log(&bench).contains("aeting:hit Lorg/tiny/Main;->onCreate"));
}
