//! The two commands, which the binaries and the wheel's scripts both call.

#[cfg(feature = "android")]
pub mod android;
pub mod checker;

use std::ffi::OsString;

use crate::files::Tracking;
use crate::text::printable;

/// Reads a command line, or ends the process with clap's message.
fn parse(command: clap::Command, line: Vec<OsString>) -> clap::ArgMatches {
    let has_controls = line.iter().any(|word| word.to_string_lossy().contains(char::is_control));
    command.try_get_matches_from(line).unwrap_or_else(|error| {
        // The message may quote a word, and clap would pass its escape characters on to the terminal.
        if has_controls && error.use_stderr() {
            eprint!("{}", printable(&error.render().to_string()));
            std::process::exit(error.exit_code());
        }
        error.exit()
    })
}

/// Starts one run of a command, in which no file may be put to two uses.
fn track_files() -> Tracking {
    // With this signal caught, a write past the limit on a file's size is an error, and its draft is cleared away.
    #[cfg(unix)]
    {
        use std::sync::{Arc, Once};
        static CAUGHT: Once = Once::new();
        CAUGHT.call_once(|| drop(signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::default())));
    }
    Tracking::start()
}
