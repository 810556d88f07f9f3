//! `aeting explore` and `aeting generate --serial`, on the simulator and on the framework device.

use std::{
    fs,
    io::{BufRead, BufReader},
    path::Path,
    process::Stdio,
};

use aeting::device::simulator::{App, Condition};
use serde_json::{Value, json};

use crate::bench::{Bench, Ended, has, has_module, names, project};

const SECRET: &str = "hunter two";

fn has_python() -> bool {
    ["pytest", "uiautomator2"].into_iter().all(has_module)
}

/// A device with the club's app, which the analysis knows nothing of.
fn club(condition: Condition) -> Option<Bench> {
    let app = App::read(Path::new(&project("tests/device/explore/app.json"))).unwrap();
    let bench = has_python().then(|| Bench::with_apps(&[condition], &[app]))?;
    fs::copy(project("tests/device/explore/changes.json"), bench.path("changes.json")).unwrap();
    Some(bench)
}

fn command(bench: &Bench, out: &str, options: &[&str]) -> std::process::Command {
    let words = [&["explore", "--changes", "changes.json", "--out", out, "-f", "json"], options].concat();
    let mut command = bench.command("aeting", &words);
    command.env("CLUB_PASSWORD", SECRET);
    command
}

#[track_caller]
fn explore(bench: &Bench, out: &str, options: &[&str], status: i32) -> Value {
    let ended = Ended::from(command(bench, out, options).output().unwrap());
    serde_json::from_str(&ended.expect(status, &[]).out).unwrap()
}

fn covered(report: &Value) -> Vec<&str> {
    names(&report["covered"])
}

#[test]
fn exploration_finds_each_screen_once_and_its_tests_run_what_they_claim() {
    let Some(bench) = club(Condition::Ok) else { return };
    let options = ["--secret", "password=CLUB_PASSWORD", "--avoid", "pay"];
    let report = explore(&bench, "pages", &options, 1);
    assert_eq!(report["ending"], "exhausted");
    // Nothing is touched in the browser, nor the button that is avoided.
    assert_eq!(covered(&report), ["export", "renew", "sort", "visit"]);
    // The clock and the rows change on the page of members, which is still one screen.
    let mut titles: Vec<_> =
        report["screens"].as_array().unwrap().iter().map(|it| it["title"].as_str().unwrap()).collect();
    titles.retain(|title| !title.is_empty());
    titles.sort_unstable();
    assert_eq!(titles, ["All members", "Club"], "{report:#}");
    assert_eq!(report["screens"].as_array().unwrap().len(), 5, "{report:#}");
    let crash = &report["crashes"][0];
    assert_eq!(crash["summary"], "java.io.IOError");
    let steps = crash["steps"].as_array().unwrap();
    assert!(steps.len() == 4 && steps[3].as_str().unwrap().contains("\"Export\""), "{crash}");

    bench
        .aeting(&["route", "pages", "--to", "org.club.account"])
        .expect(0, &["os.environ[\"CLUB_PASSWORD\"]"]);
    bench
        .aeting(&["generate", "--pages", "pages", "--scenarios", "pages/scenarios.json", "--out", "tests"])
        .expect(0, &[]);
    let run = ["run", "tests", "--changes", "changes.json", "--strategy", "aeting-no-monkey", "--fresh"];
    Ended::from(bench.command("aeting", &run).env("CLUB_PASSWORD", SECRET).output().unwrap()).expect(1, &[]);
    let results = bench.json("aeting-results/coverage.json");
    assert_eq!(covered(&results), covered(&report));
    for test in results["tests"].as_array().unwrap() {
        let claimed = names(&test["claimed"]);
        assert_eq!(claimed.len(), 1, "{test}");
        assert_eq!(test["outcome"], if claimed == ["export"] { "crashed" } else { "passed" }, "{test}");
    }
    for file in walkdir::WalkDir::new(&bench.folder).into_iter().flatten() {
        let bytes = fs::read(file.path()).unwrap_or_default();
        assert!(!String::from_utf8_lossy(&bytes).contains(SECRET), "{}", file.path().display());
    }
}

