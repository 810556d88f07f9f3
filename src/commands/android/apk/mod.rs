//! The commands that read APKs.

pub mod builds;
mod changes;
pub mod graph;
mod paths;
mod scaffold;
mod scenarios;

use std::process::ExitCode;

use super::output;

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the methods that differ between two builds of an app: the set to be covered
    Changes(changes::Args),
    /// Write scenarios that reach the changes between two builds, for testers or for `generate`
    Scenarios(scenarios::Args),
    /// Write a scenario for each prime path through an app's components
    Paths(paths::Args),
    /// Write page objects for an app that has none
    Scaffold(scaffold::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Changes(args) => args.run()?,
            Self::Scenarios(args) => args.run()?,
            Self::Paths(args) => args.run()?,
            Self::Scaffold(args) => args.run()?,
        }
        Ok(ExitCode::SUCCESS)
    }
}
