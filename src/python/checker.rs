//! The checker: sessions, their states and outcomes, and assertions as test cases.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use clap::ValueEnum;
use pyo3::exceptions::{
    PyAssertionError, PyIndexError, PyOSError, PyRuntimeError, PyTypeError, PyValueError,
};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict};

use super::desk::Desk;
use crate::check::{self, Event, Reduce, Verdict, Violation};
use crate::limits::units::{parse_count, parse_seconds, parse_size};
use crate::report::{Style, graph, text};
use crate::suite::{self, Baseline, Input, Selection, Settings, Status, Suite};
use crate::syntax::Diagnostics;
use crate::types::Script;
use crate::{explore, testing};

pyo3::create_exception!(aeting.csp, ScriptError, PyValueError, "A script or an expression is wrong.");
pyo3::create_exception!(aeting.csp, Undecided, PyRuntimeError, "A limit was reached.");

type Keywords<'a, 'py> = Option<&'a Bound<'py, PyDict>>;

/// A loaded script. Threads can share it, and take turns.
#[pyclass(frozen, module = "aeting.csp")]
struct Session {
    desk: Arc<Desk<check::Session>>,
    settings: Settings,
    /// Whether states have been handed out, which making room after a check would invalidate.
    is_walked: Arc<AtomicBool>,
    /// The script's assertions, as text.
    #[pyo3(get)]
    assertions: Vec<String>,
}

/// A state of a process.
#[pyclass(frozen, eq, hash, module = "aeting.csp")]
struct State {
    session: Py<Session>,
    state: check::State,
}

/// The result of a check. It is true if the assertion holds.
#[pyclass(frozen, module = "aeting.csp")]
struct Outcome(check::Outcome);

/// A behaviour that refutes a claim.
#[pyclass(frozen, get_all, module = "aeting.csp")]
struct Counterexample {
    kind: &'static str,
    trace: Vec<String>,
    revealed: Vec<String>,
    event: Option<String>,
    offered: Option<Vec<String>>,
    loop_start: Option<usize>,
}

/// Every state and transition of a process.
#[pyclass(frozen, module = "aeting.csp")]
struct Graph(explore::Graph);

/// One assertion as a test.
#[pyclass(frozen, module = "aeting.csp")]
struct Case {
    desk: Arc<Desk<()>>,
    case: testing::TestCase,
}

impl From<Diagnostics> for PyErr {
    fn from(refusal: Diagnostics) -> Self {
        ScriptError::new_err(refusal.to_string())
    }
}

impl From<check::Error> for PyErr {
    fn from(error: check::Error) -> Self {
        match error {
            check::Error::Script(refusal) => refusal.into(),
            check::Error::Stopped(why) => Undecided::new_err(why.0),
        }
    }
}

impl From<suite::Error> for PyErr {
    fn from(error: suite::Error) -> Self {
        match error {
            suite::Error::File { .. } => PyOSError::new_err(error.to_string()),
            _ => PyValueError::new_err(error.to_string()),
        }
    }
}

/// `base`, with what the keywords change. Values are read as the command's are.
fn settings(mut base: Settings, keywords: Keywords<'_, '_>) -> PyResult<Settings> {
    for (keyword, value) in keywords.into_iter().flatten() {
        let (keyword, text) = (keyword.to_string(), value.to_string());
        let given = Some(text.as_str()).filter(|_| !value.is_none());
        let wrong =
            |error: &dyn std::fmt::Display| PyValueError::new_err(format!("{keyword}={text}: {error}"));
        let limits = &mut base.limits;
        match keyword.as_str() {
            "threads" => base.threads = value.extract::<usize>()?.min(1024),
            "counterexamples" => base.counterexamples = value.extract::<std::num::NonZero<usize>>()?.get(),
            "reduce" => base.reduce = Reduce::from_str(&text, true).map_err(|error| wrong(&error))?,
            "timeout" => {
                limits.timeout = given.map(parse_seconds).transpose().map_err(|error| wrong(&error))?
            }
            "max_states" => {
                limits.max_states = given.map(parse_count).transpose().map_err(|error| wrong(&error))?
            }
            "max_memory" => {
                limits.max_memory = given.map(parse_size).transpose().map_err(|error| wrong(&error))?
            }
            _ => return Err(PyTypeError::new_err(format!("unexpected keyword argument '{keyword}'"))),
        }
    }
    Ok(base)
}

