//! The commands that read page objects.

mod generate;
mod graph;
mod init;
mod limits;
mod lint;
mod route;
mod source;

use std::process::ExitCode;

use crate::{pages, route::Error, testgen};

use super::{apk, attached::Profile, output};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print the Link Structure of some page objects
    Links(source::Links),
    /// Print the CSPm model whose counterexample is a route
    Model(route::Model),
    /// Print the shortest route between two pages, as calls
    Route(route::Args),
    /// Draw the navigation of some page objects, or the calls, screens or components of an APK
    Graph(graph::Args),
    /// Find links to nowhere, unreachable pages, dead ends and duplicate names
    Lint(lint::Args),
    /// Draft an aeting.toml, for what the code of some page objects cannot tell
    Init(init::Args),
    /// Write pytest tests for scenarios, or for the changes between two builds
    Generate(generate::Args),
}

fn json(value: &impl serde::Serialize) -> serde_json::Result<String> {
    Ok(serde_json::to_string_pretty(value)? + "\n")
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let outcome = match self {
            Self::Links(args) => args.run(),
            Self::Model(args) => args.run(),
            Self::Route(args) => args.run(),
            Self::Graph(args) => args.run(),
            Self::Lint(args) => args.run(),
            Self::Init(args) => args.run(),
            Self::Generate(args) => args.run(),
        };
        outcome.or_else(|error| match (error.downcast_ref(), error.downcast_ref(), error.downcast_ref()) {
            (Some(Error::Stopped(limit)), ..)
            | (_, Some(pages::Error::Route(Error::Stopped(limit))), _)
            | (.., Some(testgen::Error::Route(Error::Stopped(limit)))) => {
                eprintln!("undecided: {limit}");
                Ok(ExitCode::from(3))
            }
            _ => Err(error),
        })
    }
}
