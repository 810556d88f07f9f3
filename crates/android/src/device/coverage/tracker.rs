//! Turns the entries of one log into coverage: it keeps the clock, the current test and its steps.

use std::collections::VecDeque;

use super::{Coverage, Crash, crash::Report};
use crate::device::log::{Header, Listener, Mark};

/// The most steps that are kept as the way to a crash.
const STEP_LIMIT: usize = 1000;

/// The most processes of the app that are remembered.
const PROCESS_LIMIT: usize = 16;

const DAY: f64 = 86_400.0;

pub struct Tracker<'c, 'a> {
    coverage: &'c mut Coverage<'a>,
    /// The latest time, as the log gave it.
    clock: Option<f64>,
    /// The current test's place in the coverage.
    test: Option<usize>,
    steps: VecDeque<String>,
    /// The crash report whose lines are coming in.
    report: Option<Report>,
    hits: u64,
    /// The latest processes that logged a probe, which are the app's whatever they are called.
    probed: VecDeque<u32>,
    /// The token of the latest sync mark.
    synced: String,
}

impl<'c, 'a> Tracker<'c, 'a> {
    pub fn new(coverage: &'c mut Coverage<'a>) -> Self {
        let (steps, probed, synced) = Default::default();
        Self { coverage, clock: None, test: None, steps, report: None, hits: 0, probed, synced }
    }

    pub fn coverage(&self) -> &Coverage<'a> {
        self.coverage
    }

    pub fn has_seen(&self, token: &str) -> bool {
        self.synced == token
    }

    /// Ends the log, and returns how many probe lines it had.
    pub fn finish(mut self) -> u64 {
        self.close_report();
        self.hits
    }

    /// Moves the clock on, and returns the seconds that the coverage spans.
    fn advance(&mut self, time: f64) -> f64 {
        let passed = time - self.clock.unwrap_or(time);
        // Entries of different processes may be slightly out of order. A large step back in time means a new year, the
        // day after a leap day, or midnight in a format with no date.
        if !(-60.0..0.0).contains(&passed) {
            let is_new_day = passed < -DAY / 2.0;
            self.coverage.seconds += if is_new_day { passed.rem_euclid(DAY) } else { passed.max(0.0) };
            self.clock = Some(time);
        }
        self.coverage.seconds
    }

    fn take_mark(&mut self, mark: Mark, time: Option<f64>) {
        let seconds = time.map(|time| self.advance(time));
        match mark {
            Mark::Hit(descriptor) => {
                self.hits += 1;
                let Some(method) = self.coverage.target.find(descriptor) else {
                    self.coverage.foreign_hits += 1;
                    return;
                };
                self.coverage.first_hits.entry(method).or_insert(seconds);
                if let Some(test) = self.test {
                    self.coverage.tests[test].methods.insert(method);
                }
            }
            Mark::Begin(name) => {
                let test = self.coverage.tests.entry(name.to_owned());
                self.test = Some(test.index());
                test.or_default();
                self.steps.clear();
            }
            Mark::Step(step) => {
                if self.steps.len() == STEP_LIMIT {
                    self.steps.pop_front();
                }
                self.steps.push_back(step.to_owned());
            }
            Mark::End(_) => {
                self.test = None;
                self.steps.clear();
            }
            Mark::Sync(token) => token.clone_into(&mut self.synced),
        }
    }

    /// Takes the crash report being read to be whole.
    pub fn close_report(&mut self) {
        let Some(report) = self.report.take() else { return };
        let has_probes = report.writer().is_some_and(|pid| self.probed.contains(&pid));
        let (process, crash) = report.close();
        if has_probes || self.coverage.target.owns(&process) {
            self.coverage.add_crash(crash);
        }
    }
}

impl Listener for Tracker<'_, '_> {
    fn hear(&mut self, header: Header, message: &str) {
        if let Some(mark) = Mark::parse(message) {
            if let (Mark::Hit(_), Some(pid)) = (&mark, header.pid)
                && !self.probed.contains(&pid)
            {
                self.probed.truncate(PROCESS_LIMIT - 1);
                self.probed.push_front(pid);
            }
            self.take_mark(mark, header.time);
        } else if let Some(kind) = Report::opened_by(message) {
            self.close_report();
            let test =
                self.test.and_then(|test| self.coverage.tests.get_index(test)).map(|(name, _)| name.clone());
            let crash = Crash::new(kind, test, self.steps.iter().cloned().collect());
            self.report = Some(Report::new(crash, header, message));
        } else if self.report.as_mut().is_some_and(|report| !report.take(header, message)) {
            self.close_report();
        }
    }

    fn is_attentive(&self) -> bool {
        self.report.is_some()
    }
}
