//! The result of a check, and its counterexamples.

use std::time::Duration;

use pyo3::prelude::*;

use super::Undecided;
use aeting::check::{self, Event, Verdict, Violation};
use aeting::report::{Style, text};
use aeting::suite::Status;

/// The result of a check. It is true if the assertion holds.
#[pyclass(frozen, module = "aeting.csp")]
pub(super) struct Outcome(pub(super) check::Outcome);

/// A behaviour that refutes a claim.
#[pyclass(frozen, get_all, module = "aeting.csp")]
pub(super) struct Counterexample {
    kind: &'static str,
    trace: Vec<String>,
    revealed: Vec<String>,
    event: Option<String>,
    offered: Option<Vec<String>>,
    loop_start: Option<usize>,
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
        if let Verdict::Undecided(why) = &self.0.verdict { Some(why.reason()) } else { None }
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
