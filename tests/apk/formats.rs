//! Valid apps in the less usual forms that Android and its tools allow.

use std::fs;

use serde_json::json;

use assembler::{Source, assemble_dex, entries, notes, zip};

use crate::{
    aeting,
    changes::{class, method},
    items, strings,
};

/// A class with a method that differs between the two versions.
fn changing(name: &str, parent: &str, signature: &str, is_new: bool) -> String {
    let result = if signature.ends_with('V') { "return-void" } else { "const v0, 0\nreturn-object v0" };
    format!(
        ".class public Lsample/tiny/{name};\n.super Landroid/{parent};\n.field static seen:I\n.method public {signature}\n\
         .locals 1\nconst v0, {}\nsput v0, Lsample/tiny/{name};->seen:I\n{result}\n.end method\n",
        u8::from(is_new)
    )
}

#[test]
fn flags_and_permissions_decide_what_the_shell_may_start() {
    let components = r#"
        <activity android:name=".Inner" android:exported="@bool/no"/>
        <activity android:name=".Open" android:exported="@bool/yes"/>
        <activity android:name=".Off" android:exported="true" android:enabled="@bool/same"/>
        <activity android:name=".Modern" android:exported="true" android:enabled="@bool/modern"/>
        <provider android:name="Many" android:exported="true" android:authorities="one;two" android:writePermission="a.B"/>
        <provider android:name=".Guarded" android:exported="true" android:authorities="@string/own" android:readPermission="a.B"/>"#;
    let values = r#"<resources><bool name="no">false</bool><bool name="yes">true</bool><bool name="same">@bool/no</bool>
        <bool name="modern">false</bool><string name="own">three</string></resources>"#;
    let query = "query(Landroid/net/Uri;[Ljava/lang/String;Ljava/lang/String;[Ljava/lang/String;Ljava/lang/String;)\
        Landroid/database/Cursor;";
    let build = |is_new| {
        let activity = |name| changing(name, "app/Activity", "onCreate(Landroid/os/Bundle;)V", is_new);
        let provider = |name| changing(name, "content/ContentProvider", query, is_new);
        let code = ["Inner", "Open", "Off", "Modern"].map(activity).concat()
            + &["Many", "Guarded"].map(provider).concat();
        (Source::of_code(&code).with_components(components).with("res/values/flags.xml", values))
            .with("res/values-v23/flags.xml", r#"<resources><bool name="modern">true</bool></resources>"#)
            .build()
    };
    let (Some(old), Some(new)) = (build(false), build(true)) else { return };
    let scenarios = aeting(&[&"scenarios", &old, &new, &"--format=json"]).json();
    let of = |class: &str| {
        items(&scenarios)
            .iter()
            .find(|scenario| strings(&scenario["covers"]).concat().contains(&format!("/{class};")))
    };
    let needs_root = ["Inner", "Open", "Off", "Modern", "Many", "Guarded"]
        .map(|class| of(class).map(|scenario| scenario["needs_root"] == true));
    assert_eq!(needs_root, [Some(true), Some(false), None, Some(false), Some(false), Some(true)]);
    for (class, address) in [("Many", r#""content://one""#), ("Guarded", r#""content://three""#)] {
        assert!(of(class).unwrap().to_string().contains(address), "{class}");
    }
}

/// An app whose launcher is an alias, and whose buttons have emoji.
fn pizzeria(is_new: bool) -> Source {
    let components = r#"<activity android:name=".Main"/>
        <activity-alias android:name=".Light" android:targetActivity=".Main"><intent-filter>
        <action android:name="android.intent.action.MAIN"/><category android:name="android.intent.category.LAUNCHER"/>
        </intent-filter></activity-alias>"#;
    let layout = r#"<LinearLayout xmlns:android="http://schemas.android.com/apk/res/android">
        <Button android:text="@string/order" android:onClick="order"/>
        <Button android:text="@string/lengthy" android:onClick="order"/>
        <Button android:text="Inline 😀 한" android:onClick="order"/></LinearLayout>"#;
    let texts = format!(
        r#"<resources><string name="order">Order <b>pizza</b> 🍕 now</string><string name="lengthy">{}</string></resources>"#,
        "🍕".repeat(25)
    );
    let on_create = ".method public onCreate(Landroid/os/Bundle;)V\n.locals 1\nconst v0, @layout/main\n\
        invoke-virtual {p0, v0}, Lsample/tiny/Main;->setContentView(I)V\nreturn-void\n.end method\n";
    Source::of_code(&(changing("Main", "app/Activity", "order(Landroid/view/View;)V", is_new) + on_create))
        .with_components(components)
        .with("res/layout/main.xml", layout)
        .with("res/values/texts.xml", &texts)
}

#[test]
fn emoji_arrive_whole() {
    let (Some(old), Some(new)) = (pizzeria(false).build(), pizzeria(true).build()) else { return };
    let steps = aeting(&[&"scenarios", &old, &new]).text();
    for text in ["Order pizza 🍕 now", "Inline 😀 한", &"🍕".repeat(25)] {
        assert!(steps.contains(&format!("\"{text}\"")), "{text} is not in {steps}");
    }
}

#[test]
fn a_page_shows_in_the_window_of_an_alias_too() {
    let (Some(old), Some(new)) = (pizzeria(false).build(), pizzeria(true).build()) else { return };
    let folder = tempfile::tempdir().unwrap();
    let [pages, out] = ["pages", "out"].map(|name| folder.path().join(name));
    aeting(&[&"scaffold", &new, &"--out", &pages]).text();
    let (page, both) =
        (pages.join("main_page.py"), r#"("sample.tiny/sample.tiny.Main", "sample.tiny/sample.tiny.Light")"#);
    let text = fs::read_to_string(&page).unwrap();
    assert!(text.contains(&format!("window = {both}")), "{text}");

    // Someone's own page object names only the activity.
    fs::write(&page, text.replace(both, r#""sample.tiny/.Main""#)).unwrap();
    aeting(&[&"generate", &"--old", &old, &"--new", &new, &"--pages", &pages, &"--out", &out]).text();
    let files = walkdir::WalkDir::new(&out)
        .into_iter()
        .flatten()
        .filter_map(|file| fs::read_to_string(file.path()).ok());
    let description = files.filter(|text| text.contains(r#""windows""#)).collect::<String>();
    assert!(description.contains("sample.tiny/sample.tiny.Light"), "{description}");
}

#[test]
fn an_archive_zipped_on_a_mac_is_read() {
    let (Some(old), Some(new)) = (notes(1), notes(2)) else { return };
    let (folder, attributes) = (tempfile::tempdir().unwrap(), b"\0\x05\x16\x07".to_vec());
    let files = [
        ("app/base.apk".into(), fs::read(&new).unwrap()),
        ("__MACOSX/app/._base.apk".into(), attributes.clone()),
    ];
    let archive = folder.path().join("app.zip");
    fs::write(&archive, zip(&files)).unwrap();
    fs::copy(&new, folder.path().join("base.apk")).unwrap();
    fs::write(folder.path().join("._base.apk"), attributes).unwrap();
    let expected = aeting(&[&"changes", &old, &new]).text();
    assert_eq!(aeting(&[&"changes", &old, &archive]).text(), expected);
    assert_eq!(aeting(&[&"changes", &old, &folder.path()]).text(), expected);
}

fn put(bytes: &mut [u8], at: usize, number: usize) {
    bytes[at..at + 4].copy_from_slice(&(number as u32).to_le_bytes());
}

/// A container of version 041. The first part is `first`, less its last class. The second is only a header, which
/// shares the tables of the first and defines that class.
fn container(mut first: Vec<u8>) -> Vec<u8> {
    let word = |at: usize| u32::from_le_bytes(*first[at..].first_chunk().unwrap()) as usize;
    let (classes, table, size) = (word(0x60), word(0x64), first.len());
    first[4..7].copy_from_slice(b"041");
    let mut second = [&first[..0x70], &[0; 8]].concat();
    put(&mut first, 0x60, classes - 1);
    for (at, number) in [
        (0x20, 0x78),
        (0x24, 0x78),
        (0x60, 1),
        (0x64, table + 32 * (classes - 1)),
        (0x70, size + 0x78),
        (0x74, size),
    ] {
        put(&mut second, at, number);
    }
    for part in [&mut first, &mut second] {
        let checksum = simd_adler32::adler32(&&part[12..]);
        put(part, 8, checksum as usize);
    }
    [first, second].concat()
}

#[test]
fn the_newest_dex_versions_are_compared_and_probed() {
    let Some(base) = notes(1) else { return };
    let [old, new] = ["return p0", "return p1"].map(|code| {
        let mut dex = assemble_dex(
            [
                class("sample/notes/First", &method("get", "return p0")),
                class("sample/notes/`Last One`", &method("`pay now`", code)),
            ],
            30,
        );
        dex[4..7].copy_from_slice(b"040");
        dex
    });
    let folder = tempfile::tempdir().unwrap();
    let pack = |name: &str, dex: Vec<u8>| {
        let path = folder.path().join(name);
        fs::write(&path, zip(&[entries(&base), vec![("classes2.dex".into(), dex)]].concat())).unwrap();
        path
    };
    let (changed, old) = ("Lsample/notes/Last One;->pay now(II)I", pack("old.apk", old));
    for new in [pack("040.apk", new.clone()), pack("041.apk", container(new.clone()))] {
        let found = aeting(&[&"changes", &old, &new, &"--format=json"]).json();
        assert_eq!((&found["changed"], &found["removed"]), (&json!([changed]), &json!([])));

        let [probed, key] = ["probed.apk", "key.jks"].map(|name| folder.path().join(name));
        aeting(&[&"instrument", &old, &new, &"--out", &probed, &"--keystore", &key]).text();
        let found = aeting(&[&"changes", &new, &probed, &"--format=json"]).json();
        assert!(strings(&found["changed"]).contains(&changed) && found["removed"] == json!([]), "{found}");
        let mut later =
            entries(&probed).into_iter().filter(|(name, _)| name.ends_with(".dex") && name != "classes.dex");
        assert!(later.all(|(_, bytes)| bytes.starts_with(b"dex\n040")));
    }
    let mut cut = container(new);
    cut.pop();
    assert!(
        aeting(&[&"changes", &old, &pack("cut.apk", cut)])
            .err
            .contains("part 2 of its container is cut short")
    );
}

#[test]
fn a_python_file_is_read_in_its_declared_encoding() {
    let folder = tempfile::tempdir().unwrap();
    let links = |head: &[u8], word: &[u8]| {
        let before = b"class CartPage:\n    def __init__(self, d):\n        self.d = d\nclass HomePage:\n    def open_";
        let after = b"(self):\n        self.d(text='go').click()\n        return CartPage(self.d)\n";
        fs::write(folder.path().join("pages.py"), [head, before, word, after].concat()).unwrap();
        aeting(&[&"links", &folder.path()])
    };
    let read: [(&[u8], &[u8], &str); 6] = [
        (b"\xef\xbb\xbf# coding: utf-8\n", b"gr\xc3\xbcn", "grün"),
        (b"#!/usr/bin/python\r\n# -*- coding: latin-1 -*-\r\n", b"gr\xfcn", "grün"),
        (b"# coding=gbk\n", b"\xb3\xb5", "车"),
        (b"# vim: set fileencoding=shift_jis :\n", b"\x95\x5c", "表"),
        (b"\n# coding: cp1251\n", b"\xe4\xe0", "да"),
        (b"# Gr\xfc\xdfe, in a comment\n", b"cart", "cart"),
    ];
    for (head, word, expected) in read {
        assert!(links(head, word).json().to_string().contains(&format!("open_{expected}")), "{expected}");
    }
    let refused: [(&[u8], &[u8], &str); 4] = [
        (b"A = '# Zur\xfcck'\n", b"cart", "pages.py:1:11: this text is not valid"),
        (b"A = 1\n# coding: latin-1\n", b"gr\xfcn", "pages.py:7:16: this text is not valid"),
        (b"# coding: ascii\n", b"gr\xc3\xbcn", "pages.py:6:16: this text is not valid"),
        (b"# coding: klingon\n", b"cart", "pages.py:1:11: the encoding `klingon`"),
    ];
    for (head, word, message) in refused {
        let ran = links(head, word);
        assert!(ran.status == 2 && ran.err.contains(message), "{message}: {}", ran.err);
    }
}

#[test]
fn a_method_handle_called_with_a_range_of_registers_equals_itself() {
    let code = ".class Lsample/tiny/Call;\n.super Ljava/lang/Object;\n\
        .method static call(Ljava/lang/invoke/MethodHandle;I)V\n.locals 0\ninvoke-polymorphic/range {p0 .. p1}, \
        Ljava/lang/invoke/MethodHandle;->invoke([Ljava/lang/Object;)Ljava/lang/Object;, (I)V\nreturn-void\n.end method\n";
    // The added method gives the prototype of the call another number.
    let added = format!("{code}.method static native added(B)B\n.end method\n");
    let (Some(old), Some(new)) = (Source::of_code(code).build(), Source::of_code(&added).build()) else {
        return;
    };
    let changes = aeting(&[&"changes", &old, &new, &"--format=json"]).json();
    assert_eq!(strings(&changes["added"]), ["Lsample/tiny/Call;->added(B)B"]);
    assert!(
        strings(&changes["changed"]).is_empty() && strings(&changes["recompiled"]).is_empty(),
        "{changes}"
    );
}
