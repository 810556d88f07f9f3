//! What a test claims is checked, and a report says where its figures come from.

use std::fs;

use aeting::device::simulator::Condition::Ok;
use serde_json::json;

use crate::{
    bench::{Bench, notes, project},
    runs::bench,
};

const SIMULATED: &str = "The device was simulated";

const TESTS: &str = r#"
import pytest

class TestTrue:
    covers = ("Lorg/notes/Home;->onCreate()V", "Lorg/notes/Home;->unchanged()V")
    def test_it(self, phone):
        phone.open("Home")

class TestWrongWidget:
    covers = ("Lorg/notes/Home;->onCreate()V", "Lorg/notes/Home;->signIn()V")
    def test_it(self, phone):
        phone.open("Home")
        phone.tap(1)

class TestSkipped:
    covers = ("Lorg/notes/Power;->onReceive()V",)
    def test_it(self):
        pytest.skip("needs root | `x` <b>")

class TestOneOfTwo:
    may_cover = ("Lorg/notes/Home;->onCreate()V", "Lorg/notes/Editor;->save()V")
    def test_it(self, phone):
        phone.open("Home")

class TestNoneOfOne:
    may_cover = ("Lorg/notes/Editor;->save()V",)
    def test_it(self, phone):
        phone.open("Home")
"#;

#[test]
fn a_test_whose_claim_did_not_run_is_missed_in_every_report() {
    let Some(bench) = bench(&[Ok]) else { return };
    fs::copy(notes("conftest.py"), bench.path("conftest.py")).unwrap();
    bench.write("test_claims.py", TESTS);
    let unmet =
        "TestWrongWidget::test_it claims these methods, which did not run:\n  Lorg/notes/Home;->signIn()V\n";
    let device = "simulated-1, Simulator, Android 14, app version 2.1, 2";
    bench
        .aeting(&["run", ".", "--changes", &notes("changes.json")])
        .expect(1, &["2 passed, 2 missed, 1 skipped", unmet, device, SIMULATED]);
    bench.aeting(&["coverage", "aeting-results"]).expect(0, &[unmet, SIMULATED]);

    let report = bench.json("aeting-results/coverage.json");
    let wrong = &report["tests"][1];
    assert_eq!(
        (&wrong["outcome"], &wrong["missed"]),
        (&json!("missed"), &json!(["Lorg/notes/Home;->signIn()V"]))
    );
    assert_eq!((&report["simulated"], &report["devices"][0]["android"]), (&json!(true), &json!("14")));
    assert!(
        report["reasons"]["Lorg/notes/Power;->onReceive()V"]
            .as_str()
            .unwrap()
            .contains("skipped: needs root")
    );
    assert_eq!(report["reasons"]["Lorg/notes/Lab;->index()V"], "no test aims at it");

    assert_eq!(report["tests"][0]["evidence"], json!([]));
    let saved = |at: usize| {
        fs::read(bench.path("aeting-results").join(wrong["evidence"][at].as_str().unwrap())).unwrap()
    };
    assert!(saved(0).starts_with(b"\x89PNG") && saved(0).ends_with(b"IEND\xae\x42\x60\x82"));
    assert!(String::from_utf8(saved(1)).unwrap().contains("text=\"Sign in\""));

    let [page, summary] =
        ["html", "md"].map(|ending| bench.read(&format!("aeting-results/coverage.{ending}")));
    for part in [SIMULATED, device, "org.notes.Home.signIn()", "needs root", "failures/2-"] {
        assert!(page.contains(part) && summary.contains(part), "{part} in\n{summary}");
    }
    assert!(summary.contains("needs root \\| 'x' <b>` |"), "{summary}");
}

#[test]
fn results_of_0_1_0_tell_by_the_serial_that_they_were_simulated() {
    Bench::new(&[])
        .aeting(&["coverage", &project("tests/device/released")])
        .expect(0, &["simulated-1", SIMULATED]);
}

#[test]
fn a_comparison_says_in_words_that_a_strategy_lost() {
    let bench = Bench::new(&[]);
    let rows: String = (0..8).map(|n| format!("A,mine,{n}\nA,monkey,{}\n", n + 10)).collect();
    bench.write("runs.csv", format!("app,strategy,covered\n{rows}"));
    for format in ["text", "html"] {
        let parts = ["mine covers fewer methods than monkey: a median of 3.5 against 13.5", "no, fewer"];
        bench.aeting(&["compare", "runs.csv", "--format", format]).expect(0, &parts);
    }
}
