//! A counterexample, and the part that each component of the process has in it.

use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::value::Events;
use aeting::check::{self, Violation};

/// A behaviour that refutes a claim.
#[pyclass(frozen, get_all, module = "aeting.csp")]
pub(super) struct Counterexample {
    kind: &'static str,
    trace: Vec<Py<PyAny>>,
    revealed: Vec<Py<PyAny>>,
    event: Option<Py<PyAny>>,
    offered: Option<Vec<Py<PyAny>>>,
    loop_start: Option<usize>,
    components: Vec<Py<Component>>,
}

/// An operator or a leaf of the checked process.
#[pyclass(frozen, get_all, module = "aeting.csp")]
pub(super) struct Component {
    name: Option<String>,
    description: String,
    operands: Vec<usize>,
    trace: Vec<Py<PyAny>>,
    state: Option<String>,
    offers: Vec<Py<PyAny>>,
    waits: Py<PyDict>,
}

impl Counterexample {
    pub(super) fn new(py: Python<'_>, source: &check::Counterexample) -> PyResult<Self> {
        let (kind, event, offered, loop_start) = match &source.violation {
            Violation::Event(next) => ("trace", Some(&next.event), None, None),
            Violation::Refusal(offered) => ("refusal", None, Some(offered), None),
            Violation::Revival { offered, next } => ("revival", Some(&next.event), Some(offered), None),
            Violation::Deadlock => ("deadlock", None, None, None),
            Violation::Divergence(start) => ("divergence", None, None, Some(*start)),
            Violation::Nondeterminism { event, offered } => {
                ("nondeterminism", Some(event), Some(offered), None)
            }
            Violation::Run { loop_start } => ("run", None, None, *loop_start),
            Violation::Missing(event) => ("missing", Some(event), None, None),
            _ => ("other", None, None, None),
        };
        let mut events = Events::new(py);
        Ok(Self {
            kind,
            trace: events.all(source.trace())?,
            revealed: events.all(source.moves.iter().map(|step| &step.revealed))?,
            event: event.map(|event| events.one(event)).transpose()?,
            offered: offered.map(|offered| events.all(offered)).transpose()?,
            loop_start,
            components: components(py, source, &mut events)?,
        })
    }
}

fn components(
    py: Python<'_>,
    source: &check::Counterexample,
    events: &mut Events<'_>,
) -> PyResult<Vec<Py<Component>>> {
    let mut shares = vec![Vec::new(); source.components.len()];
    for share in source.moves.iter().flat_map(|step| &step.shares) {
        shares[share.component].push(share);
    }
    let convert = |(component, shares): (&check::Component, Vec<&check::Share>)| {
        let waits = PyDict::new(py);
        for (event, partners) in &component.waits {
            waits.set_item(events.one(event)?, partners)?;
        }
        let state = shares.last().map_or(&component.name, |last| &last.state);
        let component = Component {
            name: component.name.clone(),
            description: component.sketch.clone(),
            operands: component.operands.clone(),
            trace: events.all(shares.iter().map(|share| &share.event).filter(|event| !event.is_tau()))?,
            state: state.clone().filter(|_| component.operands.is_empty()),
            offers: events.all(&component.offers)?,
            waits: waits.unbind(),
        };
        Py::new(py, component)
    };
    source.components.iter().zip(shares).map(convert).collect()
}

#[pymethods]
impl Counterexample {
    fn __repr__(&self) -> String {
        let trace: Vec<_> = self.trace.iter().map(Py::to_string).collect();
        format!("<Counterexample {} after <{}>>", self.kind, trace.join(", "))
    }
}

#[pymethods]
impl Component {
    fn __repr__(&self) -> String {
        format!("<Component {}>", self.description)
    }
}