/// Constants with their values as CSPm: a number, a truth value, or the text of an expression.
fn overrides(define: Keywords<'_, '_>) -> PyResult<Vec<(String, String)>> {
    let written = |value: Bound<'_, PyAny>| match value.is_instance_of::<PyBool>() {
        true => value.to_string().to_lowercase(),
        false => value.to_string(),
    };
    define.into_iter().flatten().map(|(name, value)| Ok((name.extract()?, written(value)))).collect()
}

impl Session {
    fn over(script: Script, keywords: Keywords<'_, '_>) -> PyResult<Self> {
        let assertions = script.assertions().iter().map(|assertion| assertion.text.clone()).collect();
        let desk = Arc::new(Desk::new(move || check::Session::new(script))?);
        let mut settings = settings(Settings::default(), keywords)?;
        settings.limits.interrupts.push(desk.interrupt());
        Ok(Self { desk, settings, is_walked: Arc::default(), assertions })
    }

    /// Does something other than a check, within the session's limits.
    fn ask<T: Send + 'static>(
        &self,
        py: Python<'_>,
        question: impl FnOnce(&mut check::Session) -> PyResult<T> + Send + 'static,
    ) -> PyResult<T> {
        let settings = self.settings.clone();
        self.desk.ask(py, move |session| question(settings.limit(session, "")))?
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
    ) -> PyResult<Self> {
        let overrides = overrides(define)?;
        Self::over(py.detach(|| Input::Named(path).load(&overrides))?, settings)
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
    ) -> PyResult<Self> {
        let overrides = overrides(define)?;
        Self::over(py.detach(|| Script::from_text(name, text, &overrides))?, settings)
    }

    /// The value of an expression, as a script would write it.
    fn evaluate(&self, py: Python<'_>, expression: String) -> PyResult<String> {
        self.ask(py, move |session| Ok(session.evaluate(&expression)?))
    }

    /// The type of an expression.
    fn type_of(&self, py: Python<'_>, expression: String) -> PyResult<String> {
        self.ask(py, move |session| Ok(session.script_mut().type_of(&expression)?))
    }

    /// Checks an assertion given as text, or the script's assertion of this index.
    #[pyo3(signature = (assertion, **settings))]
    fn check(
        &self,
        py: Python<'_>,
        assertion: Named,
        settings: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Outcome> {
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
                true => settings.check(session, &assertion),
                false => settings.check_and_make_room(session, &assertion).0,
            };
            match outcome {
                check::Outcome { verdict: Verdict::Error(error), .. } => {
                    Err(ScriptError::new_err(error.render(session.script().sources())))
                }
                outcome => Ok(Outcome(outcome)),
            }
        })
    }

    /// The initial state of a process.
    fn process(this: Py<Self>, py: Python<'_>, process: String) -> PyResult<State> {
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
    ) -> PyResult<Graph> {
        let settings = self::settings(self.settings.clone(), settings)?;
        self.ask(py, move |session| Ok(Graph(settings.graph(session, &process)?)))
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
    fn name(&self, py: Python<'_>) -> PyResult<Option<String>> {
        let state = self.state;
        self.session.get().ask(py, move |session| Ok(session.state_name(state)))
    }

    /// Each event that it can perform, with the state after it. τ comes first.
    fn transitions(&self, py: Python<'_>) -> PyResult<Vec<(String, Self)>> {
        let state = self.state;
        let row = self.session.get().ask(py, move |session| Ok(session.transitions(state)?))?;
        let step = |(event, state): (Event, _)| {
            (event.to_string(), Self { session: self.session.clone_ref(py), state })
        };
        Ok(row.into_iter().map(step).collect())
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        Ok(format!("<State {}>", self.name(py)?.as_deref().unwrap_or("without a name")))
    }
}

#[pymethods]
impl Outcome {
    #[getter]
    fn assertion(&self) -> &str {
        &self.0.assertion.text
    }

    #[getter]
    fn verdict(&self) -> &'static str {
        Status::from(&self.0.verdict).name()
    }

    #[getter]
    fn reason(&self) -> Option<&str> {
        if let Verdict::Undecided(why) = &self.0.verdict { Some(&why.0) } else { None }
    }

    #[getter]
    fn counterexamples(&self) -> Vec<Counterexample> {
        self.0.counterexamples.iter().map(Counterexample::from).collect()
    }

    #[getter]
    fn states(&self) -> u64 {
        self.0.counts.states
    }

    #[getter]
    fn transitions(&self) -> u64 {
        self.0.counts.transitions
    }

    #[getter]
    fn technique(&self) -> &'static str {
        self.0.technique.name()
    }

    #[getter]
    fn time(&self) -> Duration {
        self.0.time
    }

    /// An undecided check is neither true nor false, so that `assert not outcome` cannot pass by mistake.
    fn __bool__(&self) -> PyResult<bool> {
        self.0.holds().ok_or_else(|| Undecided::new_err(self.reason().unwrap_or_default().to_owned()))
    }

    fn __str__(&self) -> String {
        text::outcome(&self.0, Style::default()).trim_end().to_owned()
    }

    fn __repr__(&self) -> String {
        format!("<Outcome {}: {}>", self.assertion(), self.verdict())
    }
}

