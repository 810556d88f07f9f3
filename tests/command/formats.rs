//! Snapshots of the command's formats, and what other programs make of them.

use insta::assert_snapshot;

use crate::sandbox::{BROKEN, HOSTILE, PASSING, Sandbox, TOUR, steady};

fn sandbox() -> Sandbox {
    Sandbox::with(&[
        ("tour.csp", TOUR),
        ("pass.csp", PASSING),
        ("broken.csp", BROKEN),
        ("hostile.csp", HOSTILE),
    ])
}

#[test]
fn text() {
    let ran = sandbox().run("tour.csp").exits(2);
    assert_snapshot!(steady(&format!("{}\n--- standard error\n{}", ran.out, ran.err)));
}

#[test]
fn summary() {
    assert_snapshot!(steady(&sandbox().run("pass.csp tour.csp broken.csp --brief").out));
}

#[test]
fn list() {
    assert_snapshot!(sandbox().run("pass.csp tour.csp --list").exits(0).out);
}

#[test]
fn json() {
    assert_snapshot!(steady(&sandbox().run("tour.csp broken.csp --format json").out));
}

#[test]
fn junit() {
    assert_snapshot!(steady(&sandbox().run("tour.csp broken.csp --format junit").out));
}

#[test]
fn junit_stays_well_formed_when_names_hold_markup() {
    let sandbox = sandbox();
    let name = if cfg!(unix) { "<a b=\"&\u{1}\">.csp" } else { "a&b.csp" };
    sandbox.write(name, HOSTILE);
    sandbox.feed(&[name, "--out", "results.xml"], "").exits(2);
    let text = sandbox.read("results.xml");
    let document = roxmltree::Document::parse(&text).unwrap();
    let tags: Vec<_> =
        document.descendants().filter(|node| node.is_element()).map(|node| node.tag_name().name()).collect();
    assert_eq!(
        tags,
        ["testsuites", "testsuite", "testcase", "failure", "testcase", "failure", "testcase", "error"]
    );
    let mut names = document.descendants().filter_map(|node| node.attribute("name"));
    assert!(names.any(|name| name.contains("<img src=x onerror=alert(1)>")));
}

#[test]
fn colour_is_used_only_when_asked_for_or_on_a_terminal() {
    sandbox().run("pass.csp").omits("\x1b");
    sandbox().run("pass.csp --color always").says("\x1b[32mPassed");
}

#[test]
fn a_script_cannot_send_codes_to_the_terminal() {
    let script = "channel c : {\"\x1b[2J\"}\nprint \"\x1b[2J\"\nassert c.\"\x1b[2J\" -> STOP :[deadlock free]\nprint error(\"\x1b[2J\")";
    let ran = sandbox().feed(&["-", "--full"], script).says("Failed").omits("\x1b");
    assert!(!ran.err.contains('\x1b'), "{:?}", ran.err);
}

#[test]
fn a_file_that_cannot_serve_is_refused_by_name() {
    let sandbox = sandbox();
    for (words, complaint) in [
        ("--save-baseline new.json --out ./new.json", "new.json: it is also the output"),
        ("--out both --report both", "both: it is also the output"),
        ("--baseline missing.json", "cannot read missing.json: "),
        ("--save-baseline missing/new.json", "cannot write missing/new.json: "),
    ] {
        sandbox.run(&format!("pass.csp {words}")).exits(2).complains(complaint);
    }
}

#[test]
fn verbose_profiles_each_check_on_standard_error() {
    let ran = sandbox().run("pass.csp --verbose --format json").exits(0);
    assert!(!ran.out.contains("time by phase"), "{}", ran.out);
    for part in ["time by phase", "compiling the process", "decided by plain: plain search ended before"] {
        assert!(ran.err.contains(part), "{}", ran.err);
    }
}
