//! `aeting instrument`, and the whole way from two APKs to a coverage page.

use std::{fs, io::Write, path::Path, process::Stdio};

use aeting::device::simulator::{
    App,
    Condition::{Full, Ok},
};
use itertools::Itertools;
use serde_json::json;
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

use crate::{
    bench::{Bench, Ended, has, has_module},
    guards::until,
    runs::{log, signal},
};

const FRAMEWORK: &str = "/usr/share/android-framework-res/framework-res.apk";

const MANIFEST: &str = r#"<manifest xmlns:android="http://schemas.android.com/apk/res/android" package="org.tiny">
  <uses-sdk android:minSdkVersion="24"/>
  <application>
    <activity android:name=".Main"><intent-filter>
      <action android:name="android.intent.action.MAIN"/><category android:name="android.intent.category.LAUNCHER"/>
    </intent-filter></activity>
    <receiver android:name=".Boot"><intent-filter>
      <action android:name="android.intent.action.BOOT_COMPLETED"/>
    </intent-filter></receiver>
  </application>
</manifest>"#;

/// Each method that holds `VERSION` changes. One has no spare register, and one begins with a loop.
const CLASSES: [&str; 2] = [
    r#".class public Lorg/tiny/Main;
.super Landroid/app/Activity;
.method public constructor <init>()V
    .registers 1
    invoke-direct {p0}, Landroid/app/Activity;-><init>()V
    return-void
.end method
.method protected onCreate(Landroid/os/Bundle;)V
    .registers 2
    const/4 p1, VERSION
    invoke-virtual {p0, p1}, Landroid/app/Activity;->setResult(I)V
    return-void
.end method
.method static zählen(I)I
    .registers 1
    :again
    add-int/lit8 p0, p0, VERSION
    if-ltz p0, :again
    return p0
.end method
.method native helperVERSION()V
.end method"#,
    r#".class public Lorg/tiny/Boot;
.super Landroid/content/BroadcastReceiver;
.method public onReceive(Landroid/content/Context;Landroid/content/Intent;)V
    .registers 3
    const/4 p1, VERSION
    invoke-virtual {p0, p1}, Landroid/content/BroadcastReceiver;->setResultCode(I)V
    return-void
.end method"#,
];

const PROBED: [&str; 3] = [
    "Lorg/tiny/Boot;->onReceive(Landroid/content/Context;Landroid/content/Intent;)V",
    "Lorg/tiny/Main;->onCreate(Landroid/os/Bundle;)V",
    "Lorg/tiny/Main;->zählen(I)I",
];

fn has_tools() -> bool {
    let tools = "for tool in aapt smali baksmali apksigner keytool zipalign dexdump; do command -v $tool || exit; done";
    has(&["test", "-f", FRAMEWORK]) && has(&["sh", "-c", tools])
}

/// Builds `VERSION.apk`, unsigned, with a stored library and a library class of `padding` methods.
fn build(bench: &Bench, version: &str, padding: usize) {
    build_with(bench, version, padding, ["", ""]);
}

/// As `build`, with more code in the library class and in the activity.
fn build_with(bench: &Bench, version: &str, padding: usize, [more, in_activity]: [&str; 2]) {
    let methods = (0..padding).map(|number| format!(".method native m{number}()V\n.end method\n")).join("");
    bench.write(
        "0.smali",
        format!(".class Landroidx/core/Large;\n.super Ljava/lang/Object;\n{methods}{more}"),
    );
    bench.write("1.smali", (CLASSES[0].to_owned() + in_activity).replace("VERSION", version));
    bench.write("2.smali", CLASSES[1].replace("VERSION", version));
    bench.write("AndroidManifest.xml", MANIFEST);
    let apk = format!("{version}.apk");
    bench.call("aapt", &["package", "-M", "AndroidManifest.xml", "-I", FRAMEWORK, "-F", &apk]).expect(0, &[]);
    let mut smali = bench.command("smali", &["assemble", "0.smali", "1.smali", "2.smali"]);
    assert!(smali.env("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1").output().unwrap().status.success());

    let file = fs::File::options().read(true).write(true).open(bench.path(&apk)).unwrap();
    let mut zip = ZipWriter::new_append(file).unwrap();
    for (name, bytes) in
        [("classes.dex", fs::read(bench.path("out.dex")).unwrap()), ("lib/x86/libtiny.so", b"LIBRARY".into())]
    {
        zip.start_file(name, SimpleFileOptions::default().compression_method(CompressionMethod::Stored))
            .unwrap();
        zip.write_all(&bytes).unwrap();
    }
    zip.finish().unwrap();
}

