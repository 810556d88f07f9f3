//! Scripts run as a regression suite: found under folders, checked in parallel, and judged against a baseline.
//!
//! ```
//! use aeting::suite::{Status, Suite};
//!
//! let folder = tempfile::tempdir()?;
//! std::fs::write(folder.path().join("stop.csp"), "assert STOP :[deadlock free]")?;
//! let run = Suite::new([folder.path()])?.run();
//! assert_eq!((run.tally().failed, run.status()), (1, Status::Failed));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod baseline;
mod input;
mod record;
mod schedule;
mod selection;
mod sweep;
mod worker;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;

pub use baseline::Baseline;
pub use input::Input;
pub use record::{Case, Entry, Printed, Record, Run, Status, Tally};
pub use schedule::Step;
pub use selection::Selection;

use crate::check::{Options, Outcome};
use crate::limits::Guard;
use crate::syntax::Diagnostics;
use crate::types::Script;

/// Why a suite could not be run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file or folder could not be read or written.
    #[error("cannot {action} {}: {cause}", path.display())]
    File {
        /// `read` or `write`.
        action: &'static str,
        /// Which.
        path: PathBuf,
        /// Why.
        cause: io::Error,
    },
    /// A folder holds no script.
    #[error("{}: there is no .csp or .cspm file in this folder", .0.display())]
    NoScripts(PathBuf),
    /// A file is not a baseline that this release can read.
    #[error("{}: not a baseline that can be read: {cause}", path.display())]
    Baseline {
        /// Which.
        path: PathBuf,
        /// Why.
        cause: String,
    },
    /// No script has the constant that is to be overridden.
    #[error("no script has a constant `{0}` to replace")]
    UnknownConstant(String),
    /// A range of values is empty, or there are too many combinations.
    #[error("{0}")]
    Sweep(String),
    /// The selection matches nothing.
    #[error("{0}")]
    NothingSelected(String),
}

impl Error {
    fn reading(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::File { action: "read", path: path.to_owned(), cause }
    }

    fn writing(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::File { action: "write", path: path.to_owned(), cause }
    }
}

/// Scripts to check, and how.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Suite {
    /// The scripts, in the order of the report.
    pub inputs: Vec<Input>,
    /// The folders that the scripts were found under. The baseline's scripts there must still exist.
    pub folders: Vec<PathBuf>,
    /// Top-level constants, each with the expression to use for it. Of several scripts, not all need have it.
    /// A range such as `2..10` has each script checked with each value.
    pub overrides: Vec<(String, String)>,
    /// The assertions to check. `print` statements run only if these are all.
    pub selection: Selection,
    /// How each is checked.
    pub settings: Options,
    /// The verdicts to expect. Without one, every assertion is expected to pass.
    pub baseline: Option<Baseline>,
    /// Whether to load the scripts and stop.
    pub load_only: bool,
    /// Whether to stop at the first failure or error.
    pub fail_fast: bool,
    /// Whether a pass with a warning counts as a failure.
    pub deny_warnings: bool,
    /// Whether to give each case the graphs of its processes, where those are small.
    pub draw: bool,
    /// Whether to measure what the processes of each script reach.
    pub coverage: bool,
    /// Whether to check one script at a time.
    pub sequential: bool,
    /// Whether the program ends after this run, so that a lone script's memory need not be freed.
    #[doc(hidden)]
    pub is_last: bool,
}

