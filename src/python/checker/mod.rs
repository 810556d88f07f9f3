//! The checker: sessions, their states and outcomes, and assertions as test cases.

mod cases;
mod graph;
mod keywords;
mod outcome;
mod session;

use pyo3::exceptions::{PyOSError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;

use crate::syntax::Diagnostics;
use crate::{check, suite};

pyo3::create_exception!(aeting.csp, ScriptError, PyValueError, "A script or an expression is wrong.");
pyo3::create_exception!(aeting.csp, Undecided, PyRuntimeError, "A limit was reached.");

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

pub(super) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("ScriptError", module.py().get_type::<ScriptError>())?;
    module.add("Undecided", module.py().get_type::<Undecided>())?;
    module.add_class::<session::Session>()?;
    module.add_class::<session::State>()?;
    module.add_class::<outcome::Outcome>()?;
    module.add_class::<outcome::Counterexample>()?;
    module.add_class::<graph::Graph>()?;
    module.add_class::<cases::Case>()?;
    module.add_function(wrap_pyfunction!(cases::cases, module)?)
}
