//! The CSPm refinement checker. Under the name `refines` it takes the flags of FDR's command.

mod arguments;
mod check;
mod console;
mod refines;

use std::path::Path;
use std::process::ExitCode;

use aeting::suite::Status;
use clap::{CommandFactory, Parser};

use arguments::Arguments;
use console::Console;

fn main() -> ExitCode {
    let invoked = std::env::args_os().next().unwrap_or_default();
    if Path::new(&invoked).file_stem().is_some_and(|name| name == "refines") {
        return refines::main();
    }
    let status = run(&Arguments::parse()).unwrap_or_else(|error| console::complain(&error));
    ExitCode::from(status.exit_code())
}

fn run(arguments: &Arguments) -> anyhow::Result<Status> {
    arguments.protect_scripts()?;
    let console = Console::new(arguments.out.as_deref(), arguments.color)?;
    if let Some(shell) = arguments.completions {
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut Arguments::command(), "aeting-check", &mut script);
        console.print(&String::from_utf8(script)?)?;
        return Ok(Status::Passed);
    }
    check::run(arguments, &console).map(|(status, _)| status)
}
