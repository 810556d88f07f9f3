//! Loads one script of a suite and checks its assertions.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock, RwLock};
use std::time::Duration;

use itertools::Itertools;

use super::baseline::Verdicts;
use super::{Case, Input, Printed, Record, Suite};
use crate::check::{Options, Outcome, Session};
use crate::explore::Graph;
use crate::limits::Guard;
use crate::syntax::{Assertion, ExprId, Property};

const SKETCH_STATES: u64 = 40;
const SKETCH_TRANSITIONS: usize = 120;
const SKETCH_TIME: Duration = Duration::from_secs(1);

/// Something found of a script.
pub(super) enum Finding {
    /// What loading it gave.
    Script(Record),
    Print(Printed),
    Case(Box<Case>),
    End,
}

/// What the threads of one run share.
pub(super) struct Workshop<'a> {
    suite: &'a Suite,
    settings: &'a Options,
    /// With several threads: held shared during a check, and alone to repeat one that ran out of memory.
    floor: Option<RwLock<()>>,
    fragments: OnceLock<HashSet<PathBuf>>,
}

impl<'a> Workshop<'a> {
    pub(super) fn new(suite: &'a Suite, settings: &'a Options, shared: bool) -> Self {
        Self { suite, settings, floor: shared.then(RwLock::default), fragments: OnceLock::new() }
    }

    pub(super) fn examine(&self, input: &Input, report: &dyn Fn(Finding)) {
        let verdicts = self.suite.baseline.as_ref().and_then(|baseline| baseline.verdicts(input.path()));
        let errors_expected = matches!(verdicts, Some(Verdicts::Refused(_)));
        let record = Record { path: input.path().to_owned(), errors_expected, ..Record::default() };
        let script = match self.suite.load(input) {
            Ok(script) => script,
            Err(_) if self.is_fragment(input) => return,
            Err(refusal) => {
                return report(Finding::Script(Record {
                    sources: refusal.sources,
                    errors: refusal.errors,
                    ..record
                }));
            }
        };

        let whole = self.suite.selection.is_all();
        let selected = self.suite.selection.entries(&script);
        report(Finding::Script(Record {
            sources: script.sources().clone(),
            filtered: script.assertions().len() - selected.len(),
            removed: verdicts
                .filter(|_| whole)
                .map(|verdicts| verdicts.besides(&selected))
                .unwrap_or_default(),
            selected: selected.clone(),
            ..record
        }));
        if self.suite.load_only {
            return;
        }

        let mut session = Session::new(script);
        if whole && self.suite.baseline.is_none() {
            self.print(&mut session, report);
        }
        for entry in selected.into_iter().take_while(|_| !self.settings.limits.interrupted()) {
            let checked = self.check(&mut session, &entry.assertion);
            let mut case = self.suite.case(input, entry, checked);
            if self.suite.draw && case.outcome.holds().is_some() {
                case.process_graph = self.sketch(&mut session, case.outcome.assertion.process);
                if let Property::Refines(specification) = case.outcome.assertion.property {
                    case.specification_graph = self.sketch(&mut session, specification);
                }
            }
            report(Finding::Case(Box::new(case)));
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
            // Files that only include each other are part of nothing, and their errors have to be shown.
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
        let in_company = self.floor.as_ref().map(RwLock::read);
        let (outcome, guard) = session.check_and_make_room(assertion, self.settings);
        drop(in_company);
        match &self.floor {
            // The memory may have been another script's.
            Some(floor) if guard.out_of_memory() => {
                let _alone = floor.write();
                session.check_and_make_room(assertion, self.settings)
            }
            _ => (outcome, guard),
        }
    }

    /// The graph of a process, if it is small enough to read.
    fn sketch(&self, session: &mut Session, process: ExprId) -> Option<Graph> {
        let script = session.script();
        let title = script.sources().text(script.span(process)).split_whitespace().join(" ");
        let limits = self.settings.limits.clone().with_timeout(SKETCH_TIME).with_max_states(None);
        session.set_monitor(limits.guard(&title));
        let start = session.state_of(process).ok()?;
        let small = limits.with_max_states(SKETCH_STATES).guard(&title);
        Graph::explore(session, &title, start, &*small)
            .ok()
            .filter(|graph| graph.transitions.len() <= SKETCH_TRANSITIONS)
    }
}
