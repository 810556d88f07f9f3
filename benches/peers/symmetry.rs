//! Symmetric models, and what looking for symmetry costs the others. `AETING_CAP` shortens the first table's limit
//! of 300 seconds a run.

use std::path::Path;

use aeting::check::{Options, Session};
use anyhow::Result;

use crate::family::{FAMILIES, Family, folder};
use crate::measure::{best, check};
use crate::slow::{self, Ending};

/// The models have no sizes or settings of their own for the peers, apart from rumur's capacity.
const fn model(name: &'static str, size: u32) -> Family {
    Family { name, size, slots: 0, depth: 0, capacity: 1 << 27 }
}

pub fn cap() -> Result<f64> {
    Ok(std::env::var("AETING_CAP").map_or(Ok(f64::INFINITY), |seconds| seconds.parse())?)
}

pub fn tables(scratch: &Path) -> Result<()> {
    defaults(scratch)?;
    println!();
    beside_rumur(scratch)?;
    println!();
    overhead(scratch)
}

fn defaults(scratch: &Path) -> Result<()> {
    crate::heading(&["model", "target, s", "s", "technique", "verdict"]);
    let (checker, cap) = (Path::new(env!("CARGO_BIN_EXE_aeting-check")), cap()?.min(300.0).to_string());
    let row = |name: &str, script: &Path, target: &str| -> Result<()> {
        let Ending { verdict, technique, seconds } = slow::check(checker, script, "0", &cap)?;
        let verdict = verdict.map_or_else(|stopped| stopped, str::to_owned);
        println!("| {name} | {target} | {seconds:.2} | {technique} | {verdict} |");
        Ok(())
    };
    for (sizes, target) in [([8, 4, 3], "2"), ([12, 4, 4], "60")] {
        let edits: Vec<_> = ["N = ", "D = ", "T = "]
            .into_iter()
            .zip(sizes)
            .map(|(start, size)| (start, format!("{start}{size}")))
            .collect();
        let [n, d, t] = sizes;
        row(&format!("stack N={n} D={d} T={t}"), &model("stack", n).copy(scratch, "csp", &edits)?, target)?;
    }
    row("coherence N=24", &model("coherence", 24).script(scratch, 24, None)?, "10")?;
    let lowe = folder().join("../slow/scripts/GavinLowe1967+ReferenceOrientedViewAbstraction");
    ["lazySetNoJoined", "lockFreeSet"]
        .iter()
        .try_for_each(|name| row(name, &lowe.join(format!("{name}.csp")), "-"))
}

/// The target is 20x, with symmetry alone. Rumur's scalarsets and its heuristic ordering are on by default.
fn beside_rumur(scratch: &Path) -> Result<()> {
    crate::heading(&["model", "states", "`--reduce symmetry`, s", "rumur, s", "speed-up"]);
    let coherence = model("coherence", 6);
    let script = coherence.script(scratch, coherence.size, None)?;
    let (ours, states) = check(&script, &["--reduce", "symmetry", "--threads", "2"], 5)?;
    let rumur = crate::rivals::rumur(scratch, &coherence, 2)?;
    let (ours, theirs) = (ours.seconds, best(rumur, 2)?.seconds);
    println!("| coherence N=6 | {states} | {ours:.2} | {theirs:.2} | {:.1}x |", theirs / ours);
    Ok(())
}

/// The target is at most 3% where there is no symmetry.
fn overhead(scratch: &Path) -> Result<()> {
    crate::heading(&["model", "s", "of which on symmetry", "how that ended"]);
    for family in &FAMILIES {
        let outcome =
            Session::load(family.script(scratch, family.size, None)?)?.check(0, &Options::default());
        let trial = outcome.profile.trials.iter().find(|trial| trial.name == "symmetry");
        let share = trial.map_or(0.0, |trial| 100.0 * trial.time.div_duration_f64(outcome.time));
        let (seconds, result) =
            (outcome.time.as_secs_f64(), trial.map_or("not started", |trial| &trial.result));
        println!("| {} {} | {seconds:.2} | {share:.1}% | {result} |", family.name, family.size);
    }
    Ok(())
}
