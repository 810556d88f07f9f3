//! Exploring an app on a device, to learn its screens, its links and the steps that run its changed methods.
//!
//! The static model guesses and the device knows. An [`Explorer`] plays the model's scenarios, and then tries every
//! input that it can see. What it learns goes into the same page objects as the model's, where
//! [`generate`](crate::pipeline::Comparison::generate) finds it.
//!
//! ```no_run
//! use aeting::device::{adb::Server, explore::Explorer};
//! use aeting::pipeline::{Comparison, Options, Reading};
//!
//! let comparison = Comparison::new("old.apk".as_ref(), "new.apk".as_ref(), &Reading::default())?;
//! let (device, stop) = (Server::from_environment()?.device("emulator-5554"), Default::default());
//! let mut explorer = Explorer::new(&device, &stop);
//! explorer.events = 200;
//! print!("{}", comparison.explore(&explorer, "pages".as_ref(), &Options::default())?);
//! comparison.generate(Some("pages".as_ref()), "tests".as_ref(), &Options::default())?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod driver;
mod guards;
mod inputs;
mod journal;
mod map;
mod pages;
mod pilot;
mod report;
mod routes;
mod scenarios;
mod strategy;
mod view;

use std::{
    env,
    path::{Path, PathBuf},
    sync::atomic::{AtomicBool, Ordering},
    thread,
    time::{Duration, Instant},
};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use self::{
    guards::{Guards, Skips},
    inputs::{Rules, has_phrase},
    journal::Journal,
    map::{Map, Record, ScreenId, Subject},
    pilot::Pilot,
    strategy::Strategy,
};
pub use self::{
    pages::Links,
    report::{Ending, Exploration, SeenScreen},
};
use super::{
    Error,
    adb::Device,
    coverage::Target,
    probe,
    run::{self, Event, PYTHON},
};
use crate::{
    android::{Apk, Model, Plan},
    pages::outline::Outline,
    scenario::{self, Action, Intent, Scenario, Step, full_window},
    testgen,
};

/// The file, beside the page objects, with a scenario for each finding.
const SCENARIOS: &str = "scenarios.json";

/// How long a lost device is left alone before it is tried again.
const PAUSE: Duration = Duration::from_millis(200);

/// What to type into some fields.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fill {
    field: String,
    text: String,
    variable: Option<String>,
}

impl Fill {
    /// Types `text` into each field whose id, hint or label has `field` in it, in any case.
    pub fn text(field: &str, text: &str) -> Self {
        Self { field: field.into(), text: text.into(), variable: None }
    }

    /// Types the value of an environment variable into each field that has `field` as whole words. It is a secret,
    /// and only its name is written.
    pub fn secret(field: &str, variable: &str) -> Self {
        Self { variable: Some(variable.into()), ..Self::text(field, "") }
    }

    fn is_for(&self, label: &str) -> bool {
        match self.variable {
            Some(_) => has_phrase(label, &self.field),
            None => label.to_lowercase().contains(&self.field.to_lowercase()),
        }
    }
}

/// An app to explore.
#[non_exhaustive]
pub struct App<'a> {
    /// Its package, and the methods to cover.
    pub target: &'a Target,
    /// The probed APK to install first.
    pub apk: Option<&'a Path>,
    /// The build that `apk` is a probed copy of, if the copy is made anew for each command.
    pub build: Option<&'a Path>,
    /// Its destructive calls, as far as they are known when there is no `apk` to look in.
    pub destructive_calls: &'a [String],
    /// Its static model.
    pub model: Option<&'a Model<'a>>,
    /// That model's scenarios for the change, which are played first.
    pub scenarios: &'a [Scenario],
}

impl<'a> App<'a> {
    /// An app that is installed already, and of which nothing else is known.
    pub fn new(target: &'a Target) -> Self {
        Self { target, apk: None, build: None, destructive_calls: &[], model: None, scenarios: &[] }
    }
}

/// How to explore, and on which device.
#[non_exhaustive]
pub struct Explorer<'a> {
    /// The device.
    pub device: &'a Device,
    /// The Python that has uiautomator2.
    pub python: PathBuf,
    /// The most events: taps, swipes, texts, keys and starts of the app.
    pub events: usize,
    /// The most time, after the install.
    pub duration: Duration,
    /// What decides among inputs that are as good as each other.
    pub seed: u32,
    /// What to type into particular fields.
    pub fills: Vec<Fill>,
    /// Nothing is touched whose id, text or description has one of these in it, in any case.
    pub avoided: Vec<String>,
    /// Whether the app's data is cleared first.
    pub fresh: bool,
    /// Whether [destructive calls](Apk::destructive_calls) may be set off, and inputs given whose labels pay, buy,
    /// send or call, or on a phone delete or sign out.
    pub allow_destructive: bool,
    /// Whether an installed app that is in the way may be uninstalled, with its data.
    pub may_uninstall: bool,
    /// How long a lost device is waited for.
    pub wait: Duration,
    /// Ends the exploration once it is set.
    pub stop: &'a AtomicBool,
    /// Is called with each event.
    pub tell: &'a (dyn Fn(Event) + Sync),
}