/// Makes `probed.apk` of `1.apk` and `2.apk`, and checks it with Android's own tools.
fn instrument(bench: &Bench) {
    let before = fs::read(bench.path("2.apk")).unwrap();
    bench
        .aeting(&["instrument", "1.apk", "2.apk", "--out", "probed.apk"])
        .expect(0, &["in 3 changed methods", "1 more"]);
    assert_eq!(fs::read(bench.path("2.apk")).unwrap(), before);
    bench.call("apksigner", &["verify", "probed.apk"]).expect(0, &[]);
    bench.call("zipalign", &["-c", "-p", "4", "probed.apk"]).expect(0, &[]);
    bench.call("dexdump", &["-c", "probed.apk"]).expect(0, &["Checksum verified"]);
    let library = memchr::memmem::find(&fs::read(bench.path("probed.apk")).unwrap(), b"LIBRARY");
    assert_eq!(library.unwrap() % (16 << 10), 0);

    let own = ["hit0()V", "hit1()V", "hit2()V", "log(JLjava/lang/String;)J"]
        .map(|name| format!("Lorg/tiny/AetingProbes1;->{name}"));
    let changes = bench.aeting(&["changes", "2.apk", "probed.apk", "--format", "json"]).json();
    let lists = ["added", "changed", "removed", "recompiled"].map(|list| &changes[list]);
    assert_eq!(json!(lists), json!([own, PROBED, [], []]));
}

#[test]
fn a_probed_apk_is_sound_and_its_generated_tests_run() {
    if !has_tools() {
        return;
    }
    let mut bench = Bench::new(&[]);
    build(&bench, "1", 0);
    build(&bench, "2", 0);
    instrument(&bench);
    let refusals = [
        (["1.apk", "2.apk", "./2.apk"], "name another file"),
        (["1.apk", "2.apk", "home/debug.keystore"], "name another file"),
        (["1.apk", "probed.apk", "other.apk"], "has probes already"),
        (["2.apk", "2.apk", "other.apk"], "nothing to probe"),
    ];
    for ([old, new, out], cause) in refusals {
        bench.aeting(&["instrument", old, new, "--out", out]).expect(2, &[cause]);
    }
    let bare = bench
        .command("aeting", &["instrument", "1.apk", "2.apk", "--out", "other.apk"])
        .env("PATH", "")
        .output();
    Ended::from(bare.unwrap()).expect(2, &["apt install libsmali-java apksigner"]);
    assert!(!bench.path("other.apk").exists());

    if !has_module("pytest") || !has_module("uiautomator2") {
        return;
    }
    bench.simulator =
        Bench::with_apps(&[Ok, Full], &[App::read(Path::new(&bench.path("1.apk"))).unwrap()]).simulator;
    bench
        .aeting(&[
            "generate",
            "--old",
            "1.apk",
            "--new",
            "2.apk",
            "--serial",
            "simulated-1",
            "--no-explore",
            "--out",
            "tests",
        ])
        .expect(0, &[]);
    let run = |options: &[&str]| bench.aeting(&[&["run", "tests", "--events", "10"], options].concat());
    run(&["--apk", "2.apk"]).expect(2, &["has no probes"]);
    run(&["--apk", "probed.apk", "--serial", "simulated-2"])
        .expect(2, &["the install failed", "INSUFFICIENT_STORAGE"]);
    run(&["--apk", "probed.apk", "--serial", "simulated-1"]).expect(2, &["another key", "--reinstall"]);
    bench.device(1).require("org.tiny").unwrap();
    run(&["--apk", "probed.apk", "--reinstall"])
        .expect(0, &["left out simulated-2", "needs root", "Covered 1 of 3"]);
    assert_eq!(bench.json("aeting-results/coverage.json")["covered"], json!([PROBED[1]]));
    assert!(bench.read("aeting-results/coverage.html").contains("data-node"));
    // The key is now the same, so nothing need be uninstalled.
    bench.device(1).install(&bench.path("probed.apk"), "org.tiny", false).unwrap();
}

#[test]
fn tests_run_after_a_change_to_no_method() {
    if !has_tools() {
        return;
    }
    let bench = Bench::new(&[Ok]);
    build(&bench, "1", 0);
    fs::copy(bench.path("1.apk"), bench.path("2.apk")).unwrap();
    let file = fs::File::options().read(true).write(true).open(bench.path("2.apk")).unwrap();
    let mut zip = ZipWriter::new_append(file).unwrap();
    zip.start_file("assets/index.html", SimpleFileOptions::default()).unwrap();
    zip.finish().unwrap();
    bench.write("test_own.py", "def test_it(): assert False");
    let run = |new| bench.aeting(&["run", "test_own.py", "--old", "1.apk", "--new", new]);
    run("1.apk").expect(0, &["nothing to cover"]);
    run("2.apk").expect(1, &["1 failed"]);
    assert!(bench.read("aeting-results/coverage.md").contains("assets/index.html"));
}

