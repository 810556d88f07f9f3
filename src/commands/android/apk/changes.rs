//! `aeting changes`.

use std::fmt::Write;

use itertools::Itertools;

use super::{
    builds::{Compared, Pair},
    output::Output,
};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    builds: Pair,
    #[command(flatten)]
    output: Output,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let Compared { scope, changes, .. } = self.builds.compare()?;
        if self.output.is_json() {
            return self.output.write(&(serde_json::to_string_pretty(&changes)? + "\n"));
        }
        let mut text = String::new();
        let (added, changed, removed) = (&changes.added, &changes.changed, &changes.removed);
        for (status, methods) in [("added", added), ("changed", changed), ("removed", removed)] {
            for method in methods {
                writeln!(text, "{status:8} {method}")?;
            }
        }
        writeln!(
            text,
            "{} to cover in {}: {} added, {} changed; also {} removed, {} only recompiled",
            added.len() + changed.len(),
            scope
                .packages()
                .iter()
                .map(|name| if name.is_empty() { "all packages" } else { name })
                .format(", "),
            added.len(),
            changed.len(),
            removed.len(),
            changes.recompiled.len()
        )?;
        self.output.write(&text)
    }
}
