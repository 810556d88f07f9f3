//! Assertions as test cases.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::exceptions::PyAssertionError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::Fallible;
use super::keywords::{Keywords, overrides, settings};
use crate::session_thread::SessionThread;
use aeting::check::Options;
use aeting::suite::{Baseline, Selection, Suite};
use aeting::testing;

/// One assertion as a test.
#[pyclass(frozen, module = "aeting.csp")]
pub(super) struct Case {
    thread: Arc<SessionThread<()>>,
    case: testing::TestCase,
}

#[pymethods]
impl Case {
    /// Raises `AssertionError`, with the explanation, unless the assertion holds or the baseline expects its verdict.
    fn run(&self, py: Python<'_>) -> PyResult<()> {
        let case = self.case.clone();
        self.thread.ask(py, move |()| case.run())?.map_err(|failure| PyAssertionError::new_err(failure.0))
    }

    fn __repr__(&self) -> String {
        self.case.name()
    }
}

/// A test case for each assertion of these scripts, and of the scripts under these folders.
#[pyfunction]
#[pyo3(signature = (*paths, pattern=None, baseline=None, define=None, **settings))]
pub(super) fn cases(
    py: Python<'_>,
    paths: Vec<PathBuf>,
    pattern: Option<String>,
    baseline: Option<PathBuf>,
    define: Keywords<'_, '_>,
    settings: Option<&Bound<'_, PyDict>>,
) -> Fallible<Vec<Case>> {
    let thread = Arc::new(SessionThread::new(|| ())?);
    let mut suite = Suite::against(paths, baseline.map(Baseline::read).transpose()?)?
        .with_overrides(overrides(define)?)
        .with_selection(Selection::default().with_patterns(Vec::from_iter(pattern)))
        .with_settings(self::settings(Options::default(), settings)?);
    suite.settings.limits.interrupts.push(thread.interrupt());
    let cases = py.detach(|| testing::cases(&suite))?;
    Ok(cases.into_iter().map(|case| Case { thread: Arc::clone(&thread), case }).collect())
}
