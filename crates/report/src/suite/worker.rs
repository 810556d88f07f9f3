//! Loads one script of a suite and checks its assertions.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, RwLock};
use std::time::Duration;

use itertools::Itertools;

use super::baseline::Verdicts;
use super::{Baseline, Case, Input, Printed, Record, Suite};
use crate::check::{Coverage, Options, Outcome, Session, Verdict};
use crate::explore::Graph;
use crate::limits::Guard;
use crate::syntax::{Assertion, Diagnostics, ExprId, Property};

const DRAWN_STATES: u64 = 40;
const DRAWN_TRANSITIONS: usize = 120;
const DRAWN_TIME: Duration = Duration::from_secs(1);

/// Something found of a script.
pub(super) enum Finding {
    /// What loading it gave.
    Script(Record),
    Print(Printed),
    Case(Box<Case>),
    Coverage(Coverage),
    End,
}

/// What the threads of one run share.
pub(super) struct Examiner<'a> {
    suite: &'a Suite,
    settings: &'a Options,
    /// With several threads, each check holds this for reading. A check that ran out of memory is repeated while
    /// holding it for writing, so that no other runs beside it.
    exclusion: Option<RwLock<()>>,
    fragments: OnceLock<HashSet<PathBuf>>,
    passed_over: Mutex<Vec<PathBuf>>,
}

impl<'a> Examiner<'a> {
    pub(super) fn new(suite: &'a Suite, settings: &'a Options, shared: bool) -> Self {
        Self {
            suite,
            settings,
            exclusion: shared.then(RwLock::default),
            fragments: OnceLock::new(),
            passed_over: Mutex::default(),
        }
    }

