//! Gavin Lowe's scripts, at the sizes for which he published FDR4's times on 32 cores.

use std::fs;
use std::path::Path;

use anyhow::Result;

use crate::measure::check;

/// The script, the index of the assertion, its model, the number of threads modelled, and FDR's states and seconds.
const ROWS: [(&str, usize, &str, usize, &str, f64); 9] = [
    ("SyncChanTest", 3, "FD", 3, "1.23 M", 3.6),
    ("SyncChanTest", 3, "FD", 4, "92.5 M", 43.0),
    ("IdealisedChanTest", 1, "F", 4, "236 M", 569.0),
    ("IdealisedChanTest", 2, "FD", 4, "176 M", 107.0),
    ("IdealisedAltTest", 1, "F", 4, "33.1 M", 21.0),
    ("IdealisedAltTest", 2, "FD", 4, "5.6 M", 5.4),
    ("IdealisedAltTest", 2, "FD", 5, "62.7 M", 46.0),
    ("CompositionalTest2", 3, "F", 4, "12.2 M", 19.0),
    ("CompositionalTest2", 1, "D", 4, "5.53 M", 24.0),
];

/// The target is to beat FDR's time on every row.
pub fn table(scratch: &Path) -> Result<()> {
    let folder = crate::family::folder().join("../corpus/scripts/GavinLowe1967+SCL-CSP-analysis");
    for entry in fs::read_dir(&folder)? {
        let entry = entry?;
        fs::write(scratch.join(entry.file_name()), fs::read(entry.path())?)?;
    }
    crate::heading(&[
        "script",
        "assertion",
        "model",
        "threads",
        "FDR states",
        "FDR, s",
        "aeting-check, s",
        "peak MiB",
    ]);
    for (name, index, model, threads, states, theirs) in ROWS {
        let text = fs::read_to_string(folder.join(format!("{name}.csp")))?;
        let resize = |line: &str| match line.strip_prefix("datatype ThreadID = ") {
            None => line.to_owned(),
            Some(names) => {
                let alt = names.starts_with("AltThread").then(|| "AltThread".to_owned());
                let names: Vec<_> =
                    alt.into_iter().chain((1..).map(|n| format!("T{n}"))).take(threads).collect();
                format!("datatype ThreadID = {}", names.join(" | "))
            }
        };
        let script = scratch.join("resized.csp");
        fs::write(&script, text.lines().map(resize).collect::<Vec<_>>().join("\n"))?;
        let run = check(&script, &["--index", &index.to_string()], 1)?.0;
        println!(
            "| {name} | {index} | {model} | {threads} | {states} | {theirs} | {:.1} | {} |",
            run.seconds,
            run.bytes >> 20
        );
    }
    Ok(())
}
