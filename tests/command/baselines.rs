//! What a baseline has and a run lacks, verdicts under `-D`, and saving.

use aeting::suite::{Baseline, Suite};
use aeting::testing;

use crate::sandbox::{BROKEN, ENDLESS, FAILING, PASSING, Sandbox};

/// It deadlocks if `N` is 0.
const GUARDED: &str = "N = 1\nM = 1\nchannel a\nP = N > 0 & a -> P\nassert P :[deadlock free]\n";

/// A suite that has lost the script `m/deep/b.csp`, and the one assertion of `m/c.csp`.
fn depleted() -> Sandbox {
    let sandbox = Sandbox::with(&[
        ("m/a.csp", "assert STOP [T= STOP"),
        ("m/deep/b.csp", FAILING),
        ("m/c.csp", FAILING),
    ]);
    sandbox.run("m --save-baseline ci.json");
    std::fs::remove_dir_all(sandbox.path("m/deep")).unwrap();
    sandbox.write("m/c.csp", "");
    sandbox
}

#[test]
fn what_has_gone_is_named_and_fails_until_the_baseline_is_saved() {
    let sandbox = depleted();
    let ran = sandbox.run("m --baseline ci.json").exits(1).says("1 passed; 2 failed");
    ran.says("b.csp\nin the baseline, but no longer in the suite")
        .says("a -> STOP :[deadlock free]: in the baseline, but no longer in the script");
    sandbox.run("m --baseline ci.json -f html").exits(1).says("no longer in the suite");
    sandbox.run("m --save-baseline ci.json").exits(0);
    sandbox.run("m --baseline ci.json").exits(0);
}

#[test]
fn what_the_selection_leaves_out_is_not_missed() {
    let sandbox = depleted();
    sandbox.write("other/d.csp", PASSING);
    for (words, code) in [
        ("m/a.csp", 0),
        ("other", 0),
        ("m --assert [T=", 0),
        ("m/a.csp m/c.csp", 1),
        ("m --assert deadlock", 1),
        ("m --fail-fast", 1),
        (".", 1),
    ] {
        sandbox.run(&format!("{words} --baseline ci.json")).exits(code);
    }
}

#[test]
fn what_has_gone_fails_in_junit_json_and_test_cases() {
    let sandbox = depleted();
    let junit = sandbox.run("m --baseline ci.json -f junit").exits(1).out;
    let junit = roxmltree::Document::parse(&junit).unwrap();
    let failures = junit.descendants().filter(|node| node.has_tag_name("failure"));
    let names: Vec<_> = failures.map(|node| node.parent().unwrap().attribute("name").unwrap()).collect();
    assert_eq!(names, ["the script loads", "a -> STOP :[deadlock free]"]);

    let objects = sandbox.run("m --baseline ci.json -f json").exits(1).objects();
    assert!(objects[0]["errors"][0].as_str().unwrap().contains("b.csp: in the baseline, but no longer"));
    assert_eq!(objects[2]["removed"][0], "a -> STOP :[deadlock free]");

    let baseline = Some(Baseline::read(sandbox.path("ci.json")).unwrap());
    let cases = testing::cases(&Suite::new([sandbox.path("m")]).unwrap().with_baseline(baseline)).unwrap();
    assert_eq!(cases.iter().map(|case| case.run().is_ok()).collect::<Vec<_>>(), [false, true, false]);
    assert!(cases[0].name().contains("b.csp"));
}

#[test]
fn a_script_that_has_become_part_of_another_is_gone() {
    let sandbox = Sandbox::with(&[("m/a.csp", PASSING), ("m/b.csp", PASSING)]);
    sandbox.run("m --save-baseline ci.json");
    sandbox.write("m/a.csp", format!("{PASSING}include \"b.csp\""));
    sandbox.write("m/b.csp", "Q = a -> Q");
    sandbox.run("m --baseline ci.json").exits(1).says("no longer in the suite");
    sandbox.run("m --save-baseline ci.json");
    sandbox.run("m --baseline ci.json").exits(0);
}

#[test]
fn a_missing_file_is_not_the_error_that_the_baseline_expects() {
    let sandbox = Sandbox::with(&[("a.csp", BROKEN)]);
    sandbox.run("a.csp --save-baseline ci.json");
    std::fs::remove_file(sandbox.path("a.csp")).unwrap();
    sandbox.run("a.csp --baseline ci.json").exits(2).complains("a.csp");
}

