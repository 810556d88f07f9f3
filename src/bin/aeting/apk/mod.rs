//! The commands that read APKs.

pub mod builds;
mod changes;

use std::process::ExitCode;

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the methods that differ between two builds of an app: the set to be covered
    Changes(changes::Args),
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Changes(args) => args.run()?,
        }
        Ok(ExitCode::SUCCESS)
    }
}
