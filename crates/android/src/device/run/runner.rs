//! One device's part in a round: it takes jobs until none is left, and comes back if it is lost.

use std::{
    sync::{Mutex, MutexGuard, PoisonError},
    thread,
    time::{Duration, Instant},
};

use itertools::Itertools;

use super::{
    Event, Hazard, Journal, Outcome, Record, Round, Run, Settings, Strategy,
    evidence::Evidence,
    feed::{Feed, TICK, add_freeze_stacks},
    journal::Entry,
    monkey::{self, Monkey},
    pytest::Pytest,
    queue::{Job, Queue},
    secrets::Secrets,
};
use crate::device::{
    Error,
    adb::Device,
    coverage::{Coverage, MethodId, Target, Tracker, source_name, unmet_claims},
    log::Mark,
};

/// If a device disconnects this many times during one test, the test is taken to be the cause.
const LOSS_LIMIT: u32 = 3;

/// How long a method that a test claims may take to run after the test has ended.
const CLAIM_WAIT: Duration = Duration::from_secs(2);

/// The name under which an error in the teardown of the session's fixtures is recorded.
const TEARDOWN: &str = "teardown of the session";

/// What the devices of a round share.
pub struct Shared<'a> {
    pub run: &'a Run<'a>,
    pub round: Round,
    pub hazard: &'a Hazard,
    pub settings: Settings,
    pub target: Target,
    pub queue: Queue,
    pub journal: Mutex<&'a mut Journal>,
}

pub struct Runner<'a> {
    shared: &'a Shared<'a>,
    device: &'a Device,
    pytest: Option<Pytest>,
    /// The secrets that the latest pytest process reported. They are kept after it ends, to redact the rest of the log.
    secrets: Secrets,
    /// Whether the app's data is still to be cleared.
    must_clear_data: bool,
}

type Verdict = (Outcome, String);

impl<'a> Shared<'a> {
    fn journal(&self) -> MutexGuard<'_, &'a mut Journal> {
        self.journal.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn is_over(&self) -> bool {
        self.run.is_stopped() || self.queue.is_over()
    }
}

impl<'a> Runner<'a> {
    pub fn new(shared: &'a Shared<'a>, device: &'a Device) -> Self {
        let has_begun = shared
            .journal()
            .results()
            .records(shared.round)
            .iter()
            .any(|record| record.serial == device.serial());
        Self {
            shared,
            device,
            pytest: None,
            secrets: Secrets::default(),
            must_clear_data: shared.settings.fresh && !has_begun,
        }
    }

    /// Works until the round is over. An error is one that waiting for the device would not cure.
    pub fn work(mut self) -> Result<(), Error> {
        let Shared { run, queue, .. } = self.shared;
        let mut lost_at: Option<Instant> = None;
        while !self.shared.is_over() {
            let worked = self.connect().and_then(|mut feed| {
                if lost_at.take().is_some() {
                    (run.tell)(Event::Following(self.device));
                }
                self.take_jobs(&mut feed)
            });
            match worked {
                Ok(()) => {}
                // A device that comes back may be unauthorised for a moment.
                Err(Error::Lost { .. } | Error::NoServer(_) | Error::Refused { .. }) if lost_at.is_some() => {
                }
                Err(error @ (Error::Lost { .. } | Error::NoServer(_))) => {
                    (run.tell)(Event::Lost(&error));
                    (lost_at, self.pytest) = (Some(Instant::now()), None);
                }
                Err(error) => {
                    queue.abandon();
                    return Err(error);
                }
            }
            match lost_at {
                Some(time) if time.elapsed() >= run.wait => break,
                Some(_) => thread::sleep(10 * TICK),
                None => {}
            }
        }
        self.finish_session()
    }

    /// Has pytest tear down the session's fixtures. An error there counts as a test that failed.
    fn finish_session(&mut self) -> Result<(), Error> {
        let Shared { run, round, .. } = self.shared;
        let Some(mut pytest) = self.pytest.take().filter(|_| !run.is_stopped()) else { return Ok(()) };
        let Some(why) = pytest.finish(run.timeout) else { return Ok(()) };
        let record = Record {
            round: *round,
            test: TEARDOWN.into(),
            serial: self.device.serial().to_owned(),
            seed: 0,
            outcome: Outcome::Failed,
            message: pytest.secrets().redact(&why),
            seconds: 0.0,
            hits: Vec::new(),
            crashes: Vec::new(),
            claims: Vec::new(),
            aims: Vec::new(),
            evidence: Vec::new(),
        };
        (run.tell)(Event::Finished(&record));
        self.shared.journal().add(Entry::Test(record))
    }

