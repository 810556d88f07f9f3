//! `--watch`: checks again whenever a script, a file that it includes or the baseline changes.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::thread;
use std::time::{Duration, SystemTime};

use crate::suite::{Input, Status};

use super::arguments::Arguments;
use super::check;
use super::console::{self, Console};

/// How often the files are polled. Unlike the system's notifications, polling works on network drives and in containers.
const INTERVAL: Duration = Duration::from_millis(200);

/// When each file was last written, and its size, if it exists.
type Stamps = BTreeMap<PathBuf, Option<(SystemTime, u64)>>;

/// Runs until Ctrl-C, and gives the status of the last run.
pub fn run(arguments: &Arguments, console: &Console) -> anyhow::Result<Status> {
    anyhow::ensure!(
        !arguments.paths.iter().any(|path| path.as_os_str() == "-"),
        "standard input cannot be watched"
    );
    drop(arguments.start()?);
    console.catch_interrupts();
    console.catch_termination();
    let mut read = Vec::new();
    loop {
        let before = stamps(arguments, &read);
        let status = match arguments.start().and_then(|_tracking| check::run(arguments, console)) {
            Ok((status, run)) => {
                let sources = run.records.iter().flat_map(|record| record.sources.files());
                read = sources.map(|(name, _)| PathBuf::from(name)).collect();
                status
            }
            Err(error) => console::complain(&error),
        };
        // A file that was saved during the run keeps its earlier stamp, and so counts as changed.
        let mut known = stamps(arguments, &read);
        known.iter_mut().for_each(|(path, stamp)| *stamp = before.get(path).copied().unwrap_or(*stamp));
        let is_over = || console.interrupt.load(Ordering::Relaxed) || console.is_unread();
        if !is_over() {
            console.warn("\nwatching for changes; Ctrl-C stops\n");
        }
        while !is_over() && stamps(arguments, &read) == known {
            thread::sleep(INTERVAL);
        }
        if is_over() {
            return Ok(status);
        }
        // An editor may save in more than one step.
        thread::sleep(INTERVAL / 4);
        console.start_afresh()?;
    }
}

fn stamps(arguments: &Arguments, read: &[PathBuf]) -> Stamps {
    let scripts = arguments.paths.iter().flat_map(|path| Input::find(path).unwrap_or_default());
    let paths =
        scripts.map(|input| input.path().to_owned()).chain(read.iter().chain(&arguments.baseline).cloned());
    let stamp = |path: PathBuf| {
        let stamp = path.metadata().and_then(|file| Ok((file.modified()?, file.len())));
        (path, stamp.ok())
    };
    paths.map(stamp).collect()
}
