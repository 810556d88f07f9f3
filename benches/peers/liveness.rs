//! LTL beside SPIN's search for acceptance cycles, on one core and with no reduction.

use std::path::Path;

use anyhow::{Result, ensure};

use crate::heading;
use crate::measure::{best, check, run};
use crate::rivals::command;

/// The target is 10x, with the same verdicts. Both formulas hold, so both tools search everything.
pub fn table(scratch: &Path) -> Result<()> {
    heading(&["model", "SPIN's flags", "states", "aeting-check, s", "SPIN, s", "speed-up"]);
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/peers/liveness");
    for (name, size, flags, fairness) in
        [("philosophers", 12, "-a", "-DNOFAIR"), ("filter", 4, "-a -f", "-DNFAIR=3")]
    {
        let script = folder.join(name).with_extension("csp");
        let (ours, states) = check(&script, &["-D", &format!("N={size}"), "--threads", "1"], 3)?;
        run(command(scratch, "spin", &format!("-DN={size} -a")).arg(script.with_extension("pml")))?;
        let options = format!("-O3 -march=native -DNOREDUCE -DNOBOUNDCHECK {fairness} pan.c -o pan");
        run(&mut command(scratch, "gcc", &options))?;
        let spin = best(command(scratch, scratch.join("pan"), &format!("{flags} -m20000000 -w24")), 2)?;
        let report = String::from_utf8_lossy(&spin.output);
        ensure!(
            report.contains("errors: 0") && !report.contains("too small"),
            "SPIN did not prove {name}:\n{report}"
        );
        let (ours, spin) = (ours.seconds, spin.seconds);
        println!("| {name} {size} | `{flags}` | {states} | {ours:.2} | {spin:.2} | {:.1}x |", spin / ours);
    }
    Ok(())
}
