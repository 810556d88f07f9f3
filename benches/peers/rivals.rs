//! Builds each peer's verifier for a family. Building is not timed.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::family::{Family, folder};
use crate::measure::run;

pub fn command(scratch: &Path, program: impl AsRef<std::ffi::OsStr>, arguments: &str) -> Command {
    let mut command = Command::new(program);
    command
        .args(arguments.split_whitespace())
        .current_dir(scratch)
        .env("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1");
    command
}

/// Depth first on one core, and its parallel breadth-first search on more.
pub fn spin(scratch: &Path, family: &Family, threads: usize) -> Result<Command> {
    let Family { size, slots, depth, .. } = family;
    run(command(scratch, "spin", &format!("-DN={size} -a")).arg(family.copy(scratch, "pml", &[])?))?;
    let (search, limits) = if threads == 1 {
        ("-DNOCOMP", format!("-m{depth}"))
    } else {
        ("-DBFS_PAR -DMEMLIM=4000", format!("-u{threads}"))
    };
    let flags = "-O3 -march=native -DSAFETY -DNOREDUCE -DNOCLAIM -DNOBOUNDCHECK -DNOFAIR";
    run(&mut command(scratch, "gcc", &format!("{flags} {search} pan.c -o pan")))?;
    Ok(command(scratch, scratch.join("pan"), &format!("-w{slots} {limits}")))
}

pub fn rumur(scratch: &Path, family: &Family, threads: usize) -> Result<Command> {
    let model = family.copy(scratch, "m", &[("const N: ", format!("const N: {};", family.size))])?;
    let flags = "--deadlock-detection stuck --counterexample-trace off --scalarset-schedules off -o model.c";
    run(command(
        scratch,
        "rumur",
        &format!("--threads {threads} --set-capacity {} {flags}", family.capacity),
    )
    .arg(model))?;
    run(&mut command(
        scratch,
        "gcc",
        "-std=c11 -O3 -march=native -fwhole-program -mcx16 model.c -o model -lpthread",
    ))?;
    Ok(command(scratch, scratch.join("model"), ""))
}

/// The hand-written search, which knows two families.
pub fn limit(scratch: &Path, family: &Family, threads: usize) -> Result<Option<Command>> {
    let Family { name: name @ ("philosophers" | "buffers"), size, slots, .. } = *family else {
        return Ok(None);
    };
    let flags = "-O -C target-cpu=native -C panic=abort --edition 2021 -o limit";
    run(command(scratch, "rustc", flags).arg(folder().join("limit.rs")))?;
    Ok(Some(command(scratch, scratch.join("limit"), &format!("{name} {size} {threads} {slots}"))))
}
