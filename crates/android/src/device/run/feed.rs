//! Follows a device's log as it is written. The log is never cleared. Instead a mark is written, and reading starts
//! there.

use std::{
    fs::File,
    io::{self, Write},
    path::{Path, PathBuf},
    sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender},
    thread,
    time::{Duration, Instant},
};

use super::secrets::Secrets;
use crate::device::{
    Error,
    adb::Device,
    coverage::{Coverage, CrashKind, Target, Tracker},
    log::{Decoder, Mark, TAG},
};

/// How long to wait for the log before checking whether the test has ended or the run was stopped.
pub(super) const TICK: Duration = Duration::from_millis(20);

/// How long a mark may take to come back.
const TIME_LIMIT: Duration = Duration::from_secs(30);

/// The tags of crashes, freezes and native crashes.
const FILTERS: [&str; 4] = ["AndroidRuntime:E", "ActivityManager:E", "DEBUG:F", "*:S"];

/// Gives each freeze its stack, which Android puts in its drop box and not in the log.
pub fn add_freeze_stacks(device: &Device, coverage: &mut Coverage) -> Result<(), Error> {
    let target = coverage.target();
    for freeze in coverage.crashes_mut().iter_mut().filter(|crash| crash.kind == CrashKind::Freeze) {
        for tag in ["data_app_anr", "system_app_anr"] {
            if freeze.stack.is_empty() {
                freeze.take_stack(&device.shell(&["dumpsys", "dropbox", "--print", tag])?, target);
            }
        }
    }
    Ok(())
}

/// One connection to `logcat`.
pub struct Feed<'a> {
    device: &'a Device,
    chunks: Receiver<Vec<u8>>,
    decoder: Decoder,
    copy: Option<(PathBuf, File)>,
    /// The part of the log that has not been saved to the copy yet.
    unsaved: Vec<u8>,
}

struct Forward(SyncSender<Vec<u8>>);

impl<'a> Feed<'a> {
    /// Connects, and passes over all that was logged before now. [`save`](Self::save) adds what follows to
    /// `copy`.
    pub fn open(device: &'a Device, target: &Target, copy: Option<&Path>) -> Result<Self, Error> {
        let (sender, chunks) = mpsc::sync_channel(1024);
        let source = device.clone();
        thread::spawn(move || {
            let ours = format!("{TAG}:I");
            let words = [&["logcat", "-v", "threadtime", "-T", "1", &ours], &FILTERS[..]].concat();
            source.stream(&words, &mut Forward(sender));
        });
        let mut feed = Self { device, chunks, decoder: Decoder::default(), copy: None, unsaved: Vec::new() };
        feed.catch_up(&mut Tracker::new(&mut Coverage::new(target)))?;
        if let Some(path) = copy {
            let file = crate::files::append(path, "the saved log").map_err(Error::at(path))?;
            feed.copy = Some((path.to_owned(), file));
        }
        Ok(feed)
    }

    /// Passes on the next piece of the log, and returns whether one came within `wait`.
    pub fn pump(&mut self, tracker: &mut Tracker, wait: Duration) -> Result<bool, Error> {
        let chunk = match self.chunks.recv_timeout(wait) {
            Ok(chunk) => chunk,
            Err(RecvTimeoutError::Timeout) => return Ok(false),
            Err(RecvTimeoutError::Disconnected) => return Err(self.device.lost("its log broke off")),
        };
        self.decoder.feed(&chunk, tracker);
        if self.copy.is_some() {
            self.unsaved.extend(chunk);
        }
        Ok(true)
    }

    /// Whether this text is in the part of the log that the copy lacks.
    pub fn has_unsaved(&self, text: &str) -> bool {
        memchr::memmem::find(&self.unsaved, text.as_bytes()).is_some()
    }

    /// Adds to the copy the whole lines that it lacks.
    pub fn save(&mut self, secrets: &Secrets) -> Result<(), Error> {
        let Some(((path, file), end)) = self.copy.as_mut().zip(memchr::memrchr(b'\n', &self.unsaved)) else {
            return Ok(());
        };
        file.write_all(&secrets.redact_log(self.unsaved.drain(..=end).as_slice())).map_err(Error::at(path))
    }

    /// Passes on all that has been logged until now.
    pub fn catch_up(&mut self, tracker: &mut Tracker) -> Result<(), Error> {
        let (start, token) = (Instant::now(), fastrand::u64(..).to_string());
        while start.elapsed() < TIME_LIMIT {
            // The mark is repeated, since logcat may not have been listening yet.
            self.device.mark(Mark::Sync(&token))?;
            let marked = Instant::now();
            while marked.elapsed() < 25 * TICK {
                self.pump(tracker, TICK)?;
                if tracker.has_seen(&token) {
                    return Ok(());
                }
            }
        }
        Err(self.device.lost("its log stays silent: see that the logger is on in its developer options"))
    }
}

impl Write for Forward {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.send(bytes.to_vec()).map(|()| bytes.len()).map_err(io::Error::other)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