    fn connect(&mut self) -> Result<Feed<'a>, Error> {
        monkey::stop_any(self.device)?;
        self.device.wake()?;
        // Every round starts the app's process anew, so that its start-up code counts for every strategy.
        self.device.stop(self.shared.target.package())?;
        if self.must_clear_data {
            self.device.clear(self.shared.target.package())?;
            self.must_clear_data = false;
        }
        let copy = self.shared.journal().log(self.device.serial(), "logcat");
        Feed::open(self.device, &self.shared.target, Some(&copy))
    }

    fn take_jobs(&mut self, feed: &mut Feed) -> Result<(), Error> {
        let Shared { run, round, queue, .. } = self.shared;
        while !self.shared.is_over() {
            if round.strategy != Strategy::Monkey && !self.pytest.as_ref().is_some_and(Pytest::is_ready) {
                let output = self.shared.journal().log(self.device.serial(), "pytest");
                self.pytest = Some(Pytest::start(run.suite, self.device, &output)?);
            }
            let Some(job) = queue.take() else {
                thread::sleep(5 * TICK);
                continue;
            };
            let evidence = Evidence::new().inspect_err(|_| queue.abandon())?;
            let (mut record, error) = self.perform(&job, feed, &evidence);
            let files =
                evidence.collect(self.device, &self.secrets, error.is_none() && record.outcome.is_failure());
            let next = match job.monkey {
                Some((number, seconds)) => Job::monkey(number, seconds - record.seconds),
                None => {
                    (record.outcome == Outcome::Interrupted).then(|| Job { losses: job.losses + 1, ..job })
                }
            };
            let written = self.store(&mut record, &files).and(feed.save(&self.secrets));
            queue.finish(next);
            (run.tell)(Event::Finished(&record));
            written.and(error.map_or(Ok(()), Err))?;
        }
        Ok(())
    }

    fn store(&self, record: &mut Record, files: &[(&str, Vec<u8>)]) -> Result<(), Error> {
        let mut journal = self.shared.journal();
        let saved = files.iter().map(|(ending, bytes)| journal.save_evidence(&record.test, ending, bytes));
        record.evidence = saved.try_collect()?;
        journal.add(Entry::Test(record.clone()))
    }

    /// The changed methods that a job claims to cover, and those that it may cover. Any other method has no probe, so
    /// nothing can be told of it.
    fn claims(&self, job: &Job) -> [Vec<MethodId>; 2] {
        let changed = |methods: &Vec<String>| {
            methods.iter().filter_map(|it| self.shared.target.find(it)).sorted().dedup().collect()
        };
        let listed = self.pytest.as_ref().and_then(|pytest| pytest.tests.get(&job.name));
        listed.map(|lists| lists.each_ref().map(changed)).unwrap_or_default()
    }

