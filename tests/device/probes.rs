//! `aeting instrument`, and the whole way from two APKs to a coverage page.

use std::{fs, io::Write, path::Path};

use aeting::device::simulator::{
    App,
    Condition::{Full, Ok},
};
use itertools::Itertools;
use serde_json::json;
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

use crate::bench::{Bench, has, has_module};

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
    let methods = (0..padding).map(|number| format!(".method native m{number}()V\n.end method\n")).join("");
    bench.write("0.smali", format!(".class Llibrary/Large;\n.super Ljava/lang/Object;\n{methods}"));
    bench.write("1.smali", CLASSES[0].replace("VERSION", version));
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
    assert_eq!(changes, json!({ "added": own, "changed": PROBED, "removed": [], "recompiled": [] }));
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
        (["1.apk", "2.apk", "./2.apk"], "is an input"),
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
    crate::bench::Ended::from(bare.unwrap()).expect(2, &["apt install libsmali-java apksigner"]);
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
fn probed_classes_leave_a_full_dex_file() {
    if has_tools() {
        let bench = Bench::new(&[]);
        build(&bench, "1", 0);
        build(&bench, "2", (1 << 16) - 9);
        instrument(&bench);
        bench.call("aapt", &["list", "probed.apk"]).expect(0, &["classes2.dex"]);
    }
}
