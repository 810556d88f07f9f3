//! Change-driven Android test generation.

mod apk;
mod attached;
mod device;
mod output;
mod pages;

use std::{ffi::OsString, io, process::ExitCode};

use clap::Parser;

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
    let outcome = match Command::parse_from(arguments) {
        Command::Pages(command) => command.run(),
        Command::Apk(command) => command.run(),
        Command::Device(command) => command.run(),
    };
    outcome.unwrap_or_else(|error| {
        if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
            return ExitCode::SUCCESS;
        }
        eprintln!("error: {error:#}");
        ExitCode::from(2)
    })
}
