//! What a run found, and what that means for the suite.

use std::path::PathBuf;
use std::time::Duration;

use crate::check::{self, Coverage, Outcome, Verdict};
use crate::explore::Graph;
use crate::syntax::{Assertion, Diagnostic, Print, SourceMap};

/// A verdict without its details. They are ordered by severity, and a run has the most severe.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(
    feature = "formats",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "lowercase")
)]
pub enum Status {
    /// It holds.
    Passed,
    /// A limit was reached.
    Undecided,
    /// It does not hold.
    Failed,
    /// The script is wrong.
    Error,
}

impl Status {
    /// The word for it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Undecided => "undecided",
            Self::Failed => "failed",
            Self::Error => "error",
        }
    }

    /// The exit status of a command that ends so.
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Passed => 0,
            Self::Failed => 1,
            Self::Error => 2,
            Self::Undecided => 3,
        }
    }

    /// What this counts as when a baseline has `recorded`.
    fn against(self, recorded: Option<Self>) -> Self {
        match (recorded, self) {
            (Some(recorded), _) if recorded == self => Self::Passed,
            (Some(Self::Failed | Self::Error), Self::Passed) => Self::Failed,
            _ => self,
        }
    }
}

impl From<&Verdict> for Status {
    fn from(verdict: &Verdict) -> Self {
        match verdict {
            Verdict::Passed => Self::Passed,
            Verdict::Failed => Self::Failed,
            Verdict::Undecided(_) => Self::Undecided,
            Verdict::Error(_) => Self::Error,
        }
    }
}

impl From<&check::Error> for Status {
    fn from(error: &check::Error) -> Self {
        match error {
            check::Error::Script(_) => Self::Error,
            check::Error::Stopped(_) => Self::Undecided,
        }
    }
}

/// An assertion that was selected.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Entry {
    /// Its position in the script, from 0.
    pub index: usize,
    /// Its text on one line, with a number if the script repeats it.
    pub name: String,
    /// The assertion.
    pub assertion: Assertion,
}

/// An assertion that was checked.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Case {
    /// Its position in the script, from 0.
    pub index: usize,
    /// As [`Entry::name`].
    pub name: String,
    /// The result.
    pub outcome: Outcome,
    /// The bytes that the process held near the end of the check, or 0 if that was too short to measure.
    pub memory: u64,
    /// What the baseline has for it.
    pub recorded: Option<Status>,
    /// Whether there is a baseline, and it does not have this assertion.
    pub is_new: bool,
    /// Whether it has a warning, and the suite denies those.
    pub is_denied: bool,
    /// The graph of the checked process, if graphs were asked for and it is small.
    pub process_graph: Option<Graph>,
    /// The same for the specification of a refinement.
    pub specification_graph: Option<Graph>,
}

impl Case {
    /// Its verdict.
    pub fn status(&self) -> Status {
        Status::from(&self.outcome.verdict)
    }

    /// What it counts as: a verdict that the baseline expects passes, and one that has changed fails.
    pub fn standing(&self) -> Status {
        if self.is_denied { Status::Failed } else { self.status().against(self.recorded) }
    }
}

/// A `print` statement that was run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Printed {
    /// The statement.
    pub statement: Print,
    /// Its value.
    pub value: Result<String, check::Error>,
}

/// What became of one script.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Record {
    /// Its path, or `-`.
    pub path: PathBuf,
    /// Its text, and that of its includes.
    pub sources: SourceMap,
    /// Why it did not load.
    pub errors: Vec<Diagnostic>,
    /// Whether the baseline has it as not loading.
    pub errors_expected: bool,
    /// The assertions to check.
    pub selected: Vec<Entry>,
    /// How many others it has.
    pub filtered: usize,
    /// Its `print` statements.
    pub prints: Vec<Printed>,
    /// The results of `selected`, in order. Later ones are missing if the run was cut short.
    pub cases: Vec<Case>,
    /// What the processes of `selected` reach, if that was asked for.
    pub coverage: Option<Coverage>,
    /// The assertions that the baseline has and the script no longer does. Each counts as a failure.
    pub removed: Vec<String>,
    /// Whether the baseline has it and the suite no longer does, which counts as a failure.
    pub is_gone: bool,
    /// Those of the suite's overrides that it has constants for.
    pub overrides: Vec<(String, String)>,
    /// Those of `overrides` that are values of a range.
    pub swept: Vec<(String, String)>,
}