    /// Does a job. What ran before an error still counts.
    fn perform(&mut self, job: &Job, feed: &mut Feed, evidence: &Evidence) -> (Record, Option<Error>) {
        let Shared { round, settings, target, .. } = self.shared;
        let is_left_out =
            round.strategy == Strategy::AetingNoMonkey || *self.shared.hazard == Hazard::Present;
        let events = if is_left_out { 0 } else { settings.events };
        let monkey = Monkey { seed: settings.seed_of(*round, &job.name), events };
        let mut coverage = Coverage::new(target);
        let mut tracker = Tracker::new(&mut coverage);

        let [claims, aims] = self.claims(job);
        let unmet = |coverage: &Coverage| unmet_claims(&claims, &aims, |id| coverage.is_covered(id));

        let start = Instant::now();
        // A claim may be on code that runs once in a process.
        let stopped =
            if claims.is_empty() && aims.is_empty() { Ok(()) } else { self.device.stop(target.package()) };
        let verdict = stopped
            .and_then(|()| self.device.mark(Mark::Begin(&job.name)))
            .and_then(|()| self.drive(job, monkey, evidence, feed, &mut tracker));
        let seconds = start.elapsed().as_secs_f64();
        let verdict = verdict.and_then(|verdict| {
            if job.monkey.is_none() && self.pytest.is_none() {
                monkey::stop_any(self.device)?;
            }
            let ended = Instant::now();
            while verdict.0 == Outcome::Passed
                && !unmet(tracker.coverage()).is_empty()
                && ended.elapsed() < CLAIM_WAIT
            {
                feed.pump(&mut tracker, TICK)?;
            }
            // A test also fails when its device disconnects, so its verdict counts only if the log is still connected.
            self.device
                .mark(Mark::End(&job.name))
                .and_then(|()| feed.catch_up(&mut tracker))
                .map(|()| verdict)
        });
        tracker.finish();
        let verdict =
            verdict.and_then(|verdict| add_freeze_stacks(self.device, &mut coverage).map(|()| verdict));

        let (outcome, message) = match (&verdict, coverage.crashes().first()) {
            (Err(error), _) if job.losses + 1 < LOSS_LIMIT => (Outcome::Interrupted, error.to_string()),
            (Err(_), _) => (Outcome::Failed, format!("a device was lost under this test {LOSS_LIMIT} times")),
            (Ok((outcome, _)), Some(crash)) if *outcome != Outcome::Interrupted => {
                (Outcome::Crashed, crash.headline())
            }
            (Ok((Outcome::Passed, _)), _) if !unmet(&coverage).is_empty() => {
                let names =
                    unmet(&coverage).into_iter().map(|id| source_name(target.descriptor(id))).join(", ");
                (Outcome::Missed, format!("it did not run {names}"))
            }
            (Ok(verdict), _) => verdict.clone(),
        };
        let record = Record {
            round: *round,
            test: job.name.clone(),
            serial: self.device.serial().to_owned(),
            seed: monkey.seed,
            outcome,
            message: self.secrets.redact(&message),
            seconds,
            hits: coverage.hits().collect(),
            crashes: coverage.crashes().iter().map(|crash| self.secrets.redact_crash(crash)).collect(),
            claims,
            aims,
            evidence: Vec::new(),
        };
        (record, verdict.err())
    }

    /// Sets a job going and follows the log until it ends. A pytest that is cut short is not kept.
    fn drive(
        &mut self,
        job: &Job,
        monkey: Monkey,
        evidence: &Evidence,
        feed: &mut Feed,
        tracker: &mut Tracker,
    ) -> Result<Verdict, Error> {
        let Shared { run, target, .. } = self.shared;
        if let Some((_, seconds)) = job.monkey {
            let start = Instant::now();
            let running = monkey.start(self.device, target.package())?;
            let is_out_of_time =
                || (start.elapsed().as_secs_f64() >= seconds).then(|| Ok((Outcome::Passed, String::new())));
            let verdict = self.follow(feed, tracker, || running.verdict().or_else(is_out_of_time))?;
            running.stop(self.device)?;
            return match verdict {
                (Outcome::Failed, why) => Err(self.device.refused(format!("Monkey did not start: {why}"))),
                verdict => Ok(verdict),
            };
        }
        let mut pytest = self.pytest.take().expect("it was started for this job");
        pytest.begin(&job.name, monkey, self.shared.hazard, evidence);
        let start = Instant::now();
        let late =
            || (Outcome::Failed, format!("it took more than {} s (--timeout)", run.timeout.as_secs_f64()));
        let verdict = self.follow(feed, tracker, || {
            pytest.verdict().or_else(|| (start.elapsed() >= run.timeout).then(late)).map(Ok)
        });
        self.secrets = pytest.secrets().clone();
        self.pytest = Some(pytest).filter(Pytest::is_ready);
        verdict
    }

    /// Passes on the log until `verdict` gives one or the run is stopped.
    fn follow(
        &self,
        feed: &mut Feed,
        tracker: &mut Tracker,
        mut verdict: impl FnMut() -> Option<Result<Verdict, Error>>,
    ) -> Result<Verdict, Error> {
        let mut told = 0;
        loop {
            let start = Instant::now();
            while start.elapsed() < TICK && feed.pump(tracker, Duration::ZERO)? {}
            tracker
                .coverage()
                .hits()
                .skip(told)
                .for_each(|(method, _)| (self.shared.run.tell)(Event::Hit(method)));
            told = tracker.coverage().covered();
            if let Some(verdict) = verdict() {
                return verdict;
            }
            if self.shared.run.is_stopped() {
                return Ok((Outcome::Interrupted, "the run was stopped".into()));
            }
        }
    }
}
