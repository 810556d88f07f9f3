//! How the questions put to a session are answered, each under limits of its own.

use std::sync::Arc;

use crate::check::{Error, Options, Outcome, Reduce, Session, Verdict};
use crate::explore::Graph;
use crate::limits::{Guard, Limits, memory};
use crate::syntax::Assertion;

/// [`Options`], with limits that start afresh for each check.
#[derive(Clone)]
pub struct Settings {
    /// Threads, or 0 for one a core.
    pub threads: usize,
    /// The reductions allowed.
    pub reduce: Reduce,
    /// The most counterexamples to give for one assertion.
    pub counterexamples: usize,
    /// When to give up.
    pub limits: Limits,
}

impl Default for Settings {
    fn default() -> Self {
        let Options { threads, reduce, counterexamples, .. } = Options::default();
        Self { threads, reduce, counterexamples, limits: Limits::default() }
    }
}

impl Settings {
    /// Checks an assertion of the session's script.
    pub fn check(&self, session: &mut Session, assertion: &Assertion) -> Outcome {
        self.check_under(self.limits.guard(&assertion.text), session, assertion)
    }

    /// Checks an assertion, and then renews the session if it holds memory that the next check may need. The
    /// guard tells how memory went.
    #[doc(hidden)]
    pub fn check_and_make_room(&self, session: &mut Session, assertion: &Assertion) -> (Outcome, Arc<Guard>) {
        let guard = self.limits.guard(&assertion.text);
        let outcome = self.check_under(Arc::clone(&guard), session, assertion);
        if matches!(outcome.verdict, Verdict::Undecided(_)) || guard.memory_is_short() {
            renew(session);
        }
        (outcome, guard)
    }

    fn check_under(&self, monitor: Arc<Guard>, session: &mut Session, assertion: &Assertion) -> Outcome {
        let &Self { threads, reduce, counterexamples, .. } = self;
        session.check_assertion(assertion, &Options { threads, reduce, counterexamples, monitor })
    }

    /// The graph of a process given as text.
    pub fn graph(&self, session: &mut Session, process: &str) -> Result<Graph, Error> {
        let guard = self.limits.guard(process);
        session.set_monitor(guard.clone());
        let start = session.process(process)?;
        Graph::explore(session, process, start, &*guard)
    }

    /// The session, with the limits started afresh for a task other than a check.
    #[doc(hidden)]
    pub fn limit<'s>(&self, session: &'s mut Session, task: &str) -> &'s mut Session {
        session.set_monitor(self.limits.guard(task));
        session
    }
}

/// Forgets every value and machine that has been worked out.
pub(crate) fn renew(session: &mut Session) {
    *session = Session::new(session.script().clone());
    memory::release();
}
