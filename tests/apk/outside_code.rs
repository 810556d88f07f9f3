//! Differences that are not in the app's own methods, and resources whose names mean nothing.

use std::{fs, path::Path};

use serde_json::{Value, json};
use tempfile::NamedTempFile;

use assembler::{Source, entries, zip};

use crate::{
    aeting,
    changes::{class, method},
    strings,
};

const LAYOUT: &str = r#"<LinearLayout xmlns:android="http://schemas.android.com/apk/res/android">
    <ImageButton android:id="@+id/left" android:contentDescription="Go left" android:onClick="tell"/>
    <ImageButton android:id="@+id/right" android:contentDescription="@string/label" android:onClick="tell"/>
    </LinearLayout>"#;

/// An activity whose methods each name one resource.
fn app() -> Source {
    let code = r".class public Lsample/tiny/Main;
        .super Landroid/app/Activity;
        .method public onCreate(Landroid/os/Bundle;)V
        .locals 1
        const v0, @layout/main
        invoke-virtual {p0, v0}, Lsample/tiny/Main;->setContentView(I)V
        return-void
        .end method
        .method public tell(Landroid/view/View;)V
        .locals 1
        const v0, @string/kept
        invoke-virtual {p0, v0}, Landroid/app/Activity;->setTitle(I)V
        return-void
        .end method
        "
    .to_owned()
        + &method("left", "const v0, @id/left|return v0")
        + &method("right", "const v0, @id/right|return v0");
    let texts = r#"<resources><string name="kept">Saved</string><string name="lost">Not saved</string>
        <string name="label">Go right</string></resources>"#;
    Source::of_code(&code.replace('|', "\n"))
        .with_components(r#"<activity android:name=".Main" android:exported="true"/>"#)
        .with("res/layout/main.xml", LAYOUT)
        .with("res/values/texts.xml", texts)
}

/// The same app with resources that sort before all of its own, and so move their ids.
fn with_moved_ids(app: Source) -> Source {
    app.with(
        "res/values/more.xml",
        r#"<resources><string name="about">A</string><id name="above"/></resources>"#,
    )
}

fn changes(old: &Path, new: &dyn AsRef<std::ffi::OsStr>) -> Value {
    aeting(&[&"changes", &old, new, &"--format=json"]).json()
}

fn changed_names(changes: &Value) -> Vec<&str> {
    strings(&changes["changed"]).into_iter().map(|method| method.split(['>', '(']).nth(1).unwrap()).collect()
}

fn repacked(entries: &[(String, Vec<u8>)]) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, zip(entries)).unwrap();
    file
}

