//! The examples of `docs/apk-*.md`, on two builds of the notes app. In what they show, `...` stands for any text.

use std::{fs, path::Path, process::Command};

use aeting::check::{Options, Session, Verdict};
use itertools::Itertools;
use regex::Regex;

use assembler::notes;

use crate::aeting;

/// The fenced blocks of a page that are in this language.
fn blocks(page: &str, language: &str) -> Vec<String> {
    let text = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("docs").join(page)).unwrap();
    text.split("```")
        .filter_map(|block| Some(block.strip_prefix(language)?.strip_prefix('\n')?.into()))
        .collect()
}

#[track_caller]
fn assert_shows(shown: &str, text: &str) {
    let pattern = shown.split("...").map(|piece| regex::escape(piece.trim())).join("(?s:.*)");
    assert!(Regex::new(&pattern).unwrap().is_match(text), "{shown}\nis not in\n{text}");
}

#[test]
fn the_commands_print_what_is_shown() {
    let (Some(old), Some(new)) = (notes(1), notes(2)) else { return };
    let folder = tempfile::tempdir().unwrap();
    for (apk, name) in [(&old, "old.apk"), (&new, "new.apk"), (&new, "app.apk")] {
        fs::copy(apk, folder.path().join(name)).unwrap();
    }
    let run = |line: &str| {
        let words = line.split(' ').skip_while(|word| *word != "aeting").skip(1);
        let output =
            Command::new(env!("CARGO_BIN_EXE_aeting")).args(words).current_dir(&folder).output().unwrap();
        assert!(output.status.success(), "{line}");
        String::from_utf8(output.stdout).unwrap()
    };
    for page in ["apk-changes.md", "apk-scenarios.md"] {
        let (command, shown) =
            blocks(page, "text")[0].split_once('\n').map(|(a, b)| (a.to_owned(), b.to_owned())).unwrap();
        assert_shows(&shown, &run(&command));
    }
    blocks("apk-graphs.md", "sh")[0].lines().for_each(|line| drop(run(line)));
    run("aeting scaffold app.apk --out pages");
    let page = fs::read_to_string(folder.path().join("pages/main_page.py")).unwrap();
    assert_shows(&blocks("apk-scenarios.md", "python")[0], &page);
}

#[test]
fn the_assertions_have_the_verdicts_that_their_comments_give() {
    let Some(app) = notes(1) else { return };
    let script = aeting(&[&"graph", &app, &"--format=cspm"]).text() + &blocks("apk-graphs.md", "csp")[0];
    let mut session = Session::from_source("app.csp", &script).unwrap();
    let verdicts = [1, 2].map(|index| session.check(index, &Options::default()).verdict);
    assert_eq!(verdicts, [Verdict::Failed, Verdict::Passed]);
}