#[test]
fn each_set_of_definitions_has_its_own_verdicts() {
    let sandbox = Sandbox::with(&[("m/n.csp", GUARDED), ("m/plain.csp", FAILING)]);
    for defined in ["", "-D N=0", "-D N=0 -D M=2"] {
        sandbox.run(&format!("m {defined} --save-baseline ci.json"));
    }
    sandbox.run("m --baseline ci.json").exits(0).says("P :[deadlock free]: Passed (");
    for defined in ["-D N=0", "-D M=2 -D N=0"] {
        sandbox.run(&format!("m {defined} --baseline ci.json")).exits(0).omits("not in the baseline");
    }
    sandbox.run("m -D N=0 -D M=3 --baseline ci.json").exits(1).says("Failed, and not in the baseline");
}

#[test]
fn an_emptied_script_is_missed_under_definitions_that_it_no_longer_takes() {
    let sandbox = Sandbox::with(&[("m/a.csp", GUARDED), ("m/b.csp", GUARDED)]);
    sandbox.run("m -D N=2 --save-baseline ci.json");
    sandbox.write("m/b.csp", "");
    sandbox.run("m -D N=2 --baseline ci.json").exits(1).says("no longer in the script");
    sandbox.run("m -D N=2 --save-baseline ci.json");
    sandbox.run("m -D N=2 --baseline ci.json").exits(0);
}

#[test]
fn an_assertion_that_is_undecided_as_expected_is_skipped_in_junit() {
    let sandbox = Sandbox::with(&[("a.csp", ENDLESS)]);
    sandbox.run("a.csp --max-states 500 --save-baseline ci.json");
    let ran = sandbox.run("a.csp --max-states 500 --baseline ci.json -f junit").exits(0);
    ran.says("skipped=\"1\"").says("<skipped message=\"Undecided, as in the baseline: ");
}

#[test]
fn a_baseline_that_the_first_release_wrote_opens_and_is_saved_unchanged() {
    let stored = include_str!("baseline-0.1.0.json").replace('\r', "");
    let sandbox = Sandbox::with(&[
        ("specs/pass.csp", PASSING),
        ("specs/deep/fail.csp", FAILING),
        ("specs/broken.csp", BROKEN),
        ("specs/endless.csp", ENDLESS),
        ("ci.json", &stored),
    ]);
    sandbox
        .run("specs --max-states 500 --baseline ci.json --save-baseline ci.json")
        .exits(0)
        .says("5 passed");
    assert_eq!(sandbox.read("ci.json"), stored);
}

#[test]
fn saves_at_the_same_time_lose_nothing() {
    let names: Vec<_> = (0..12).map(|n| format!("s{n}.csp")).collect();
    let sandbox = Sandbox::with(&names.iter().map(|name| (name.as_str(), PASSING)).collect::<Vec<_>>());
    let save = |name: &String| sandbox.command(&[name, "--save-baseline", "ci.json"]).spawn().unwrap();
    for child in names.iter().map(save).collect::<Vec<_>>() {
        assert!(child.wait_with_output().unwrap().status.success());
    }
    assert_eq!(sandbox.read("ci.json").matches("passed").count(), names.len());
}

#[test]
fn a_folder_that_has_lost_every_script_names_them() {
    let sandbox = Sandbox::with(&[("m/a.csp", PASSING), ("m/b.csp", PASSING), ("new/notes.txt", "")]);
    sandbox.run("m --save-baseline ci.json").exits(0);
    ["m/a.csp", "m/b.csp"].iter().for_each(|name| std::fs::remove_file(sandbox.path(name)).unwrap());
    let ran = sandbox.run("m --baseline ci.json").exits(1).says("0 passed; 2 failed");
    ran.says("a.csp\nin the baseline, but no longer").says("b.csp\nin the baseline, but no longer");
    sandbox.run("m --baseline ci.json -f junit").exits(1).says("<failure");
    for words in ["m", "new --baseline ci.json", "m --baseline ci.json --assert nothing"] {
        sandbox.run(words).exits(2).complains("there is no .csp or .cspm file");
    }
}