#[test]
fn a_seed_gives_the_same_events_and_the_same_command_goes_on() {
    let Some(bench) = club(Condition::Ok) else { return };
    let events = |out: &str, seed: &str| {
        let report =
            explore(&bench, out, &["--events", "9", "--seed", seed, "--fresh", "--avoid", "export"], 0);
        assert_eq!((&report["ending"], &report["events"]), (&"events".into(), &9.into()));
        bench.read(&format!("{out}/aeting-seen.jsonl"))
    };
    let first = events("a", "1");
    assert_eq!(first, events("b", "1"));
    assert_ne!(first, events("c", "2"));

    // The runtime's lines stay, and one of exploration's that was cut short is dropped.
    let stray =
        r#"{"version": 1, "page": "a", "method": "b", "expected": "c", "window": "d", "landed": null}"#;
    bench.write("a/aeting-seen.jsonl", format!("{first}{stray}\n{{\"version\":2,\"event\":{{\"inp"));
    let report = explore(&bench, "a", &["--avoid", "export"], 0);
    assert_eq!(covered(&report), ["renew", "sort", "visit"]);
    assert!(bench.read("a/aeting-seen.jsonl").starts_with(&format!("{first}{stray}\n")));
    assert!(!bench.aeting(&["lint", "a"]).err.contains("aeting-seen"));

    bench.write(
        "b/aeting-seen.jsonl",
        format!("{first}{{\"version\":2,\"event\":{{\"inputs\":[999],\"to\":\"crash\"}}}}\n"),
    );
    let place = format!("aeting-seen.jsonl:{}: the record is damaged", first.lines().count() + 1);
    Ended::from(command(&bench, "b", &[]).output().unwrap()).expect(2, &[&place]);
}

#[test]
fn what_was_learnt_outlasts_a_lost_device() {
    let Some((flaky, dying)) = club(Condition::Flaky).zip(club(Condition::Dying)) else { return };
    let report = explore(&flaky, "pages", &["--avoid", "export"], 0);
    assert_eq!(covered(&report), ["renew", "sort", "visit"]);

    let report = explore(&dying, "pages", &["--avoid", "export", "--wait", "0.5"], 3);
    assert_eq!(report["ending"], "lost");
    assert!(dying.read("pages/main_page.py").contains("# source: device"));
}

#[cfg(unix)]
#[test]
fn what_was_learnt_outlasts_ctrl_c() {
    let Some(bench) = club(Condition::Ok) else { return };
    let mut command = command(&bench, "pages", &["--avoid", "export"]);
    let mut child =
        command.env("AETING_TIMEOUT", "3").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().contains("new screen")));
    bench.call("kill", &["-INT", &child.id().to_string()]).expect(0, &[]);
    Ended::from(child.wait_with_output().unwrap()).expect(3, &["\"stopped\""]);
    assert!(bench.read("pages/main_page.py").contains("@entry_point"));
}

#[test]
fn a_secret_that_is_a_word_of_the_view_hierarchy_does_not_hide_the_screen() {
    let Some(bench) = club(Condition::Ok) else { return };
    let mut command = command(&bench, "pages", &["--secret", "password=CLUB_PASSWORD", "--avoid", "export"]);
    let report = Ended::from(command.env("CLUB_PASSWORD", "clickable").output().unwrap()).json();
    assert_eq!(covered(&report), ["renew", "sort", "visit"]);
}

