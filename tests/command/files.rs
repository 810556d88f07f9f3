//! No file is lost, however it is named and however the command ends.
#![cfg(unix)]

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use crate::sandbox::{ENDLESS, FAILING, PASSING, Sandbox, finish};

/// Runs a shell's command line, in which `$0` is the checker.
fn shell(sandbox: &Sandbox, line: &str) -> std::process::Output {
    let mut shell = Command::new("sh");
    shell.args(["-c", line, env!("CARGO_BIN_EXE_aeting-check")]).current_dir(sandbox.path(""));
    shell.output().unwrap()
}

#[test]
fn no_output_replaces_a_file_that_has_another_use() {
    let whole = "channel a\ninclude \"part.inc\"\ninclude \"empty.inc\"\nassert P :[deadlock free]";
    let sandbox = Sandbox::with(&[("a.csp", whole), ("part.inc", "P = a -> P"), ("empty.inc", "")]);
    sandbox.run("a.csp --save-baseline known.json").exits(0);
    fs::hard_link(sandbox.path("a.csp"), sandbox.path("hard")).unwrap();
    fs::hard_link(sandbox.path("known.json"), sandbox.path("known.txt")).unwrap();
    symlink("part.inc", sandbox.path("soft")).unwrap();
    symlink("new", sandbox.path("dangling")).unwrap();
    let contents = || ["a.csp", "hard", "part.inc", "empty.inc", "known.json"].map(|name| sandbox.read(name));
    let before = contents();
    for words in [
        "--out part.inc",
        "--report part.inc",
        "--out soft",
        "--out hard",
        "--out known.json",
        "--baseline known.json --report known.txt",
        "--save-baseline empty.inc",
        "--graph P --out part.inc",
        "--eval 1 --out part.inc",
        "--out new --report dangling",
        "--out new --save-baseline ./new",
    ] {
        let ran = sandbox.run(&format!("a.csp {words}")).exits(2);
        assert_eq!((ran.out.as_str(), contents()), ("", before.clone()), "{words}");
    }
    sandbox.feed(&["--repl", "--out", "part.inc"], ":load a.csp\n").exits(2);
    assert_eq!(shell(&sandbox, "$0 - --out part.inc < part.inc").status.code(), Some(2));
    assert_eq!(contents(), before);
    assert!(!sandbox.path("new").exists());
}

