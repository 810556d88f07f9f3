//! Scenarios for a change.

use std::fs;

use serde_json::json;

use assembler::notes;

use crate::{aeting, items};

/// The first scenario that covers a method of `Work`, as its lines of English.
fn way_to(text: &str, method: &str) -> String {
    let scenario = text
        .split("\n\n")
        .find(|scenario| scenario.contains("Covers:") && scenario.contains(&format!("Work;->{method}()")));
    let lines = scenario
        .unwrap_or_else(|| panic!("nothing covers {method}"))
        .lines()
        .take_while(|line| !line.contains("Covers:"));
    lines.map(str::trim).collect::<Vec<_>>().join(" | ")
}

#[test]
fn each_change_gets_the_way_that_suits_it() {
    let (Some(old), Some(new)) = (notes(1), notes(2)) else { return };
    let text = aeting(&[&"scenarios", &old, &new]).text();
    for (method, steps, needs_root) in [
        ("about", r#"1. Open the app. | 2. Tap the "About" button on Main. About appears."#, false),
        (
            "deleted",
            r#"2. Choose the "Danger" menu item on Main. | 3. Tap the "Delete" menu item on Main. | 4. Tap the "Yes" button in "Sure?" on Main. Trash appears."#,
            false,
        ),
        ("emptied", r#"4. Tap the "Yes" button in "Sure?" on Main. Trash appears."#, false),
        ("orphan", "adb shell am start -n sample.notes/sample.notes.Orphan", false),
        ("secret", "adb shell am start -n sample.notes/sample.notes.Secret", true),
        ("synced", "adb shell am startservice -n sample.notes/sample.notes.Sync -a sample.notes.NOW", false),
        ("backedUp", "adb shell am startservice -n sample.notes/sample.notes.Backup", true),
        (
            "refreshed",
            "adb shell am broadcast -n sample.notes/sample.notes.Events -a sample.notes.REFRESH",
            false,
        ),
        ("wifi", "adb shell svc wifi disable | adb shell svc wifi enable", false),
        (
            "booted",
            "am broadcast -n sample.notes/sample.notes.Events -a android.intent.action.BOOT_COMPLETED",
            true,
        ),
    ] {
        let way = way_to(&text, method);
        assert!(
            way.ends_with(steps) && way.contains("needs a rooted device") == needs_root,
            "{method}: {way}"
        );
    }
}

#[test]
fn the_json_is_that_of_the_thesis_with_the_methods_to_cover() {
    let (Some(old), Some(new)) = (notes(1), notes(2)) else { return };
    let scenarios = aeting(&[&"scenarios", &old, &new, &"--format=json"]).json();
    let back = items(&scenarios)
        .iter()
        .find(|scenario| scenario["covers"] == json!(["Lsample/notes/Work;->saved()V"]));
    let step = |source, target, text| {
        json!({
            "source": format!("sample.notes/sample.notes.{source}"),
            "target": format!("sample.notes/sample.notes.{target}"),
            "action": "onClick",
            "widget": {"type": "android.widget.Button", "attributes": {"android:text": text}},
        })
    };
    assert_eq!(
        back.unwrap()["steps"],
        json!([step("Main", "About", "About"), step("About", "Main", "Back")])
    );
}

#[test]
fn what_no_scenario_reaches_is_listed_with_the_reason() {
    let (Some(old), Some(new)) = (notes(1), notes(2)) else { return };
    let folder = tempfile::tempdir().unwrap();
    let [device, unreached] = ["device.json", "unreached.json"].map(|name| folder.path().join(name));
    let always = [
        ("composed", "Compose"),
        ("dead", "no event leads to its call in Lsample/notes/Main;->unused()V"),
        ("lowMemory", "onLowMemory in Main, and Android decides"),
        ("retired", "the manifest disables"),
        ("wiped", "may wipe data"),
    ];
    for (profile, guarded) in
        [("{}", None), (r#"{"android": "7.1"}"#, Some("modern")), (r#"{"sdk": 26}"#, Some("legacy"))]
    {
        fs::write(&device, profile).unwrap();
        aeting(&[&"scenarios", &old, &new, &"--device", &device, &"--unreached", &unreached]).text();
        let listed: serde_json::Value = serde_json::from_slice(&fs::read(&unreached).unwrap()).unwrap();
        let mut expected: Vec<_> =
            always.into_iter().chain(guarded.map(|name| (name, "other Android versions"))).collect();
        expected.sort();
        assert_eq!(items(&listed["unreached"]).len(), expected.len(), "{listed:#}");
        for (found, (method, reason)) in items(&listed["unreached"]).iter().zip(expected) {
            assert_eq!(found["method"], format!("Lsample/notes/Work;->{method}()V"));
            assert!(found["reason"].as_str().unwrap().contains(reason), "{found}");
        }
    }
}

#[test]
fn an_unchanged_app_has_no_scenarios() {
    let Some(app) = notes(1) else { return };
    assert_eq!(aeting(&[&"scenarios", &app, &app, &"--format=json"]).json(), json!([]));
}

#[test]
fn generate_goes_from_two_builds_to_tests() {
    let (Some(old), Some(new)) = (notes(1), notes(2)) else { return };
    let folder = tempfile::tempdir().unwrap();
    aeting(&[&"generate", &"--old", &old, &"--new", &new, &"--out", &folder.path()]).text();
    let files = fs::read_dir(folder.path()).unwrap().map(|file| file.unwrap());
    let tests = files.filter(|file| file.file_name().to_string_lossy().starts_with("test_"));
    let tests: String = tests.map(|file| fs::read_to_string(file.path()).unwrap()).collect();
    for call in [
        "notes.main.about.click()",
        "notes.about.back_2.click()",
        "notes.main_sure.yes.click()",
        r#"["svc", "wifi", "disable"]"#,
    ] {
        assert!(tests.contains(call), "{call} is not in {tests}");
    }
}
