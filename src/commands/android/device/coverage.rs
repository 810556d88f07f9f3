//! `aeting coverage`.

use std::{path::PathBuf, process::ExitCode, time::Duration};

use crate::device::{
    coverage::Coverage,
    run::{Results, Round, Strategy, Watch},
};
use anyhow::{bail, ensure};
use itertools::Itertools;

use super::{
    Attached,
    change::{self, Change},
    output::{reserve, write},
    progress::{self, Progress},
    report::{Format, Gate, Output},
};

#[derive(clap::Args)]
pub struct Args {
    /// Saved logcats and ART method traces (`-` is standard input), or one folder that `aeting run` wrote
    #[arg(value_name = "FILE", required_unless_present = "live", conflicts_with = "live")]
    sources: Vec<PathBuf>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    gate: Gate,
    /// Of a run's results, report this strategy's [default: the latest command's first]
    #[arg(long)]
    strategy: Option<Strategy>,
    /// Of a run's results, report the run of this number
    #[arg(long, value_name = "N")]
    run: Option<u32>,
    #[command(flatten)]
    change: change::Options,
    #[command(flatten)]
    live: Live,
}

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "A live device")]
struct Live {
    /// Follow a device while a person uses it, until Ctrl-C
    #[arg(long)]
    live: bool,
    /// Stop after this long
    #[arg(long, value_name = "SECONDS", requires = "live", value_parser = progress::seconds)]
    duration: Option<Duration>,
    /// Add the log to this file as it comes
    #[arg(long, value_name = "FILE", requires = "live")]
    save: Option<PathBuf>,
    #[command(flatten)]
    attached: Attached,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        self.live.save.iter().try_for_each(|log| reserve(log, "the saved log"))?;
        if let [folder] = &self.sources[..]
            && folder.is_dir()
        {
            let results = Results::read(folder)?;
            let change = self.change.is_given().then(|| self.change.read()).transpose()?;
            let is_same = change.as_ref().is_none_or(|change| change.target == *results.target());
            ensure!(is_same, "{} holds the results of another change", folder.display());
            return self.report(&results.coverage(&self.rounds(&results)?), change.as_ref());
        }
        ensure!(
            self.strategy.is_none() && self.run.is_none(),
            "--strategy and --run are for a folder of results"
        );

        let change = self.change.read()?;
        let mut coverage = Coverage::new(&change.target);
        self.sources.iter().try_for_each(|source| coverage.read(source))?;
        if self.live.live {
            self.live.follow(&mut coverage)?;
        }
        self.report(&coverage, Some(&change))
    }

    fn rounds(&self, results: &Results) -> anyhow::Result<Vec<Round>> {
        let featured = results.featured();
        if self.strategy.is_none() && self.run.is_none() {
            return Ok(featured);
        }
        let strategy = self.strategy.or(featured.first().map(|round| round.strategy));
        let is_wanted =
            |round: &Round| Some(round.strategy) == strategy && self.run.is_none_or(|run| run == round.run);
        match results.rounds().filter(is_wanted).collect_vec() {
            rounds if rounds.is_empty() => {
                bail!("the results have no such run: they have {}", results.rounds().join(", "))
            }
            rounds => Ok(rounds),
        }
    }

    fn report(&self, coverage: &Coverage, change: Option<&Change>) -> anyhow::Result<ExitCode> {
        let text = match self.output.format() {
            Format::Text => coverage.to_string(),
            Format::Json => format!("{:#}\n", coverage.to_json()),
            Format::Markdown => coverage.to_markdown(),
            Format::Html => coverage.to_html(change.map(Change::screens).transpose()?.flatten().as_ref()),
        };
        let written = write(self.output.out.as_deref(), &text);
        if self.output.out.is_some() && written.is_ok() {
            eprintln!("{}{}", coverage.provenance(), coverage.headline());
        }
        // A pipe that closes early must not let low coverage through.
        if self.gate.passes(coverage, change) {
            written.map(|()| ExitCode::SUCCESS)
        } else {
            Ok(ExitCode::FAILURE)
        }
    }
}

impl Live {
    fn follow(&self, coverage: &mut Coverage) -> anyhow::Result<()> {
        let (device, target) = (self.attached.only()?, coverage.target());
        if !target.package().is_empty() {
            device.require(target.package())?;
        }
        let progress = Progress::new(target, true);
        let mut watch = Watch::new(&device, progress::interrupt()?);
        (watch.save, watch.duration) = (self.save.as_deref(), self.duration);
        Ok(watch.run(coverage, &|event| progress.show(event))?)
    }
}
