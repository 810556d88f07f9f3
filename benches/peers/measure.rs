//! Wall time and peak memory of whole commands.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};

/// One run of a command.
pub struct Run {
    pub seconds: f64,
    pub bytes: u64,
    pub output: Vec<u8>,
}

/// Runs a command that must succeed, and gives what it printed.
pub fn run(command: &mut Command) -> Result<std::process::Output> {
    let output = command.output().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(output.status.success(), "{command:?} failed: {}", String::from_utf8_lossy(&output.stderr));
    Ok(output)
}

/// The fastest of some runs of a command.
pub fn best(command: Command, runs: usize) -> Result<Run> {
    let mut timed = Command::new("time");
    timed.args(["-f", "%M"]).arg(command.get_program()).args(command.get_args());
    timed.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    timed.current_dir(command.get_current_dir().unwrap_or(Path::new(".")));
    let mut all = Vec::new();
    for _ in 0..runs {
        let start = Instant::now();
        let output = run(&mut timed)?;
        let seconds = start.elapsed().as_secs_f64();
        let kibibytes: u64 =
            String::from_utf8_lossy(&output.stderr).lines().last().unwrap_or_default().parse()?;
        all.push(Run { seconds, bytes: kibibytes << 10, output: output.stdout });
    }
    all.into_iter().min_by(|a, b| a.seconds.total_cmp(&b.seconds)).context("no runs")
}

/// The fastest run of `aeting-check` on a script whose assertion holds, and the states that it visited.
pub fn check(script: &Path, flags: &[&str], runs: usize) -> Result<(Run, u64)> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_aeting-check"));
    command.args(["--format", "json"]).args(flags).arg(script);
    let run = best(command, runs)?;
    let report: serde_json::Value = serde_json::from_slice(&run.output)?;
    Ok((run, report["results"][0]["visited_states"].as_u64().context("the report has no state count")?))
}
