//! The Python extension, `aeting._native`. Whatever may take time runs with the GIL released.

mod checker;
mod commands;
mod limits;
mod pipeline;
mod router;
mod session_thread;
mod suite;

use pyo3::prelude::*;

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    checker::register(module)?;
    commands::register(module)?;
    pipeline::register(module)?;
    router::register(module)?;
    suite::register(module)
}
