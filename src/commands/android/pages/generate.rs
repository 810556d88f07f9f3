//! `aeting generate`.

use std::{path::PathBuf, process::ExitCode};

use crate::{
    device::{coverage::Target, explore::Exploration},
    pipeline::{self, Comparison},
};

use super::{
    super::device::{driving::Driving, explore::Exploring},
    Profile,
    apk::builds::{Destructive, Reading, warn},
    output::{self, Format},
};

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
    /// With --old, --new and --serial, only ask the device for its profile: do not install the app and explore it
    #[arg(long, conflicts_with_all = ["Exploring", "Driving"])]
    no_explore: bool,
    #[command(flatten)]
    exploring: Exploring,
    #[command(flatten)]
    driving: Driving,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let mut options = self.destructive.options();
        options.device = self.device.read()?;
        options.tests.replay = self.replay;
        options.tests.only_mapped = self.only_mapped;
        options.tests.given.clone_from(&self.given);
        let mut exploration = None;
        let report = match (self.pages.as_deref(), &self.scenarios, &self.old, &self.new) {
            (Some(pages), Some(scenarios), ..) => pipeline::generate(pages, scenarios, &self.out, &options),
            (pages, _, Some(old), Some(new)) => {
                let compared = Comparison::new(old, new, &self.reading.options())?;
                exploration = self.explore(&compared, &options)?;
                compared.generate(pages, &self.out, &options)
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
        output::write(None, &self.format.of(&report)?)?;
        Ok(if exploration.is_none_or(|it| it.is_finished()) { ExitCode::SUCCESS } else { ExitCode::from(3) })
    }

    /// Explores the new build, if a device is named, the page objects are to be made, and some method has changed.
    fn explore(
        &self,
        compared: &Comparison,
        options: &pipeline::Options,
    ) -> anyhow::Result<Option<Exploration>> {
        let target = Target::of_change(&compared.new, &compared.changes);
        let is_wanted = self.pages.is_none() && !self.no_explore && !target.is_empty();
        let Some(device) = self.device.attached()?.filter(|_| is_wanted) else { return Ok(None) };
        let pages = self.out.join("pages");
        let exploration = self
            .exploring
            .with(&device, &self.driving, &target, options, |it| compared.explore(it, &pages, options))?;
        eprint!("{exploration}");
        Ok(Some(exploration))
    }
}