#[test]
fn exploration_is_refused_where_a_run_of_monkey_would_be() {
    let Some(bench) = club(Condition::Ok) else { return };
    let refused = |bench: &Bench, options: &[&str], part: &str| {
        Ended::from(command(bench, "pages", options).output().unwrap()).expect(2, &[part]);
        assert!(!bench.path("pages").exists());
    };
    refused(&bench, &["--secret", "password=CLUB_UNSET"], "CLUB_UNSET is not set");
    let changes =
        bench.read("changes.json").replacen('{', r#"{"destructive_calls": ["PowerManager.reboot"],"#, 1);
    bench.write("changes.json", changes);
    refused(&bench, &[], "could set off PowerManager.reboot");
    refused(&Bench::new(&[Condition::Physical, Condition::Ok]), &[], "choose one device with --serial");
}

/// A device with an app of these screens, the first of which is `s0`. All methods that [`button`]s run have changed.
fn small(condition: Condition, screens: &[Value]) -> Option<Bench> {
    let screen = |(at, widgets)| json!({"name": format!("s{at}"), "window": format!("org.n/.S{at}"), "widgets": widgets});
    let app =
        json!({"package": "org.n", "screens": screens.iter().enumerate().map(screen).collect::<Vec<_>>()})
            .to_string();
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("app.json"), &app).unwrap();
    let apps = [App::read(&folder.path().join("app.json")).unwrap()];
    let bench = has_python().then(|| Bench::with_apps(&[condition], &apps))?;
    let changed: Vec<_> = app.split('"').filter(|it| it.starts_with("Lorg/n/")).collect();
    bench.write("changes.json", json!({"package": "org.n", "added": [], "changed": changed}).to_string());
    Some(bench)
}

fn button(text: &str, method: &str) -> Value {
    json!({"text": text, "click": [{"runs": [format!("Lorg/n/H;->{method}()V")]}]})
}

fn link(text: &str, to: &str) -> Value {
    json!({"text": text, "click": [{"to": to}]})
}

fn field(id: &str) -> Value {
    json!({"id": id, "class": "android.widget.EditText"})
}

#[test]
fn a_phone_must_be_named_and_labels_that_do_harm_are_skipped() {
    let screens = [
        json!([
            button("Delete account", "delete"),
            button("Pay now", "pay"),
            button("SIGN OUT", "out"),
            button("Send", "send"),
            button("Recall", "recall"),
            link("More", "s1")
        ]),
        json!([{"text": "Buy 100 coins?"}, button("Sure", "buy"), button("Cancel", "cancel")]),
    ];
    let Some((phone, emulator)) = small(Condition::Physical, &screens).zip(small(Condition::Ok, &screens))
    else {
        return;
    };
    for serial in ["", "simulated-1"] {
        Ended::from(command(&phone, "a", &[]).env("ANDROID_SERIAL", serial).output().unwrap())
            .expect(2, &["only when --serial names it"]);
    }
    assert_eq!(covered(&explore(&phone, "a", &["--serial", "simulated-1"], 0)), ["cancel", "recall"]);
    assert_eq!(covered(&explore(&emulator, "a", &[], 0)), ["cancel", "delete", "out", "recall"]);
    let allowed = explore(&phone, "a", &["--serial", "simulated-1", "--allow-destructive"], 0);
    assert_eq!(covered(&allowed), ["buy", "cancel", "delete", "out", "pay", "recall", "send"]);
}

#[test]
fn what_is_avoided_is_neither_tapped_for_being_scrollable_nor_confirmed() {
    let mut spinner = button("Language", "language");
    (spinner["class"], spinner["swipe"]) = ("android.widget.Spinner".into(), json!([{}]));
    let screens = [
        json!([spinner, link("More", "s1"), button("Save", "save")]),
        json!([{"text": "All notes will be deleted."}, button("OK", "wipe")]),
    ];
    let Some(bench) = small(Condition::Ok, &screens) else { return };
    assert_eq!(covered(&explore(&bench, "a", &["--avoid", "delete", "--avoid", "language"], 0)), ["save"]);
    assert_eq!(covered(&explore(&bench, "a", &[], 0)), ["language", "save", "wipe"]);
}

#[test]
fn a_secret_goes_only_to_its_field_and_stays_masked_in_any_case_on_resuming() {
    let screens = [
        json!([field("pinCode"), field("shipping_note"), link("Login", "s1")]),
        json!([button(&format!("Key {SECRET}"), "key"), button(&SECRET.to_uppercase(), "upper")]),
    ];
    let Some(bench) = small(Condition::Ok, &screens) else { return };
    explore(&bench, "a", &["--events", "2", "--secret", "pin=CLUB_PASSWORD"], 0);
    Ended::from(command(&bench, "a", &[]).env_remove("CLUB_PASSWORD").output().unwrap())
        .expect(2, &["CLUB_PASSWORD is not set"]);
    assert_eq!(covered(&explore(&bench, "a", &[], 0)), ["key", "upper"]);
    let journal = bench.read("a/aeting-seen.jsonl");
    let is_secret = |id: &str| journal.lines().any(|it| it.contains(id) && it.contains("CLUB_PASSWORD"));
    assert!(is_secret("pinCode") && !is_secret("shipping_note"), "{journal}");
    for file in walkdir::WalkDir::new(&bench.folder).into_iter().flatten() {
        let bytes = fs::read(file.path()).unwrap_or_default();
        assert!(
            !String::from_utf8_lossy(&bytes).to_lowercase().contains(SECRET),
            "{}",
            file.path().display()
        );
    }
}

