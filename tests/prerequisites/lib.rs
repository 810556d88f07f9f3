//! The tools and outside files that some tests need, and the one way in which a test skips without them.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, thread};

/// Says that the running test is skipped, and why.
///
/// # Panics
///
/// Under `CI=true`, where a pass must mean that everything was checked.
pub fn skip(reason: &str) {
    assert!(!env::var("CI").is_ok_and(|ci| ci == "true"), "this test cannot be skipped in CI: {reason}");
    // The test harness hides what `eprintln!` writes in a test that passes, but not this.
    let line = format!("SKIPPED {}: {reason}\n", thread::current().name().unwrap_or("a test"));
    io::stderr().write_all(line.as_bytes()).expect("standard error is open");
}

/// Gives the condition back, and skips the test if it is false.
pub fn require(condition: bool, reason: &str) -> bool {
    if !condition {
        skip(reason);
    }
    condition
}

/// A file or folder under `../shared`, where other people's scripts and data are kept.
pub fn shared(name: &str) -> Option<PathBuf> {
    existing(&format!("../shared/{name}"), "")
}

/// A file or folder under `target/tools`, where the scripts in `.ci/setup.d` put what they download.
pub fn downloaded(name: &str) -> Option<PathBuf> {
    existing(&format!("target/tools/{name}"), "; the scripts in .ci/setup.d download it")
}

fn existing(name: &str, advice: &str) -> Option<PathBuf> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2)?.join(name);
    require(path.exists(), &format!("there is no {name}{advice}")).then_some(path)
}
