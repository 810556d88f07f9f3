//! Tests on devices, with the log followed and each result written as it comes.
//!
//! A command plans rounds, each a strategy once through. Rounds follow one another, and within a round the
//! devices share the tests. All that a run knows is in its [`Journal`], so resuming is only a matter of doing
//! what the journal lacks.

mod evidence;
mod feed;
mod journal;
mod monkey;
mod plan;
mod pytest;
mod queue;
mod restore;
mod results;
mod runner;
mod secrets;
mod watch;
mod worker;

use std::{
    path::Path,
    sync::{
        Mutex,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::Duration,
};

use itertools::Itertools;

pub(super) use self::{
    feed::{Feed, add_freeze_stacks},
    journal::whole_lines,
    secrets::{MASK, Secrets},
    worker::{PYTHON, Worker},
};
use self::{
    journal::Entry,
    plan::Plan,
    pytest::Pytest,
    queue::Queue,
    results::Work,
    runner::{Runner, Shared},
};
pub use self::{
    journal::{JOURNAL, Journal},
    plan::{Record, Round, Settings, Strategy},
    pytest::Tests,
    results::Results,
    watch::Watch,
};
use super::{
    Error,
    adb::Device,
    coverage::{Crash, MethodId, Outcome, Session},
    probe,
};
use crate::android::Apk;

/// What happens while a device is followed.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// The app is being installed on this device.
    Installing(&'a Device),
    /// This device takes no part, for this reason.
    LeftOut(&'a Error),
    /// A round begins or resumes.
    Began {
        /// The round.
        round: Round,
        /// The tests that it has left, unless it is Monkey's.
        tests: Option<usize>,
        /// The tests that it had run before.
        records: &'a [Record],
    },
    /// A changed method ran, perhaps not for the first time.
    Hit(MethodId),
    /// The app crashed or froze while a person or an exploration used it.
    Crash(&'a Crash),
    /// Exploration has found a new screen.
    Screen {
        /// Its activity.
        window: &'a str,
        /// Its selected tab, or else its first text.
        title: &'a str,
    },
    /// A test ended, and is in the journal.
    Finished(&'a Record),
    /// A device was lost, and is being waited for.
    Lost(&'a Error),
    /// This device's log is being followed, from now or once more.
    Following(&'a Device),
    /// Tests run without their Monkey, as the app has these destructive calls and nothing has disarmed them.
    MonkeyLeftOut(&'a [String]),
    /// These settings of this device had been changed, by this run or by one that was killed, and were put back.
    Restored(&'a Device, &'a [&'a str]),
    /// A device's settings could not be put back, for this reason. The next run on it does that.
    NotRestored(&'a Error),
}

/// Which rounds to run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Order {
    /// New ones, numbered after those in the journal.
    New {
        /// The strategies.
        strategies: Vec<Strategy>,
        /// How many rounds of each.
        repeat: u32,
        /// How to run them.
        settings: Settings,
    },
    /// What is left of the latest command's.
    Resume,
}

/// Whether Monkey could set off a call that erases data or locks the device.
#[derive(PartialEq)]
enum Hazard {
    /// The APK that is installed has no such call.
    Absent,
    /// The app has such calls.
    Present,
    /// There is no APK to look in.
    Unknown,
    /// The user allows such calls.
    Allowed,
}

/// Tests, and how to run them on devices.
#[non_exhaustive]
pub struct Run<'a> {
    /// The tests.
    pub suite: &'a Tests,
    /// The APK to install first.
    pub apk: Option<&'a Path>,
    /// The build that `apk` is a probed copy of, if the copy is made anew for each command.
    pub build: Option<&'a Path>,
    /// The app's destructive calls, as far as they are known when there is no `apk` to look in.
    pub destructive_calls: &'a [String],
    /// Whether Monkey runs even in an app that has [destructive calls](Apk::destructive_calls).
    pub allow_destructive: bool,
    /// Whether an installed app that is in the way may be uninstalled, with its data.
    pub may_uninstall: bool,
    /// How long one test may take.
    pub timeout: Duration,
    /// How long a lost device is waited for.
    pub wait: Duration,
    /// Ends the run once it is set.
    pub stop: &'a AtomicBool,
    /// Is called with each event, from any thread.
    pub tell: &'a (dyn Fn(Event) + Sync),
}

impl<'a> Run<'a> {
    /// A run that installs nothing and reports no events, with the command's time limits.
    pub fn new(suite: &'a Tests, stop: &'a AtomicBool) -> Self {
        Self {
            suite,
            apk: None,
            build: None,
            destructive_calls: &[],
            allow_destructive: false,
            may_uninstall: false,
            timeout: Duration::from_secs(900),
            wait: Duration::from_secs(120),
            stop,
            tell: &|_| {},
        }
    }

    /// Carries out `order` on `devices`, and then puts their settings back. It returns early, with no error, when it
    /// is stopped or every device is lost: the journal's results tell which rounds are complete.
    pub fn execute(&self, order: Order, devices: &[Device], journal: &mut Journal) -> Result<(), Error> {
        let first = devices.first().ok_or_else(|| Error::Usage("no device is attached".into()))?;
        let plan = self.plan(order, first, journal)?;
        let hazard = self.hazard(plan.as_ref().map_or(journal.results().latest(), |plan| &plan.rounds))?;
        let (devices, sessions): (Vec<_>, Vec<_>) =
            self.prepare(devices, journal.results().target().package())?.into_iter().unzip();
        let mut entries = plan.map(Entry::Plan).into_iter().chain(sessions.into_iter().map(Entry::Session));
        let planned = entries.try_for_each(|entry| journal.add(entry));
        let played = planned.and_then(|()| self.play_all(&devices, &hazard, journal));
        at_once(&devices, |device| put_back(device, self.tell));
        played
    }

    /// What Monkey could set off. It is an error if that rules out one of `rounds`.
    fn hazard(&self, rounds: &[Round]) -> Result<Hazard, Error> {
        let calls = match self.apk {
            _ if self.allow_destructive => return Ok(Hazard::Allowed),
            Some(apk) => Apk::open(apk)?.destructive_calls(),
            None if self.destructive_calls.is_empty() => self.suite.destructive_calls()?,
            None => self.destructive_calls.to_vec(),
        };
        if calls.is_empty() {
            return Ok(if self.apk.is_some() { Hazard::Absent } else { Hazard::Unknown });
        }
        let has = |strategy| rounds.iter().any(|round| round.strategy == strategy);
        if has(Strategy::Monkey) {
            return Err(destructive("Monkey", &calls));
        }
        if has(Strategy::Aeting) {
            (self.tell)(Event::MonkeyLeftOut(&calls));
        }
        Ok(Hazard::Present)
    }

    fn play_all(&self, devices: &[&Device], hazard: &Hazard, journal: &mut Journal) -> Result<(), Error> {
        for round in journal.results().latest().to_vec() {
            if !journal.results().is_complete(round) && !self.is_stopped() {
                self.play(round, devices, hazard, journal)?;
                journal.save_table()?;
            }
            if !journal.results().is_complete(round) {
                break;
            }
        }
        Ok(())
    }

    /// The plan to add, if any. The tests are collected now, so that a broken suite shows before any install.
    fn plan(&self, order: Order, device: &Device, journal: &Journal) -> Result<Option<Plan>, Error> {
        let collect = |rounds: &[Round]| -> Result<Vec<String>, Error> {
            if rounds.iter().all(|round| round.strategy == Strategy::Monkey) {
                return Ok(Vec::new());
            }
            match Pytest::start(self.suite, device, &journal.log(device.serial(), "pytest"))?
                .tests
                .keys()
                .cloned()
                .collect_vec()
            {
                tests if tests.is_empty() => {
                    Err(Error::Usage(format!("pytest finds no test in {}", self.suite.path.display())))
                }
                tests => Ok(tests),
            }
        };
        let builds: Vec<_> = self.apk.into_iter().chain(self.build).map(probe::fingerprint).try_collect()?;
        let Order::New { strategies, repeat, settings } = order else {
            let plan = journal
                .results()
                .plans
                .last()
                .ok_or_else(|| Error::Usage("there is no run to resume".into()))?;
            if !plan.builds.is_empty()
                && !builds.is_empty()
                && !builds.iter().any(|it| plan.builds.contains(it))
            {
                return Err(Error::Usage(
                    "the run began on another build: resume with that one, or leave out --resume to test this one".into(),
                ));
            }
            let tests: rustc_hash::FxHashSet<_> = collect(&plan.rounds)?.into_iter().collect();
            return match plan.tests.iter().find(|&test| !tests.contains(test)) {
                Some(gone) => Err(Error::Usage(format!(
                    "the run had the test {gone}, which pytest no longer finds: resume with the same tests, from the same folder"
                ))),
                None => Ok(None),
            };
        };
        let rounds = journal.results().next_rounds(&strategies, repeat, &settings);
        Ok(Some(Plan { tests: collect(&rounds)?, rounds, settings, builds }))
    }

    /// The devices that have the app, after installing it. It is an error if none does.
    fn prepare<'d>(&self, devices: &'d [Device], package: &str) -> Result<Vec<(&'d Device, Session)>, Error> {
        let prepare =
            |device| Ok((device, prepare(device, self.apk, package, self.may_uninstall, self.tell)?));
        let (ready, mut errors): (Vec<_>, Vec<_>) = at_once(devices, prepare).into_iter().partition_result();
        let last = errors.pop_if(|_| ready.is_empty());
        errors.iter().for_each(|error| (self.tell)(Event::LeftOut(error)));
        last.map_or(Ok(ready), Err)
    }

    fn play(
        &self,
        round: Round,
        devices: &[&Device],
        hazard: &Hazard,
        journal: &mut Journal,
    ) -> Result<(), Error> {
        let results = journal.results();
        let Some((plan, work)) = results.plan_of(round).zip(results.work(round)) else { return Ok(()) };
        let tests = if let Work::Tests(tests) = &work { Some(tests.len()) } else { None };
        (self.tell)(Event::Began { round, tests, records: results.records(round) });
        let (settings, target) = (plan.settings.clone(), results.target().clone());
        let shared = Shared {
            run: self,
            round,
            hazard,
            settings,
            target,
            queue: Queue::new(work),
            journal: Mutex::new(journal),
        };
        at_once(devices, |device| Runner::new(&shared, device).work()).into_iter().collect()
    }

    fn is_stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }
}

/// Wakes a device, installs any `apk` and notes the device's settings.
pub(super) fn prepare(
    device: &Device,
    apk: Option<&Path>,
    package: &str,
    may_uninstall: bool,
    tell: &dyn Fn(Event),
) -> Result<Session, Error> {
    device.wake()?;
    if let Some(apk) = apk {
        tell(Event::Installing(device));
        device.install(apk, package, may_uninstall)?;
    }
    device.require(package)?;
    let session = Session::begin(device, package)?;
    tell_restored(device, &restore::save(device)?, tell);
    Ok(session)
}

/// Puts back the settings that [`prepare`] noted.
pub(super) fn put_back(device: &Device, tell: &dyn Fn(Event)) {
    match restore::restore(device) {
        Ok(keys) => tell_restored(device, &keys, tell),
        Err(error) => tell(Event::NotRestored(&error)),
    }
}

fn tell_restored(device: &Device, keys: &[&str], tell: &dyn Fn(Event)) {
    if !keys.is_empty() {
        tell(Event::Restored(device, keys));
    }
}

/// The refusal to let something that taps any widget loose in an app that has these destructive calls.
pub(super) fn destructive(who: &str, calls: &[String]) -> Error {
    Error::Usage(format!(
        "{who} could set off {}: give --old and --new, so that a disarmed build is installed, or --allow-destructive",
        calls.join(", ")
    ))
}

/// Works on every item, each on a thread of its own: the threads mostly wait for devices.
fn at_once<'a, T: Sync, R: Send>(items: &'a [T], work: impl Fn(&'a T) -> R + Sync) -> Vec<R> {
    thread::scope(|scope| {
        let threads = items.iter().map(|item| scope.spawn(|| work(item))).collect_vec();
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    })
}
