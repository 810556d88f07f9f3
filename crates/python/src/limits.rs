//! Limits from keywords, and Ctrl-C for work that runs on the caller's own thread.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;

use aeting::limits::{Limits, Reading, Spectator};
use aeting_cspm::text::units::{parse_count, parse_seconds, parse_size};

/// Sets the limit that a keyword names. Its value is read as the command's is. Any other keyword is a `TypeError`.
pub(crate) fn set(limits: &mut Limits, keyword: &str, value: &Bound<'_, PyAny>) -> PyResult<()> {
    let text = value.to_string();
    let given = Some(text.as_str()).filter(|_| !value.is_none());
    let wrong = |error: &dyn std::fmt::Display| PyValueError::new_err(format!("{keyword}={text}: {error}"));
    match keyword {
        "timeout" => limits.timeout = given.map(parse_seconds).transpose().map_err(|error| wrong(&error))?,
        "max_states" => {
            limits.max_states = given.map(parse_count).transpose().map_err(|error| wrong(&error))?
        }
        "max_memory" => {
            limits.max_memory = given.map(parse_size).transpose().map_err(|error| wrong(&error))?
        }
        _ => return Err(PyTypeError::new_err(format!("unexpected keyword argument '{keyword}'"))),
    }
    Ok(())
}

/// Runs Python's signal handlers each time that it hears of progress, and interrupts the work if one raises.
#[derive(Default)]
struct Signals {
    interrupt: Arc<AtomicBool>,
    raised: OnceLock<PyErr>,
}

impl Spectator for Signals {
    fn show(&self, _: Reading<'_>) {
        if let Err(error) = Python::attach(|py| py.check_signals()) {
            self.raised.get_or_init(|| error);
            self.interrupt.store(true, Ordering::Relaxed);
        }
    }
}

/// Does work without the GIL, within limits that Ctrl-C also trips.
pub(crate) fn interruptibly<T: Send>(
    py: Python<'_>,
    limits: Limits,
    work: impl FnOnce(&Limits) -> PyResult<T> + Send,
) -> PyResult<T> {
    let signals = Arc::new(Signals::default());
    let limits = limits.with_interrupt(signals.interrupt.clone()).with_spectator(Some(signals.clone()));
    let done = py.detach(|| work(&limits));
    signals.raised.get().map_or(done, |error| Err(error.clone_ref(py)))
}
