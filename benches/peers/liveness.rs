//! LTL beside SPIN's search for acceptance cycles, on one core and with no reduction.

use std::path::Path;

use anyhow::{Result, ensure};

use crate::heading;
use crate::measure::{best, check, run};
use crate::rivals::command;

/// The model, its size, our assertion, SPIN's claim and flags, and whether the formula holds.
const ROWS: [(&str, usize, &str, &str, &str, bool); 5] = [
    ("filter", 4, "0", "unstarved", "-a", false),
    ("filter", 4, "1", "unstarved", "-a -f", true),
    ("philosophers", 12, "0", "unstarved", "-a", false),
    ("philosophers", 12, "1", "unstarved", "-a -f", false),
    ("philosophers", 12, "2", "meals", "-a", true),
];

/// The target is 10x, with the same verdicts. Where the formula holds, both tools search everything.
pub fn table(scratch: &Path) -> Result<()> {
    heading(&["model", "claim", "SPIN's flags", "holds", "states", "aeting-check, s", "SPIN, s", "speed-up"]);
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/peers/liveness");
    for (name, size, index, claim, flags, holds) in ROWS {
        let script = folder.join(name).with_extension("csp");
        let (ours, states) =
            check(&script, &["-D", &format!("N={size}"), "--threads", "1", "--index", index], 3)?;
        run(command(scratch, "spin", &format!("-DN={size} -a")).arg(script.with_extension("pml")))?;
        let fairness = if flags.contains("-f") { "-DNFAIR=5" } else { "-DNOFAIR" };
        let options = format!("-O3 -march=native -DNOREDUCE -DNOBOUNDCHECK {fairness} pan.c -o pan");
        run(&mut command(scratch, "gcc", &options))?;
        // SPIN takes its stack and its table at the start, so it is given small ones where it stops early.
        let room = if holds { "-m8000000 -w24" } else { "-m1000000 -w20" };
        let spin = best(command(scratch, scratch.join("pan"), &format!("{flags} -N {claim} {room}")), 2)?;
        let report = String::from_utf8_lossy(&spin.output);
        ensure!(
            report.contains("errors: 0") == holds && !(holds && report.contains("too small")),
            "SPIN does not agree on {name}:\n{report}"
        );
        let (ours, spin) = (ours.seconds, spin.seconds);
        println!(
            "| {name} {size} | {claim} | `{flags}` | {holds} | {states} | {ours:.3} | {spin:.3} | {:.1}x |",
            spin / ours
        );
    }
    Ok(())
}
