//! The two streams, the progress line, Ctrl-C and SIGTERM.

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, Once, PoisonError};

use crate::files;
use crate::limits::{Limits, Reading, Spectator};
use crate::report::{Style, text};
use crate::suite::{Record, Run, Status, Step, Suite};
use crate::text::printable;
use clap::ColorChoice;
use signal_hook::consts::SIGINT;
use terminal_size::{Width, terminal_size_of};

use super::arguments::OUT;
use super::cluster;

/// Returns to the start of the line and erases it.
const ERASE: &str = "\r\x1b[K";

const CLEAR: &str = "\x1b[2J\x1b[H";

pub struct Console {
    out: Option<PathBuf>,
    /// None until the first write, so that a command that fails early leaves the old file alone.
    sink: Mutex<Option<Sink>>,
    is_unread: AtomicBool,
    catching: Once,
    #[cfg_attr(not(unix), expect(dead_code, reason = "only Unix has SIGTERM"))]
    catching_termination: Once,
    /// The look of results.
    pub style: Style,
    /// The look of errors.
    pub error_style: Style,
    /// Set by Ctrl-C and by SIGTERM.
    pub interrupt: Arc<AtomicBool>,
    progress: Arc<ProgressLine>,
}

/// Where the results go that are not for standard output.
enum Sink {
    /// The text so far, which replaces the file when it is whole.
    Held(String),
    /// A pipe or a device, which takes the text as it comes.
    Stream(File),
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
        let mut style = Style::default().with_colour(colour == ColorChoice::Always);
        if out.is_none() {
            style.colour = colours(anstream::AutoStream::choice(&io::stdout()));
            style.width = columns(io::stdout()).unwrap_or(style.width);
        }
        let error_style = style.with_colour(colours(anstream::AutoStream::choice(&io::stderr())));
        let (sink, is_unread, interrupt, progress) = Default::default();
        let (catching, catching_termination) = (Once::new(), Once::new());
        Self { out, sink, is_unread, catching, catching_termination, style, error_style, interrupt, progress }
    }

    /// Makes Ctrl-C stop the work, so that what is known can be printed. A second one ends the process.
    pub fn catch_interrupts(&self) {
        self.catching.call_once(|| {
            // If this fails, Ctrl-C just ends the process.
            let _ = signal_hook::flag::register_conditional_default(SIGINT, Arc::clone(&self.interrupt))
                .and_then(|_| signal_hook::flag::register(SIGINT, Arc::clone(&self.interrupt)));
        });
    }

    /// Makes SIGTERM, which is how CI ends a job, do what Ctrl-C does. A second one cannot be what ends the process,
    /// since `timeout` sends two at once, so the process ends if it is still there ten seconds later.
    pub fn catch_termination(&self) {
        #[cfg(unix)]
        self.catching_termination.call_once(|| {
            use signal_hook::{consts::SIGTERM, iterator::Signals, low_level::emulate_default_handler};
            let (interrupt, (ready, is_ready)) =
                (Arc::clone(&self.interrupt), std::sync::mpsc::channel::<()>());
            // If any of this fails, SIGTERM just ends the process.
            let _ = std::thread::Builder::new().stack_size(64 << 10).spawn(move || {
                let mut signals = Signals::new([SIGTERM]).ok()?;
                drop(ready);
                signals.forever().next()?;
                interrupt.store(true, Ordering::Relaxed);
                std::thread::sleep(std::time::Duration::from_secs(10));
                emulate_default_handler(SIGTERM).ok()
            });
            let _ = is_ready.recv();
        });
    }

    /// Runs a suite until it ends, Ctrl-C is pressed, or printing one of its steps fails.
    pub fn relay(
        &self,
        suite: &Suite,
        mut print: impl FnMut(&Record, Step<'_>) -> io::Result<()> + Send,
    ) -> (Run, io::Result<()>) {
        self.catch_interrupts();
        self.catch_termination();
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

    /// Writes results. A file does not have them until [`Self::finish`].
    pub fn print(&self, text: &str) -> io::Result<()> {
        if !cluster::is_first() {
            return Ok(());
        }
        let text = with_only_colours(text);
        let _erased = self.progress.erase();
        let Some(path) = &self.out else {
            let mut out = io::stdout().lock();
            let written = out.write_all(text.as_bytes()).and_then(|()| out.flush());
            self.is_unread.fetch_or(written.as_ref().is_err_and(is_closed_pipe), Ordering::Relaxed);
            return written;
        };
        let mut sink = self.sink();
        match &mut *sink {
            Some(Sink::Held(held)) => held.push_str(&text),
            Some(Sink::Stream(stream)) => stream.write_all(text.as_bytes()).map_err(naming(path))?,
            None if files::is_stream(path) => {
                let mut stream = files::append(path, OUT).map_err(naming(path))?;
                stream.write_all(text.as_bytes()).map_err(naming(path))?;
                *sink = Some(Sink::Stream(stream));
            }
            None => *sink = Some(Sink::Held(text)),
        }
        Ok(())
    }

    /// Replaces the output file with what has been printed since it was last replaced, if anything has.
    pub fn finish(&self) -> io::Result<()> {
        match (&self.out, self.sink().take_if(|sink| matches!(sink, Sink::Held(_)))) {
            (Some(path), Some(Sink::Held(text))) => files::write(path, OUT, text).map_err(naming(path)),
            _ => Ok(()),
        }
    }

    fn sink(&self) -> MutexGuard<'_, Option<Sink>> {
        self.sink.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether the reader of standard output has gone.
    pub fn is_unread(&self) -> bool {
        self.is_unread.load(Ordering::Relaxed)
    }

    /// Makes what follows replace the earlier output, in a file or on a terminal.
    pub fn start_afresh(&self) -> io::Result<()> {
        self.sink().take_if(|sink| matches!(sink, Sink::Held(_)));
        if self.out.is_none() && io::stdout().is_terminal() {
            io::stdout().write_all(CLEAR.as_bytes())
        } else {
            Ok(())
        }
    }

    /// Writes to standard error. If that fails there is nowhere to say so.
    pub fn warn(&self, text: &str) {
        let _erased = self.progress.erase();
        if cluster::is_first() {
            let _ = io::stderr().write_all(with_only_colours(text).as_bytes());
        }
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

fn naming(path: &Path) -> impl FnOnce(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("{}: {error}", path.display()))
}

/// The text with every control character spelt out, except in the sequences that set colours. The reports clean the
/// names in them, and this keeps one that they miss from moving the cursor or setting the terminal's title.
fn with_only_colours(text: &str) -> String {
    let mut pieces = text.split("\x1b[");
    let first = printable(pieces.next().unwrap_or_default());
    pieces.fold(first, |shown, piece| {
        let is_colour = piece.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';').starts_with('m');
        shown + if is_colour { "\x1b[" } else { "\\u001b[" } + &printable(piece)
    })
}

/// Whether the reader of our output has gone, which is no error.
pub fn is_closed_pipe(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::BrokenPipe
}

/// Says what stopped the command, and gives the status to end with.
pub fn complain(error: &anyhow::Error) -> Status {
    if error.downcast_ref().is_some_and(is_closed_pipe) {
        // The work was left unfinished.
        return Status::Undecided;
    }
    let _ = writeln!(io::stderr(), "error: {}", printable(&format!("{error:#}")));
    Status::Error
}
