//! Loading and linting page objects.

use std::{
    io,
    path::{Path, PathBuf},
};

use pyo3::{exceptions::PyValueError, prelude::*, types::PyDict};

use super::{
    limits,
    router::{Router, unanswerable},
};
use aeting::{
    limits::Limits,
    monitor::{Monitor, Progress},
    pages::{self, Suite},
    scenario::{self, DeviceProfile},
};

pub(super) fn load(pages: &Path, device: Option<PathBuf>) -> PyResult<Suite> {
    let device =
        device.as_deref().map(DeviceProfile::read).transpose().map_err(|error| unloadable(error.into()))?;
    Suite::load(pages, device.as_ref()).map_err(unloadable)
}

/// An `OSError` for a file that cannot be read, and otherwise a `ValueError`.
pub(super) fn unloadable(error: pages::Error) -> PyErr {
    match &error {
        pages::Error::Unreadable { cause, .. }
        | pages::Error::Json(scenario::Error::Unreadable { cause, .. }) => {
            io::Error::new(cause.kind(), error.to_string()).into()
        }
        pages::Error::Route(error) => unanswerable(error.clone()),
        _ => PyValueError::new_err(error.to_string()),
    }
}

pub(super) fn from_json<'py>(py: Python<'py>, json: &str) -> PyResult<Bound<'py, PyAny>> {
    py.import("json")?.call_method1("loads", (json,))
}

pub(super) fn to_python<'py>(py: Python<'py>, value: &impl serde::Serialize) -> PyResult<Bound<'py, PyAny>> {
    from_json(py, &serde_json::to_string(value).map_err(|error| PyValueError::new_err(error.to_string()))?)
}

/// What `aeting lint` finds in some page objects.
#[pyfunction]
#[pyo3(signature = (pages, *, device=None, given=Vec::new(), **keywords))]
fn lint<'py>(
    py: Python<'py>,
    pages: PathBuf,
    device: Option<PathBuf>,
    given: Vec<String>,
    keywords: Option<&Bound<'_, PyDict>>,
) -> PyResult<Bound<'py, PyAny>> {
    let mut limits = Limits::default();
    for (keyword, value) in keywords.into_iter().flatten() {
        limits::set(&mut limits, keyword.extract()?, &value)?;
    }
    // Loading and compiling do not watch the limits themselves.
    let limits = limits.started();
    let guard = limits.guard("lint");
    let check = || guard.observe(Progress::Evaluating).map_err(|stop| unanswerable(stop.into()));
    let lint = move |interrupt| {
        load(&pages, device)?.lint_within(&given, &limits.with_interrupt(interrupt)).map_err(unloadable)
    };
    to_python(py, &limits::on_own_thread(py, check, lint)??)
}

/// A suite as the runtime reads it, with paths from the working folder, and a router over the links that it can call.
#[pyfunction]
fn describe(py: Python<'_>, pages: PathBuf, device: Option<PathBuf>) -> PyResult<(String, Router)> {
    py.detach(|| {
        let suite = load(&pages, device)?;
        let links = suite.links().callable();
        let description = suite.describe(&links, &suite.given_with(&[]), &Path::new(".").canonicalize()?);
        Ok((description, Router::of(links, Vec::new())))
    })
}

pub(super) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(lint, module)?)?;
    module.add_function(wrap_pyfunction!(describe, module)?)
}
