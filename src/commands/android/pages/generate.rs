//! `aeting generate`.

use std::{
    fmt::Write,
    path::{Path, PathBuf},
    process::ExitCode,
};

use crate::{
    android::{self, Unreached},
    scenario::{self, DeviceProfile, Located},
    testgen::{self, Summary},
};
use anyhow::ensure;

use super::{
    Profile,
    apk::builds::{self, Reading},
    output, source,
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
    /// Let steps and Monkey set off calls that wipe data or change the device's password
    #[arg(long)]
    allow_destructive: bool,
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

/// What the tests for two builds cover.
#[derive(serde::Serialize)]
struct Reach {
    to_cover: usize,
    unreached: Vec<Unreached>,
}

#[derive(serde::Serialize)]
struct Report {
    #[serde(flatten)]
    summary: Summary,
    #[serde(flatten)]
    reach: Option<Reach>,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let device = self.device.read()?;
        let pages = self.pages.clone().unwrap_or_else(|| self.out.join("pages"));
        let (scenarios, reach) = match (&self.scenarios, &self.old, &self.new) {
            (Some(file), ..) => (scenario::read(file)?, None),
            (_, Some(old), Some(new)) => self.analyse([old, new], device.as_ref(), &pages)?,
            _ => unreachable!("the options require one or the other"),
        };
        let suite = source::load(&pages, device.as_ref())?;
        if suite.lacks_fixture() {
            eprintln!(
                "warning: no driver fixture was found, so the page objects get a uiautomator2 device; name your `fixture` in aeting.toml"
            );
        }
        let only_mapped = self.only_mapped || self.pages.is_none();
        let options = testgen::Options {
            replay: self.replay,
            only_mapped,
            given: self.given,
            allow_destructive: self.allow_destructive,
        };
        let report = Report { summary: testgen::generate(&suite, &scenarios, &options, &self.out)?, reach };
        let text = if self.format == Format::Json { super::json(&report)? } else { report.text()? };
        output::write(None, &text)?;
        Ok(ExitCode::SUCCESS)
    }

    /// The scenarios for what changed. Unless page objects were given, it also scaffolds some.
    fn analyse(
        &self,
        [old, new]: [&Path; 2],
        device: Option<&DeviceProfile>,
        pages: &Path,
    ) -> anyhow::Result<(Vec<Located>, Option<Reach>)> {
        let compared = self.reading.compare(old, new)?;
        let model = compared.model(builds::api_level(device));
        let model = if self.allow_destructive { model.allowing_destructive() } else { model };
        if self.pages.is_none() {
            let files = model.scaffold();
            ensure!(
                !files.is_empty(),
                "{} has no activity to make a page object of: give --pages",
                new.display()
            );
            testgen::write_files(pages, &files)?;
        }
        let plan = model.scenarios(&compared.changes, android::ROUTES);
        let numbered = plan.scenarios.into_iter().zip(1..);
        let scenarios =
            numbered.map(|(scenario, number)| Located { origin: format!("scenario {number}"), scenario });
        let reach = Reach { to_cover: compared.changes.to_be_covered().len(), unreached: plan.unreached };
        Ok((scenarios.collect(), Some(reach)))
    }
}

impl Report {
    fn text(&self) -> Result<String, std::fmt::Error> {
        let mut text = self.summary.to_string();
        if let Some(Reach { to_cover, unreached }) = &self.reach {
            for Unreached { method, reason } in unreached {
                writeln!(text, "not reached: {method}\n  {reason}")?;
            }
            writeln!(
                text,
                "the tests aim at {} of the {to_cover} methods to cover",
                to_cover - unreached.len()
            )?;
        }
        Ok(text)
    }
}
