//! `aeting generate`.

use std::{path::PathBuf, process::ExitCode};

use aeting::{scenario, testgen};

use super::{Format, Profile, output::Output, source};

#[derive(clap::Args)]
pub struct Args {
    /// A folder of page objects
    #[arg(long, value_name = "PAGES")]
    pages: PathBuf,
    /// A file of one scenario or a list of them, or a folder of such files
    #[arg(long, value_name = "FILE")]
    scenarios: PathBuf,
    /// The folder for the tests
    #[arg(long, short, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    device: Profile,
    /// Play every step of each scenario, rather than a route to the last
    #[arg(long)]
    replay: bool,
    /// A flag that is on when the tests start; repeat for more
    #[arg(long, value_name = "FLAG")]
    given: Vec<String>,
    /// How to print the summary
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let scenarios = scenario::read(&self.scenarios)?;
        let suite = source::load(&self.pages, self.device.read()?.as_ref())?;
        let options = testgen::Options { replay: self.replay, given: self.given };
        let summary = testgen::generate(&suite, &scenarios, &options, &self.out)?;
        let output = Output::default();
        if self.format == Format::Json { output.json(&summary) } else { output.text(&summary.to_string()) }?;
        Ok(ExitCode::SUCCESS)
    }
}
