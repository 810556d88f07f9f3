//! The simulated device against the real clients, and `aeting devices` against it.

use aeting::{
    device::simulator::Condition::{Ok, Rooted, Unauthorised},
    scenario::DeviceProfile,
};

use crate::bench::{Bench, has, has_module, notes};

const UNPLUGGED: &str = "android.intent.action.ACTION_POWER_DISCONNECTED";

#[test]
fn the_real_adb_client_works_with_it() {
    if !has(&["adb", "--version"]) {
        return;
    }
    let bench = Bench::new(&[Ok, Unauthorised]);
    let adb = |words: &[&str]| bench.call("adb", &[&["-s", "simulated-1"], words].concat());
    bench.call("adb", &["devices"]).expect(0, &["simulated-1\tdevice", "simulated-2\tunauthorized"]);
    bench.call("adb", &["shell", "true"]).expect(1, &["more than one device"]);
    bench.call("adb", &["-s", "simulated-2", "shell", "true"]).expect(1, &["unauthorized"]);
    adb(&["shell", "getprop", "ro.build.version.sdk"]).expect(0, &["34"]);
    adb(&["shell", "am", "start", "-n", "org.notes/.Home"]).expect(0, &["Starting: Intent"]);
    adb(&["shell", "dumpsys window | grep CurrentFocus && echo 'a;b'"])
        .expect(0, &["org.notes.Home}\na;b\n"]);
    adb(&["shell", "am", "broadcast", "-a", UNPLUGGED]).expect(1, &["Permission Denial"]);
    let log = adb(&["logcat", "-d", "-s", "AETing"]).expect(0, &["aeting:hit Lorg/notes/Home;->onCreate()V"]);
    assert_eq!(log.out.lines().count(), 1);

    let text = "0123456789".repeat(20_000);
    bench.write("not.apk", &text);
    adb(&["push", "not.apk", "/data/local/tmp/"]).expect(0, &[]);
    adb(&["pull", "/data/local/tmp/not.apk", "back"]).expect(0, &[]);
    assert_eq!(bench.read("back"), text);
    adb(&["install", "not.apk"]).expect(1, &["INSTALL_PARSE_FAILED_NOT_APK"]);
    adb(&["uninstall", "org.notes"]).expect(0, &["Success"]);
}

#[test]
fn the_real_uiautomator2_client_works_with_it() {
    if has_module("uiautomator2") && has_module("pytest") {
        let run =
            Bench::new(&[Ok]).aeting(&["run", &notes("driven.py"), "--changes", &notes("changes.json")]);
        run.expect(0, &["1 passed", "Covered 4 of 8"]);
    }
}

#[test]
fn only_root_may_send_a_protected_broadcast_or_start_an_unexported_screen() {
    let bench = Bench::new(&[Ok, Rooted]);
    for words in [["am", "broadcast", "-a", UNPLUGGED], ["am", "start", "-n", "org.notes/.Editor"]] {
        let refused =
            [1, 2].map(|number| bench.device(number).shell(&words).unwrap().contains("Permission Denial"));
        assert_eq!(refused, [true, false]);
    }
}

#[test]
fn words_stay_text_in_the_shell() {
    let bench = Bench::new(&[Ok]);
    for text in [
        "a; pm uninstall org.notes",
        "$(x) `y` $? | z && w",
        "it's \"q\" \\",
        "a\nb",
        "日本 ^ é",
        "aeting-exit:",
    ] {
        assert_eq!(bench.device(1).shell(&["echo", text]).unwrap(), format!("{text}\n"));
    }
}

#[test]
fn devices_prints_what_the_device_option_reads() {
    let bench = Bench::new(&[Ok, Unauthorised]);
    for options in [&[][..], &["--serial", "simulated-1"]] {
        bench.aeting(&[&["devices", "--out", "phone.json"], options].concat()).expect(0, &[]);
        let profile = DeviceProfile::read(&bench.path("phone.json")).unwrap();
        assert_eq!((profile.android.as_deref(), profile.region.as_deref()), (Some("14"), Some("BR")));
        assert_eq!(profile.apps["org.notes"], "2.1");
    }
    bench.aeting(&["devices"]).expect(0, &["warning: simulated-2: it is unauthorised"]);
    bench.aeting(&["devices", "--serial", "simulated-2"]).expect(2, &["accept the USB debugging prompt"]);
    bench.aeting(&["devices", "--serial", "other"]).expect(2, &["device 'other' not found"]);
    bench.aeting(&["devices", "--adb", "70000"]).expect(2, &["expected PORT or HOST:PORT"]);
}

#[test]
fn a_faulty_app_description_is_refused_with_its_cause() {
    let bench = Bench::new(&[]);
    let cases = [
        (r#"{"package": "a", "screens": [{"window": "a/.B", "open": [{"to": "C"}]}]}"#, "leads to `C`"),
        (r#"{"package": "a", "screens": [{"windo": "a/.B"}]}"#, "unknown field `windo`"),
        (r#"{"format": 2, "package": "a", "screens": []}"#, "newer than this program"),
    ];
    for (text, cause) in cases {
        bench.write("app.json", text);
        bench.aeting(&["simulate", "--port", "0", "--app", "app.json"]).expect(2, &["app.json", cause]);
    }
}
