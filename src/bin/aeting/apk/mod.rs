//! The commands that read APKs.

pub mod builds;
mod changes;
pub mod graph;
mod paths;
mod scaffold;
mod scenarios;

use std::{
    path::{Path, PathBuf},
    process::ExitCode,
};

use super::device::report;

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

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

#[derive(clap::Args)]
struct Output {
    /// How to write the result [default: json if --out ends in .json, or else text]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Write to this file instead of the standard output
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Output {
    fn is_json(&self) -> bool {
        let by_name = || self.out.as_ref().and_then(|out| out.extension()).is_some_and(|it| it.eq_ignore_ascii_case("json"));
        self.format.map_or_else(by_name, |format| format == Format::Json)
    }

    fn write(&self, inputs: &[&Path], text: &str) -> anyhow::Result<()> {
        report::write(self.out.as_deref(), inputs, text)
    }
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
