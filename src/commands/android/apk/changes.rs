//! `aeting changes`.

use super::{
    builds::{Pair, warn},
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
        let comparison = self.builds.compare()?;
        warn(&comparison.warnings(None));
        self.output.write(&match self.output.is_json() {
            true => serde_json::to_string_pretty(&comparison.changes)? + "\n",
            false => comparison.to_string(),
        })
    }
}
