//! A thread that owns a session, which cannot move between threads. Any Python thread can send it a job, and
//! waits for the result with the GIL released, checking for Ctrl-C.

use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;
use std::{io, process, thread};

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

const STACK: usize = 8 << 20;
const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

type Job<T> = Box<dyn FnOnce(&mut T) + Send>;

pub(super) struct SessionThread<T> {
    /// Locked for the whole of a job, so that an interrupt stops only the job of the thread that got the signal.
    jobs: Mutex<Sender<Job<T>>>,
    interrupt: Arc<AtomicBool>,
    /// The thread does not survive a fork.
    owner: u32,
}

impl<T: 'static> SessionThread<T> {
    pub(super) fn new(make: impl FnOnce() -> T + Send + 'static) -> io::Result<Self> {
        let (jobs, inbox) = mpsc::channel::<Job<T>>();
        thread::Builder::new().stack_size(STACK).spawn(move || {
            let mut held = make();
            inbox.into_iter().for_each(|job| job(&mut held));
        })?;
        Ok(Self { jobs: Mutex::new(jobs), interrupt: Arc::default(), owner: process::id() })
    }

    /// The flag that is set on Ctrl-C. Jobs must stop when they see it.
    pub(super) fn interrupt(&self) -> Arc<AtomicBool> {
        Arc::clone(&self.interrupt)
    }

    pub(super) fn ask<R: Send + 'static>(
        &self,
        py: Python<'_>,
        job: impl FnOnce(&mut T) -> R + Send + 'static,
    ) -> PyResult<R> {
        if process::id() != self.owner {
            return Err(PyRuntimeError::new_err(
                "this was loaded before a fork: load it again in this process",
            ));
        }
        py.detach(|| {
            let jobs = self.jobs.lock().unwrap_or_else(PoisonError::into_inner);
            self.interrupt.store(false, Ordering::Relaxed);
            let (reply, replies) = mpsc::sync_channel(1);
            // If either thread has ended, the other finds the channel closed.
            let _ = jobs.send(Box::new(move |held| {
                drop(reply.send(panic::catch_unwind(AssertUnwindSafe(|| job(held)))))
            }));
            let mut signal = Ok(());
            loop {
                match replies.recv_timeout(SIGNAL_INTERVAL) {
                    Ok(result) => {
                        return signal.map(|()| result.unwrap_or_else(|cause| panic::resume_unwind(cause)));
                    }
                    Err(RecvTimeoutError::Disconnected) => {
                        return Err(PyRuntimeError::new_err("the checker has stopped"));
                    }
                    Err(RecvTimeoutError::Timeout) => {
                        signal = signal.and_then(|()| Python::attach(|py| py.check_signals()));
                        self.interrupt.store(signal.is_err(), Ordering::Relaxed);
                    }
                }
            }
        })
    }
}
