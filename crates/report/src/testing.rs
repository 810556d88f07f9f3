//! A script's assertions as test cases.
//!
//! One ordinary test can check a whole folder:
//!
//! ```
//! # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../..")).unwrap();
//! aeting::testing::assert_passes(&aeting::suite::Suite::new(["models/philosophers.csp"])?);
//! # Ok::<(), aeting::suite::Error>(())
//! ```
//!
//! Or, in a test target with `harness = false`, each assertion is a test that `cargo test` lists and filters:
//!
//! ```
//! use std::process::ExitCode;
//!
//! fn main() -> Result<ExitCode, aeting::suite::Error> {
//! # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../..")).unwrap();
//!     aeting::testing::harness(&aeting::suite::Suite::new(["models/philosophers.csp"])?)
//! }
//! ```

use std::cell::RefCell;
use std::sync::Arc;

use crate::check::Session;
use crate::report::{Style, text};
use crate::suite::{Entry, Error, Input, Record, Status, Step, Suite};
use crate::text::inert;

/// One assertion of a suite or of its baseline, or the loading of a script that has an error or is gone.
#[derive(Clone)]
pub struct TestCase {
    subject: Arc<Subject>,
    part: Part,
}

/// What a case tests of its script.
#[derive(Clone, Copy)]
enum Part {
    Loading,
    /// An index into the record's selected assertions.
    Assertion(usize),
    /// An index into the assertions that only the baseline has.
    Removed(usize),
}

/// What the cases of one script share.
struct Subject {
    suite: Arc<Suite>,
    input: Input,
    record: Record,
}

/// Why a test case did not pass, as the command would report it.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Failure(pub String);

struct Loaded {
    subject: Arc<Subject>,
    session: Session,
    entries: Vec<Entry>,
}

thread_local! {
    /// The script that this thread checked last, so that its other assertions reuse its machines.
    static LAST: RefCell<Option<Loaded>> = const { RefCell::new(None) };
}

/// Checks a suite, and panics with the report unless it passes.
#[track_caller]
pub fn assert_passes(suite: &Suite) {
    let mut report = String::new();
    let run = suite.run_with(|record, step| {
        report += &describe(record, step, true);
        true
    });
    if let Err(error) = suite.confirm_overrides().and_then(|()| suite.confirm(&run)) {
        panic!("{error}");
    }
    assert!(run.status() == Status::Passed, "{report}{}", text::summary(&run, Style::default()));
}

/// Runs each assertion as a test, with the arguments and the output of `cargo test`.
#[cfg(feature = "harness")]
pub fn harness(suite: &Suite) -> Result<std::process::ExitCode, Error> {
    use libtest_mimic::{Arguments, Trial};

    let trials = cases(suite)?.into_iter().map(|case| Trial::test(case.name(), move || Ok(case.run()?)));
    Ok(libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code())
}

/// Loads the scripts of a suite, and gives a case for each selected assertion.
pub fn cases(suite: &Suite) -> Result<Vec<TestCase>, Error> {
    suite.confirm_overrides()?;
    let suite = Arc::new(Suite { load_only: true, fail_fast: false, ..suite.clone() });
    let mut cases = Vec::new();
    let run = suite.run();
    suite.confirm(&run)?;
    for record in run.records {
        let input = suite.inputs.iter().find(|input| !record.is_gone && input.path() == record.path);
        let input = input.cloned().unwrap_or_else(|| Input::Named(record.path.clone()));
        let parts = (record.loading_counts().then_some(Part::Loading).into_iter())
            .chain((0..record.selected.len()).map(Part::Assertion))
            .chain((0..record.removed.len()).map(Part::Removed));
        let subject = Arc::new(Subject { suite: Arc::clone(&suite), input, record });
        cases.extend(parts.map(|part| TestCase { subject: Arc::clone(&subject), part }));
    }
    Ok(cases)
}

impl TestCase {
    /// The script's path and the assertion.
    pub fn name(&self) -> String {
        let record = &self.subject.record;
        let part = match self.part {
            Part::Loading => "the script loads",
            Part::Assertion(at) => &record.selected[at].name,
            Part::Removed(at) => &record.removed[at],
        };
        inert(&format!("{}: {part}", record.name()))
    }

    /// Checks it. It passes if the assertion holds, or has the verdict that the suite's baseline expects.
    pub fn run(&self) -> Result<(), Failure> {
        let Subject { suite, input, record } = &*self.subject;
        let judge = |standing, step| match standing {
            Status::Passed => Ok(()),
            _ => Err(Failure(describe(record, step, false).trim_end().to_owned())),
        };
        let at = match self.part {
            Part::Loading => return judge(record.load_standing(), Step::Loaded),
            Part::Removed(at) => {
                return Err(Failure(format!("{}: {}", inert(&record.removed[at]), text::REMOVED)));
            }
            Part::Assertion(at) => at,
        };
        let mut loaded = match LAST.take() {
            Some(last) if Arc::ptr_eq(&last.subject, &self.subject) => last,
            _ => {
                let script =
                    suite.load(input, &record.overrides).0.map_err(|refusal| Failure(refusal.to_string()))?;
                let entries = suite.selection.entries(&script);
                Loaded { subject: Arc::clone(&self.subject), session: Session::new(script), entries }
            }
        };
        let entry = loaded.entries.get(at).filter(|entry| entry.name == record.selected[at].name);
        let entry =
            entry.ok_or_else(|| Failure("the script has changed since its tests were listed".to_owned()))?;
        let checked = loaded.session.check_and_make_room(&entry.assertion, &suite.settings);
        let case = suite.case(record, entry.clone(), checked);
        LAST.set(Some(loaded));
        judge(case.standing(), Step::Checked(&case))
    }
}

fn describe(record: &Record, step: Step<'_>, named: bool) -> String {
    text::step(record, step, named, Style::default()) + &text::errors(record, step, Style::default())
}
