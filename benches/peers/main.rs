//! Times `aeting-check` beside SPIN, rumur and a hand-written search, on the models in `../shared/bench`.
//!
//! `cargo bench --bench peers` runs every table. Add `-- peers`, `memory`, `models`, `reductions`, `shapes`, `small`,
//! `storage`, `billion`, `leaves`, `liveness`, `lowe`, `symmetry` or `slow` for one.
//! It needs `spin`, `rumur`, `gcc` and GNU `time`.

mod family;
mod liveness;
mod lowe;
mod measure;
mod reductions;
mod rivals;
mod slow;
mod storage;
mod symmetry;

use std::fmt::Write as _;
use std::path::Path;

use anyhow::{Result, ensure};
use family::{FAMILIES, Family};
use measure::{best, check};
use walkdir::WalkDir;

fn main() -> Result<()> {
    let wanted: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    if !family::folder().is_dir() {
        println!("skipped: there is no {}", family::folder().display());
        return Ok(());
    }
    let scratch = tempfile::tempdir()?;
    let tables: [(&str, Table); 13] = [
        ("peers", peers),
        ("memory", memory),
        ("storage", storage::tables),
        ("billion", storage::billion),
        ("models", models),
        ("reductions", reductions::tables),
        ("shapes", shapes),
        ("leaves", leaves),
        ("small", small),
        ("liveness", liveness::table),
        ("lowe", lowe::table),
        ("symmetry", symmetry::tables),
        ("slow", slow::table),
    ];
    for (name, table) in tables {
        if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
            table(scratch.path())?;
            println!();
        }
    }
    Ok(())
}

type Table = fn(&Path) -> Result<()>;

fn heading(columns: &[&str]) {
    println!("| {} |\n|---|{}", columns.join(" | "), "--:|".repeat(columns.len() - 1));
}

/// The target is 10x the faster peer as a geometric mean, no family under 6x, and within 2.5x of `limit.rs`.
fn peers(scratch: &Path) -> Result<()> {
    heading(&["model", "cores", "aeting-check, s", "SPIN, s", "rumur, s", "speed-up", "`limit.rs`, s"]);
    for threads in [1, 2] {
        let mut product = 1.0;
        for family in &FAMILIES {
            let script = family.script(scratch, family.size, None)?;
            let (ours, states) = check(&script, &["--reduce", "none", "--threads", &threads.to_string()], 5)?;
            ensure!(Some(states) == family.states(family.size)?, "{} has the wrong count", family.name);
            let spin = best(rivals::spin(scratch, family, threads)?, 2)?.seconds;
            let rumur = best(rivals::rumur(scratch, family, threads)?, 2)?.seconds;
            let limit =
                rivals::limit(scratch, family, threads)?.map(|command| best(command, 5)).transpose()?;
            let limit = limit.map_or("-".into(), |run| format!("{:.2}", run.seconds));
            let (Family { name, size, .. }, ours) = (family, ours.seconds);
            let ratio = spin.min(rumur) / ours;
            product *= ratio;
            println!(
                "| {name} {size} | {threads} | {ours:.2} | {spin:.2} | {rumur:.2} | {ratio:.1}x | {limit} |"
            );
        }
        println!(
            "| geometric mean | {threads} | | | | **{:.1}x** | |",
            product.powf(1.0 / FAMILIES.len() as f64)
        );
    }
    Ok(())
}

/// The target is at most 24 bytes a state, from ten million states up.
fn memory(scratch: &Path) -> Result<()> {
    heading(&["model", "states", "s", "peak MiB", "bytes a state"]);
    for (family, size) in [(0, 13), (0, 14), (1, 19), (1, 20), (2, 15), (3, 12), (4, 5)] {
        let family = &FAMILIES[family];
        let (run, states) = check(&family.script(scratch, size, None)?, &["--reduce", "none"], 1)?;
        let each = run.bytes as f64 / states as f64;
        println!(
            "| {} {size} | {states} | {:.2} | {} | {each:.1} |",
            family.name,
            run.seconds,
            run.bytes >> 20
        );
    }
    Ok(())
}

