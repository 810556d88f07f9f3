//! Limits from keywords, and Ctrl-C for work that Python waits for.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};
use std::{panic, thread};

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;

use aeting::limits::{Limits, Reading, Spectator};
use aeting_cspm::text::units::{parse_count, parse_seconds, parse_size};

/// How often Python's signal handlers run while work on another thread is waited for.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(20);

/// How long interrupted work is given to stop.
const GRACE: Duration = Duration::from_millis(500);

/// The stack of a thread that works for Python, which is as large as a main thread's.
const STACK_BYTES: usize = 8 << 20;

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
        "scratch" => limits.scratch = value.extract()?,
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

/// Does work on a thread of its own, while this one runs Python's signal handlers and `check`. If either fails, the flag
/// that the work was given is set. Work that cannot stop at once, such as reading an APK, is left to end in the
/// background.
pub(crate) fn on_own_thread<T: Send + 'static>(
    py: Python<'_>,
    check: impl Fn() -> PyResult<()>,
    work: impl FnOnce(Arc<AtomicBool>) -> T + Send + 'static,
) -> PyResult<T> {
    let interrupt = Arc::<AtomicBool>::default();
    let flag = interrupt.clone();
    let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn(move || work(flag))?;
    let ends_within = |time: Duration| {
        let start = Instant::now();
        while !worker.is_finished() && start.elapsed() < time {
            thread::sleep(Duration::from_millis(2));
        }
        worker.is_finished()
    };
    while !py.detach(|| ends_within(SIGNAL_INTERVAL)) {
        if let Err(error) = py.check_signals().and_then(|()| check()) {
            interrupt.store(true, Ordering::Relaxed);
            py.detach(|| ends_within(GRACE));
            return Err(error);
        }
    }
    Ok(worker.join().unwrap_or_else(|panic| panic::resume_unwind(panic)))
}