    /// The files that have been passed over as parts of other scripts.
    pub(super) fn into_passed_over(self) -> Vec<PathBuf> {
        self.passed_over
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner)
            .into_iter()
            .sorted()
            .dedup()
            .collect()
    }

    pub(super) fn examine(&self, input: &Input, point: &[(String, String)], report: &dyn Fn(Finding)) {
        let Suite { baseline, selection, .. } = self.suite;
        let (loaded, overrides) = self.suite.load(input, point);
        let path = input.path();
        let verdicts = baseline.as_ref().and_then(|baseline| baseline.verdicts(path, &overrides));
        // A file that is missing does not load either, but that is not the error that was recorded.
        let is_missing = matches!(input, Input::Named(_)) && !path.exists();
        let errors_expected = matches!(verdicts, Some(Verdicts::Refused(_))) && !is_missing;
        let record = Record {
            path: path.to_owned(),
            swept: self.suite.swept(&overrides),
            overrides,
            ..Record::default()
        };
        let script = match loaded {
            Ok(script) => script,
            Err(_) if self.is_fragment(input) => return self.pass_over(record, report),
            Err(Diagnostics { sources, errors, .. }) => {
                return report(Finding::Script(Record { sources, errors, errors_expected, ..record }));
            }
        };

        let whole = selection.is_all();
        let selected = selection.entries(&script);
        report(Finding::Script(Record {
            sources: script.sources().clone(),
            filtered: script.assertions().len() - selected.len(),
            removed: baseline
                .as_ref()
                .map(|baseline| baseline.removed(self.suite, path, &selected))
                .unwrap_or_default(),
            selected: selected.clone(),
            errors_expected,
            ..record.clone()
        }));
        if self.suite.load_only {
            return;
        }

        let mut session = Session::new(script);
        if whole && self.suite.baseline.is_none() {
            self.print(&mut session, report);
        }
        let covered =
            selected.iter().filter(|_| self.suite.coverage).map(|it| it.assertion.clone()).collect_vec();
        for entry in selected.into_iter().take_while(|_| !self.settings.limits.interrupted()) {
            let checked = self.check(&mut session, &entry.assertion);
            let mut case = self.suite.case(&record, entry, checked);
            if self.suite.draw && case.outcome.holds().is_some() {
                case.process_graph = self.small_graph(&mut session, case.outcome.assertion.process);
                if let Property::Refines(specification) = case.outcome.assertion.property {
                    case.specification_graph = self.small_graph(&mut session, specification);
                }
            }
            report(Finding::Case(Box::new(case)));
        }
        if !covered.is_empty() && !self.settings.limits.interrupted() {
            session.clear();
            report(Finding::Coverage(session.coverage(&covered, self.settings)));
        }
        if self.suite.is_last && self.suite.inputs.len() == 1 && !self.suite.is_sweep() {
            std::mem::forget(session);
        }
    }

    /// Leaves out a file that is only part of another script. If the baseline has it as a script, that is gone.
    fn pass_over(&self, record: Record, report: &dyn Fn(Finding)) {
        self.passed_over.lock().unwrap_or_else(PoisonError::into_inner).push(record.path.clone());
        let is_expected =
            |baseline: &Baseline| baseline.expected(self.suite).contains(&*baseline.key(&record.path));
        if self.suite.baseline.as_ref().is_some_and(is_expected) {
            report(Finding::Script(Record { is_gone: true, ..record }));
        }
    }

    /// Whether a file is only part of another script of the suite.
    fn is_fragment(&self, input: &Input) -> bool {
        let Input::Found(path) = input else { return false };
        let fragments = self.fragments.get_or_init(|| {
            let scripts = self
                .suite
                .inputs
                .iter()
                .map(|input| (input.path().canonicalize(), input.includes()))
                .collect_vec();
            let included: HashSet<_> = scripts.iter().flat_map(|(_, includes)| includes).collect();
            // Only a file that nothing includes can excuse the files that it includes. Otherwise two files that include
            // each other would both be passed over, and their errors never shown.
            let wholes =
                scripts.iter().filter(|(path, _)| !path.as_ref().is_ok_and(|path| included.contains(path)));
            wholes.flat_map(|(_, includes)| includes).cloned().collect()
        });
        path.canonicalize().is_ok_and(|path| fragments.contains(&path))
    }

    fn print(&self, session: &mut Session, report: &dyn Fn(Finding)) {
        let statements = session.script().prints().to_vec().into_iter().enumerate();
        for (index, statement) in statements.take_while(|_| !self.settings.limits.interrupted()) {
            let value = session.limit(&self.settings.limits, &statement.text).print(index);
            if matches!(value, Err(crate::check::Error::Stopped(_))) {
                session.clear();
            }
            report(Finding::Print(Printed { statement, value }));
        }
    }

    fn check(&self, session: &mut Session, assertion: &Assertion) -> (Outcome, Arc<Guard>) {
        if let Some(cluster) = &self.settings.limits.cluster {
            // The ranks must number states alike, and what a session has kept depends on its time and memory.
            session.clear();
            let (outcome, guard) = session.check_and_make_room(assertion, self.settings);
            cluster.end_check(if let Verdict::Undecided(stop) = &outcome.verdict {
                Some(stop)
            } else {
                None
            });
            return (outcome, guard);
        }
        let shared = self.exclusion.as_ref().map(RwLock::read);
        let (outcome, guard) = session.check_and_make_room(assertion, self.settings);
        drop(shared);
        match &self.exclusion {
            // The memory may have been another script's.
            Some(exclusion) if guard.out_of_memory() => {
                let _alone = exclusion.write();
                session.check_and_make_room(assertion, self.settings)
            }
            _ => (outcome, guard),
        }
    }

    /// The graph of a process, if it is small enough to read.
    fn small_graph(&self, session: &mut Session, process: ExprId) -> Option<Graph> {
        let script = session.script();
        let title = script.sources().text(script.span(process)).split_whitespace().join(" ");
        let limits = self.settings.limits.clone().with_timeout(DRAWN_TIME).with_max_states(None);
        session.set_monitor(limits.guard(&title));
        let start = session.state_of(process).ok()?;
        let small = limits.with_max_states(DRAWN_STATES).guard(&title);
        Graph::explore(session, &title, start, &*small)
            .ok()
            .filter(|graph| graph.transitions.len() <= DRAWN_TRANSITIONS)
    }
}