impl Suite {
    /// The suite of these files, and of every script under these folders.
    pub fn new(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self, Error> {
        Self::against(paths, None)
    }

    /// As [`Self::new`], with a baseline. A folder that has lost all the scripts that the baseline has under it is
    /// not refused, so that the run names them.
    pub fn against(
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
        baseline: Option<Baseline>,
    ) -> Result<Self, Error> {
        let (mut inputs, mut folders) = (Vec::new(), Vec::new());
        for path in paths {
            let path = path.as_ref();
            match Input::find(path) {
                Err(Error::NoScripts(_)) if baseline.as_ref().is_some_and(|it| it.has_lost_under(path)) => {}
                found => inputs.extend(found?),
            }
            folders.extend(path.is_dir().then(|| path.to_owned()));
        }
        Ok(Self { inputs, folders, baseline, ..Self::default() })
    }

    /// Sets [`Self::overrides`].
    #[must_use]
    pub fn with_overrides(self, overrides: Vec<(String, String)>) -> Self {
        Self { overrides, ..self }
    }

    /// Sets [`Self::selection`].
    #[must_use]
    pub fn with_selection(self, selection: Selection) -> Self {
        Self { selection, ..self }
    }

    /// Sets [`Self::settings`].
    #[must_use]
    pub fn with_settings(self, settings: Options) -> Self {
        Self { settings, ..self }
    }

    /// Sets [`Self::baseline`].
    #[must_use]
    pub fn with_baseline(self, baseline: impl Into<Option<Baseline>>) -> Self {
        Self { baseline: baseline.into(), ..self }
    }

    /// Checks everything.
    pub fn run(&self) -> Run {
        self.run_with(|_, _| true)
    }

    /// Checks everything, and tells `listen` of each step as soon as all earlier ones are known. The run ends
    /// early if that returns false.
    pub fn run_with(&self, listen: impl FnMut(&Record, Step<'_>) -> bool + Send) -> Run {
        schedule::run(self, listen)
    }

    /// Fails if one of several scripts was meant to have a constant overridden, and none has it, or if a range is wrong.
    pub fn confirm_overrides(&self) -> Result<(), Error> {
        let lacks = |input: &Input, given: &(String, String)| {
            input.load(std::slice::from_ref(given)).is_err_and(|refusal| refusal.unknown_override().is_some())
        };
        let is_unknown =
            |given: &&_| self.inputs.len() > 1 && self.inputs.iter().all(|input| lacks(input, given));
        self.points()?[0]
            .iter()
            .find(is_unknown)
            .map_or(Ok(()), |(name, _)| Err(Error::UnknownConstant(name.clone())))
    }

    /// Fails if a run found nothing to select, which is most likely a slip.
    pub fn confirm(&self, run: &Run) -> Result<(), Error> {
        if let (Some(folder), true) = (self.folders.first(), self.inputs.is_empty() && run.records.is_empty())
        {
            return Err(Error::NoScripts(folder.clone()));
        }
        self.selection.confirm(run)
    }

    /// Loads a script, and tells which of the overrides it took.
    pub(crate) fn load(
        &self,
        input: &Input,
        overrides: &[(String, String)],
    ) -> (Result<Script, Diagnostics>, Vec<(String, String)>) {
        let mut own = overrides.to_vec();
        loop {
            let loaded = input.load(&own);
            let unknown = loaded
                .as_ref()
                .err()
                .filter(|_| self.inputs.len() > 1)
                .and_then(Diagnostics::unknown_override);
            let Some(at) = own.iter().position(|(name, _)| unknown == Some(name)) else {
                return (loaded, own);
            };
            own.remove(at);
        }
    }

    /// A record for each script that the baseline has under the suite's folders, and that no longer exists.
    fn gone(&self) -> Vec<Record> {
        let Some(baseline) = &self.baseline else { return Vec::new() };
        let expected = baseline.expected(self);
        let paths = self.folders.iter().flat_map(|folder| baseline.missing_under(folder, &expected));
        paths.unique().map(|path| Record { path, is_gone: true, ..Record::default() }).collect()
    }

    /// An outcome, with what the baseline has for it.
    pub(crate) fn case(
        &self,
        record: &Record,
        Entry { index, name, .. }: Entry,
        (outcome, guard): (Outcome, Arc<Guard>),
    ) -> Case {
        let recorded = self
            .baseline
            .as_ref()
            .and_then(|baseline| baseline.verdicts(&record.path, &record.overrides)?.of(&name));
        let is_new = self.baseline.is_some() && recorded.is_none();
        Case {
            is_denied: self.deny_warnings && !outcome.warnings.is_empty(),
            index,
            name,
            outcome,
            memory: guard.resident(),
            recorded,
            is_new,
            process_graph: None,
            specification_graph: None,
        }
    }
}
