//! How the questions put to a session are answered, each under limits of its own.

use std::sync::Arc;

use crate::check::{Options, Outcome, Reduce, Session};
use crate::limits::{Guard, Limits};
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

    pub(super) fn check_under(
        &self,
        guard: Arc<Guard>,
        session: &mut Session,
        assertion: &Assertion,
    ) -> Outcome {
        let &Self { threads, reduce, counterexamples, .. } = self;
        session.check_assertion(assertion, &Options { threads, reduce, counterexamples, monitor: guard })
    }

    /// The session, with the limits started afresh for a task other than a check.
    pub fn limit<'s>(&self, session: &'s mut Session, task: &str) -> &'s mut Session {
        session.set_monitor(self.limits.guard(task));
        session
    }
}