impl From<&check::Counterexample> for Counterexample {
    fn from(source: &check::Counterexample) -> Self {
        let (kind, event, offered, loop_start) = match &source.violation {
            Violation::Event(next) => ("trace", Some(&next.event), None, None),
            Violation::Refusal(offered) => ("refusal", None, Some(offered), None),
            Violation::Revival { offered, next } => ("revival", Some(&next.event), Some(offered), None),
            Violation::Deadlock => ("deadlock", None, None, None),
            Violation::Divergence(start) => ("divergence", None, None, Some(*start)),
            Violation::Nondeterminism { event, offered } => {
                ("nondeterminism", Some(event), Some(offered), None)
            }
            Violation::Missing(event) => ("missing", Some(event), None, None),
        };
        Self {
            kind,
            trace: source.trace().map(Event::to_string).collect(),
            revealed: source.moves.iter().map(|step| step.revealed.to_string()).collect(),
            event: event.map(Event::to_string),
            offered: offered.map(|events| events.iter().map(Event::to_string).collect()),
            loop_start,
        }
    }
}

#[pymethods]
impl Counterexample {
    fn __repr__(&self) -> String {
        format!("<Counterexample {} after <{}>>", self.kind, self.trace.join(", "))
    }
}

#[pymethods]
impl Graph {
    #[getter]
    fn states(&self) -> &[Option<String>] {
        &self.0.states
    }

    #[getter]
    fn transitions(&self) -> Vec<(usize, &str, usize)> {
        self.0.transitions.iter().map(|step| (step.source, step.event.name(), step.target)).collect()
    }

    fn to_dot(&self, py: Python<'_>) -> String {
        py.detach(|| graph::diagram(&self.0, &[]).to_dot())
    }

    fn to_svg(&self, py: Python<'_>) -> PyResult<String> {
        py.detach(|| graph::diagram(&self.0, &[]).to_svg())
            .map_err(|error| PyValueError::new_err(error.to_string()))
    }

    fn to_aut(&self, py: Python<'_>) -> String {
        py.detach(|| graph::aldebaran(&self.0))
    }
}

#[pymethods]
impl Case {
    /// Raises `AssertionError`, with the explanation, unless the assertion holds or the baseline expects its verdict.
    fn run(&self, py: Python<'_>) -> PyResult<()> {
        let case = self.case.clone();
        self.desk.ask(py, move |()| case.run())?.map_err(|failure| PyAssertionError::new_err(failure.0))
    }

    fn __repr__(&self) -> String {
        self.case.name()
    }
}

/// A test case for each assertion of these scripts, and of the scripts under these folders.
#[pyfunction]
#[pyo3(signature = (*paths, pattern=None, baseline=None, define=None, **settings))]
fn cases(
    py: Python<'_>,
    paths: Vec<PathBuf>,
    pattern: Option<String>,
    baseline: Option<PathBuf>,
    define: Keywords<'_, '_>,
    settings: Option<&Bound<'_, PyDict>>,
) -> PyResult<Vec<Case>> {
    let desk = Arc::new(Desk::new(|| ())?);
    let mut suite = Suite {
        overrides: overrides(define)?,
        selection: Selection { index: None, patterns: Vec::from_iter(pattern) },
        settings: self::settings(Settings::default(), settings)?,
        baseline: baseline.map(Baseline::read).transpose()?,
        ..Suite::new(paths)?
    };
    suite.settings.limits.interrupts.push(desk.interrupt());
    let cases = py.detach(|| testing::cases(&suite))?;
    Ok(cases.into_iter().map(|case| Case { desk: Arc::clone(&desk), case }).collect())
}

pub(super) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("ScriptError", module.py().get_type::<ScriptError>())?;
    module.add("Undecided", module.py().get_type::<Undecided>())?;
    module.add_class::<Session>()?;
    module.add_class::<State>()?;
    module.add_class::<Outcome>()?;
    module.add_class::<Counterexample>()?;
    module.add_class::<Graph>()?;
    module.add_class::<Case>()?;
    module.add_function(wrap_pyfunction!(cases, module)?)
}
