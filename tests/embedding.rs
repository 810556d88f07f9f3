//! What a program that embeds the checker has to build, and what the engine asks of the system.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use walkdir::WalkDir;

/// The crates, as `name version`, that a package builds for Linux without its default features.
fn crates_built_by(package: &str) -> BTreeSet<String> {
    let tree = Command::new(env!("CARGO"))
        .args(["tree", "--locked", "--edges=normal,build", "--prefix=none", "--no-default-features"])
        .args(["--target=x86_64-unknown-linux-gnu", "--package", package])
        .output()
        .unwrap();
    assert!(tree.status.success(), "{}", String::from_utf8_lossy(&tree.stderr));
    let text = String::from_utf8(tree.stdout).unwrap();
    text.lines().map(|line| line.split(" (").next().unwrap().to_owned()).collect()
}

fn assert_lacks(crates: &BTreeSet<String>, names: &[&str]) {
    let found: Vec<_> = crates.iter().filter(|it| names.iter().any(|name| it.starts_with(name))).collect();
    assert!(found.is_empty(), "{found:?}");
}

#[test]
fn the_checker_alone_builds_at_most_45_crates() {
    let crates = crates_built_by("aeting");
    assert!(crates.len() <= 45, "{}: {crates:#?}", crates.len());
    assert_lacks(&crates, &["clap", "rustyline", "signal-hook"]);
}

#[test]
fn the_engine_alone_builds_no_crate_that_needs_an_operating_system() {
    assert_lacks(&crates_built_by("aeting-csp"), &["libc", "memmap", "rayon", "stacker", "sysinfo"]);
}

/// These compile for WebAssembly and fail only when they run, so a type check would not find them.
#[test]
fn the_engine_reaches_the_system_only_in_the_files_that_the_feature_os_switches() {
    let calls = regex::Regex::new(
        r"time::(\{[^}]*)?(Instant|SystemTime)|\b(thread|fs|env)::|std::process|io::std(in|out|err)|print(ln)?!|\.(canonicalize|exists|is_file|read_dir)\(",
    )
    .unwrap();
    let mut found = Vec::new();
    for entry in ["csp", "cspm", "search"]
        .iter()
        .flat_map(|name| WalkDir::new(format!("crates/{name}/src")).sort_by_file_name())
    {
        let entry = entry.unwrap();
        if entry.file_type().is_file() && calls.is_match(&fs::read_to_string(entry.path()).unwrap()) {
            found.push(entry.file_name().to_string_lossy().into_owned());
        }
    }
    assert_eq!(found, ["ahead.rs", "clock.rs", "files.rs", "files.rs", "threads.rs"]);
}
