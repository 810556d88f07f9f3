//! The result of a check.

use std::time::Duration;

use pyo3::prelude::*;

use super::Undecided;
use super::counterexample::Counterexample;
use aeting::check::{self, Verdict};
use aeting::report::{Style, text};
use aeting::suite::Status;

/// The result of a check. It is true if the assertion holds.
#[pyclass(frozen, module = "aeting.csp")]
pub(super) struct Outcome(pub(super) check::Outcome);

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
        if let Verdict::Undecided(why) = &self.0.verdict { Some(why.reason()) } else { None }
    }

    #[getter]
    fn counterexamples(&self, py: Python<'_>) -> PyResult<Vec<Counterexample>> {
        self.0.counterexamples.iter().map(|found| Counterexample::new(py, found)).collect()
    }

    #[getter]
    fn warnings(&self) -> Vec<String> {
        self.0.warnings.iter().map(ToString::to_string).collect()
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
    fn symmetric_sets(&self) -> Vec<Vec<String>> {
        self.0.symmetry.sets.iter().map(|set| set.values.clone()).collect()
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
