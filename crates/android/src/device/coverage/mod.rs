//! Which methods of a change ran, when, and under which test: from logs and from method traces.

mod crash;
mod markdown;
mod outcome;
mod page;
mod screens;
mod session;
mod summary;
mod target;
mod trace;
mod tracker;

use std::{
    collections::BTreeSet,
    io::{self, BufRead, BufReader, Read},
    path::Path,
};

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxHashMap;

pub use crash::{Crash, CrashKind};
pub(super) use markdown::source_name;
pub use outcome::Outcome;
pub use screens::ScreenMap;
pub use session::Session;
pub use target::{MethodId, Target};
pub(super) use tracker::Tracker;

use super::{Error, error::invalid, log::Decoder, run::Record};

/// The most distinct crashes that are kept.
const CRASH_LIMIT: usize = 200;

/// What is known so far of how a change was exercised. It prints as a text report.
#[derive(Clone, Debug)]
pub struct Coverage<'a> {
    target: &'a Target,
    /// Each covered method in the order met, with the seconds until it first ran, where the source has times.
    first_hits: IndexMap<MethodId, Option<f64>, rustc_hash::FxBuildHasher>,
    /// The total duration of the logs and traces.
    seconds: f64,
    tests: IndexMap<String, Test>,
    crashes: Vec<Crash>,
    /// Probe lines that name a method outside the target.
    foreign_hits: u64,
    /// Reasons to doubt that the picture is complete.
    notes: BTreeSet<String>,
    /// The devices, unless the sources are files.
    sessions: Vec<Session>,
}

/// What one test did.
#[derive(Clone, Debug, Default)]
struct Test {
    methods: BTreeSet<MethodId>,
    /// How it ended, and why. A log alone does not tell.
    verdict: Option<(Outcome, String)>,
    /// The methods that it says it covers.
    claims: Vec<MethodId>,
    /// Those that it says it may cover.
    aims: Vec<MethodId>,
    /// The files in the results that show the screen on which it failed.
    evidence: Vec<String>,
}

impl Test {
    fn unmet_claims(&self) -> impl Iterator<Item = MethodId> {
        unmet_claims(&self.claims, &self.aims, |method| self.methods.contains(&method)).into_iter()
    }
}

/// The methods that a test should have run and did not. It must run all of its `claims` or, if it has none, any of its
/// `aims`.
pub(super) fn unmet_claims(
    claims: &[MethodId],
    aims: &[MethodId],
    ran: impl Fn(MethodId) -> bool,
) -> Vec<MethodId> {
    let due = if claims.is_empty() && !aims.iter().any(|&method| ran(method)) { aims } else { claims };
    due.iter().copied().filter(|&method| !ran(method)).collect()
}

impl<'a> Coverage<'a> {
    /// Nothing covered yet.
    pub fn new(target: &'a Target) -> Self {
        Self {
            target,
            first_hits: IndexMap::default(),
            seconds: 0.0,
            tests: IndexMap::new(),
            crashes: Vec::new(),
            foreign_hits: 0,
            notes: BTreeSet::new(),
            sessions: Vec::new(),
        }
    }

    /// Adds a saved logcat or an ART method trace, whichever the file is. `-` is standard input.
    pub fn read(&mut self, path: &Path) -> Result<(), Error> {
        let mut read = || {
            let source: Box<dyn Read> = if path == Path::new("-") {
                Box::new(io::stdin())
            } else {
                Box::new(crate::files::open(path)?)
            };
            let mut source = BufReader::new(source);
            match source.fill_buf()? {
                start if trace::is_trace(start) => {
                    let name = path.file_name().unwrap_or_default().to_string_lossy();
                    trace::read(source, &name, self)
                }
                [0x1f, 0x8b, ..] | [b'P', b'K', 3, 4, ..] => {
                    Err(invalid("it is compressed: unpack it first"))
                }
                _ => self.read_log(source),
            }
        };
        read().map_err(Error::at(path))
    }

    /// Adds a logcat in any of its text formats, in memory that does not grow with its length.
    pub fn read_log(&mut self, source: impl Read) -> io::Result<()> {
        let mut builder = encoding_rs_io::DecodeReaderBytesBuilder::new();
        let mut source = builder.utf8_passthru(true).strip_bom(true).build(source);
        let (mut decoder, mut tracker) = (Decoder::default(), Tracker::new(self));
        let mut buffer = vec![0; 1 << 17];
        while let length @ 1.. = source.read(&mut buffer)? {
            decoder.feed(&buffer[..length], &mut tracker);
        }
        decoder.finish(&mut tracker);
        let hits = tracker.finish();
        if decoder.is_foreign() {
            return Err(invalid("it is neither a logcat in text form nor an ART method trace"));
        }
        if hits == 0 {
            self.notes.insert("A log has no probe line. Was the instrumented APK the one installed?".into());
        }
        Ok(())
    }

