//! Both commands, compiled in for the wheel's scripts: a wheel holds either an extension or programs.

use std::{
    ffi::OsString,
    io::{self, Write},
    process::ExitCode,
};

use aeting::commands::{android, checker};
use pyo3::prelude::*;

/// Runs a command, whose name is the first of its arguments, and gives its exit status.
#[pyfunction]
fn run_command(py: Python<'_>, command: &str, arguments: Vec<OsString>) -> u8 {
    let run = if command == "aeting" { android::run } else { checker::run };
    let status = py.detach(|| run(arguments));
    // Python's exit knows nothing of Rust's buffer. If this fails, the reader has gone.
    let _ = io::stdout().flush();
    (0..=u8::MAX).find(|&code| ExitCode::from(code) == status).unwrap_or(u8::MAX)
}

pub(super) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(run_command, module)?)
}