#[test]
fn probed_classes_leave_a_full_dex_file() {
    if has_tools() {
        let bench = Bench::new(&[]);
        build(&bench, "1", 0);
        build(&bench, "2", (1 << 16) - 9);
        instrument(&bench);
        bench.call("aapt", &["list", "probed.apk"]).expect(0, &["classes2.dex"]);
    }
}

/// Destructive calls in a class that does not change: one with a range of registers and a result, and one in a `try`.
const WIPING: &str = "
.method static reset(Landroid/app/admin/DevicePolicyManager;Ljava/lang/String;I)Z
    .registers 3
    invoke-virtual/range {p0 .. p2}, Landroid/app/admin/DevicePolicyManager;->resetPassword(Ljava/lang/String;I)Z
    move-result p2
    invoke-virtual {p0}, Landroid/app/admin/DevicePolicyManager;->lockNow()V
    return p2
.end method
.method static wipe(Landroid/content/Context;)V
    .registers 1
    :try
    invoke-static {p0}, Landroid/os/RecoverySystem;->rebootWipeUserData(Landroid/content/Context;)V
    :caught
    return-void
    .catch Ljava/io/IOException; {:try .. :caught} :caught
.end method";

#[test]
fn monkey_runs_only_where_destructive_calls_are_disarmed_or_allowed() {
    if !has_tools() || !has_module("pytest") || !has_module("uiautomator2") {
        return;
    }
    let bench = Bench::with_apps(&[Ok], &[]);
    build_with(&bench, "1", 0, [WIPING, ""]);
    build_with(&bench, "2", 0, [WIPING, ""]);
    let calls =
        "DevicePolicyManager.lockNow, DevicePolicyManager.resetPassword, RecoverySystem.rebootWipeUserData";
    let builds = ["--old", "1.apk", "--new", "2.apk"];
    bench
        .aeting(&[&["generate", "--out", "tests"], &builds[..]].concat())
        .expect(0, &["only in a disarmed build", calls]);
    bench.aeting(&["instrument", "1.apk", "2.apk", "-o", "armed.apk", "--allow-destructive"]).expect(0, &[]);
    bench.write("changes.json", bench.aeting(&["changes", "1.apk", "2.apk", "--format", "json"]).out);

    let run = |options: &[&str]| bench.aeting(&[&["run", "tests", "--events", "1"], options].concat());
    let monkeys = || log(&bench).matches("adb shell monkey").count();
    run(&["--apk", "armed.apk"]).expect(0, &["Monkey is left out", calls]);
    run(&["--apk", "armed.apk", "--strategy", "monkey"]).expect(2, &[calls, "--allow-destructive"]);
    run(&["--changes", "changes.json", "--app", "org.tiny", "--strategy", "monkey", "-o", "other"])
        .expect(2, &[calls]);
    // Tests that were not generated have no list of the calls beside them.
    bench.write("test_own.py", "def test_it(): pass");
    let own = "run test_own.py --changes changes.json --app org.tiny --strategy monkey -o own";
    bench.aeting(&own.split(' ').collect::<Vec<_>>()).expect(2, &[calls]);
    bench.call("python3", &["-m", "pytest", "tests"]).expect(0, &["Monkey is left out", calls]);
    assert_eq!(monkeys(), 0);

    run(&["--apk", "armed.apk", "--allow-destructive"]).expect(0, &[]);
    let allowed = monkeys();
    assert_ne!(allowed, 0);
    run(&builds).expect(0, &[]);
    assert_eq!(monkeys(), 2 * allowed);
    let code = bench.call("dexdump", &["-d", "aeting-results/probed.apk"]).expect(0, &[]).out;
    assert!(!code.contains(".resetPassword") && !code.contains(".rebootWipeUserData"));
    assert_eq!(code.matches("AetingProbes1;.disarmed:()Z //").count(), 3);

    // Another build that changes the same methods would mix its results with this one's.
    run(&["--apk", "aeting-results/probed.apk", "--resume"]).expect(0, &[]);
    build_with(&bench, "3", 0, [WIPING, ""]);
    run(&["--old", "1.apk", "--new", "3.apk", "--resume"]).expect(2, &["began on another build"]);
}

#[test]
#[cfg(unix)]
fn an_instrument_that_is_stopped_leaves_nothing() {
    if !has_tools() {
        return;
    }
    let bench = Bench::new(&[]);
    build(&bench, "1", 0);
    build(&bench, "2", 0);
    fs::create_dir(bench.path("scratch")).unwrap();
    let is_empty = || fs::read_dir(bench.path("scratch")).unwrap().next().is_none();
    let is_busy =
        || fs::read_dir(bench.path("scratch")).unwrap().flatten().any(|entry| entry.path().is_dir());
    for name in ["INT", "TERM"] {
        let mut command =
            bench.command("aeting", &["instrument", "1.apk", "2.apk", "-o", "scratch/probed.apk"]);
        let child = command.env("TMPDIR", bench.path("scratch")).stderr(Stdio::piped()).spawn().unwrap();
        until(is_busy);
        signal(&child, name);
        Ended::from(child.wait_with_output().unwrap()).expect(3, &["nothing written"]);
        assert!(is_empty());
    }
}