/// The targets are 1.5x the time of `[T=` for `[F=`, and 2.5x for `[FD=`. The specification may refuse all but one
/// event, so the offer of every stable state is compared with its acceptances.
fn models(scratch: &Path) -> Result<()> {
    heading(&["model", "`[T=`, s", "`[F=`", "`[FD=`"]);
    for family in &FAMILIES {
        let time = |model| -> Result<f64> {
            let assertion = format!("Live [{model}= System\nLive = |~| e : Events @ e -> Live");
            let script = family.script(scratch, family.size, Some(&assertion))?;
            Ok(check(&script, &["--reduce", "none"], 5)?.0.seconds)
        };
        let traces = time("T")?;
        let (failures, divergences) = (time("F")? / traces, time("FD")? / traces);
        println!("| {} {} | {traces:.2} | {failures:.2}x | {divergences:.2}x |", family.name, family.size);
    }
    Ok(())
}

/// Plain search on other shapes of problem, to show which is furthest behind.
fn shapes(_: &Path) -> Result<()> {
    heading(&["script", "states", "s on 1 core", "s on 2", "ns a state on 1", "bytes a state"]);
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/peers/shapes");
    for script in WalkDir::new(folder).min_depth(1).sort_by_file_name() {
        let script = script?.into_path();
        let on = |threads| check(&script, &["--reduce", "none", "--threads", threads], 3);
        let ((one, states), two) = (on("1")?, on("2")?.0);
        let name = script.file_stem().unwrap_or_default().display();
        let (time, bytes) = (one.seconds * 1e9 / states as f64, one.bytes / states);
        println!("| {name} | {states} | {:.2} | {:.2} | {time:.0} | {bytes} |", one.seconds, two.seconds);
    }
    Ok(())
}

/// Large leaves under default options. The targets are 0.2 s, 5 s, and 0.26 µs and 80 bytes a state.
fn leaves(_: &Path) -> Result<()> {
    heading(&["script", "states", "s", "peak MiB"]);
    let shapes = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/peers/shapes");
    for (script, flags) in [
        (family::folder().join("../faults/checker/wide-variable.csp"), ["-D", "N=1000000"]),
        (family::folder().join("paxos.csp"), ["--index", "0"]),
        (shapes.join("large-leaf.csp"), ["--index", "0"]),
    ] {
        let (run, states) = check(&script, &flags, 3)?;
        let name = script.file_stem().unwrap_or_default().display();
        println!("| {name} {} | {states} | {:.2} | {} |", flags.join(" "), run.seconds, run.bytes >> 20);
    }
    Ok(())
}

/// The targets are 5 ms for one small assertion, and 50 ms for 2,000 screens.
fn small(scratch: &Path) -> Result<()> {
    heading(&["script", "ms", "peak MiB"]);
    let tiny = "channel a\nP = a -> P\nassert P :[deadlock free]\n".to_owned();
    for (name, text) in
        [("one assertion", tiny), ("2,000 screens", screens(2_000)?), ("20,000 screens", screens(20_000)?)]
    {
        let script = scratch.join("small.csp");
        std::fs::write(&script, text)?;
        let run = check(&script, &[], 10)?.0;
        println!("| {name} | {:.1} | {} |", run.seconds * 1e3, run.bytes >> 20);
    }
    Ok(())
}

/// A navigation model in the manner of the thesis's Figure 33, with five links a screen, and a route to find.
fn screens(count: usize) -> Result<String> {
    let names: Vec<_> = (0..count).map(|screen| format!("P{screen}")).collect();
    let mut text =
        format!("datatype Screen = {}\nchannel trans : Screen.Screen\nchannel Found\n", names.join(" | "));
    for screen in 0..count {
        let targets = [1, 2, 3, 5, 7].map(|factor| format!("P{}", (screen * factor + factor) % count));
        let targets = targets.join(", ");
        writeln!(text, "Path(P{screen}) = [] next : {{{targets}}} @ trans.P{screen}.next -> Path(next)")?;
    }
    text += "Into(goal) = {trans.screen.goal | screen <- Screen}\n\
             Route(start, goal) = Path(start) [| Into(goal) |] ([] last : Into(goal) @ last -> Found -> STOP)\n";
    Ok(format!("{text}assert not Path(P0) [T= Route(P0, P{})\n", count - 1))
}
