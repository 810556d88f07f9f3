//! Generated tests on the device of docs/framework-device.md, which runs an app's real code.

use std::path::Path;

use aeting::device::simulator::Condition;
use itertools::Itertools;
use serde_json::Value;

use crate::bench::{Bench, Ended, has, has_module, project};

/// Generates the tests of a change, and runs those that `filter` names on the framework device with no Monkey.
fn run(old: &Path, new: &Path, scope: &[&str], filter: &str) -> Option<(Bench, Ended)> {
    prerequisites::downloaded("framework")?;
    if !(has(&["apksigner", "--version"]) && ["aeting", "pytest", "uiautomator2"].into_iter().all(has_module))
    {
        return None;
    }
    let bench = Bench::with_apps(&[Condition::Ok], &[]);
    bench.simulator.play_with(Path::new(&project("tests/framework/device"))).unwrap();
    let builds = [&["--old", old.to_str()?, "--new", new.to_str()?], scope].concat();
    bench.aeting(&[&["generate", "--out", "tests"], &builds[..]].concat()).expect(0, &[]);
    let words =
        [&["run", "tests", "--strategy", "aeting-no-monkey"], &builds[..], &["--", "-k", filter]].concat();
    let ended = bench.command("aeting", &words).env_remove("AETING_TIMEOUT").output().unwrap().into();
    Some((bench, ended))
}

/// The names of the methods in a list of descriptors.
fn names(methods: &Value) -> Vec<&str> {
    let descriptors = methods.as_array().unwrap().iter().map(|method| method.as_str().unwrap());
    descriptors.map(|method| method.split(['>', '(']).nth(1).unwrap()).sorted().collect()
}

#[test]
fn a_run_reports_what_the_code_did_and_not_what_the_analysis_expected() {
    let version = |number| assembler::Source::read("tally").replacing("v0, VERSION", number).build();
    let Some((old, new)) = version("v0, 1").zip(version("v0, 2")) else { return };
    let Some((bench, ended)) = run(&old, &new, &[], "") else { return };
    ended.expect(1, &["java.lang.ArithmeticException", "at sample.tally.Main.divide"]);

    let report = bench.json("aeting-results/coverage.json");
    assert_eq!(
        names(&report["covered"]),
        ["divide", "done", "onActivityResult", "onReceive", "onStartCommand"]
    );
    assert_eq!(names(&report["missed"]), ["bonus"]);
    for test in report["tests"].as_array().unwrap() {
        let expected = match [names(&test["claimed"]), names(&test["aimed"])].concat()[..] {
            ["bonus"] => "missed",
            ["divide"] => "crashed",
            _ => "passed",
        };
        assert_eq!(test["outcome"], expected, "{test}");
    }

    let monkey = ["monkey", "-p", "sample.tally", "--throttle", "100", "--pct-touch", "100", "200"];
    let said = bench.device(1).shell(&monkey).unwrap();
    assert!(said.contains("// CRASH: sample.tally") && said.contains("ArithmeticException"), "{said}");
}

#[test]
fn the_tests_of_a_published_apps_dialogs_run_what_they_claim() {
    let apk = |version| prerequisites::downloaded(&format!("apks/android-apidemos-{version}.apk"));
    let Some((old, new)) = apk("3.0.0").zip(apk("3.3.1")) else { return };
    let scope = ["--package", "io.appium.android.apis.view"];
    let Some((bench, ended)) = run(&old, &new, &scope, "date_widgets") else { return };
    ended.expect(0, &[]);

    let report = bench.json("aeting-results/coverage.json");
    assert!(names(&report["covered"]).contains(&"onCreateDialog"), "{report}");
    let tests = report["tests"].as_array().unwrap();
    assert!(tests.len() >= 3 && tests.iter().all(|test| test["outcome"] == "passed"), "{report}");
}
