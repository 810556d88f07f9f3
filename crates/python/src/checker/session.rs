//! A loaded script, and the states of its processes.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};

use super::graph::Graph;
use super::keywords::{Keywords, overrides, settings};
use super::outcome::Outcome;
use super::value::{Events, Form, convert};
use super::{Fallible, ScriptError};
use crate::session_thread::SessionThread;
use aeting::check::{self, Options, Verdict};
use aeting::explore;
use aeting::suite::Input;
use aeting::types::Script;

/// A loaded script. Threads can share it, and take turns.
#[pyclass(frozen, module = "aeting.csp")]
pub(super) struct Session {
    thread: Arc<SessionThread<check::Session>>,
    settings: Options,
    /// Whether states have been handed out, which clearing the session after a check would invalidate.
    is_walked: Arc<AtomicBool>,
    /// The script's assertions, as text.
    #[pyo3(get)]
    assertions: Py<PyList>,
}

/// A state of a process.
#[pyclass(frozen, eq, hash, module = "aeting.csp")]
pub(super) struct State {
    session: Py<Session>,
    state: check::State,
}

impl Session {
    fn over(py: Python<'_>, script: Script, keywords: Keywords<'_, '_>) -> Fallible<Self> {
        let assertions =
            PyList::new(py, script.assertions().iter().map(|assertion| &assertion.text))?.unbind();
        let thread = Arc::new(SessionThread::new(move || check::Session::new(script))?);
        let mut settings = settings(Options::default(), keywords)?;
        settings.limits.interrupts.push(thread.interrupt());
        Ok(Self { thread, settings, is_walked: Arc::default(), assertions })
    }

    /// Does something other than a check, within the session's limits.
    fn ask<T: Send + 'static>(
        &self,
        py: Python<'_>,
        question: impl FnOnce(&mut check::Session) -> Fallible<T> + Send + 'static,
    ) -> Fallible<T> {
        let settings = self.settings.clone();
        self.thread.ask(py, move |session| question(session.limit(&settings.limits, "")))?
    }
}

#[pymethods]
impl Session {
    #[new]
    #[pyo3(signature = (path, *, define=None, **settings))]
    fn new(
        py: Python<'_>,
        path: PathBuf,
        define: Keywords<'_, '_>,
        settings: Option<&Bound<'_, PyDict>>,
    ) -> Fallible<Self> {
        let overrides = overrides(define)?;
        Self::over(py, py.detach(|| Input::Named(path).load(&overrides))?, settings)
    }

    /// Loads a text as if it were the file `name`.
    #[staticmethod]
    #[pyo3(signature = (text, name="<script>", *, define=None, **settings))]
    fn from_source(
        py: Python<'_>,
        text: &str,
        name: &str,
        define: Keywords<'_, '_>,
        settings: Option<&Bound<'_, PyDict>>,
    ) -> Fallible<Self> {
        let overrides = overrides(define)?;
        Self::over(py, py.detach(|| Script::from_text(name, text, &overrides))?, settings)
    }

    /// The value of an expression, as a script would write it.
    fn evaluate(&self, py: Python<'_>, expression: String) -> Fallible<String> {
        self.ask(py, move |session| Ok(session.evaluate(&expression)?))
    }

    /// The value of an expression, as a Python value.
    fn value<'py>(&self, py: Python<'py>, expression: String) -> Fallible<Bound<'py, PyAny>> {
        let value = self.ask(py, move |session| Ok(session.value(&expression)?))?;
        Ok(convert(py, &value, Form::Mutable)?)
    }

    /// The type of an expression.
    fn type_of(&self, py: Python<'_>, expression: String) -> Fallible<String> {
        self.ask(py, move |session| Ok(session.script_mut().type_of(&expression)?))
    }

    /// Checks an assertion given as text, or the script's assertion of this index.
    #[pyo3(signature = (assertion, **settings))]
    fn check(
        &self,
        py: Python<'_>,
        assertion: Named,
        settings: Option<&Bound<'_, PyDict>>,
    ) -> Fallible<Outcome> {
        let settings = self::settings(self.settings.clone(), settings)?;
        let is_walked = Arc::clone(&self.is_walked);
        self.ask(py, move |session| {
            let assertion = match assertion {
                Named::Text(text) => session.script_mut().add_assertion(&text)?,
                Named::Index(index) => {
                    let found = session.script().assertions().get(index).cloned();
                    found.ok_or_else(|| {
                        PyIndexError::new_err(format!("the script has no assertion {index}"))
                    })?
                }
            };
            let outcome = match is_walked.load(Ordering::Relaxed) {
                true => session.check_assertion(&assertion, &settings),
                false => session.check_and_make_room(&assertion, &settings).0,
            };
            match outcome {
                check::Outcome { verdict: Verdict::Error(error), .. } => {
                    Err(ScriptError::new_err(error.render(session.script().sources())).into())
                }
                outcome => Ok(Outcome(outcome)),
            }
        })
    }

    /// The initial state of a process.
    fn process(this: Py<Self>, py: Python<'_>, process: String) -> Fallible<State> {
        this.get().is_walked.store(true, Ordering::Relaxed);
        let state = this.get().ask(py, move |session| Ok(session.process(&process)?))?;
        Ok(State { session: this, state })
    }

    /// The whole graph of a process, which is far quicker than walking it state by state.
    #[pyo3(signature = (process, **settings))]
    fn graph(
        &self,
        py: Python<'_>,
        process: String,
        settings: Option<&Bound<'_, PyDict>>,
    ) -> Fallible<Graph> {
        let settings = self::settings(self.settings.clone(), settings)?;
        self.ask(py, move |session| Ok(Graph::from(explore::Graph::of(session, &process, &settings.limits)?)))
    }
}

#[derive(FromPyObject)]
enum Named {
    #[pyo3(annotation = "int")]
    Index(usize),
    #[pyo3(annotation = "str")]
    Text(String),
}

impl PartialEq for State {
    fn eq(&self, other: &Self) -> bool {
        self.session.is(&other.session) && self.state == other.state
    }
}

impl std::hash::Hash for State {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        self.state.hash(hasher);
    }
}

#[pymethods]
impl State {
    /// Such as `Phil(3)`, if it has one.
    #[getter]
    fn name(&self, py: Python<'_>) -> Fallible<Option<String>> {
        let state = self.state;
        self.session.get().ask(py, move |session| Ok(session.state_name(state)))
    }

    /// Each event that it can perform, with the state after it. τ comes first.
    fn transitions(&self, py: Python<'_>) -> Fallible<Vec<(Py<PyAny>, Self)>> {
        let state = self.state;
        let row = self.session.get().ask(py, move |session| Ok(session.transitions(state)?))?;
        let mut events = Events::new(py);
        let step =
            |(event, state)| Ok((events.one(&event)?, Self { session: self.session.clone_ref(py), state }));
        row.into_iter().map(step).collect()
    }

    fn __repr__(&self, py: Python<'_>) -> Fallible<String> {
        Ok(format!("<State {}>", self.name(py)?.as_deref().unwrap_or("without a name")))
    }
}
