//! Why an evaluation gave no value.

use std::sync::Arc;

use crate::limits::WHILE_EVALUATING;
use crate::monitor::Stop;
use crate::syntax::{Code, Diagnostic, Span};

/// How many enclosing calls an error names.
const MAX_CALLS: usize = 5;

/// A fault in the script, or a request to stop. It is one word, so that results stay small.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Arc<Cause>);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Cause {
    Fault { diagnostic: Diagnostic, of_state: bool, calls: usize },
    Stopped(Stop),
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// A fault whose place is filled in by the innermost expression that it passes through.
    #[cold]
    pub(super) fn new(message: impl Into<String>) -> Self {
        Diagnostic::new(Code::Evaluation, Span::NONE, message).into()
    }

    #[cold]
    pub(super) fn overflow(message: String) -> Self {
        Diagnostic::new(Code::Overflow, Span::NONE, message).into()
    }

    /// The fault in the script, or else why the work was stopped.
    pub fn cause(&self) -> Result<&Diagnostic, &Stop> {
        match &*self.0 {
            Cause::Fault { diagnostic, .. } => Ok(diagnostic),
            Cause::Stopped(stopped) => Err(stopped),
        }
    }

    /// Whether the work has only been paused, and can go on.
    pub(crate) fn is_pause(&self) -> bool {
        matches!(*self.0, Cause::Stopped(Stop::Paused))
    }

    /// Whether it is a fault of the state that was being evaluated, which counts only if a run reaches that state.
    pub(crate) fn is_of_state(&self) -> bool {
        matches!(*self.0, Cause::Fault { of_state: true, .. })
    }

    /// Marks a fault as depending on what was being compiled when it was met, so that no state keeps it.
    #[cold]
    pub(crate) fn of_context(mut self) -> Self {
        if let Cause::Fault { of_state, .. } = Arc::make_mut(&mut self.0) {
            *of_state = false;
        }
        self
    }

    /// Adds a note to a fault.
    #[cold]
    pub(crate) fn noting(mut self, note: String) -> Self {
        if let Cause::Fault { diagnostic, .. } = Arc::make_mut(&mut self.0) {
            diagnostic.notes.push(note);
        }
        self
    }

    /// Names what was being evaluated when a limit was reached, unless the reason already says more.
    #[cold]
    pub(crate) fn naming(mut self, definition: impl FnOnce() -> String) -> Self {
        if let Cause::Stopped(Stop::Limit(_, reason) | Stop::Cancelled(reason)) = Arc::make_mut(&mut self.0)
            && reason.ends_with(WHILE_EVALUATING)
        {
            *reason = format!("{reason} {}", definition().split_whitespace().collect::<Vec<_>>().join(" "));
        }
        self
    }

    /// Gives the error a place, unless it has one.
    #[cold]
    pub(super) fn at(mut self, span: Span) -> Self {
        if let Cause::Fault { diagnostic, .. } = Arc::make_mut(&mut self.0)
            && diagnostic.span == Span::NONE
        {
            diagnostic.span = span;
        }
        self
    }

    /// Names an enclosing call, unless enough are named already.
    #[cold]
    pub(super) fn within(mut self, call: impl FnOnce() -> String) -> Self {
        if let Cause::Fault { diagnostic, calls, .. } = Arc::make_mut(&mut self.0)
            && *calls < MAX_CALLS
        {
            *calls += 1;
            let note = format!("in {}", call());
            if diagnostic.notes.last() != Some(&note) {
                diagnostic.notes.push(note);
            }
            return self;
        }
        self.naming(call)
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(Arc::new(Cause::Fault { diagnostic, of_state: true, calls: 0 }))
    }
}

impl From<Stop> for Error {
    fn from(stopped: Stop) -> Self {
        Self(Arc::new(Cause::Stopped(stopped)))
    }
}

impl std::fmt::Display for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.cause() {
            Ok(diagnostic) => f.write_str(&diagnostic.message),
            Err(stopped) => stopped.fmt(f),
        }
    }
}

impl std::error::Error for Error {}