/// What is left to spend.
struct Budget {
    events: usize,
    spent: usize,
    duration: Duration,
    start: Instant,
}

/// Why the work on one connection ended early.
enum Halt {
    Ended(Ending),
    Failed(Error),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl Budget {
    fn spend(&mut self) -> Result<(), Ending> {
        if self.spent >= self.events {
            return Err(Ending::Events);
        }
        if self.start.elapsed() >= self.duration {
            return Err(Ending::Time);
        }
        self.spent += 1;
        Ok(())
    }

    /// The share of the time that is left.
    fn time_left(&self) -> f64 {
        1.0 - self.start.elapsed().div_duration_f64(self.duration)
    }

    /// The share that is left of the events or of the time, whichever is less.
    fn share_left(&self) -> f64 {
        self.time_left().min(1.0 - self.spent as f64 / self.events as f64)
    }
}

impl<'a> Explorer<'a> {
    /// An explorer that reports no events, with the command's limits.
    pub fn new(device: &'a Device, stop: &'a AtomicBool) -> Self {
        Self {
            device,
            python: PYTHON.into(),
            events: 500,
            duration: Duration::from_secs(1800),
            seed: 1,
            fills: Vec::new(),
            avoided: Vec::new(),
            fresh: false,
            allow_destructive: false,
            may_uninstall: false,
            wait: Duration::from_secs(120),
            stop,
            tell: &|_| {},
        }
    }

    /// Explores an app, and writes page objects and scenarios into `folder`. It goes on from any exploration of the
    /// same build that is there. What was learnt is written even if it is stopped or the device is lost.
    pub fn explore(&self, app: &App, folder: &Path) -> Result<Exploration, Error> {
        let is_armed = self.check(app)?;
        let fingerprint = |apk: Option<&Path>| apk.map(probe::fingerprint).transpose();
        let (build, probed) =
            (fingerprint(app.build)?, fingerprint(app.apk.filter(|_| app.build.is_none()))?);
        let mut journal =
            Journal::open(folder, Subject { change: app.target.clone(), build, probed, is_armed })?;
        // A file of the user's that is in the way shows now, and not after the exploration.
        Learnt::new(journal.map(), app.model, app.destructive_calls).check(folder)?;
        let mut typed = journal.map().offers.iter().filter_map(|offer| offer.step.env.as_ref());
        if let Some(unset) = typed.find(|name| env::var_os(name).is_none()) {
            return Err(Error::Usage(format!(
                "the environment variable {unset} is not set, and the exploration in {} types it",
                folder.display()
            )));
        }
        if !self.fills.is_empty() && self.fills != journal.map().fills {
            journal.add(Record::Fills(self.fills.clone()))?;
        }

        let package = app.target.package();
        let session = run::prepare(self.device, app.apk, package, self.may_uninstall, self.tell)?;
        let mut budget =
            Budget { events: self.events, spent: 0, duration: self.duration, start: Instant::now() };
        let ending = self.drive(app, &mut journal, &mut budget);
        run::put_back(self.device, self.tell);
        let learnt = Learnt::new(journal.map(), app.model, app.destructive_calls);
        if journal.is_on_disk() && !journal.map().events.is_empty() {
            learnt.write(folder)?;
        }
        Ok(Exploration::new(journal.map(), &learnt, ending?, budget.spent, session))
    }

    /// Fails if a secret has no value, or if exploring could set off a destructive call that is not allowed. It returns
    /// whether it could set one off.
    fn check(&self, app: &App) -> Result<bool, Error> {
        let mut variables = self.fills.iter().filter_map(|fill| fill.variable.as_ref());
        if let Some(unset) = variables.find(|name| env::var_os(name).is_none()) {
            return Err(Error::Usage(format!("the environment variable {unset} is not set")));
        }
        let calls = match app.apk {
            Some(apk) => Apk::open(apk)?.destructive_calls(),
            None => app.destructive_calls.to_vec(),
        };
        match calls.is_empty() || self.allow_destructive {
            true => Ok(!calls.is_empty()),
            false => Err(run::destructive("Exploration", &calls)),
        }
    }

