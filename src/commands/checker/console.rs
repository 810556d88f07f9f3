//! The two streams, the progress line and Ctrl-C.

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, Once, PoisonError};

use crate::limits::{Limits, Reading, Spectator};
use crate::report::{Style, text};
use crate::suite::{Record, Run, Status, Step, Suite};
use clap::ColorChoice;
use signal_hook::consts::SIGINT;
use terminal_size::{Width, terminal_size_of};

/// Returns to the start of the line and erases it.
const ERASE: &str = "\r\x1b[K";

const CLEAR: &str = "\x1b[2J\x1b[H";

pub struct Console {
    out: Option<PathBuf>,
    /// Made at the first write, so that a command that fails early leaves the old file alone.
    file: Mutex<Option<File>>,
    is_unread: AtomicBool,
    catching: Once,
    /// The look of results.
    pub style: Style,
    /// The look of errors.
    pub error_style: Style,
    /// Set by Ctrl-C.
    pub interrupt: Arc<AtomicBool>,
    progress: Arc<ProgressLine>,
}

/// A line on standard error that is overwritten.
#[derive(Default)]
struct ProgressLine {
    is_drawn: Mutex<bool>,
}

impl Console {
    /// Results go to `out`, or else to standard output.
    pub fn new(out: Option<&Path>, colour: ColorChoice) -> Self {
        let out = out.filter(|&path| path != Path::new("-")).map(Path::to_owned);
        let colours = |detected: anstream::ColorChoice| match colour {
            ColorChoice::Auto => detected != anstream::ColorChoice::Never,
            forced => forced == ColorChoice::Always,
        };
        let mut style = Style { colour: colour == ColorChoice::Always, ..Style::default() };
        if out.is_none() {
            style.colour = colours(anstream::AutoStream::choice(&io::stdout()));
            style.width = columns(io::stdout()).unwrap_or(style.width);
        }
        let error_style = Style { colour: colours(anstream::AutoStream::choice(&io::stderr())), ..style };
        let (file, is_unread, interrupt, progress) = Default::default();
        Self { out, file, is_unread, catching: Once::new(), style, error_style, interrupt, progress }
    }

    /// Makes Ctrl-C stop the work, so that what is known can be printed. A second one ends the process.
    pub fn catch_interrupts(&self) {
        self.catching.call_once(|| {
            // If this fails, Ctrl-C just ends the process.
            let _ = signal_hook::flag::register_conditional_default(SIGINT, Arc::clone(&self.interrupt))
                .and_then(|_| signal_hook::flag::register(SIGINT, Arc::clone(&self.interrupt)));
        });
    }

    /// Runs a suite until it ends, Ctrl-C is pressed, or printing one of its steps fails.
    pub fn relay(
        &self,
        suite: &Suite,
        mut print: impl FnMut(&Record, Step<'_>) -> io::Result<()> + Send,
    ) -> (Run, io::Result<()>) {
        self.catch_interrupts();
        let mut written = Ok(());
        let run = suite.run_with(|record, step| {
            if written.is_ok() {
                written = print(record, step);
            }
            written.is_ok()
        });
        (run, written)
    }

    /// The limits that heed Ctrl-C and show progress on a terminal.
    pub fn limits(&self) -> Limits {
        let is_watched =
            io::stderr().is_terminal() && std::env::var_os("TERM").is_none_or(|term| term != "dumb");
        let spectator = is_watched.then(|| Arc::clone(&self.progress) as Arc<dyn Spectator>);
        Limits::default().with_interrupt(Arc::clone(&self.interrupt)).with_spectator(spectator)
    }

    pub fn print(&self, text: &str) -> io::Result<()> {
        let _erased = self.progress.erase();
        let Some(path) = &self.out else {
            let mut out = io::stdout().lock();
            let written = out.write_all(text.as_bytes()).and_then(|()| out.flush());
            self.is_unread.fetch_or(written.as_ref().is_err_and(is_closed_pipe), Ordering::Relaxed);
            return written;
        };
        let written = match &mut *self.file.lock().unwrap_or_else(PoisonError::into_inner) {
            Some(file) => file.write_all(text.as_bytes()),
            none => File::create(path).and_then(|file| none.insert(file).write_all(text.as_bytes())),
        };
        written.map_err(|error| io::Error::new(error.kind(), format!("{}: {error}", path.display())))
    }

    /// Whether the reader of standard output has gone.
    pub fn is_unread(&self) -> bool {
        self.is_unread.load(Ordering::Relaxed)
    }

    /// Makes what follows replace the earlier output, in a file or on a terminal.
    pub fn start_afresh(&self) -> io::Result<()> {
        *self.file.lock().unwrap_or_else(PoisonError::into_inner) = None;
        if self.out.is_none() && io::stdout().is_terminal() { self.print(CLEAR) } else { Ok(()) }
    }

    /// Writes to standard error. If that fails there is nowhere to say so.
    pub fn warn(&self, text: &str) {
        let _erased = self.progress.erase();
        let _ = io::stderr().write_all(text.as_bytes());
    }
}

impl Drop for Console {
    fn drop(&mut self) {
        drop(self.progress.erase());
    }
}

impl ProgressLine {
    /// Takes the line away, and keeps it away while the result is held.
    fn erase(&self) -> MutexGuard<'_, bool> {
        let mut is_drawn = self.is_drawn.lock().unwrap_or_else(PoisonError::into_inner);
        if std::mem::take(&mut *is_drawn) {
            let _ = io::stderr().write_all(ERASE.as_bytes());
        }
        is_drawn
    }
}

impl Spectator for ProgressLine {
    fn show(&self, reading: Reading<'_>) {
        let width = columns(io::stderr()).unwrap_or(80);
        // The line must not wrap, even when the terminal adds `^C` to it.
        let line: String = text::progress(reading).chars().take(width.saturating_sub(3)).collect();
        let mut is_drawn = self.is_drawn.lock().unwrap_or_else(PoisonError::into_inner);
        *is_drawn = io::stderr().write_all(format!("{ERASE}{line}").as_bytes()).is_ok();
    }
}

#[cfg(unix)]
use std::os::fd::AsFd as Stream;
#[cfg(windows)]
use std::os::windows::io::AsHandle as Stream;

fn columns(stream: impl Stream) -> Option<usize> {
    terminal_size_of(stream).map(|(Width(width), _)| width.into())
}

/// Whether the reader of our output has gone, which is no error.
pub fn is_closed_pipe(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::BrokenPipe
}

/// Says what stopped the command, and gives the status to end with.
pub fn complain(error: &anyhow::Error) -> Status {
    if error.downcast_ref().is_some_and(is_closed_pipe) {
        return Status::Passed;
    }
    let _ = writeln!(io::stderr(), "error: {error:#}");
    Status::Error
}
