//! Runs on devices that behave as a recent Android does.

use aeting::device::simulator::{
    App,
    Condition::{Ok, Pin, Wireless},
};
use serde_json::{Value, json};

use crate::{
    bench::{Bench, has_module},
    runs::{bench, run},
};

/// A device with this app, whose change is the methods `La;->m0()V` and so on.
fn bench_with(app: Value, methods: usize) -> Bench {
    let scratch = Bench::new(&[]);
    scratch.write("app.json", app.to_string());
    let bench = Bench::with_apps(&[Ok], &[App::read(&scratch.path("app.json")).unwrap()]);
    let changed: Vec<_> = (0..methods).map(|number| format!("La;->m{number}()V")).collect();
    bench.write("changes.json", json!({"package": "a.b", "added": [], "changed": changed}).to_string());
    bench
}

const MONKEY: [&str; 8] =
    ["run", ".", "--changes", "changes.json", "--strategy", "monkey", "--duration", "2"];

#[test]
fn a_serial_may_have_a_space() {
    let Some(bench) = bench(&[Wireless]) else { return };
    run(&bench, "sound.py", &[]).expect(0, &["adb-simulated-1 (2)._adb-tls-connect._tcp", "Covered 3 of 8"]);
}

#[test]
fn a_sleeping_device_is_woken_and_a_locked_one_is_refused() {
    for (condition, status, said) in [(Ok, 0, "Covered 3 of 8"), (Pin, 2, "its screen is locked")] {
        let Some(bench) = bench(&[condition]) else { return };
        bench.device(1).shell(&["input", "keyevent", "KEYCODE_SLEEP"]).unwrap();
        run(&bench, "sound.py", &[]).expect(status, &[said]);
    }
}

#[test]
fn monkey_has_the_permissions_and_the_back_key_that_tests_have() {
    let permission = "android.permission.CAMERA";
    let screen = json!({
        "window": "a.b/.Main",
        "open": [{"requires": [permission], "runs": ["La;->m0()V"]}],
        "keys": {"back": [{"runs": ["La;->m1()V"]}]},
    });
    let bench = bench_with(json!({"package": "a.b", "permissions": [permission], "screens": [screen]}), 2);
    bench.aeting(&MONKEY).expect(0, &["Covered 2 of 2"]);
}

#[test]
fn start_up_code_counts_in_every_run() {
    if !has_module("pytest") {
        return;
    }
    let app =
        json!({"package": "a.b", "start": [{"runs": ["La;->m0()V"]}], "screens": [{"window": "a.b/.Main"}]});
    let bench = bench_with(app, 1);
    std::fs::copy(crate::bench::notes("conftest.py"), bench.path("conftest.py")).unwrap();
    bench.write("test_it.py", "def test_it(phone):\n    phone.shell('am', 'start', '-n', 'a.b/.Main')\n");
    bench
        .aeting(&["run", ".", "--changes", "changes.json", "--repeat", "2"])
        .expect(0, &["run 2: Covered 1 of 1"]);
}

#[test]
fn a_crash_in_any_process_of_the_app_is_the_app_s() {
    for (process, runs) in [("a.b:sync", json!([])), ("shared.worker", json!(["La;->m0()V"]))] {
        let effect = json!({"runs": runs, "crash": "java.lang.Error", "process": process});
        let screen = json!({"window": "a.b/.Main", "keys": {"menu": [effect]}});
        bench_with(json!({"package": "a.b", "screens": [screen]}), 1)
            .aeting(&MONKEY)
            .expect(1, &["java.lang.Error"]);
    }
}
