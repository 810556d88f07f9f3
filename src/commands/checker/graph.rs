//! `--graph`: the states and transitions of one process.

use crate::check::{Error, Session};
use crate::explore::Graph;
use crate::report::{graph, text};
use crate::suite::{Input, Status};
use crate::text::inert;

use super::arguments::{Arguments, Format};
use super::console::Console;

pub fn run(process: &str, arguments: &Arguments, console: &Console) -> anyhow::Result<Status> {
    let format = arguments.format()?;
    let input = arguments.only_script()?.unwrap_or(Input::Piped(String::new()));
    console.catch_interrupts();
    console.catch_termination();
    let settings = arguments.settings(console.limits());
    let script = input.load(&arguments.overrides).map_err(Error::from);
    arguments.reserve_outputs()?;
    match script.and_then(|script| Graph::of(&mut Session::new(script), process, &settings.limits)) {
        Ok(found) => {
            console.print(&match format {
                Format::Aut => graph::aldebaran(&found),
                Format::Svg => graph::diagram(&found, &[]).to_svg()?,
                _ => graph::diagram(&found, &[]).to_dot(),
            })?;
            Ok(Status::Passed)
        }
        Err(error) => {
            console.warn(&match &error {
                Error::Script(refusal) => {
                    text::diagnostics(&refusal.errors, &refusal.sources, console.error_style)
                }
                Error::Stopped(why) => {
                    format!("the graph is incomplete, and was not written: {}\n", inert(&why.to_string()))
                }
            });
            Ok(Status::from(&error))
        }
    }
}
