//! `aeting run`.

use std::{
    ffi::OsString, fmt::Write, fs::DirEntry, path::PathBuf, process::ExitCode, sync::atomic::AtomicBool,
    time::Duration,
};

use crate::{
    device::{
        coverage::Coverage,
        probe,
        run::{Event, Journal, Order, Results, Run, Settings, Strategy, Tests},
    },
    pipeline::Comparison,
};
use anyhow::ensure;
use clap::value_parser;
use itertools::Itertools;

use super::{
    Attached,
    change::{self, Change},
    driving::Driving,
    output::write,
    progress::{self, Progress, seconds},
    report::Gate,
};

#[derive(clap::Args)]
pub struct Args {
    /// The folder or file of tests, such as `aeting generate` writes
    tests: PathBuf,
    /// The folder for the results, which are added to any of the same change that are there
    #[arg(long, short, value_name = "DIR", default_value = "aeting-results")]
    out: PathBuf,
    /// Go on with the latest run in that folder, as it was set up: the experiment's options are not read
    #[arg(long)]
    resume: bool,
    /// Do not disarm the calls that wipe data or lock the device, and let Monkey run all the same
    #[arg(long)]
    allow_destructive: bool,
    #[command(flatten)]
    gate: Gate,
    #[command(flatten)]
    attached: Attached,
    /// Fail a test that takes longer than this
    #[arg(long, value_name = "SECONDS", default_value = "900", value_parser = seconds)]
    timeout: Duration,
    #[command(flatten)]
    driving: Driving,
    /// Further arguments for pytest, such as `-k login`
    #[arg(last = true, value_name = "PYTEST")]
    arguments: Vec<OsString>,
    #[command(flatten)]
    change: change::Options,
    #[command(flatten)]
    experiment: Experiment,
}

#[derive(clap::Args)]
#[command(next_help_heading = "The experiment")]
struct Experiment {
    /// aeting, aeting-no-monkey or monkey; repeat for more
    #[arg(long = "strategy", value_name = "NAME", value_delimiter = ',', default_value = "aeting")]
    strategies: Vec<Strategy>,
    /// Run each strategy this many times
    #[arg(long, value_name = "N", default_value = "1", value_parser = value_parser!(u32).range(1..=1000))]
    repeat: u32,
    /// Clear the app's data before each run
    #[arg(long)]
    fresh: bool,
    /// The number that every Monkey's seed is derived from
    #[arg(long, value_name = "N", default_value = "1")]
    seed: u32,
    /// The events of each release of Monkey
    #[arg(long, value_name = "N", default_value = "500", value_parser = value_parser!(u32).range(1..1 << 31))]
    events: u32,
    /// The time for the strategy monkey [default: what the aeting run of the same number took]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    duration: Option<Duration>,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        ensure!(self.tests.exists(), "{}: there is no such file or folder", self.tests.display());
        let change = self.change.read()?;
        ensure!(!change.target.package().is_empty(), "the changes name no app: give its id with --app");
        if change.target.is_empty() && !self.tests_other_edits(&change) {
            let written = write(None, "No method changed, so there is nothing to cover.\n");
            let passes = self.gate.passes(&Coverage::new(&change.target), None);
            return if passes { written.map(|()| ExitCode::SUCCESS) } else { Ok(ExitCode::FAILURE) };
        }
        let devices = self.attached.chosen()?;
        ensure!(!self.resume || self.out.is_dir(), "{} has no run to resume", self.out.display());
        let mut journal = Journal::open(&self.out, &change.target)?;
        let stop = progress::interrupt()?;
        let apk = self.apk(&change, stop)?;

