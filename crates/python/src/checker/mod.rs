//! The checker: sessions, their states and outcomes, and assertions as test cases.

mod cases;
mod counterexample;
mod graph;
mod keywords;
mod outcome;
mod session;
mod value;

use pyo3::exceptions::{PyOSError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;

use aeting::syntax::Diagnostics;
use aeting::{check, suite};

pyo3::create_exception!(aeting.csp, ScriptError, PyValueError, "A script or an expression is wrong.");
pyo3::create_exception!(aeting.csp, Undecided, PyRuntimeError, "A limit was reached.");

/// An error of the library, as the exception that Python gets.
struct Exception(PyErr);

type Fallible<T> = Result<T, Exception>;

impl From<Exception> for PyErr {
    fn from(exception: Exception) -> Self {
        exception.0
    }
}

impl From<PyErr> for Exception {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<std::io::Error> for Exception {
    fn from(error: std::io::Error) -> Self {
        Self(error.into())
    }
}

impl From<Diagnostics> for Exception {
    fn from(refusal: Diagnostics) -> Self {
        Self(ScriptError::new_err(refusal.to_string()))
    }
}

impl From<check::Error> for Exception {
    fn from(error: check::Error) -> Self {
        match error {
            check::Error::Script(refusal) => refusal.into(),
            check::Error::Stopped(why) => Self(Undecided::new_err(why.to_string())),
        }
    }
}

impl From<suite::Error> for Exception {
    fn from(error: suite::Error) -> Self {
        Self(match error {
            suite::Error::File { .. } => PyOSError::new_err(error.to_string()),
            _ => PyValueError::new_err(error.to_string()),
        })
    }
}

pub(super) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("ScriptError", module.py().get_type::<ScriptError>())?;
    module.add("Undecided", module.py().get_type::<Undecided>())?;
    module.add_class::<session::Session>()?;
    module.add_class::<session::State>()?;
    module.add_class::<outcome::Outcome>()?;
    module.add_class::<counterexample::Counterexample>()?;
    module.add_class::<counterexample::Component>()?;
    module.add_class::<graph::Graph>()?;
    module.add_class::<cases::Case>()?;
    module.add_function(wrap_pyfunction!(cases::cases, module)?)
}
