//! `aeting changes`.

use std::{
    io::{self, BufWriter, Write},
    path::PathBuf,
};

use super::builds::{Compared, Reading};

#[derive(clap::Args)]
pub struct Args {
    /// The earlier build: an APK, or a folder or archive of split APKs
    old: PathBuf,
    /// The build to test
    new: PathBuf,
    #[command(flatten)]
    reading: Reading,
    /// How to print the methods; JSON also lists the recompiled ones
    #[arg(long, value_enum, default_value = "text")]
    format: super::Format,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let Compared { scope, changes, .. } = self.reading.compare(&self.old, &self.new)?;
        let mut out = BufWriter::new(io::stdout().lock());
        if self.format == super::Format::Json {
            writeln!(out, "{}", serde_json::to_string_pretty(&changes)?)?;
            return Ok(out.flush()?);
        }
        let (added, changed, removed) = (&changes.added, &changes.changed, &changes.removed);
        for (status, methods) in [("added", added), ("changed", changed), ("removed", removed)] {
            for method in methods {
                writeln!(out, "{status:8} {method}")?;
            }
        }
        writeln!(
            out,
            "{} to cover in {}: {} added, {} changed; also {} removed, {} only recompiled",
            added.len() + changed.len(),
            scope.packages().join(", "),
            added.len(),
            changed.len(),
            removed.len(),
            changes.recompiled.len()
        )?;
        Ok(out.flush()?)
    }
}
