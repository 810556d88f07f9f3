//! From two builds of an app, or from scenarios, to tests.

use std::{
    io,
    path::PathBuf,
    sync::{Arc, atomic::AtomicBool},
};

use pyo3::{
    exceptions::{PyFileExistsError, PyValueError},
    prelude::*,
};

use super::{
    limits::on_own_thread,
    router::unanswerable,
    suite::{to_python, unloadable},
};
use aeting::{
    android,
    pipeline::{self, Comparison, Error, Options, Reading},
    scenario::DeviceProfile,
    testgen,
};

/// An `OSError` for a file that cannot be read or written, and otherwise a `ValueError`.
fn raised(error: Error) -> PyErr {
    let message = error.to_string();
    match error {
        Error::Pages(error) => unloadable(error),
        Error::Scenarios(error) => unloadable(error.into()),
        Error::Tests(testgen::Error::Route(error)) => unanswerable(error),
        Error::Tests(testgen::Error::InTheWay(_)) => PyFileExistsError::new_err(message),
        Error::Apk(android::Error::Unreadable { cause, .. })
        | Error::Tests(testgen::Error::Unwritable { cause, .. }) => {
            io::Error::new(cause.kind(), message).into()
        }
        _ => PyValueError::new_err(message),
    }
}

/// Runs a stage without the GIL, issues its warnings, and gives its result as the command's JSON would. The stage
/// is given the flag that Ctrl-C sets.
fn run<'py, T: serde::Serialize + Send + 'static>(
    py: Python<'py>,
    stage: impl FnOnce(Arc<AtomicBool>) -> Result<(T, Vec<String>), Error> + Send + 'static,
) -> PyResult<Bound<'py, PyAny>> {
    let (result, warnings) = on_own_thread(py, || Ok(()), stage)?.map_err(raised)?;
    for warning in warnings {
        py.import("warnings")?.call_method1("warn", (warning,))?;
    }
    to_python(py, &result)
}

fn compare(builds: [PathBuf; 2], packages: Vec<String>, mappings: Vec<PathBuf>) -> Result<Comparison, Error> {
    let mut reading = Reading::default();
    (reading.packages, reading.mappings) = (packages, mappings);
    Comparison::new(&builds[0], &builds[1], &reading)
}

fn options(device: Option<PathBuf>, allow_destructive: bool) -> Result<Options, Error> {
    let mut options = Options::default();
    options.device = device.as_deref().map(DeviceProfile::read).transpose()?;
    options.tests.allow_destructive = allow_destructive;
    Ok(options)
}

/// What `aeting changes` finds between two builds.
#[pyfunction]
#[pyo3(signature = (old, new, *, packages=Vec::new(), mappings=Vec::new()))]
fn changes(
    py: Python<'_>,
    old: PathBuf,
    new: PathBuf,
    packages: Vec<String>,
    mappings: Vec<PathBuf>,
) -> PyResult<Bound<'_, PyAny>> {
    run(py, move |_| {
        let comparison = compare([old, new], packages, mappings)?;
        let warnings = comparison.warnings(None);
        Ok((comparison.changes, warnings))
    })
}

/// The scenarios that reach the changes between two builds, and the methods that none reaches.
#[pyfunction]
#[pyo3(signature = (
    old, new, *, packages=Vec::new(), mappings=Vec::new(), device=None, routes=android::ROUTES, allow_destructive=false
))]
#[allow(clippy::too_many_arguments, reason = "they are Python's keywords")]
fn scenarios(
    py: Python<'_>,
    old: PathBuf,
    new: PathBuf,
    packages: Vec<String>,
    mappings: Vec<PathBuf>,
    device: Option<PathBuf>,
    routes: usize,
    allow_destructive: bool,
) -> PyResult<Bound<'_, PyAny>> {
    if routes == 0 {
        return Err(PyValueError::new_err("routes must be at least 1"));
    }
    run(py, move |_| {
        let mut options = options(device, allow_destructive)?;
        options.routes = routes;
        let comparison = compare([old, new], packages, mappings)?;
        let warnings = [comparison.warnings(options.device.as_ref()), comparison.changes.notes()].concat();
        Ok((comparison.scenarios(&options), warnings))
    })
}

/// Writes tests as `aeting generate --scenarios` does, and gives its summary.
#[pyfunction]
#[pyo3(signature = (
    pages, scenarios, out, *, device=None, given=Vec::new(), replay=false, only_mapped=false, allow_destructive=false
))]
#[allow(clippy::too_many_arguments, reason = "they are Python's keywords")]
fn generate(
    py: Python<'_>,
    pages: PathBuf,
    scenarios: PathBuf,
    out: PathBuf,
    device: Option<PathBuf>,
    given: Vec<String>,
    replay: bool,
    only_mapped: bool,
    allow_destructive: bool,
) -> PyResult<Bound<'_, PyAny>> {
    run(py, move |interrupt| {
        let mut options = options(device, allow_destructive)?;
        options.tests.interrupt = interrupt;
        (options.tests.given, options.tests.replay, options.tests.only_mapped) = (given, replay, only_mapped);
        let report = pipeline::generate(&pages, &scenarios, &out, &options)?;
        Ok((report.summary, report.warnings))
    })
}

/// Writes tests as `aeting generate --old --new` does, and gives its summary.
#[pyfunction]
#[pyo3(signature = (
    old, new, out, *, pages=None, packages=Vec::new(), mappings=Vec::new(), device=None, given=Vec::new(),
    replay=false, only_mapped=false, allow_destructive=false
))]
#[allow(clippy::too_many_arguments, reason = "they are Python's keywords")]
fn generate_for_changes(
    py: Python<'_>,
    old: PathBuf,
    new: PathBuf,
    out: PathBuf,
    pages: Option<PathBuf>,
    packages: Vec<String>,
    mappings: Vec<PathBuf>,
    device: Option<PathBuf>,
    given: Vec<String>,
    replay: bool,
    only_mapped: bool,
    allow_destructive: bool,
) -> PyResult<Bound<'_, PyAny>> {
    run(py, move |interrupt| {
        let mut options = options(device, allow_destructive)?;
        options.tests.interrupt = interrupt;
        (options.tests.given, options.tests.replay, options.tests.only_mapped) = (given, replay, only_mapped);
        let report = compare([old, new], packages, mappings)?.generate(pages.as_deref(), &out, &options)?;
        let warnings = report.warnings.clone();
        Ok((report, warnings))
    })
}

pub(super) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(changes, module)?)?;
    module.add_function(wrap_pyfunction!(scenarios, module)?)?;
    module.add_function(wrap_pyfunction!(generate, module)?)?;
    module.add_function(wrap_pyfunction!(generate_for_changes, module)?)
}