    /// The methods to be covered.
    pub fn target(&self) -> &'a Target {
        self.target
    }

    /// How many changed methods ran.
    pub fn covered(&self) -> usize {
        self.first_hits.len()
    }

    /// The share of the changed methods that ran. An empty change is fully covered.
    pub fn percent(&self) -> f64 {
        match self.target.len() {
            0 => 100.0,
            total => 100.0 * self.covered() as f64 / total as f64,
        }
    }

    /// The app's distinct crashes and freezes.
    pub fn crashes(&self) -> &[Crash] {
        &self.crashes
    }

    /// Whether a test failed or the app crashed.
    pub fn has_failures(&self) -> bool {
        let mut verdicts = self.tests.values().filter_map(|test| test.verdict.as_ref());
        !self.crashes.is_empty() || verdicts.any(|(outcome, _)| outcome.is_failure())
    }

    /// The covered methods in the order met, each with the seconds until it first ran.
    pub fn hits(&self) -> impl Iterator<Item = (MethodId, Option<f64>)> {
        self.first_hits.iter().map(|(&method, &seconds)| (method, seconds))
    }

    /// Adds what a test did in `seconds`, after all that came before. Its hits are timed from its own start.
    pub(super) fn add_test(
        &mut self,
        name: &str,
        verdict: Option<(Outcome, String)>,
        hits: &[(MethodId, Option<f64>)],
        seconds: f64,
    ) {
        let test = self.tests.entry(name.to_owned()).or_default();
        test.verdict = verdict;
        for &(method, offset) in hits {
            test.methods.insert(method);
            self.first_hits.entry(method).or_insert(offset.map(|offset| self.seconds + offset.min(seconds)));
        }
        self.seconds += seconds;
    }

    /// Adds a test of a run, after all that came before.
    pub(super) fn add_record(&mut self, name: &str, record: &Record) {
        self.add_test(name, Some((record.outcome, record.message.clone())), &record.hits, record.seconds);
        let test = &mut self.tests[name];
        (test.claims, test.aims, test.evidence) =
            (record.claims.clone(), record.aims.clone(), record.evidence.clone());
        record.crashes.iter().for_each(|crash| self.add_crash(crash.clone()));
    }

    pub(super) fn add_session(&mut self, session: Session) {
        if !self.sessions.contains(&session) {
            self.sessions.push(session);
        }
    }

    /// The devices that the figures come from. A saved log or trace names none.
    pub fn sessions(&self) -> &[Session] {
        &self.sessions
    }

    /// What was tested and where, as pairs of a name and a value.
    fn origin(&self) -> Vec<(&'static str, String)> {
        let build = self.target.facts().build.iter().map(|build| ("Build", build.clone()));
        build.chain(self.sessions.iter().map(|session| ("Device", session.to_string()))).collect()
    }

    /// Why each method that did not run did not, where that is known.
    fn reasons(&self) -> FxHashMap<MethodId, String> {
        let claims = self
            .tests
            .iter()
            .flat_map(|(name, test)| test.claims.iter().chain(&test.aims).map(move |&id| (id, (name, test))));
        let claimants = claims.into_group_map();
        let of_test = |&(name, test): &(&String, &Test)| match test.verdict.as_ref()? {
            (Outcome::Passed | Outcome::Missed, _) => {
                Some(format!("{} took its steps, and they did not run it", brief(name)))
            }
            (outcome, message) => {
                Some(format!("{}: {outcome}: {}", brief(name), message.lines().next().unwrap_or_default()))
            }
        };
        let reason = |(id, method): (MethodId, &str)| {
            let tried = claimants.get(&id).map(|tests| tests.iter().filter_map(of_test).join("; "));
            let unclaimed = || (!claimants.is_empty()).then(|| "no test aims at it".into());
            Some((
                id,
                tried.or_else(|| self.target.facts().unreached.get(method).cloned()).or_else(unclaimed)?,
            ))
        };
        self.target.methods().filter(|&(id, _)| !self.is_covered(id)).filter_map(reason).collect()
    }

    /// Adds a crash, or counts it with an earlier one like it, keeping the shorter way there.
    pub(super) fn add_crash(&mut self, crash: Crash) {
        let has_room = self.crashes.len() < CRASH_LIMIT;
        match self.crashes.iter_mut().find(|known| known.is_like(&crash)) {
            Some(known) => known.absorb(crash),
            None if has_room => self.crashes.push(crash),
            None => self.note(format!("Only the first {CRASH_LIMIT} distinct crashes are listed.")),
        }
    }

    /// Records a reason to doubt that the picture is complete.
    pub(super) fn note(&mut self, note: impl Into<String>) {
        self.notes.insert(note.into());
    }

    pub(super) fn crashes_mut(&mut self) -> &mut [Crash] {
        &mut self.crashes
    }

    pub(super) fn is_covered(&self, method: MethodId) -> bool {
        self.first_hits.contains_key(&method)
    }

    /// Reasons to doubt that the picture is complete.
    pub fn notes(&self) -> impl Iterator<Item = String> {
        let foreign = (self.foreign_hits > 0).then(|| {
            let count = self.foreign_hits;
            format!(
                "Probe lines that name a method outside this change: {count}. Is the log of another build?"
            )
        });
        self.notes.iter().cloned().chain(foreign)
    }

    /// For each method of the target, the tests under which it ran.
    fn tests_by_method(&self) -> Vec<Vec<&str>> {
        let mut tests = vec![Vec::new(); self.target.len()];
        for (name, test) in &self.tests {
            test.methods.iter().for_each(|method| tests[method.index()].push(name.as_str()));
        }
        tests
    }
}

/// A generated test by its file alone, since its class and method tell nothing more.
pub(super) fn brief(test: &str) -> &str {
    match test.split_once("::") {
        Some((file, rest)) if rest.contains("::test_missions") => file.rsplit('/').next().unwrap_or(file),
        _ => test,
    }
}