#[test]
fn texts_that_are_given_on_resuming_are_typed_and_submitted() {
    let screens =
        [json!([link("Account", "s1")]), json!([field("user"), field("password"), button("Login", "login")])];
    let Some(bench) = small(Condition::Ok, &screens) else { return };
    assert_eq!(explore(&bench, "a", &[], 0)["ending"], "exhausted");
    for user in ["ada", "grace", "ada"] {
        let before = bench.read("a/aeting-seen.jsonl").lines().count();
        explore(&bench, "a", &["--fill", &format!("user={user}"), "--secret", "password=CLUB_PASSWORD"], 0);
        let lines: Vec<Value> =
            bench.read("a/aeting-seen.jsonl").lines().map(|it| serde_json::from_str(it).unwrap()).collect();
        let offers: Vec<_> = lines.iter().filter_map(|it| it.get("offer")).collect();
        let mut moves = lines[before..].iter().filter_map(|it| it["event"]["inputs"].as_array());
        let is_submitted = moves.any(|inputs| {
            let steps: String =
                inputs.iter().map(|it| offers[it.as_u64().unwrap() as usize].to_string()).collect();
            [&format!("\"{user}\""), "CLUB_PASSWORD", "Login"].iter().all(|it| steps.contains(it))
        });
        assert!(is_submitted, "{user}: {:?}", &lines[before..]);
    }
}

#[test]
fn a_failed_start_keeps_the_earlier_exploration() {
    let Some(bench) = small(Condition::Ok, &[json!([button("One", "one")])]) else { return };
    explore(&bench, "a", &[], 0);
    let files =
        || ["aeting-seen.jsonl", "scenarios.json", "s0_page.py"].map(|it| bench.read(&format!("a/{it}")));
    let before = files();
    bench.write("changes.json", bench.read("changes.json").replace("one", "two"));
    Ended::from(command(&bench, "a", &["--python", "./missing"]).output().unwrap()).expect(2, &["missing"]);
    assert_eq!(before, files());
    assert!(covered(&explore(&bench, "a", &[], 0)).is_empty());
    assert!(files()[0].contains("two()V") && !files()[1].contains("one()V"));
}

/// Two builds of an app in `tests/apk/apps`, and a device on which to install the later.
fn builds(name: &str) -> Option<(Bench, Vec<String>)> {
    let version = |number| assembler::Source::read(name).replacing("v0, VERSION", number).build();
    let (old, new) = version("v0, 1").zip(version("v0, 2"))?;
    let words = ["--old", old.to_str()?, "--new", new.to_str()?].map(String::from);
    (has(&["apksigner", "--version"]) && has_python())
        .then(|| (Bench::with_apps(&[Condition::Ok], &[]), words.into()))
}

fn with_builds(bench: &Bench, words: &[&str], builds: &[String]) -> Ended {
    bench.command("aeting", words).args(builds).env("AETING_TIMEOUT", "1").output().unwrap().into()
}

