//! The options that limit the search for routes.

use std::{
    panic,
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::Duration,
};

use crate::{
    limits::Limits,
    monitor::{Monitor, Progress},
    route,
    text::units::{parse_count, parse_seconds, parse_size},
};

/// How often the limits are checked while work is supervised.
const CHECK_INTERVAL: Duration = Duration::from_millis(10);

/// The stack of the thread that does it, which is as large as a main thread's.
const STACK_BYTES: usize = 8 << 20;

#[derive(clap::Args)]
#[group(skip)]
pub struct Options {
    /// Give up after this many seconds
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds, help_heading = "Limits")]
    timeout: Option<Duration>,
    /// Give up when a search passes this many states [default: 20M]
    #[arg(long, value_name = "N", value_parser = parse_count, help_heading = "Limits")]
    max_states: Option<u64>,
    /// Give up past this much memory, such as 500M [default: 85% of the machine or container]
    #[arg(long, value_name = "SIZE", value_parser = parse_size, help_heading = "Limits")]
    max_memory: Option<u64>,
}

impl Options {
    /// Starts the clock and does work within the limits. Gives its result with the limits, whose time goes on running.
    ///
    /// Parsing and compiling cannot be interrupted, so the work runs on a thread of its own. At a limit that thread
    /// is left to end with the process.
    pub fn supervise<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Limits) -> anyhow::Result<T> + Send + 'static,
    ) -> anyhow::Result<(T, Limits)> {
        let limits = Limits::default()
            .with_timeout(self.timeout)
            .with_max_states(self.max_states)
            .with_max_memory(self.max_memory)
            .started();
        let (guard, (alive, ended)) = (limits.guard("loading"), mpsc::channel::<()>());
        let own = limits.clone();
        let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
            let _alive = alive;
            work(&own)
        })?;
        while ended.recv_timeout(CHECK_INTERVAL) == Err(RecvTimeoutError::Timeout) {
            guard.observe(Progress::Evaluating).map_err(route::Error::Stopped)?;
        }
        Ok((worker.join().unwrap_or_else(|panic| panic::resume_unwind(panic))?, limits))
    }
}
