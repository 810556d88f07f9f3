//! What the terminal shows while a device is followed: a line for each event, over a bar of the coverage.

use std::{
    collections::BTreeSet,
    ffi::c_int,
    io::{self, Write},
    sync::{Arc, LazyLock, Mutex, PoisonError, atomic::AtomicBool},
    time::Duration,
};

use crate::device::{
    coverage::{MethodId, Target},
    run::{Event, Record},
};
use crate::text::inert;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use signal_hook::{
    consts::{SIGINT, SIGTERM},
    flag,
};

pub struct Progress<'a> {
    target: &'a Target,
    /// Whether each method gets a line when it first runs, for a person who explores by hand.
    names_methods: bool,
    bar: ProgressBar,
    covered: Mutex<BTreeSet<MethodId>>,
}

impl<'a> Progress<'a> {
    pub fn new(target: &'a Target, names_methods: bool) -> Self {
        let style = ProgressStyle::with_template(
            "{elapsed_precise} {bar:30} {pos} of {len} changed methods {wide_msg}",
        );
        let bar = ProgressBar::new(target.len() as u64).with_style(style.expect("a valid template"));
        bar.enable_steady_tick(Duration::from_millis(500));
        Self {
            target,
            names_methods,
            bar: bar.with_finish(ProgressFinish::AndClear),
            covered: Mutex::default(),
        }
    }

    pub fn show(&self, event: Event) {
        let mut covered = self.covered.lock().unwrap_or_else(PoisonError::into_inner);
        let hits = |record: &Record| record.hits.iter().map(|hit| hit.0).collect::<Vec<_>>();
        let total = self.target.len();
        let line = match event {
            Event::Installing(device) => Some(format!("Installing on {}", device.serial())),
            Event::LeftOut(reason) => Some(format!("warning: left out {}", inert(&reason.to_string()))),
            Event::Lost(reason) => {
                Some(format!("warning: {}; waiting for it to come back", inert(&reason.to_string())))
            }
            Event::Following(device) => Some(format!("Following {}; Ctrl-C stops", device.serial())),
            Event::MonkeyLeftOut(calls) => Some(format!(
                "warning: Monkey is left out, as it could set off {}: give --old and --new, so that a disarmed build \
                 is installed, or --allow-destructive",
                inert(&calls.join(", "))
            )),
            Event::Restored(device, keys) => {
                Some(format!("Put back on {}: {}", device.serial(), keys.join(", ")))
            }
            Event::NotRestored(reason) => {
                Some(format!("warning: {}; the next run puts its settings back", inert(&reason.to_string())))
            }
            Event::Screen { window, title } => {
                Some(inert(&format!("{:5}/{total}  new screen in {window}: {title}", covered.len())))
            }
            Event::Crash(crash) => Some(crash.headline()),
            Event::Began { round, tests, records } => {
                *covered = records.iter().flat_map(hits).collect();
                self.bar.set_message(format!("in {round}"));
                Some(tests.map_or(format!("{round}"), |count| format!("{round}, tests to run: {count}")))
            }
            Event::Hit(method) => (covered.insert(method) && self.names_methods)
                .then(|| format!("{:5}/{total}  {}", covered.len(), inert(self.target.descriptor(method)))),
            Event::Finished(record) => {
                covered.extend(hits(record));
                let Record { outcome, test, serial, seconds, message, .. } = record;
                let why = message.lines().next().map(|why| format!(": {why}")).unwrap_or_default();
                Some(inert(&format!(
                    "{:5}/{total}  {outcome:7}  {test} ({serial}, {seconds:.1} s){why}",
                    covered.len()
                )))
            }
            _ => None,
        };
        self.bar.set_position(covered.len() as u64);
        if let Some(line) = line {
            // The run goes on even if nobody reads the standard error any more.
            let _ = self.bar.suspend(|| writeln!(io::stderr(), "{line}"));
        }
    }
}

/// Ctrl-C, and the signals that ask a program to end.
pub const ENDINGS: &[c_int] = &[
    SIGINT,
    SIGTERM,
    #[cfg(unix)]
    signal_hook::consts::SIGHUP,
];

/// A flag that Ctrl-C sets. A second Ctrl-C ends the program at once. A command calls this only once.
pub fn interrupt() -> anyhow::Result<&'static AtomicBool> {
    static STOP: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
    for &signal in ENDINGS {
        flag::register_conditional_shutdown(signal, 3, Arc::clone(&STOP))?;
        flag::register(signal, Arc::clone(&STOP))?;
    }
    Ok(&STOP)
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    text.trim_end_matches('s')
        .parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("expected a number of seconds")
}