#[test]
fn edits_outside_the_code_are_named_and_moved_ids_are_not() {
    let edited = with_moved_ids(app())
        .replacing("Go left", "Go back")
        .replacing(r#"android:exported="true""#, r#"android:exported="false""#);
    let (Some(old), Some(new)) = (app().build(), edited.build()) else { return };
    let files = ["assets/index.android.bundle", "lib/arm64-v8a/libgame.so", "rules.json", "META-INF/CERT.SF"];
    let pack = |apk, bytes: &[u8]| {
        repacked(&[entries(apk), files.map(|name| (name.into(), bytes.into())).into()].concat())
    };
    let (old, new) = (pack(&old, b"1"), pack(&new, b"2"));
    let found = changes(old.path(), &new.path());
    let expected = json!({
        "manifest": ["AndroidManifest.xml"],
        "resources": ["layout/main", "string/about"],
        "assets": [files[0]],
        "native_libraries": [files[1]],
        "other_files": [files[2]],
    });
    assert_eq!((&found["unanalysed"], &found["changed"]), (&expected, &json!([])));

    let line = "not analysed: the builds differ in assets: assets/index.android.bundle\n";
    let (old, new, out) = (old.path(), new.path(), tempfile::tempdir().unwrap());
    assert!(aeting(&[&"changes", &old, &new]).text().contains(line));
    assert!(aeting(&[&"scenarios", &old, &new]).text().contains(line));
    assert!(
        aeting(&[&"generate", &"--old", &old, &"--new", &new, &"--out", &out.path()]).text().contains(line)
    );
}

#[test]
fn a_new_version_number_is_no_difference() {
    let numbered =
        app().replacing("package=", r#"android:versionCode="2" android:versionName="2.0" package="#);
    let (Some(old), Some(new)) = (app().build(), numbered.build()) else { return };
    assert_eq!(changes(&old, &new)["unanalysed"], json!({}));
}

#[test]
fn collapsed_names_neither_hide_a_change_nor_invent_one() {
    let Some(old) = app().collapsed().build() else { return };
    let cases = [
        (with_moved_ids(app()), &[][..]),
        (with_moved_ids(app()).replacing("Go right", "Go on"), &[]),
        (
            app().replacing("@string/kept", "@string/lost").replacing("@id/left", "@id/right"),
            &["left", "tell"],
        ),
    ];
    for (source, expected) in cases {
        assert_eq!(changed_names(&changes(&old, &source.collapsed().build().unwrap())), expected);
    }
    let plain = changes(&old, &app().build().unwrap());
    assert_eq!((&plain["changed"], &plain["unanalysed"]), (&json!([]), &json!({})));

    let out = tempfile::tempdir().unwrap();
    aeting(&[&"scaffold", &old, &"--out", &out.path()]).text();
    let page = fs::read_to_string(out.path().join("main_page.py")).unwrap();
    assert!(
        page.contains(r#"Widget(description="Go left")"#)
            && page.contains(r#"Widget(description="Go right")"#)
    );
}

#[test]
fn shuffled_names_neither_hide_a_change_nor_invent_one() {
    let swapped =
        app().replacing(">Saved<", ">-<").replacing(">Not saved<", ">Saved<").replacing(">-<", ">Not saved<");
    let Some(old) = app().build() else { return };
    assert_eq!(changed_names(&changes(&old, &swapped.build().unwrap())), ["tell"]);
    let same = changes(&old, &swapped.replacing("@string/kept", "@string/lost").build().unwrap());
    assert_eq!((&same["changed"], &same["unanalysed"]), (&json!([]), &json!({})));
}

#[test]
fn every_package_counts_but_a_known_library_is_summed_up() {
    let build = |result: &str| {
        let classes = ["sample/tiny/Own", "other/vendor/Shared", "okhttp3/Call", "okhttp3/internal/Pool"];
        Source::of_code(&classes.map(|name| class(name, &method("get", result))).concat()).build()
    };
    let (Some(old), Some(new)) = (build("return p0"), build("return p1")) else { return };
    let expected = "changed  Lother/vendor/Shared;->get(II)I\nchanged  Lsample/tiny/Own;->get(II)I\n\
        2 to cover in sample.tiny, other.vendor: 0 added, 2 changed; also 0 removed, 0 only recompiled\n\
        not counted: the builds differ in 2 methods of libraries: okhttp3 (2)\n";
    assert_eq!(aeting(&[&"changes", &old, &new]).text(), expected);
    let chosen = aeting(&[&"changes", &old, &new, &"--package=okhttp3.internal", &"--format=json"]).json();
    assert_eq!(chosen["changed"], json!(["Lokhttp3/internal/Pool;->get(II)I"]));
    assert_eq!(chosen["libraries"], json!({"okhttp3": 1, "other.vendor": 1, "sample.tiny": 1}));
}

#[test]
fn a_change_in_another_package_gets_a_scenario() {
    let build = |result: &str| {
        let call =
            "const v0, 1\ninvoke-static {v0, v0}, Lother/vendor/Shared;->get(II)I\nconst v0, @string/kept";
        let shared = class("other/vendor/Shared", &method("get", result));
        app().replacing("const v0, @string/kept", call).with("code.smali", &shared).build()
    };
    let (Some(old), Some(new)) = (build("return p0"), build("return p1")) else { return };
    let scenarios = aeting(&[&"scenarios", &old, &new, &"--format=json"]).json();
    assert_eq!(scenarios[0]["covers"], json!(["Lother/vendor/Shared;->get(II)I"]));
}

#[test]
fn a_build_with_no_code_is_pointed_out() {
    let Some(old) = app().build() else { return };
    let mut without_code = entries(&old);
    without_code.retain(|(name, _)| name != "classes.dex");
    let found = changes(&old, &repacked(&without_code).path());
    assert!(found["unreliable"].as_str().unwrap().contains("has no DEX code"));
}