#[test]
fn an_output_keeps_its_mode_and_its_link() {
    let sandbox = Sandbox::with(&[("a.csp", PASSING), ("real/out.txt", "old")]);
    fs::set_permissions(sandbox.path("real/out.txt"), PermissionsExt::from_mode(0o640)).unwrap();
    symlink("real/out.txt", sandbox.path("link")).unwrap();
    sandbox.run("a.csp --out link").exits(0);
    assert!(sandbox.path("link").is_symlink() && sandbox.read("real/out.txt").contains("Passed"));
    assert_eq!(sandbox.path("link").metadata().unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(sandbox.path("real").read_dir().unwrap().count(), 1);
}

#[test]
fn an_output_may_be_a_stream() {
    let sandbox = Sandbox::with(&[("a.csp", PASSING), ("log", "earlier\n")]);
    sandbox.run("a.csp --out /dev/stdout --report /dev/null").exits(0).says("Passed");
    shell(&sandbox, "$0 a.csp --brief --out /dev/stdout >> log");
    assert_eq!(sandbox.read("log"), "earlier\nP :[deadlock free]: Passed\n");
    let piped = shell(&sandbox, "mkfifo pipe; $0 a.csp --out /dev/null --report pipe & cat pipe; wait");
    assert!(piped.stdout.starts_with(b"<!DOCTYPE html>"));
}

#[test]
fn a_full_disk_leaves_the_old_file_whole() {
    let long: String = (0..200).map(|n| format!("assert STOP [T= {n} == 0 & STOP\n")).collect();
    let sandbox = Sandbox::with(&[("a.csp", PASSING), ("long.csp", &long)]);
    for option in ["--save-baseline", "--out", "--report"] {
        sandbox.write("kept", "");
        sandbox.run(&format!("a.csp {option} kept")).exits(0);
        let before = sandbox.read("kept");
        assert_eq!(
            shell(&sandbox, &format!("ulimit -f 1; $0 long.csp {option} kept")).status.code(),
            Some(2)
        );
        assert_eq!((sandbox.read("kept"), sandbox.path("").read_dir().unwrap().count()), (before, 3));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_report_that_fails_leaves_the_other_files() {
    let sandbox = Sandbox::with(&[("a.csp", FAILING)]);
    sandbox
        .run("a.csp --out r.xml --save-baseline v.json --report /dev/full")
        .exits(2)
        .complains("/dev/full");
    assert!(sandbox.read("r.xml").contains("<failure") && sandbox.read("v.json").contains("failed"));
}

#[test]
fn sigterm_writes_what_is_known() {
    // The first script's error is on standard error as soon as the run has begun.
    let sandbox = Sandbox::with(&[("m/a.csp", "P = Missing"), ("m/b.csp", ENDLESS)]);
    let mut child = sandbox.command(&["m", "--out", "r.xml", "--report", "r.html"]).spawn().unwrap();
    BufReader::new(child.stderr.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    shell(&sandbox, &format!("kill -TERM {0}; kill -TERM {0}", child.id()));
    assert_eq!(child.wait().unwrap().code(), Some(2));
    assert!(
        sandbox.read("r.xml").ends_with("</testsuites>\n")
            && sandbox.read("r.html").contains("stopped early")
    );
}

#[test]
fn a_closed_pipe_is_no_pass_while_an_assertion_is_unchecked() {
    let sandbox = Sandbox::with(&[("long.csp", &("print <0..9999>\n".repeat(40) + FAILING))]);
    let mut child = sandbox.command(&["long.csp"]).spawn().unwrap();
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    let ended = child.wait_with_output().unwrap();
    assert_eq!((ended.status.code(), ended.stderr), (Some(3), Vec::new()));
}

#[test]
fn bytes_that_are_not_text_are_an_error_except_in_a_comment() {
    let sandbox = Sandbox::with(&[]);
    for line in [
        &b"x = \"\xe4\""[..],
        b"x = '\xe4'",
        b"x = '\\\xe4'",
        b"print \"\xe4\"",
        b"include \"\xe4\"",
        b"\xe4 = 1",
    ] {
        sandbox.write("a.csp", [b"-- gr\xfc\xdf\n{- \xe9 -}\n", line].concat());
        sandbox.run("a.csp").exits(2).complains("not UTF-8").complains("a.csp:3:");
        let piped = shell(&sandbox, "$0 - < a.csp");
        assert!(String::from_utf8(piped.stderr).unwrap().contains("<stdin>:3:"));
    }
    sandbox.write("a.csp", [b"print 1 -- gr\xfc\xdf\nprint \"", "\u{fffd}\"".as_bytes()].concat());
    sandbox.run("a.csp").exits(0).says("\"\u{fffd}\"");
    sandbox.write("known.json", b"{\"version\": 1,\n\"scripts\": {\"\xe4.csp\": {}}}");
    sandbox.run("a.csp --baseline known.json").exits(2).complains("line 2").complains("not UTF-8");
}

#[test]
fn an_escape_character_in_a_name_is_never_passed_on() {
    let name = "\x1b[31m\x1b]0;title\x07\u{9b}";
    let (path, missing) = (format!("m/{name}.csp"), format!("{name}/none"));
    let script = format!(
        "channel c : {{\"{name}\"}}\nP = c.\"{name}\" -> STOP\nprint \"{name}\"\nassert P :[deadlock free]\n\
         assert STOP [T= error(\"{name}\")\nassert STOP [T= c.\"{name}x\" -> STOP"
    );
    let (broken, include) = (format!("m/{name}2.csp"), format!("include \"{name}3.csp\""));
    let sandbox = Sandbox::with(&[(&path, &script), (&broken, &include)]);
    let (load, type_of, flag) = (format!(":load {path}"), format!(":type \"{name}\""), format!("--{name}"));
    for words in [
        &["m", "--full"][..],
        &["m", "--list"],
        &["m", "-f", "json"],
        &["m", "-f", "junit"],
        &[&path, "--graph", "P"],
        &["-e", &load, "-e", &type_of, "-e", ":probe P"],
        &["m", "--out", &missing],
        &["m", "--assert", name],
        &[&missing],
        &[&flag],
    ] {
        let ran = finish(sandbox.command(words), "");
        let said = ran.out + &ran.err;
        assert!(
            !said.is_empty() && !said.contains(|c: char| c.is_control() && c != '\n'),
            "{words:?}: {said:?}"
        );
    }
}
