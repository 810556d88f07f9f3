//! The whole graph of a process.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyList;

use super::value::Events;
use aeting::explore;
use aeting::report::graph;

/// Every state and transition of a process. Its lists are made once, since they are read in loops.
#[pyclass(frozen, module = "aeting.csp")]
pub(super) struct Graph {
    graph: explore::Graph,
    states: PyOnceLock<Py<PyList>>,
    transitions: PyOnceLock<Py<PyList>>,
}

impl From<explore::Graph> for Graph {
    fn from(graph: explore::Graph) -> Self {
        Self { graph, states: PyOnceLock::new(), transitions: PyOnceLock::new() }
    }
}

#[pymethods]
impl Graph {
    #[getter]
    fn states(&self, py: Python<'_>) -> PyResult<&Py<PyList>> {
        self.states.get_or_try_init(py, || PyList::new(py, &self.graph.states).map(Bound::unbind))
    }

    #[getter]
    fn transitions(&self, py: Python<'_>) -> PyResult<&Py<PyList>> {
        self.transitions.get_or_try_init(py, || {
            let mut events = Events::new(py);
            let triples = self
                .graph
                .transitions
                .iter()
                .map(|step| Ok((step.source, events.one(&step.event)?, step.target)));
            PyList::new(py, triples.collect::<PyResult<Vec<_>>>()?).map(Bound::unbind)
        })
    }

    fn to_dot(&self, py: Python<'_>) -> String {
        py.detach(|| graph::diagram(&self.graph, &[]).to_dot())
    }

    fn to_svg(&self, py: Python<'_>) -> PyResult<String> {
        py.detach(|| graph::diagram(&self.graph, &[]).to_svg())
            .map_err(|error| PyValueError::new_err(error.to_string()))
    }

    fn to_aut(&self, py: Python<'_>) -> String {
        py.detach(|| graph::aldebaran(&self.graph))
    }
}