impl Record {
    /// Its path as reports show it, with its values in a sweep.
    pub fn name(&self) -> String {
        let path = self.path.display();
        if self.swept.is_empty() { path.to_string() } else { format!("{path} [{}]", self.point()) }
    }

    /// Its values in a sweep, such as `N=2, M=3`.
    pub(crate) fn point(&self) -> String {
        itertools::join(self.swept.iter().map(|(name, value)| format!("{name}={value}")), ", ")
    }

    /// What its loading counts as.
    pub fn load_standing(&self) -> Status {
        if self.is_gone {
            return Status::Failed;
        }
        let status = if self.errors.is_empty() { Status::Passed } else { Status::Error };
        status.against(self.errors_expected.then_some(Status::Error))
    }

    /// Whether its loading is a result in itself: it has an error, was expected to have one, or is gone.
    pub(crate) fn loading_counts(&self) -> bool {
        self.is_gone || self.errors_expected || !self.errors.is_empty()
    }

    /// Whether the baseline has something of it that is no longer there.
    pub(super) fn has_lost(&self) -> bool {
        self.is_gone || !self.removed.is_empty()
    }

    /// Counts its assertions, and any failure to load or to print.
    pub fn tally(&self) -> Tally {
        let load = self.loading_counts().then(|| self.load_standing());
        let prints = self.prints.iter().filter_map(|print| print.value.as_ref().err().map(Status::from));
        let mut tally = Tally { failed: self.removed.len(), ..Tally::default() };
        for status in self.cases.iter().map(Case::standing).chain(load).chain(prints) {
            *match status {
                Status::Passed => &mut tally.passed,
                Status::Undecided => &mut tally.undecided,
                Status::Failed => &mut tally.failed,
                Status::Error => &mut tally.errors,
            } += 1;
        }
        tally
    }
}

/// How many things count as each [`Status`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// Those that pass, or fail as the baseline expects.
    pub passed: usize,
    /// Those that fail, differ from the baseline, or are only in the baseline.
    pub failed: usize,
    /// Those stopped by a limit.
    pub undecided: usize,
    /// Scripts, assertions and `print` statements with errors.
    pub errors: usize,
}

impl Tally {
    /// The most severe status.
    pub fn status(self) -> Status {
        match self {
            Self { errors: 1.., .. } => Status::Error,
            Self { failed: 1.., .. } => Status::Failed,
            Self { undecided: 1.., .. } => Status::Undecided,
            _ => Status::Passed,
        }
    }
}

/// What became of a suite.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Run {
    /// The baseline's scripts that no longer exist, and then the scripts that were reached, in order.
    pub records: Vec<Record>,
    /// The files that were passed over, because they load only as part of another script.
    pub fragments: Vec<PathBuf>,
    /// Whether it was interrupted, or stopped at a failure.
    pub cut_short: bool,
    /// How long it took.
    pub time: Duration,
}

impl Run {
    /// The sum over its scripts.
    pub fn tally(&self) -> Tally {
        self.records.iter().map(Record::tally).fold(Tally::default(), |sum, more| Tally {
            passed: sum.passed + more.passed,
            failed: sum.failed + more.failed,
            undecided: sum.undecided + more.undecided,
            errors: sum.errors + more.errors,
        })
    }

    /// The most severe status. A run that was cut short has not passed.
    pub fn status(&self) -> Status {
        self.tally().status().max(if self.cut_short { Status::Undecided } else { Status::Passed })
    }
}
