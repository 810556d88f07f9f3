//! `aeting explore`, and the options that `aeting generate` shares with it.

use std::{path::PathBuf, process::ExitCode, time::Duration};

use crate::{
    device::{
        adb::Device,
        coverage::Target,
        explore::{App, Ending, Exploration, Explorer, Fill},
        run::Event,
    },
    pipeline,
};
use anyhow::ensure;
use clap::value_parser;

use super::{
    Attached,
    builds::Destructive,
    change,
    driving::Driving,
    output::{self, Format},
    progress::{self, Progress, seconds},
};

#[derive(clap::Args)]
pub struct Args {
    /// The folder for the page objects; an exploration of the same build that is there goes on
    #[arg(long, short, value_name = "DIR")]
    out: PathBuf,
    /// How to print the summary
    #[arg(long, short, value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    destructive: Destructive,
    #[command(flatten)]
    attached: Attached,
    #[command(flatten)]
    change: change::Options,
    #[command(flatten)]
    exploring: Exploring,
    #[command(flatten)]
    driving: Driving,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Exploration")]
pub struct Exploring {
    /// Stop after this many taps, swipes, texts, keys and starts of the app
    #[arg(long, value_name = "N", default_value = "500", value_parser = value_parser!(u32).range(1..))]
    events: u32,
    /// Stop after this long
    #[arg(long, value_name = "SECONDS", default_value = "1800", value_parser = seconds)]
    duration: Duration,
    /// The number that decides among inputs that are as good as each other
    #[arg(long, value_name = "N", default_value = "1")]
    seed: u32,
    /// Type this into each field whose id, hint or label has FIELD in it; repeat for more
    #[arg(long, value_name = "FIELD=TEXT", value_parser = pair)]
    fill: Vec<(String, String)>,
    /// Type the value of this environment variable into each field that has FIELD as whole words, and keep it out of
    /// all that is written
    #[arg(long, value_name = "FIELD=VARIABLE", value_parser = pair)]
    secret: Vec<(String, String)>,
    /// Touch nothing whose id, text or description has this in it; repeat for more
    #[arg(long, value_name = "TEXT", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    avoid: Vec<String>,
    /// Clear the app's data first
    #[arg(long)]
    fresh: bool,
}

fn pair(text: &str) -> Result<(String, String), &'static str> {
    let pair = text.split_once('=').filter(|(field, _)| !field.is_empty());
    pair.map(|(field, value)| (field.into(), value.into())).ok_or("expected a field's name, `=` and a value")
}

impl Exploring {
    /// Does `work` with an explorer of these options, which shows its progress and stops at Ctrl-C.
    pub fn with<E>(
        &self,
        device: &Device,
        driving: &Driving,
        target: &Target,
        options: &pipeline::Options,
        work: impl FnOnce(&Explorer) -> Result<Exploration, E>,
    ) -> anyhow::Result<Exploration>
    where
        anyhow::Error: From<E>,
    {
        let progress = Progress::new(target, false);
        let tell = |event: Event| progress.show(event);
        let mut explorer = Explorer::new(device, progress::interrupt()?);
        (explorer.events, explorer.duration, explorer.seed) =
            (self.events as usize, self.duration, self.seed);
        let secrets = self.secret.iter().map(|(field, variable)| Fill::secret(field, variable));
        explorer.fills =
            secrets.chain(self.fill.iter().map(|(field, text)| Fill::text(field, text))).collect();
        (explorer.avoided, explorer.fresh) = (self.avoid.clone(), self.fresh);
        (explorer.allow_destructive, explorer.may_uninstall) =
            (options.tests.allow_destructive, driving.reinstall);
        (explorer.wait, explorer.tell) = (driving.wait, &tell);
        explorer.python.clone_from(&driving.python);
        Ok(work(&explorer)?)
    }
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let device = self.attached.explorable()?;
        let change = self.change.read()?;
        ensure!(!change.target.package().is_empty(), "the changes name no app: give its id with --app");
        let mut options = self.destructive.options();
        options.device = Some(device.profile()?);
        let exploration =
            self.exploring.with(&device, &self.driving, &change.target, &options, |explorer| {
                if let Some(compared) = &change.compared {
                    return anyhow::Ok(compared.explore(explorer, &self.out, &options)?);
                }
                let probed = change.probed()?;
                let model = probed.as_ref().map(|build| build.model(&options));
                let mut app = App::new(&change.target);
                (app.apk, app.model) = (self.change.apk.as_deref(), model.as_ref());
                app.destructive_calls = &change.destructive_calls;
                Ok(explorer.explore(&app, &self.out)?)
            })?;
        output::write(None, &self.format.of(&exploration)?)?;
        Ok(match () {
            () if !exploration.crashes.is_empty() || exploration.ending == Ending::NoScreen => {
                ExitCode::FAILURE
            }
            () if exploration.is_finished() => ExitCode::SUCCESS,
            () => ExitCode::from(3),
        })
    }
}
