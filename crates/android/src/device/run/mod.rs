//! Tests on devices, with the log followed and each result written as it comes.
//!
//! A command plans rounds, each a strategy once through. Rounds follow one another, and within a round the
//! devices share the tests. All that a run knows is in its [`Journal`], so resuming is only a matter of doing
//! what the journal lacks.

mod feed;
mod journal;
mod monkey;
mod plan;
mod pytest;
mod queue;
mod results;
mod station;
mod watch;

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

use self::{
    journal::Entry,
    plan::Plan,
    pytest::Pytest,
    queue::Queue,
    results::Work,
    station::{Shared, Station},
};
pub use self::{
    journal::{JOURNAL, Journal},
    plan::{Record, Round, Settings, Strategy},
    pytest::Suite,
    results::Results,
    watch::Watch,
};
use super::{
    Error,
    adb::Device,
    coverage::{Crash, MethodId, Outcome},
};

/// What happens while a device is followed.
#[derive(Clone, Copy, Debug)]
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
    /// The app crashed or froze while a person used it.
    Crash(&'a Crash),
    /// A test ended, and is in the journal.
    Finished(&'a Record),
    /// A device was lost, and is being waited for.
    Lost(&'a Error),
    /// This device's log is being followed, from now or once more.
    Following(&'a Device),
}

/// Which rounds to run.
#[derive(Clone, Debug)]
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

/// A suite, and how to run it.
pub struct Run<'a> {
    /// The tests.
    pub suite: &'a Suite,
    /// The APK to install first.
    pub apk: Option<&'a Path>,
    /// Whether an installed app that is in the way may be uninstalled, with its data.
    pub may_uninstall: bool,
    /// How long one test may take.
    pub timeout: Duration,
    /// How long a lost device is waited for.
    pub patience: Duration,
    /// Ends the run once it is set.
    pub stop: &'a AtomicBool,
    /// Hears what happens, on any thread.
    pub tell: &'a (dyn Fn(Event) + Sync),
}

impl Run<'_> {
    /// Carries out `order` on `devices`. It returns early, with no error, when it is stopped or every device is
    /// lost: the journal's results tell which rounds are complete.
    pub fn execute(&self, order: Order, devices: &[Device], journal: &mut Journal) -> Result<(), Error> {
        let first = devices.first().ok_or_else(|| Error::Usage("no device is attached".into()))?;
        let plan = self.plan(order, first, journal)?;
        let devices = self.prepare(devices, journal.results().target().package())?;
        if let Some(plan) = plan {
            journal.add(Entry::Plan(plan))?;
        }
        for round in journal.results().latest().to_vec() {
            if !journal.results().is_complete(round) && !self.is_stopped() {
                self.play(round, &devices, journal)?;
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
            match Pytest::start(self.suite, device, &journal.log(device.serial(), "pytest"))?.tests.clone() {
                tests if tests.is_empty() => {
                    Err(Error::Usage(format!("pytest finds no test in {}", self.suite.path.display())))
                }
                tests => Ok(tests),
            }
        };
        let Order::New { strategies, repeat, settings } = order else {
            let plan = journal
                .results()
                .plans
                .last()
                .ok_or_else(|| Error::Usage("there is no run to resume".into()))?;
            let tests: rustc_hash::FxHashSet<_> = collect(&plan.rounds)?.into_iter().collect();
            return match plan.tests.iter().find(|&test| !tests.contains(test)) {
                Some(gone) => Err(Error::Usage(format!(
                    "the run had the test {gone}, which pytest no longer finds: resume with the same tests, from the same folder"
                ))),
                None => Ok(None),
            };
        };
        let rounds = journal.results().next_rounds(&strategies, repeat, &settings);
        Ok(Some(Plan { tests: collect(&rounds)?, rounds, settings }))
    }

    /// The devices that have the app, after installing it. It is an error if none does.
    fn prepare<'d>(&self, devices: &'d [Device], package: &str) -> Result<Vec<&'d Device>, Error> {
        let prepare = |device: &'d Device| {
            if let Some(apk) = self.apk {
                (self.tell)(Event::Installing(device));
                device.install(apk, package, self.may_uninstall)?;
            }
            device.require(package).map(|()| device)
        };
        let (ready, mut errors): (Vec<_>, Vec<_>) = at_once(devices, prepare).into_iter().partition_result();
        let last = errors.pop_if(|_| ready.is_empty());
        errors.iter().for_each(|error| (self.tell)(Event::LeftOut(error)));
        last.map_or(Ok(ready), Err)
    }

    fn play(&self, round: Round, devices: &[&Device], journal: &mut Journal) -> Result<(), Error> {
        let results = journal.results();
        let Some((plan, work)) = results.plan_of(round).zip(results.work(round)) else { return Ok(()) };
        let tests = if let Work::Tests(tests) = &work { Some(tests.len()) } else { None };
        (self.tell)(Event::Began { round, tests, records: results.records(round) });
        let (settings, target) = (plan.settings.clone(), results.target().clone());
        let shared = Shared {
            run: self,
            round,
            settings,
            target,
            queue: Queue::new(work),
            journal: Mutex::new(journal),
        };
        at_once(devices, |device| Station::new(&shared, device).work()).into_iter().collect()
    }

    fn is_stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }
}

/// Works on every item, each on a thread of its own: the work is waiting, not computing.
fn at_once<'a, T: Sync, R: Send>(items: &'a [T], work: impl Fn(&'a T) -> R + Sync) -> Vec<R> {
    thread::scope(|scope| {
        let threads = items.iter().map(|item| scope.spawn(|| work(item))).collect_vec();
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    })
}
