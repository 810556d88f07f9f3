//! The command on several MPI ranks of this machine, which talk through shared memory.

use std::process::{Command, Output, Stdio};

use serde_json::Value;

const CHECKER: &str = env!("CARGO_BIN_EXE_aeting-check");
/// This is large enough for a search to be divided.
const COUNTERS: [&str; 5] =
    ["--format=json", "--threads=1", "-DN=7", "--timeout=600", "tests/engine/storage.csp"];

fn mpirun() -> Command {
    let mut command = Command::new("mpirun");
    command.args(["--allow-run-as-root", "--oversubscribe", "--bind-to", "none"]).stdin(Stdio::null());
    for (name, value) in
        [("pml", "ob1"), ("btl", "self,vader"), ("oob_tcp_if_include", "lo"), ("mpi_yield_when_idle", "1")]
    {
        command.env(format!("OMPI_MCA_{name}"), value);
    }
    command
}

/// Runs two ranks, of which the second has more flags.
fn pair(flags: &[&str], more: &[&str]) -> Output {
    let rank = ["-n", "1", CHECKER];
    mpirun().args(rank).args(flags).arg(":").args(rank).args(flags).args(more).output().unwrap()
}

fn report(output: &Output) -> Value {
    serde_json::from_slice(&output.stdout).unwrap_or_else(|error| panic!("{error}: {output:?}"))
}

#[test]
fn three_ranks_write_the_report_of_one_machine() {
    for flags in [&["--reduce=none", "--assert=not"][..], &["--assert=divergence"]] {
        let alone = Command::new(CHECKER).args(COUNTERS).args(flags).output().unwrap();
        let shared = mpirun().args(["-n", "3", CHECKER]).args(COUNTERS).args(flags).output().unwrap();
        assert_eq!(report(&shared), report(&alone));
        assert!(alone.status.success() && shared.status.success());
    }
}

#[test]
fn a_limit_on_one_rank_leaves_the_assertion_undecided() {
    let output = pair(&[&COUNTERS[..], &["--reduce=none", "--index=0"]].concat(), &["--max-states=30000"]);
    assert_eq!(output.status.code(), Some(3));
    assert!(report(&output).to_string().contains("rank 1: reached the limit of 30,000 states"));
}

#[test]
fn a_rank_that_leaves_ends_the_run_with_an_error_and_no_verdict() {
    let output = pair(&[&COUNTERS[..], &["--reduce=none"]].concat(), &["--list"]);
    assert_eq!(output.status.code(), Some(2));
    assert!(output.stdout.is_empty(), "{output:?}");
    assert!(String::from_utf8_lossy(&output.stderr).contains("rank 1 ended before the others"));
}

#[test]
fn a_rank_that_is_killed_during_a_search_ends_the_run_with_an_error_and_no_verdict() {
    // These six billion states take far longer than the second rank is given.
    let flags = ["--format=json", "--threads=1", "-DN=14", "--reduce=none", "--index=0", COUNTERS[4]];
    let mut command = mpirun();
    command.args(["-n", "1", CHECKER]).args(flags);
    command.args([":", "-n", "1", "timeout", "--foreground", "--signal=KILL", "3", CHECKER]).args(flags);
    let output = command.output().unwrap();
    assert_eq!(output.status.code(), Some(128 + 9), "{output:?}");
    assert!(!String::from_utf8_lossy(&output.stdout).contains("result"), "{output:?}");
}
