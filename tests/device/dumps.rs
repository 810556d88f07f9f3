//! Exploration of the kinds of view hierarchy that Flutter, React Native and web views give, played from `dumps/`.
#![cfg(unix)]

use std::{fs, path::Path};

use aeting::device::simulator::{App, Condition};
use serde_json::json;

use crate::bench::{Bench, has_module, names, project};

/// Explores the app of a file in `dumps/`. It must find each screen once, by these titles, and its tests must claim and
/// run these methods, which are all but `guarded`.
fn explore(name: &str, titles: &[&str], methods: &[&str]) {
    if !["pytest", "uiautomator2"].into_iter().all(has_module) {
        return;
    }
    let (package, folder) = (format!("org.{name}"), tempfile::tempdir().unwrap());
    let app = json!({"package": package, "screens": [{"window": format!("{package}/.Main")}]});
    fs::write(folder.path().join("app.json"), app.to_string()).unwrap();
    let bench = Bench::with_apps(&[Condition::Ok], &[App::read(&folder.path().join("app.json")).unwrap()]);
    bench.simulator.play_with(Path::new(&project("tests/device/dumps/player"))).unwrap();
    let changed: Vec<_> =
        methods.iter().chain(&["guarded"]).map(|it| format!("Lorg/n/H;->{it}()V")).collect();
    bench.write("changes.json", json!({"package": package, "added": [], "changed": changed}).to_string());

    let report =
        bench.aeting(&["explore", "--changes", "changes.json", "--out", "pages", "-f", "json"]).json();
    assert_eq!(report["ending"], "exhausted");
    let mut seen: Vec<_> =
        report["screens"].as_array().unwrap().iter().map(|it| it["title"].as_str().unwrap()).collect();
    seen.sort_unstable();
    assert_eq!((&*seen, &*names(&report["covered"])), (titles, methods));

    let generate = ["generate", "--pages", "pages", "--scenarios", "pages/scenarios.json", "--out", "tests"];
    bench.aeting(&generate).expect(0, &[]);
    bench
        .aeting(&["run", "tests", "--changes", "changes.json", "--strategy", "aeting-no-monkey"])
        .expect(0, &[]);
    let results = bench.json("aeting-results/coverage.json");
    let mut claimed: Vec<_> =
        results["tests"].as_array().unwrap().iter().flat_map(|test| names(&test["claimed"])).collect();
    claimed.sort_unstable();
    assert_eq!(claimed, methods);
}

#[test]
fn flutters_joined_descriptions_give_tabs_rows_and_dialogs() {
    explore("flutter", &["Buy the pack", "Chats", "Conversation", "Profile"], &["mute", "save"]);
}

#[test]
fn react_natives_buttons_are_no_rows_and_its_icons_are_no_labels() {
    explore("react", &["Orders", "Welcome"], &["login", "open", "refresh"]);
}

#[test]
fn a_web_page_is_waited_for_and_its_numbered_ids_are_not_used() {
    explore("web", &["Library", "Membership"], &["join"]);
}
