//! Scenarios and page objects, made into pytest files.
//!
//! Each test has two missions: to perform its scenario's last step, and to run Monkey from that step's screen.
//!
//! ```
//! # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../..")).unwrap();
//! use aeting::{pages::Suite, scenario, testgen};
//!
//! let suite = Suite::load("examples/shop/decorated".as_ref(), None)?;
//! let scenarios = scenario::read("examples/shop/scenarios".as_ref())?;
//! let out = tempfile::tempdir()?;
//! let summary = testgen::generate(&suite, &scenarios, &testgen::Options::default(), out.path())?;
//! assert_eq!(summary.scenarios.len(), scenarios.len());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod files;
mod plan;
mod script;
mod statement;
mod summary;
mod support;

use std::{
    path::{Path, PathBuf},
    sync::{Arc, atomic::AtomicBool},
};

use indexmap::IndexMap;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub(crate) use files::check_files;
pub use files::{Written, write_files};
pub use summary::{Outcome, ScenarioSummary, Summary, Way};
pub(crate) use support::DESTRUCTIVE_CALLS;

use crate::{limits::Limits, monitor::Stop, pages::Suite, route, scenario::Located};
use plan::Planner;
use script::{Script, Setting};

/// How tests are generated.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Whether tests play every step of their scenario, rather than a route to the last.
    pub replay: bool,
    /// Whether, of the page objects of one window, only those that map the widget get a test, if any does.
    pub only_mapped: bool,
    /// Flags that are on when tests start, besides those of the suite's settings.
    pub given: Vec<String>,
    /// Whether Monkey runs even in an app that has [destructive calls](crate::scenario::Scenario::destructive_calls).
    pub allow_destructive: bool,
    /// Once this is set, searches stop with [`route::Error::Stopped`], and writing does not begin.
    pub interrupt: Arc<AtomicBool>,
}

impl Options {
    fn limits(&self) -> Limits {
        Limits::default().with_interrupt(self.interrupt.clone())
    }

    /// Fails if the work has been interrupted.
    pub(crate) fn check_interrupt(&self) -> Result<(), Error> {
        if self.limits().interrupted() {
            return Err(route::Error::Stopped(Stop::Cancelled("interrupted".into())).into());
        }
        Ok(())
    }
}

/// Why tests could not be generated.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A search for a route failed.
    #[error(transparent)]
    Route(#[from] route::Error),
    /// A file could not be written or removed.
    #[error("cannot write {}: {cause}", path.display())]
    Unwritable {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: std::io::Error,
    },
    /// Someone else's file is in the way, and so nothing was written.
    #[error("{} was not written by aeting, or has been edited since: move it, or choose another folder", .0.display())]
    InTheWay(PathBuf),
    /// Tests cannot import a page object's class.
    #[error("tests cannot import {}, as its path is no Python module name: rename it", .0.display())]
    Unimportable(PathBuf),
}

/// Writes the tests for some scenarios into a folder, in place of those that were generated there before.
pub fn generate(
    suite: &Suite,
    scenarios: &[Located],
    options: &Options,
    out: &Path,
) -> Result<Summary, Error> {
    let planner = Planner::new(suite, scenarios, options);
    let plans: Vec<_> = scenarios.par_iter().map(|located| planner.tests(&located.scenario)).collect();

    let mut scripts = IndexMap::<_, Script<'_>>::new();
    let mut name_counts = FxHashMap::<String, usize>::default();
    let mut summary = Summary::default();
    for (located, plans) in scenarios.iter().zip(plans) {
        let mut tests = Vec::new();
        for plan in plans? {
            let script = scripts.entry(plan.missions).or_insert_with(|| {
                let count = name_counts.entry(plan.name.clone()).and_modify(|count| *count += 1).or_insert(1);
                // A test's own name never has two underscores in a row, so the numbered name cannot clash with another.
                let name = if *count == 1 { plan.name } else { format!("{}__{count}", plan.name) };
                Script { name, way: plan.way, note: plan.note.clone(), scenarios: Vec::new() }
            });
            let duplicate = !script.scenarios.is_empty();
            script.scenarios.push(located);
            tests.push(Outcome {
                file: script.file(),
                page: plan.page,
                way: plan.way,
                duplicate,
                note: plan.note,
            });
        }
        let Located { origin, scenario } = located;
        summary.scenarios.push(ScenarioSummary {
            scenario: origin.clone(),
            name: scenario.name.clone(),
            covers: scenario.covers.clone(),
            tests,
        });
    }

    options.check_interrupt()?;
    let unwritable = |cause| Error::Unwritable { path: out.into(), cause };
    let folder = std::fs::create_dir_all(out).and_then(|()| out.canonicalize()).map_err(unwritable)?;
    let setting = Setting::new(suite, scenarios, &folder);
    let mut files = support::files(suite, &planner, scripts.keys(), &folder);
    files.extend(
        scripts.iter().map(|(missions, script)| (script.file().into(), script.text(missions, &setting))),
    );
    summary.tests = scripts.len();
    summary.removed = write_files(out, &files)?.removed;
    Ok(summary)
}