/// The back key, whose handler changes, asks whether to wipe the device.
const CONFIRMING: &str = r#"
.implements Landroid/content/DialogInterface$OnClickListener;
.method public onBackPressed()V
    .locals 2
    const/4 v1, VERSION
    invoke-virtual {p0, v1}, Landroid/app/Activity;->setResult(I)V
    new-instance v0, Landroid/app/AlertDialog$Builder;
    invoke-direct {v0, p0}, Landroid/app/AlertDialog$Builder;-><init>(Landroid/content/Context;)V
    const-string v1, "Wipe"
    invoke-virtual {v0, v1, p0}, Landroid/app/AlertDialog$Builder;->setPositiveButton(Ljava/lang/CharSequence;Landroid/content/DialogInterface$OnClickListener;)Landroid/app/AlertDialog$Builder;
    invoke-virtual {v0}, Landroid/app/AlertDialog$Builder;->show()Landroid/app/AlertDialog;
    return-void
.end method
.method public onClick(Landroid/content/DialogInterface;I)V
    .locals 1
    const/4 v0, 0x0
    invoke-virtual {v0, v0}, Landroid/app/admin/DevicePolicyManager;->wipeData(I)V
    return-void
.end method"#;

#[test]
fn no_step_opens_the_confirmation_of_a_destructive_call_unless_that_is_allowed() {
    if !has_tools() {
        return;
    }
    let bench = Bench::new(&[]);
    build_with(&bench, "1", 0, ["", CONFIRMING]);
    build_with(&bench, "2", 0, ["", CONFIRMING]);
    let guarded =
        bench.aeting(&["scenarios", "1.apk", "2.apk"]).expect(0, &["onBackPressed in Main, which may wipe"]);
    assert!(!guarded.out.contains("Press the back key"));
    bench.aeting(&["scenarios", "1.apk", "2.apk", "--allow-destructive"]).expect(0, &["Press the back key"]);
    let generate = ["generate", "--old", "1.apk", "--new", "2.apk", "-o", "tests", "--allow-destructive"];
    assert!(!bench.aeting(&generate).expect(0, &["press_back"]).out.contains("disarmed"));
}

#[test]
fn the_manifest_tells_of_splits_an_old_target_and_other_processes() {
    if !has_tools() {
        return;
    }
    let bench = Bench::with_apps(&[Ok], &[]);
    let released = fs::File::open(crate::bench::project("tests/device/released/probed.apk")).unwrap();
    zip::ZipArchive::new(released).unwrap().extract(bench.path("released")).unwrap();
    fs::copy(bench.path("released/classes.dex"), bench.path("classes.dex")).unwrap();
    for (apk, from, to) in [
        ("old.apk", r#"Version="24""#, r#"Version="21""#),
        ("base.apk", "<application>", r#"<application android:isSplitRequired="true">"#),
        ("shared.apk", "<application>", r#"<application android:process="org.shared">"#),
    ] {
        bench.write("AndroidManifest.xml", MANIFEST.replace(from, to));
        bench
            .call("aapt", &["package", "-M", "AndroidManifest.xml", "-I", FRAMEWORK, "-F", apk])
            .expect(0, &[]);
        bench.call("aapt", &["add", apk, "classes.dex"]).expect(0, &[]);
    }
    let install = |apk| bench.device(1).install(&bench.path(apk), "org.tiny", false);
    bench.call("adb", &["install", "old.apk"]).expect(1, &["INSTALL_FAILED_DEPRECATED_SDK_VERSION"]);
    install("old.apk").unwrap();
    assert!(install("base.apk").unwrap_err().to_string().contains("INSTALL_FAILED_MISSING_SPLIT"));
    bench
        .aeting(&["instrument", "old.apk", "base.apk", "--out", "probed.apk"])
        .expect(2, &["without its splits"]);

    let lines = ["FATAL EXCEPTION: main", "Process: org.shared, PID: 7", "java.lang.Error"];
    bench.write("crash.log", lines.map(|line| format!("E/AndroidRuntime(    7): {line}\n")).concat());
    for (apk, crashes) in [("shared.apk", 1), ("old.apk", 0)] {
        let report = bench.aeting(&["coverage", "crash.log", "--apk", apk, "--format", "json"]).json();
        assert_eq!(report["crashes"].as_array().unwrap().len(), crashes);
    }
}
