//! Scripts as people save them, and includes.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use aeting::syntax::{Buffers, Code, Diagnostics, Disk};
use aeting::types::Script;

use crate::scripts::{EVERYTHING, load};

/// The name and the bytes of each.
type Files<'a> = &'a [(&'a str, &'a [u8])];

/// Writes files into a new folder, and loads the first.
fn load_files(files: Files) -> Result<Script, Diagnostics> {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    Script::load(&folder.path().join(files[0].0), &[])
}

fn summary(script: &Script) -> (usize, Vec<&str>) {
    let assertions = script.assertions().iter().map(|assertion| assertion.text.as_str());
    (script.expr_count(), assertions.chain(script.prints().iter().map(|print| print.text.as_str())).collect())
}

#[test]
fn every_way_of_saving_gives_the_same_script() {
    let clean = load(EVERYTHING);
    let variants = [
        EVERYTHING.replace('\n', "\r\n").into_bytes(),
        EVERYTHING.replace('\n', "\r").into_bytes(),
        EVERYTHING.replace('\n', " \t\n").replace("  ", "\t").into_bytes(),
        EVERYTHING.trim_end().into(),
        [b"\xef\xbb\xbf", EVERYTHING.as_bytes()].concat(),
        [b"-- caf\xe9\n{- \xfc -}\n", EVERYTHING.as_bytes()].concat(),
        format!("\u{feff}{EVERYTHING}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    for (index, bytes) in variants.iter().enumerate() {
        assert_eq!(summary(&load_files(&[("a.csp", bytes)]).unwrap()), summary(&clean), "variant {index}");
        let included = load_files(&[("a.csp", b"include \"b.csp\""), ("b.csp", bytes)]).unwrap();
        assert_eq!(summary(&included), summary(&clean), "included variant {index}");
    }
}

#[test]
fn includes_are_found_beside_the_including_file_and_then_beside_the_root() {
    let mut script = load_files(&[
        ("main.csp", b"assert STOP [T= STOP\r\ninclude \"lib/a.csp\" -- why\r\nassert DIV [T= DIV"),
        (
            "lib/a.csp",
            b"include \"b.csp\"\nassert SKIP [T= SKIP\nmodule M\nexports\ninclude \"lib/c.csp\"\nendmodule",
        ),
        ("lib/b.csp", b"x = 1"),
        ("b.csp", b"x = true"),
        ("lib/c.csp", b"y = 'c'"),
    ])
    .unwrap();
    assert_eq!(summary(&script).1, ["STOP [T= STOP", "SKIP [T= SKIP", "DIV [T= DIV"]);
    assert_eq!(script.type_of("(x, M::y)").unwrap(), "(Int, Char)");
}

#[test]
fn wrong_files_are_named() {
    let cases: [(Files, &[&str]); 7] = [
        (
            &[("a.csp", b"include \"b.csp\""), ("b.csp", b"\ninclude \"./a.csp\"")],
            &["b.csp:2:1: include cycle: ", "b.csp -> "],
        ),
        (
            &[("a.csp", b"include \"typs.csp\"\nx = y"), ("types.csp", b"")],
            &["a.csp:1:1: cannot find", "did you mean `types.csp`?"],
        ),
        (&[("a.csp", b"include \"b.csp\""), ("b.csp", b"\n\nx = 1 + true")], &["b.csp:3:9: expected `Int`"]),
        (&[("a.csp", b"x =\ninclude \"b.csp\""), ("b.csp", b"")], &["a.csp:1:4: expected an expression"]),
        (
            &[("a.csp", b"include \"b.csp\"\ninclude \"b.csp\""), ("b.csp", b"x = 1")],
            &["b.csp:1:1: `x` is defined twice", "included twice"],
        ),
        (&[("a.csp", b"{\\rtf1 P = STOP}")], &["rich-text"]),
        (
            &[("a.csp", b"caf\xe9 = 1")],
            &["a.csp:1:4: this text is not UTF-8: save the file in that encoding"],
        ),
    ];
    for (files, words) in cases {
        let errors = load_files(files).unwrap_err().lines();
        assert!(errors.len() == 1 && words.iter().all(|word| errors[0].contains(word)), "{errors:?}");
    }
    assert!(
        Script::load(Path::new("nowhere.csp"), &[]).unwrap_err().lines()[0]
            .starts_with("cannot read `nowhere.csp`")
    );
}

#[test]
fn includes_that_multiply_are_stopped() {
    let texts: Vec<_> =
        (0..40).map(|n| (format!("{n}.csp"), format!("include \"{}.csp\"\n", n + 1).repeat(2))).collect();
    let files: Vec<_> = texts
        .iter()
        .map(|(name, text)| (name.as_str(), text.as_bytes()))
        .chain([("40.csp", &b""[..])])
        .collect();
    assert!(load_files(&files).unwrap_err().lines()[0].contains("at most 10000 files"));
}

fn load_buffers(files: Buffers, path: impl AsRef<Path>) -> Result<Script, Diagnostics> {
    Script::load_from(Arc::new(files), path.as_ref(), &[])
}

#[test]
fn an_unsaved_buffer_takes_the_place_of_its_file() {
    let folder = tempfile::tempdir().unwrap();
    let [main, saved, new] = ["main.csp", "saved.csp", "new.csp"].map(|name| folder.path().join(name));
    fs::write(&main, "include \"./saved.csp\"").unwrap();
    fs::write(&saved, "x = 1").unwrap();
    let mut files = Buffers::over(Arc::new(Disk));
    files.insert(&saved, "include \"new.csp\"");
    files.insert(&new, "\u{feff}x = true");
    assert_eq!(load_buffers(files.clone(), &main).unwrap().type_of("x").unwrap(), "Bool");
    files.remove(&saved);
    assert_eq!(load_buffers(files, &main).unwrap().type_of("x").unwrap(), "Int");
}

#[test]
fn buffers_alone_hide_the_disk_and_report_cycles_and_misspellings() {
    let mut files = Buffers::default();
    files.insert("a.csp", "include \"lib/b.csp\"");
    files.insert("lib/b.csp", "include \"../a.csp\"");
    files.insert("typo.csp", "include \"lib/B.csp\"");
    let refuse = |path| load_buffers(files.clone(), path).unwrap_err().errors.remove(0);
    assert_eq!(refuse("a.csp").code, Code::IncludeCycle);
    assert_eq!(refuse("typo.csp").notes, ["did you mean `b.csp`?"]);
    assert_eq!(refuse("models/philosophers.csp").code, Code::Unreadable);
}
