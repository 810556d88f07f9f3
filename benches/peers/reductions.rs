//! What the default reductions reach, what they cost where none helps, and what they do for scripts of the corpus.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use serde_json::Value;

use crate::family::{FAMILIES, folder};
use crate::heading;
use crate::measure::check;

/// The lines that plant a deep fault: how each starts, and what it becomes.
type Fault = &'static [(&'static str, &'static str)];

/// A family, a size and perhaps a fault.
const REACH: [(usize, u32, Fault); 8] = [
    (0, 1000, &[]),
    (0, 200, &[("first(i)", "first(i) = i"), ("second(i)", "second(i) = (i+1) % N")]),
    (1, 500, &[]),
    (
        1,
        500,
        &[("Wait(i)", "Wait(i) = token.i -> Hold(i) [] i == N-2 & token.i -> token.next(i) -> Wait(i)")],
    ),
    (2, 200, &[]),
    (2, 200, &[("Copy(i)", "Copy(i) = c.i?x -> (i < N-1 or x == 0) & c.(i+1)!x -> Copy(i)")]),
    (4, 6, &[]),
    (
        4,
        6,
        &[(
            "  else if k == i",
            "  else if k == i or (i == N-1 and l == N-1 and k == 0) then Scan(i, l, k+1)",
        )],
    ),
];

const EXAMPLES: &str = "molviken+TTK3/fdr-examples";

/// The corpus's slowest checks that have a size constant: the folder, the script, its assertions and the new size.
const RAISED: [(&str, &str, &[usize], &str); 11] = [
    (EXAMPLES, "ucs/chapter17/zbullyr", &[0, 2, 3, 4], "N=5"),
    (EXAMPLES, "ucs/chapter20/phone", &[0, 1], "M=4"),
    ("mattunlv+processj-csp", "restricted-choice", &[51, 52, 53, 54, 55, 56], "Values={0..3}"),
    (EXAMPLES, "priority_and_time/tcspfiles/fischer", &[3], "N=10"),
    (EXAMPLES, "tpc/appendixC/philsc", &[0, 4], "N=30"),
    (EXAMPLES, "tpc/appendixC/scheduler", &[4], "N=200"),
    (EXAMPLES, "tpc/appendixC/swpc", &[1], "WL=5"),
    (EXAMPLES, "ucs/chapter04/general4", &[1], "T={0,1}"),
    (EXAMPLES, "ucs/chapter04/nonblock", &[0, 1], "N=5"),
    (EXAMPLES, "ucs/chapter04/tree3", &[0], "T={0..2}"),
    (EXAMPLES, "ucs/chapter05/ncopyh", &[1, 3], "N=16"),
];

pub fn tables(scratch: &Path) -> Result<()> {
    reach(scratch)?;
    println!();
    loss(scratch)?;
    println!();
    raised()
}

/// The target is 10 s and 2 GB for each, under default options.
fn reach(scratch: &Path) -> Result<()> {
    heading(&["model", "technique", "trace", "s", "peak MiB"]);
    for (family, size, fault) in REACH {
        let mut edits = vec![("N = ", format!("N = {size}"))];
        edits.extend(fault.iter().map(|&(start, line)| (start, line.to_owned())));
        let script = FAMILIES[family].copy(scratch, "csp", &edits)?;
        if !fault.is_empty() {
            std::fs::write(&script, std::fs::read_to_string(&script)?.replace("assert ", "assert not "))?;
        }
        let run = check(&script, &[], 2)?.0;
        let result = first_result(&run.output)?;
        let trace = result["counterexamples"][0]["implementation_behaviour"]["trace"].as_array();
        ensure!(trace.is_some() != fault.is_empty(), "just the faulty twins must have a trace");
        println!(
            "| {} {size}{} | {} | {} | {:.2} | {} |",
            FAMILIES[family].name,
            if fault.is_empty() { "" } else { ", faulty" },
            technique(&result),
            trace.map_or("-".into(), |trace| trace.len().to_string()),
            run.seconds,
            run.bytes >> 20
        );
    }
    Ok(())
}

/// The target is to lose at most 15% on a model that nothing helps.
fn loss(scratch: &Path) -> Result<()> {
    heading(&["model", "cores", "`none`, s", "`auto`, s", "loss"]);
    for (size, threads) in [(11, "1"), (11, "2"), (12, "1"), (12, "2")] {
        let script = FAMILIES[3].script(scratch, size, None)?;
        let time =
            |reduce| check(&script, &["--reduce", reduce, "--threads", threads], 3).map(|run| run.0.seconds);
        let (none, auto) = (time("none")?, time("auto")?);
        println!(
            "| hanoi {size} | {threads} | {none:.2} | {auto:.2} | {:.0}% |",
            100.0 * (auto / none - 1.0)
        );
    }
    Ok(())
}

fn raised() -> Result<()> {
    heading(&["script", "assertion", "size", "`none`, s", "`auto`, s", "technique"]);
    for (source, name, indices, size) in RAISED {
        let script = folder().join("../corpus/scripts").join(source).join(name).with_extension("csp");
        for index in indices {
            let [none, auto] = ["none", "auto"].map(|reduce| capped(&script, *index, size, reduce));
            let (none, auto) = (none?, auto?);
            let mut verdicts = none.iter().chain(&auto).map(|(_, result)| &result["result"]);
            ensure!(verdicts.all_equal(), "the settings disagree on {name}");
            let time = |run: &Option<(f64, Value)>| {
                run.as_ref().map_or("over 10".into(), |run| format!("{:.2}", run.0))
            };
            let technique = auto.as_ref().map_or("-", |(_, result)| technique(result));
            println!("| {name} | {index} | `{size}` | {} | {} | {technique} |", time(&none), time(&auto));
        }
    }
    Ok(())
}

/// The seconds and the result of one check, if it is decided within 10 s.
fn capped(script: &Path, index: usize, size: &str, reduce: &str) -> Result<Option<(f64, Value)>> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_aeting-check"));
    command.args(["--format", "json", "--timeout", "10", "--reduce", reduce, "--define", size]);
    let start = std::time::Instant::now();
    let output = command.args(["--index", &index.to_string()]).arg(script).output()?;
    let seconds = start.elapsed().as_secs_f64();
    match output.status.code() {
        Some(0 | 1) => Ok(Some((seconds, first_result(&output.stdout)?))),
        Some(3) => Ok(None),
        _ => bail!("{command:?} failed: {}", String::from_utf8_lossy(&output.stdout)),
    }
}

fn first_result(report: &[u8]) -> Result<Value> {
    serde_json::from_slice::<Value>(report)?["results"].get(0).cloned().context("the report has no result")
}

fn technique(result: &Value) -> &str {
    result["technique"].as_str().unwrap_or_default()
}
