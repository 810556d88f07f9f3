//! CamDroid's states, transitions and prime paths.

use serde_json::Value;

use assembler::{Source, notes};

use crate::{aeting, edges, items, strings};

#[test]
fn an_app_like_gasflow_has_its_eight_states_and_four_entries() {
    let Some(app) = Source::read("gauge").build() else { return };
    let graph = aeting(&[&"graph", &app, &"--kind=components", &"--format=json"]).json();
    let state = |node: &Value| {
        let flags = ["entry", "final"].into_iter().filter(|flag| node[flag] == true).collect::<Vec<_>>();
        let id = node["id"].as_str().unwrap().replace("sample.gauge.", "");
        format!("{id} {} {flags:?} {:?}", node["kind"].as_str().unwrap(), strings(&node["roles"]))
            .replace('"', "")
    };
    let expected = [
        "Settings UI [entry] []",
        "Traffic SER [] [ui-controller, activity-extension]",
        "Screen BR [] [dynamic, transition-trigger]",
        "Battery BR [entry] [static, entry]",
        "Boot BR [entry] [static, entry]",
        "Power BR [entry] [static, entry]",
        "Settings+Traffic UI-SER [] []",
        "LockScreen lock-screen [final] []",
    ];
    assert_eq!(items(&graph["nodes"]).iter().map(state).collect::<Vec<_>>(), expected);

    let edges = edges(&graph);
    for edge in [
        "Battery -> Traffic: startService onReceive android.intent.action.BATTERY_OKAY",
        "Battery -> Traffic: stopService onReceive android.intent.action.BATTERY_LOW",
        "Boot -> Traffic: startService onReceive android.intent.action.MY_PACKAGE_REPLACED",
        "Power -> Traffic: startService onReceive android.os.action.POWER_SAVE_MODE_CHANGED",
        "Power -> Traffic: stopService onReceive android.os.action.POWER_SAVE_MODE_CHANGED",
        "Settings -> Traffic: bindService onCreate",
        "Settings -> Traffic: stopService onKeyDown volume_down",
        "Settings -> Settings+Traffic: runWith onPreferenceChange enabled Enabled",
        "Traffic -> Screen: registerReceiver onCreate",
        "Traffic -> Settings: startActivity onCreate notification",
        "Traffic -> Traffic: cancelNotification onDestroy",
        "Screen -> Traffic: notify onReceive android.net.conn.CONNECTIVITY_CHANGE",
        "Screen -> LockScreen: notify onReceive android.intent.action.SCREEN_OFF",
    ] {
        assert!(edges.iter().any(|line| line == edge), "{edge} is not in {edges:#?}");
    }
    assert_eq!(edges.iter().filter(|line| line.starts_with("Battery")).count(), 2);
}

#[test]
fn an_app_like_gasflow_has_five_prime_paths_with_events_clustered_once() {
    let Some(app) = Source::read("gauge").build() else { return };
    let json = aeting(&[&"paths", &app, &"--format=json"]).text();
    let paths = aeting::scenario::parse(&json).unwrap();
    let names: Vec<_> = paths.iter().map(|path| (path.name.as_deref().unwrap(), path.needs_root)).collect();
    let expected = [
        ("Settings -> Traffic -> Screen -> LockScreen", false),
        ("Settings -> Settings+Traffic", false),
        ("Battery -> Traffic -> Screen -> LockScreen", false),
        ("Boot -> Traffic -> Screen -> LockScreen", true),
        ("Power -> Traffic -> Screen -> LockScreen", false),
    ];
    assert_eq!(names, expected);
    for (event, count) in
        [("\"Colour\"", 1), ("CONNECTIVITY_CHANGE", 1), ("expand-notifications", 1), ("KEYCODE_SLEEP", 4)]
    {
        assert_eq!(json.matches(event).count(), count, "{event}");
    }
}

#[test]
fn the_cap_on_paths_is_stated_and_shared_between_entries() {
    let Some(app) = Source::read("gauge").build() else { return };
    let ran = aeting(&[&"paths", &app, &"--limit=2"]);
    assert!(ran.err.contains("more than 2 prime paths"));
    let text = ran.text();
    assert!(
        text.contains("Scenario 1: Settings")
            && text.contains("Scenario 2: Battery")
            && !text.contains("Scenario 3")
    );
}

#[test]
fn a_provider_is_a_state() {
    let Some(app) = notes(1) else { return };
    let graph = aeting(&[&"graph", &app, &"--kind=components", &"--format=json"]).json();
    assert!(edges(&graph).contains(&"Trash -> Store: delete onCreate".into()));
}
