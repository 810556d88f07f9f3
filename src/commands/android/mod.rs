//! Change-driven Android test generation.

// These two take the place of the standard macros in every module below, so that no message can pass an escape
// character in a name on to the terminal.
macro_rules! eprint {
    ($($message:tt)*) => { $crate::commands::android::output::warn(&format!($($message)*)) };
}
macro_rules! eprintln {
    ($($message:tt)*) => { eprint!("{}\n", format_args!($($message)*)) };
}

mod apk;
mod attached;
mod device;
mod output;
mod pages;

use std::{ffi::OsString, path::PathBuf, process::ExitCode};

use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser};

use crate::pipeline;

const STATUSES: &str = "Exit status: 0 all is well; 1 no route, a fault, a failed test or too little coverage; \
    2 bad input or usage; 3 stopped at a limit or unfinished.";

/// Finds what changed between two builds of an Android app, and generates and runs the tests that reach it.
#[derive(Parser)]
#[command(name = "aeting", version, after_help = STATUSES)]
enum Command {
    #[command(flatten)]
    Pages(pages::Command),
    #[command(flatten)]
    Apk(apk::Command),
    #[command(flatten)]
    Device(device::Command),
}

/// Runs the command line. The wheel's script calls this too.
pub fn run(arguments: Vec<OsString>) -> ExitCode {
    let matches = super::parse(Command::command(), arguments);
    let command = Command::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let _tracking = super::track_files();
    let outcome = reserve_out(&matches).and_then(|()| match command {
        Command::Pages(command) => command.run(),
        Command::Apk(command) => command.run(),
        Command::Device(command) => command.run(),
    });
    outcome.unwrap_or_else(|error| {
        if let (Some(crate::device::Error::Stopped), _)
        | (_, Some(pipeline::Error::Device(crate::device::Error::Stopped))) =
            (error.downcast_ref(), error.downcast_ref())
        {
            eprintln!("Stopped, with nothing written.");
            return ExitCode::from(3);
        }
        eprintln!("error: {error:#}");
        ExitCode::from(2)
    })
}

/// Reserves the file that takes a command's result. These commands write something else to `--out`, and look
/// after it themselves.
fn reserve_out(matches: &ArgMatches) -> anyhow::Result<()> {
    match matches.subcommand() {
        Some(("explore" | "generate" | "init" | "instrument" | "run" | "scaffold", _)) | None => Ok(()),
        Some((_, options)) => {
            let out = options.try_get_one::<PathBuf>("out").ok().flatten();
            out.map_or(Ok(()), |out| output::reserve(out, output::OUT))
        }
    }
}