        // In the Python package the program is Python itself, and `aeting` is on the PATH.
        let command = std::env::current_exe().ok().filter(|path| path.file_stem() == Some("aeting".as_ref()));
        let mut suite = Tests::new(&self.tests);
        (suite.python, suite.arguments, suite.command) =
            (self.driving.python.clone(), self.arguments.clone(), command);
        let progress = Progress::new(&change.target, false);
        let tell = |event: Event| progress.show(event);
        let mut run = Run::new(&suite, stop);
        run.apk = apk.as_deref();
        run.destructive_calls = &change.destructive_calls;
        run.build = change.compared.as_ref().map(|compared| compared.new.path());
        (run.allow_destructive, run.may_uninstall) = (self.allow_destructive, self.driving.reinstall);
        (run.timeout, run.wait, run.tell) = (self.timeout, self.driving.wait, &tell);
        run.execute(self.order(), &devices, &mut journal)?;
        drop(progress);
        self.report(&journal, &change)
    }

    /// Whether the builds differ outside their code, as in a layout, and there are tests that may show it.
    fn tests_other_edits(&self, change: &Change) -> bool {
        let is_test = |entry: DirEntry| entry.file_name().to_string_lossy().starts_with("test");
        change.compared.as_ref().is_some_and(|it| !it.changes.unanalysed.is_empty())
            && (self.tests.is_file() || self.tests.read_dir().into_iter().flatten().flatten().any(is_test))
    }

    /// The APK to install, which is probed here if two builds were given.
    fn apk(&self, change: &Change, stop: &AtomicBool) -> anyhow::Result<Option<PathBuf>> {
        let Some(Comparison { new, changes, .. }) = &change.compared else {
            return Ok(self.change.apk.clone());
        };
        let probed = self.out.join("probed.apk");
        eprintln!("Putting probes in {} changed methods", change.target.len());
        let mut options = probe::Options::default();
        (options.allow_destructive, options.stop) = (self.allow_destructive, Some(stop));
        probe::instrument_with(new, changes, &probed, options)?;
        Ok(Some(probed))
    }

    fn order(&self) -> Order {
        let Experiment { ref strategies, repeat, fresh, seed, events, duration } = self.experiment;
        let mut settings = Settings::default();
        (settings.seed, settings.events, settings.fresh) = (seed, events, fresh);
        settings.monkey_seconds = duration.map(|time| time.as_secs_f64());
        if self.resume {
            Order::Resume
        } else {
            Order::New { strategies: strategies.clone(), repeat, settings }
        }
    }

    fn report(&self, journal: &Journal, change: &Change) -> anyhow::Result<ExitCode> {
        let results = journal.results();
        let coverage = results.coverage(&results.featured());
        journal.save("coverage.json", format!("{:#}\n", coverage.to_json()))?;
        journal.save("coverage.md", coverage.to_markdown())?;
        journal.save("coverage.html", coverage.to_html(change.screens()?.as_ref()))?;

        let everything = results.coverage(results.latest());
        let crashes = everything.crashes().iter().map(|crash| format!("\n{crash}")).join("");
        let page = self.out.join("coverage.html");
        let (unmet, provenance, summary) =
            (everything.unmet_claims(), everything.provenance(), summary(results));
        let written = write(
            None,
            &format!("{crashes}\n{unmet}{provenance}{summary}The report is {}\n", page.display()),
        );
        everything.notes().for_each(|note| eprintln!("{note}"));
        if !results.latest().iter().all(|&round| results.is_complete(round)) {
            return Ok(ExitCode::from(3));
        }
        let untried = results.latest().iter().filter(|&&round| results.is_all_skipped(round)).collect_vec();
        untried
            .iter()
            .for_each(|round| eprintln!("Every test of {round} was skipped, so nothing was tested."));
        let is_fine =
            self.gate.passes(&coverage, Some(change)) && untried.is_empty() && !everything.has_failures();
        if is_fine { written.map(|()| ExitCode::SUCCESS) } else { Ok(ExitCode::FAILURE) }
    }
}

/// A line for each round of this command that has begun.
fn summary(results: &Results) -> String {
    let mut text = String::new();
    for &round in results.latest().iter().filter(|&&round| !results.records(round).is_empty()) {
        let coverage = results.coverage(&[round]);
        let counts = Some(coverage.tally())
            .filter(|it| !it.is_empty())
            .map(|it| format!(", {it}"))
            .unwrap_or_default();
        let _ = writeln!(text, "{round}: {} in {:.1} s{counts}", coverage.headline(), results.seconds(round));
    }
    text
}
