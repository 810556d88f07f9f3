//! Plain search when memory is short, on disk and on two ranks, beside the same search with plenty of memory.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::family::FAMILIES;
use crate::heading;
use crate::measure::{Run, best, check};

/// A family, a size, the memory limit and whether there is a scratch folder.
const LIMITED: [(usize, u32, &str, bool); 5] = [
    (0, 14, "400M", false),
    (0, 15, "300M", true),
    (2, 15, "200M", false),
    (3, 12, "220M", false),
    (4, 5, "250M", false),
];

/// Scripts of `shapes` with wide states, and limits of 16 bytes a state for the whole process.
const WIDE: [(&str, &str); 2] = [("two-words", "63M"), ("five-words", "71M")];

/// The targets are half the speed in memory, and a third of it on disk.
pub fn tables(scratch: &Path) -> Result<()> {
    heading(&["model", "states", "s, no limit", "limit", "s", "speed", "peak MiB", "bytes a state"]);
    for (family, size, limit, on_disk) in LIMITED {
        let family = &FAMILIES[family];
        limited(&format!("{} {size}", family.name), &family.script(scratch, size, None)?, limit, on_disk)?;
    }
    for (name, limit) in WIDE {
        let script = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("benches/peers/shapes/{name}.csp"));
        limited(name, &script, limit, false)?;
    }
    println!();
    if !cfg!(feature = "mpi") {
        println!("ranks: skipped without --features mpi");
        return Ok(());
    }
    ranks(scratch)
}

/// Prints the row of a script that is checked with a memory limit and without.
fn limited(name: &str, script: &Path, limit: &str, on_disk: bool) -> Result<()> {
    let (free, states) = check(script, &["--reduce", "none"], 1)?;
    let mut flags = vec!["--reduce", "none", "--max-memory", limit];
    flags.extend(["--scratch", env!("CARGO_TARGET_TMPDIR")].into_iter().filter(|_| on_disk));
    let limited = check(script, &flags, 1)?.0;
    ensure!(limited.output == free.output, "{name} has another report at {limit}");
    println!(
        "| {name} | {states} | {:.2} | {limit}{} | {:.2} | {:.0}% | {} | {:.1} |",
        free.seconds,
        if on_disk { " and disk" } else { "" },
        limited.seconds,
        100.0 * free.seconds / limited.seconds,
        limited.bytes >> 20,
        limited.bytes as f64 / states as f64
    );
    Ok(())
}

/// The target is that a billion states are decided at all. This has 1.16 billion.
pub fn billion(scratch: &Path) -> Result<()> {
    heading(&["model", "states", "s", "peak MiB"]);
    let flags = ["--reduce", "none", "--max-memory", "4G", "--scratch", env!("CARGO_TARGET_TMPDIR")];
    let (Run { seconds, bytes, .. }, states) = check(&FAMILIES[2].script(scratch, 19, None)?, &flags, 1)?;
    println!("| buffers 19 | {states} | {seconds:.0} | {} |", bytes >> 20);
    Ok(())
}

/// The targets are 70% of the speed of two threads, and little over half their memory.
fn ranks(scratch: &Path) -> Result<()> {
    heading(&["model", "two threads, s", "two ranks, s", "speed", "memory of the larger rank"]);
    let script = FAMILIES[0].script(scratch, 14, None)?;
    let threads = check(&script, &["--reduce", "none", "--threads", "2"], 3)?.0;
    let mut command = Command::new("mpirun");
    command.args(["--allow-run-as-root", "--oversubscribe", "-n", "2", "--mca", "pml", "ob1"]);
    command.args([
        "--mca",
        "btl",
        "self,vader",
        "--mca",
        "oob_tcp_if_include",
        "lo",
        env!("CARGO_BIN_EXE_aeting-check"),
    ]);
    command.args(["--format", "json", "--reduce", "none", "--threads", "1"]).arg(script);
    let ranks = best(command, 3)?;
    ensure!(ranks.output == threads.output, "two ranks have another report");
    println!(
        "| philosophers 14 | {:.1} | {:.1} | {:.0}% | {:.0}% |",
        threads.seconds,
        ranks.seconds,
        100.0 * threads.seconds / ranks.seconds,
        100 * ranks.bytes / threads.bytes
    );
    Ok(())
}
