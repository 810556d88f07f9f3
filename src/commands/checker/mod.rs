//! The CSPm refinement checker. Under the name `refines` it takes the flags of FDR's command.

mod arguments;
mod check;
mod console;
mod graph;
mod prompt;
mod refines;
mod watch;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use crate::suite::Status;
use clap::{CommandFactory, Parser};

use arguments::Arguments;
use console::Console;

/// Runs a command line, whose first word is the name that the command was called by.
pub fn run(line: Vec<OsString>) -> ExitCode {
    let is_refines = line.first().is_some_and(|name| Path::new(name).file_stem() == Some("refines".as_ref()));
    let status = if is_refines { refines::run(line) } else { dispatch(&Arguments::parse_from(line)) };
    ExitCode::from(status.unwrap_or_else(|error| console::complain(&error)).exit_code())
}

fn dispatch(arguments: &Arguments) -> anyhow::Result<Status> {
    let _tracking = super::track_files();
    arguments.format()?;
    arguments.confirm_outputs()?;
    let console = Console::new(arguments.out.as_deref(), arguments.color);
    if let Some(shell) = arguments.completions {
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut Arguments::command(), "aeting-check", &mut script);
        console.print(&String::from_utf8(script)?)?;
        return Ok(Status::Passed);
    }
    match arguments {
        Arguments { graph: Some(process), .. } => graph::run(process, arguments, &console),
        Arguments { repl: true, .. } => prompt::converse(arguments, &console),
        Arguments { eval, .. } if !eval.is_empty() => prompt::evaluate(arguments, &console),
        Arguments { watch: true, .. } => watch::run(arguments, &console),
        _ => check::run(arguments, &console).map(|(status, _)| status),
    }
}
