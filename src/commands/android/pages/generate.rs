//! `aeting generate`.

use std::{path::PathBuf, process::ExitCode};

use crate::pipeline::{self, Comparison};

use super::{
    Profile,
    apk::builds::{Destructive, Reading, warn},
    output,
};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

#[derive(clap::Args)]
pub struct Args {
    /// A folder of page objects [default with --old and --new: scaffolded ones, in DIR/pages]
    #[arg(long, value_name = "PAGES", required_unless_present = "new")]
    pages: Option<PathBuf>,
    /// A file of one scenario or a list of them, or a folder of such files
    #[arg(long, value_name = "FILE", required_unless_present_any = ["old", "new"])]
    #[arg(conflicts_with_all = ["old", "new", "Reading"])]
    scenarios: Option<PathBuf>,
    /// The folder for the tests; a file that you wrote or edited there is never overwritten
    #[arg(long, short, value_name = "DIR")]
    out: PathBuf,
    /// Play every step of each scenario, rather than a route to the last
    #[arg(long)]
    replay: bool,
    /// Where a window has several page objects and some map the widget, write tests for those alone
    #[arg(long)]
    only_mapped: bool,
    /// A flag that is on when the tests start; repeat for more
    #[arg(long, value_name = "FLAG", value_delimiter = ',')]
    given: Vec<String>,
    #[command(flatten)]
    destructive: Destructive,
    /// How to print the summary
    #[arg(long, short, value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    device: Profile,
    /// The earlier build, to take the scenarios from what has changed since
    #[arg(long, value_name = "APK", requires = "new")]
    old: Option<PathBuf>,
    /// The build to test
    #[arg(long, value_name = "APK", requires = "old")]
    new: Option<PathBuf>,
    #[command(flatten)]
    reading: Reading,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let mut options = self.destructive.options();
        options.device = self.device.read()?;
        options.tests.replay = self.replay;
        options.tests.only_mapped = self.only_mapped;
        options.tests.given = self.given;
        let report = match (self.pages.as_deref(), &self.scenarios, &self.old, &self.new) {
            (Some(pages), Some(scenarios), ..) => pipeline::generate(pages, scenarios, &self.out, &options),
            (pages, _, Some(old), Some(new)) => {
                Comparison::new(old, new, &self.reading.options())?.generate(pages, &self.out, &options)
            }
            _ => unreachable!("the options require one or the other"),
        };
        let report = report.map_err(|error| match error {
            // The caller knows a search that stopped at a limit by this type.
            pipeline::Error::Tests(error) => anyhow::Error::from(error),
            pipeline::Error::NoActivity(_) => anyhow::anyhow!("{error}: give --pages"),
            _ => error.into(),
        })?;
        warn(&report.warnings);
        output::write(
            None,
            &if self.format == Format::Json { super::json(&report)? } else { report.to_string() },
        )?;
        Ok(ExitCode::SUCCESS)
    }
}
