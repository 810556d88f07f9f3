//! The CSPm refinement checker. Under the name `refines` it takes the flags of FDR's command.

mod arguments;
mod check;
mod cluster;
mod console;
mod graph;
mod prompt;
mod refines;
mod watch;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use crate::limits::Limits;
use crate::suite::Status;
use anyhow::Context;
use clap::{CommandFactory, FromArgMatches};

use arguments::Arguments;
use console::{Console, is_closed_pipe};

/// Runs a command line, whose first word is the name that the command was called by.
pub fn run(line: Vec<OsString>) -> ExitCode {
    ExitCode::from(cluster::run(|| obey(line)).exit_code())
}

fn obey(line: Vec<OsString>) -> Status {
    let is_refines = line.first().is_some_and(|name| Path::new(name).file_stem() == Some("refines".as_ref()));
    let status = if is_refines {
        refines::run(line)
    } else {
        let matches = super::parse(Arguments::command(), line);
        dispatch(&Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()))
    };
    status.unwrap_or_else(|error| console::complain(&error))
}

fn dispatch(arguments: &Arguments) -> anyhow::Result<Status> {
    if arguments.lsp {
        aeting_lsp::serve(arguments.settings(Limits::default()))?;
        return Ok(Status::Passed);
    }
    arguments.format()?;
    let console = Console::new(arguments.out.as_deref(), arguments.color);
    if arguments.watch {
        return watch::run(arguments, &console);
    }
    let _tracking = arguments.start()?;
    let status = match arguments {
        Arguments { completions: Some(shell), .. } => completions(*shell, &console),
        Arguments { graph: Some(process), .. } => graph::run(process, arguments, &console),
        Arguments { repl: true, .. } => prompt::converse(arguments, &console),
        Arguments { eval, .. } if !eval.is_empty() => prompt::evaluate(arguments, &console),
        _ => check::run(arguments, &console).map(|(status, _)| status),
    };
    let checks_nothing = arguments.completions.is_some() || arguments.graph.is_some();
    match status {
        Err(error) if checks_nothing && error.downcast_ref().is_some_and(is_closed_pipe) => {
            Ok(Status::Passed)
        }
        status => {
            status.and_then(|status| console.finish().map(|()| status).context("cannot write the output"))
        }
    }
}

fn completions(shell: clap_complete::Shell, console: &Console) -> anyhow::Result<Status> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "aeting-check", &mut script);
    console.print(&String::from_utf8(script)?)?;
    Ok(Status::Passed)
}