#[test]
fn the_device_corrects_the_static_model() {
    let Some((_, builds)) = builds("tally") else { return };
    // On this device the button that the analysis expects to open Pick opens another activity, and nothing runs `bonus`.
    let app = r#"{"package": "sample.tally", "screens": [
        {"window": "sample.tally/.Main", "widgets": [
            {"id": "pick", "click": [{"to": "sample.tally/.Other"}]},
            {"id": "reward", "click": [{}]},
            {"id": "divide", "click": [{"runs": ["Lsample/tally/Main;->divide(Landroid/view/View;)V"]}]}]},
        {"window": "sample.tally/.Other", "widgets": [{"text": "Next", "click": [{"to": "sample.tally/.Pick"}]}]},
        {"window": "sample.tally/.Pick", "widgets": [{"id": "done", "click": [{"finish": true}]}]}]}"#;
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("app.json"), app).unwrap();
    let bench = Bench::with_apps(&[Condition::Ok], &[App::read(&folder.path().join("app.json")).unwrap()]);
    let generate = ["generate", "--serial", "simulated-1", "--reinstall", "--out", "tests"];
    with_builds(&bench, &generate, &builds).expect(
        0,
        &["contradicted and left out", "not reached: Lsample/tally/Main;->bonus()V\n  on a device"],
    );
    let main = bench.read("tests/pages/main_page.py");
    assert!(
        main.contains("@go_to(\"sample.tally.other\")  # source: device") && !main.contains("tally.pick"),
        "{main}"
    );
    assert!(main.contains("@entry_point  # source: analysis, device"), "{main}");

    // What was seen is used again with no device, and what only the analysis can reach keeps its test.
    let again = with_builds(&bench, &["generate", "--out", "tests"], &builds)
        .expect(0, &["on a device", "test_event_ping"]);
    assert_eq!(main, bench.read("tests/pages/main_page.py"), "{}", again.out);
}

#[test]
fn a_predicted_scenario_that_worked_keeps_its_test_if_exploration_spoils_its_replay() {
    let Some((_, builds)) = builds("tally") else { return };
    let app = r#"{"package": "sample.tally", "screens": [{"window": "sample.tally/.Main", "widgets": [
        {"text": "Hide the buttons", "click": [{"sets": ["hidden"]}]},
        {"id": "divide", "requires": ["!hidden"],
         "click": [{"runs": ["Lsample/tally/Main;->divide(Landroid/view/View;)V"]}]}]}]}"#;
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("app.json"), app).unwrap();
    let bench = Bench::with_apps(&[Condition::Ok], &[App::read(&folder.path().join("app.json")).unwrap()]);
    let generate = ["generate", "--serial", "simulated-1", "--reinstall", "--out", "tests"];
    let generated = with_builds(&bench, &generate, &builds).expect(0, &["test_main_divide"]);
    assert!(!generated.out.contains("not reached: Lsample/tally/Main;->divide"), "{}", generated.out);
    assert!(!bench.read("tests/pages/scenarios.json").contains("divide"));
}

#[test]
fn one_command_tests_an_app_that_the_analysis_cannot_read() {
    let Some((bench, builds)) = prerequisites::downloaded("framework").and_then(|_| builds("guestbook"))
    else {
        return;
    };
    bench.simulator.play_with(Path::new(&project("tests/framework/device"))).unwrap();
    let generate = ["generate", "--serial", "simulated-1", "--out", "tests"];
    with_builds(&bench, &generate, &builds)
        .expect(0, &["2 of 2 changed methods", "lock()V\n  its step would wipe data"]);
    let pages = bench.read("tests/pages/main_page.py");
    assert!(pages.contains("sets=[\"saved_") && !pages.contains("shut_the_book.click"), "{pages}");

    // The test saves a guest first, so it passes on an app with no data.
    let run = ["run", "tests", "--strategy", "aeting-no-monkey", "--fresh"];
    with_builds(&bench, &run, &builds).expect(0, &["1 passed"]);
    assert_eq!(covered(&bench.json("aeting-results/coverage.json")), ["greet"]);
}

#[test]
fn an_exploration_with_destructive_calls_allowed_is_used_only_where_they_are() {
    let Some((bench, builds)) = builds("guestbook") else { return };
    with_builds(
        &bench,
        &["explore", "--allow-destructive", "--events", "1", "--out", "tests/pages"],
        &builds,
    )
    .expect(0, &[]);
    with_builds(&bench, &["generate", "--out", "tests"], &builds)
        .expect(0, &["is not used, as its steps may wipe data"]);
    let allowed =
        with_builds(&bench, &["generate", "--allow-destructive", "--out", "tests"], &builds).expect(0, &[]);
    assert!(!allowed.err.contains("is not used"), "{}", allowed.err);
}
