//! Other people's scripts that were slow, from `../shared/slow/checks.tsv`, under default options.
//!
//! `AETING_OLD` names an older `aeting-check` to time beside this one, on the rows that the list has a verdict for.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, bail};
use itertools::Itertools;

/// How one check ended: `pass`, `fail`, or where it stopped.
pub struct Ending {
    pub verdict: Result<&'static str, String>,
    pub technique: String,
    pub seconds: f64,
}

pub fn check(checker: &Path, script: &Path, index: &str, timeout: &str) -> Result<Ending> {
    let mut command = Command::new(checker);
    command.args(["--format", "json", "--timeout", timeout, "--index", index]).arg(script);
    let start = Instant::now();
    let output = command.output().with_context(|| format!("cannot run {command:?}"))?;
    let seconds = start.elapsed().as_secs_f64();
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
    let result = &report["results"][0];
    let verdict = match (result["result"].as_u64(), result["errors"][0].as_str()) {
        (Some(0), _) => Ok("fail"),
        (Some(_), _) => Ok("pass"),
        (None, Some(error)) => Err(error.split_whitespace().join(" ").replace('|', "\\|")),
        (None, None) => Err(format!("no result ({})", output.status)),
    };
    Ok(Ending { verdict, technique: result["technique"].as_str().unwrap_or("-").into(), seconds })
}

/// The targets are 10x on the decided rows as a geometric mean, with none slower, and 32 of the others decided.
pub fn table(_: &Path) -> Result<()> {
    let folder = crate::family::folder().join("../slow");
    let (new, old) =
        (Path::new(env!("CARGO_BIN_EXE_aeting-check")), std::env::var_os("AETING_OLD").map(PathBuf::from));
    let (mut ratios, mut changed, mut slower, mut undecided, mut gained) =
        (Vec::new(), Vec::new(), Vec::new(), 0, 0);
    crate::heading(&["script", "assertion", "was", "old, s", "new, s", "speed-up", "technique", "verdict"]);
    for line in std::fs::read_to_string(folder.join("checks.tsv"))?.lines().skip(1) {
        let [script, index, was, ..] = line.split('\t').collect_vec()[..] else {
            bail!("a short line: {line}")
        };
        let (path, name) =
            (folder.join(script), script.rsplit('/').take(2).collect_vec().iter().rev().join("/"));
        let Ending { verdict, technique, seconds } = check(new, &path, index, "10")?;
        let (mut before, mut ratio) = ("-".to_owned(), "-".to_owned());
        if was == "undecided" {
            (undecided, gained) = (undecided + 1, gained + usize::from(verdict.is_ok()));
        } else if verdict != Ok(was) {
            changed.push(format!("{name} {index}"));
        }
        if let Some(old) = old.as_ref().filter(|_| was != "undecided") {
            let theirs = check(old, &path, index, "60")?.seconds;
            (before, ratio) = (format!("{theirs:.2}"), format!("{:.1}x", theirs / seconds));
            ratios.push(theirs / seconds);
            slower.extend((seconds > theirs).then(|| format!("{name} {index}")));
        }
        let verdict = verdict.map_or_else(|stopped| stopped, str::to_owned);
        println!(
            "| {name} | {index} | {was} | {before} | {seconds:.2} | {ratio} | {technique} | {verdict} |"
        );
    }
    let list = |rows: &[String]| if rows.is_empty() { "none".into() } else { rows.join(", ") };
    println!("\nDecided now, of the {undecided} that were not: **{gained}**.");
    println!("Rows that lost or changed their verdict: {}.", list(&changed));
    if ratios.is_empty() {
        println!("Set AETING_OLD to an older aeting-check to compare times.");
    } else {
        let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
        println!(
            "Geometric mean over {} rows: **{mean:.1}x**. Slower rows: {}.",
            ratios.len(),
            list(&slower)
        );
    }
    Ok(())
}
