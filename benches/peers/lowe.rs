//! Gavin Lowe's scripts, at the sizes for which he published FDR4's times on 32 cores.
//!
//! `AETING_ROWS=1,2,14` picks rows by their numbers. A row is given up at FDR's time, or after `AETING_CAP` seconds if
//! that is sooner.

use std::fs;
use std::path::Path;

use anyhow::Result;
use itertools::Itertools;

use crate::slow::{Ending, check};

/// The script, the index of the assertion, its model, the number of threads modelled, and FDR's states and seconds.
const ROWS: [(&str, usize, &str, usize, &str, f64); 17] = [
    ("SyncChanTest", 3, "FD", 3, "1.23 M", 3.6),
    ("SyncChanTest", 3, "FD", 4, "92.5 M", 43.0),
    ("IdealisedChanTest", 1, "F", 4, "236 M", 569.0),
    ("IdealisedChanTest", 2, "FD", 4, "176 M", 107.0),
    ("IdealisedAltTest", 1, "F", 4, "33.1 M", 21.0),
    ("IdealisedAltTest", 2, "FD", 4, "5.6 M", 5.4),
    ("IdealisedAltTest", 2, "FD", 5, "62.7 M", 46.0),
    ("CompositionalTest2", 3, "F", 4, "12.2 M", 19.0),
    ("CompositionalTest2", 1, "D", 4, "5.53 M", 24.0),
    ("CombinedTest", 0, "D", 3, "854 M", 872.0),
    ("CombinedTest", 4, "F", 3, "1,110 M", 319.0),
    ("IdealisedAltTest", 1, "F", 5, "601 M", 472.0),
    ("IdealisedAltTest", 2, "FD", 6, "662 M", 701.0),
    ("IdealisedAltTest", 1, "F", 6, "10,600 M", 9180.0),
    ("SyncChanTest", 2, "F", 5, "7,220 M", 2040.0),
    ("CompositionalTest2", 1, "D", 5, "227 M", 1710.0),
    ("CompositionalTest2", 3, "F", 5, "909 M", 1820.0),
];

/// The rows up to this one make the geometric mean.
const SMALL_ROWS: usize = 9;

/// The targets are to beat FDR's time on every row, and on the small rows by 20x as a geometric mean with none under 5x.
pub fn table(scratch: &Path) -> Result<()> {
    let folder = crate::family::folder().join("../corpus/scripts/GavinLowe1967+SCL-CSP-analysis");
    for entry in fs::read_dir(&folder)? {
        let entry = entry?;
        fs::write(scratch.join(entry.file_name()), fs::read(entry.path())?)?;
    }
    let picked: Vec<usize> = match std::env::var("AETING_ROWS") {
        Ok(rows) => rows.split(',').map(str::parse).try_collect()?,
        Err(_) => (1..=ROWS.len()).collect(),
    };
    let (cap, mut ratios) = (crate::symmetry::cap()?, Vec::new());
    crate::heading(&[
        "row",
        "script",
        "assertion",
        "model",
        "threads",
        "FDR states",
        "FDR, s",
        "aeting-check, s",
        "speed-up",
        "technique",
    ]);
    for (row, (name, index, model, threads, states, theirs)) in
        (1..).zip(ROWS).filter(|it| picked.contains(&it.0))
    {
        let text = fs::read_to_string(folder.join(format!("{name}.csp")))?;
        let script = scratch.join("resized.csp");
        fs::write(&script, text.lines().map(|line| resized(line, threads)).join("\n"))?;
        let checker = Path::new(env!("CARGO_BIN_EXE_aeting-check"));
        let Ending { verdict, technique, seconds } =
            check(checker, &script, &index.to_string(), &theirs.min(cap).to_string())?;
        let ratio = match verdict {
            Ok("pass") => format!("{:.1}x", theirs / seconds),
            Ok(wrong) => format!("**{wrong}**"),
            Err(ref stopped) => stopped.clone(),
        };
        ratios.extend((row <= SMALL_ROWS && verdict == Ok("pass")).then_some(theirs / seconds));
        println!(
            "| {row} | {name} | {index} | {model} | {threads} | {states} | {theirs} | {seconds:.1} | {ratio} | {technique} |"
        );
    }
    if ratios.len() == SMALL_ROWS {
        let mean = ratios.iter().product::<f64>().powf(1.0 / SMALL_ROWS as f64);
        println!("\nGeometric mean of rows 1 to {SMALL_ROWS}: **{mean:.1}x**.");
    }
    Ok(())
}

/// A line of a script, with so many threads if it declares them.
fn resized(line: &str, threads: usize) -> String {
    let Some(names) = line.strip_prefix("datatype ThreadID = ") else { return line.to_owned() };
    let alt = names.starts_with("AltThread").then(|| "AltThread".to_owned());
    let mut names = alt.into_iter().chain((1..).map(|n| format!("T{n}"))).take(threads);
    format!("datatype ThreadID = {}", names.join(" | "))
}