    /// Explores until it ends, on a new connection whenever a lost device is back.
    fn drive(&self, app: &App, journal: &mut Journal, budget: &mut Budget) -> Result<Ending, Error> {
        let work = tempfile::tempdir().map_err(Error::at(&env::temp_dir()))?;
        let (destructive, fields) =
            app.model.map(|it| (it.destructive_steps(), it.fields())).unwrap_or_default();
        let avoided = self.avoided.iter().map(|text| text.to_lowercase()).collect();
        let outward = !self.allow_destructive;
        let skips = Skips { avoided, outward, losing: outward && self.device.is_physical()? };
        if skips != journal.map().skips {
            journal.add(Record::Skips(skips.clone()))?;
        }
        let guards = Guards { skips, destructive: &destructive };
        let rules = Rules { fills: &self.fills, guards, fields: &fields, display: self.display()? };
        let launch = self.launch(app)?;
        if self.fresh {
            self.device.clear(app.target.package())?;
        }
        // When the device was lost, and how many events there had been.
        let mut lost: Option<(Instant, usize)> = None;
        loop {
            let pilot = Pilot::connect(self, app.target, &rules, (journal, budget), work.path());
            let ended =
                pilot.and_then(|pilot| Strategy::new(pilot, app.scenarios, launch.clone(), self.seed)?.run());
            lost.take_if(|lost| lost.1 < journal.map().events.len());
            match ended {
                Ok(ending) | Err(Halt::Ended(ending)) => return Ok(ending),
                // A device that comes back may be unauthorised for a moment.
                Err(Halt::Failed(Error::Lost { .. } | Error::NoServer(_) | Error::Refused { .. }))
                    if lost.is_some() => {}
                Err(Halt::Failed(error @ (Error::Lost { .. } | Error::NoServer(_)))) => {
                    (self.tell)(Event::Lost(&error));
                    lost = Some((Instant::now(), journal.map().events.len()));
                }
                Err(Halt::Failed(error)) => return Err(error),
            }
            match lost {
                _ if self.is_stopped() => return Ok(Ending::Stopped),
                Some((time, _)) if time.elapsed() >= self.wait => return Ok(Ending::Lost),
                _ => thread::sleep(PAUSE),
            }
        }
    }

    /// The step that opens the app as its icon does.
    fn launch(&self, app: &App) -> Result<Step, Error> {
        let package = app.target.package();
        let window = match app.model.and_then(|model| model.apk().launcher()) {
            Some(activity) => format!("{package}/{activity}"),
            None => {
                let words = [
                    "cmd",
                    "package",
                    "resolve-activity",
                    "--brief",
                    "-c",
                    "android.intent.category.LAUNCHER",
                    package,
                ];
                let said = self.device.shell(&words)?;
                let found = said.lines().rfind(|line| line.starts_with(&format!("{package}/")));
                full_window(found.ok_or_else(|| {
                    Error::Usage(format!("{package} has no launcher activity to explore from"))
                })?)
            }
        };
        Ok(Step::new(
            None,
            None,
            Action::LaunchActivity(Intent { component: Some(window), ..Intent::default() }),
        ))
    }

    /// The area of the display in pixels. The last size is the one in force, if it has been overridden.
    fn display(&self) -> Result<f64, Error> {
        let said = self.device.shell(&["wm", "size"])?;
        let sides =
            said.split_whitespace().last().unwrap_or_default().split('x').filter_map(|it| it.parse().ok());
        let sides: Option<[f64; 2]> = sides.collect_array();
        sides
            .map(|[width, height]| width * height)
            .ok_or_else(|| self.device.refused("it does not tell the size of its display"))
    }

    fn is_stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }
}

/// The page objects and scenarios that a map and a static model give together.
pub(crate) struct Learnt {
    outline: Outline,
    /// The page of each screen.
    pages: Vec<usize>,
    links: Links,
    scenarios: Vec<Scenario>,
}

impl Learnt {
    fn new(map: &Map, model: Option<&Model>, destructive_calls: &[String]) -> Self {
        let mut outline = model.map_or_else(|| Outline::new(map.subject.change.package()), Model::outline);
        let (pages, links) = map.correct_outline(&mut outline);
        let name = |screen: ScreenId| outline.pages[pages[screen.0]].screen.clone();
        let scenarios =
            map.scenarios(&name, model.map_or(destructive_calls, |it| &it.parts.destructive_calls));
        Self { outline, pages, links, scenarios }
    }

    /// What an exploration of this build learnt, if `folder` has one. It corrects the model's `plan`. An exploration
    /// that cannot be used adds to the `warnings`.
    pub fn read(
        folder: &Path,
        target: &Target,
        model: &Model,
        plan: &mut Plan,
        warnings: &mut Vec<String>,
    ) -> Result<Option<Self>, Error> {
        let Some(map) = journal::read(folder)? else { return Ok(None) };
        let build = probe::fingerprint(model.apk().path()).ok();
        let unused = |why: &str| format!("the exploration in {} is not used, as {why}", folder.display());
        if !map.subject.fits(&Subject { change: target.clone(), build, probed: None, is_armed: false }) {
            warnings.push(unused("it is of another build"));
            return Ok(None);
        }
        if map.subject.is_armed && !model.parts.destructive_calls.is_empty() {
            warnings
                .push(unused("its steps may wipe data or lock the device; --allow-destructive permits it"));
            return Ok(None);
        }
        let learnt = Self::new(&map, Some(model), &[]);
        map.correct_plan(plan, learnt.scenarios.clone());
        Ok(Some(learnt))
    }

    fn files(&self) -> Vec<(PathBuf, String)> {
        let mut files = self.outline.files();
        files.push((SCENARIOS.into(), scenario::to_json(&self.scenarios)));
        files
    }

    /// Fails if a file of the user's is in the way.
    fn check(&self, folder: &Path) -> Result<(), Error> {
        testgen::check_files(folder, &self.files()).map_err(|error| Error::Usage(error.to_string()))
    }

    pub fn write(&self, folder: &Path) -> Result<(), Error> {
        testgen::write_files(folder, &self.files()).map(drop).map_err(|error| Error::Usage(error.to_string()))
    }
}
