//! The commands on page objects lose no file, and take no bytes for text that are not.

use aeting::testgen::write_files;

use crate::thesis::workspace;

const GENERATE: &str = "generate --pages pages --scenarios scenario.json --out";

#[test]
fn no_result_replaces_an_input() {
    let workspace = workspace();
    workspace.write("pages/aeting.toml", "version = 1\n");
    workspace.write("other.apk", b"PK\x03\x04\x14\0");
    std::fs::hard_link(workspace.path("pages/sample.py"), workspace.path("linked")).unwrap();
    let targets = ["pages/sample.py", "pages/aeting.toml", "linked", "other.apk"];
    let before = targets.map(|name| workspace.read(name));
    for command in ["links", "lint", "graph", "route --to sample.app.about", "model --to sample.app.about"] {
        for target in targets {
            workspace.expect(&format!("{command} pages --out {target}"), 2, &["name another file"]);
        }
    }
    workspace.expect("graph links.json --out ./links.json", 2, &["name another file"]);
    assert_eq!(targets.map(|name| workspace.read(name)), before);
}

#[test]
fn tests_do_not_take_the_place_of_scaffolded_pages() {
    let workspace = workspace();
    let page = workspace.read("pages/sample.py");
    write_files(&workspace.path("pages"), &[("sample.py".into(), page.clone())]).unwrap();
    workspace.expect(&format!("{GENERATE} pages"), 2, &["scaffolded page objects"]);
    assert_eq!(workspace.read("pages/sample.py"), page);
}

#[test]
fn tests_under_the_folder_of_the_pages_can_be_generated_again() {
    let workspace = workspace();
    workspace.ok(&format!("{GENERATE} pages/tests"));
    workspace.ok(&format!("{GENERATE} pages/tests --replay"));
}

#[test]
#[cfg(unix)]
fn a_full_disk_does_not_block_the_next_run() {
    let workspace = workspace();
    let short_of_space = |blocks: u32, line: &str| {
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", &format!("ulimit -f {blocks}; $0 {line}"), env!("CARGO_BIN_EXE_aeting")]);
        assert_eq!(shell.current_dir(workspace.path("")).output().unwrap().status.code(), Some(2), "{line}");
    };
    // Some files are written each time, and the next run wants other contents in them.
    short_of_space(8, &format!("{GENERATE} tests --given early"));
    assert!(workspace.read("tests/_aeting/suite.json").contains("early"));
    short_of_space(8, &format!("{GENERATE} tests --given late"));
    workspace.ok(&format!("{GENERATE} tests"));
    short_of_space(0, "init pages");
    workspace.ok("init pages");
}

#[test]
fn bytes_that_are_not_text_are_an_error_except_in_a_comment() {
    let workspace = workspace();
    workspace.write("pages/aeting.toml", b"# gr\xfc\xdf\ngiven = [\"a\"] # \xe9\n");
    workspace.ok("links pages");
    workspace.write("latin.json", b"{\"steps\": [],\n\"name\": \"Zur\xfcck\"}");
    workspace.expect(
        "generate --pages pages --scenarios latin.json --out t",
        2,
        &["latin.json:2:13", "not UTF-8"],
    );
    workspace.write("runs.csv", b"app,strategy,covered\nM\xfcll,monkey,1\n");
    workspace.expect("compare runs.csv", 2, &["runs.csv", "line 2", "not UTF-8"]);
    for settings in [&b"# \xfc\ngiven = ['#', 'gr\xfcn']"[..], b"# \xfc\n[pages.\"gr\xfcn\"]"] {
        workspace.write("pages/aeting.toml", settings);
        workspace.expect("links pages", 2, &["aeting.toml:2:", "not UTF-8"]);
    }
}

#[test]
fn an_escape_character_in_a_name_is_never_passed_on() {
    let workspace = workspace();
    workspace.write("escape.json", r#"{"a\u001b[2J-b": "go"}"#);
    for line in
        ["route escape.json --from b --to a\x1b[2J", "route escape.json --to none", "lint \x1b[2J", "\x1b[2J"]
    {
        let ran = workspace.run(line);
        let said = ran.out + &ran.err;
        assert!(!said.is_empty() && !said.contains('\x1b'), "{said:?}");
    }
}

#[test]
fn tests_can_be_generated_again_under_the_folder_of_their_scenarios() {
    let workspace = workspace();
    workspace.write("qa/scenario.json", workspace.read("scenario.json"));
    let generate = "generate --pages pages --scenarios qa --out qa/tests";
    assert_eq!(workspace.ok(generate), workspace.ok(generate));
}
