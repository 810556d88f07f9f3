//! `aeting route` and `aeting model`.

use std::{
    num::NonZero,
    path::{Path, PathBuf},
    process::ExitCode,
};

use crate::{
    route::{Condition, Query, Route, Router},
    text,
};
use anyhow::Context;

use super::{
    Profile, json, limits,
    output::{self, Output},
    source,
};

#[derive(clap::Args)]
pub struct Question {
    #[command(flatten)]
    device: Profile,
    /// The page to start on [default: an entry point]
    #[arg(long, value_name = "PAGE")]
    from: Option<String>,
    /// The page to end on
    #[arg(long, value_name = "PAGE")]
    pub to: Option<String>,
    /// A flag that is on at the start; repeat for more
    #[arg(long, value_name = "FLAG", value_delimiter = ',')]
    given: Vec<String>,
    /// A flag that must be on at the end, or off if it begins with `!`; repeat for more
    #[arg(long, value_name = "FLAG", value_delimiter = ',', requires = "to")]
    requires: Vec<String>,
    /// A page to keep out of; repeat for more
    #[arg(long, value_name = "PAGE")]
    avoid: Vec<String>,
    /// A page to pass through; repeat for more, in order
    #[arg(long, value_name = "PAGE", requires = "to")]
    via: Vec<String>,
    /// A call not to make; repeat for more
    #[arg(long, value_name = "PAGE.METHOD")]
    without: Vec<String>,
}

impl Question {
    pub fn load(self, pages: &Path) -> anyhow::Result<(Router, Query)> {
        let Self { device, from, to, mut given, requires, avoid, via, without } = self;
        let asked = given.clone();
        let router = Router::new(source::links(pages, device.read()?.as_ref(), &mut given)?);
        for Condition { flag, .. } in asked.iter().map(|text| Condition::parse(text)) {
            if !requires.contains(&flag) && router.flags().all(|known| known != flag) {
                let advice = text::suggestion(&text::nearest(&flag, router.flags()));
                eprintln!("warning: no link mentions the flag `{flag}`{advice}");
            }
        }
        Ok((router, Query { from, to: to.unwrap_or_default(), given, requires, avoid, via, without }))
    }
}

#[derive(clap::Args)]
pub struct Model {
    /// A folder of page objects, or a Link Structure file
    pages: PathBuf,
    #[command(flatten)]
    question: Question,
    /// Write to this file instead of the standard output
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Model {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        self.question.to.as_ref().context("say with --to which page the route ends on")?;
        let (router, query) = self.question.load(&self.pages)?;
        output::write(self.out.as_deref(), &router.cspm(&query)?)?;
        Ok(ExitCode::SUCCESS)
    }
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("goal").required(true).args(["to", "tour"]))]
pub struct Args {
    /// A folder of page objects, or a Link Structure file
    pages: PathBuf,
    #[command(flatten)]
    question: Question,
    /// Print up to this many routes, the shortest first
    #[arg(long, value_name = "K", conflicts_with = "tour")]
    alternatives: Option<NonZero<usize>>,
    /// Print a walk that takes every link, instead of a route to one page
    #[arg(long)]
    tour: bool,

    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    limits: limits::Options,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let Self { pages, question, alternatives, tour, output, limits } = self;
        let ((router, query), limits) = limits.supervise(move |_| question.load(&pages))?;
        let router = router.within(&limits);
        let write = |text: String| output.write(&text);
        if tour {
            let tour = router.tour(&query)?;
            write(if output.is_json() { json(&tour)? } else { tour.to_string() })?;
            return Ok(ExitCode::from(u8::from(!tour.uncovered.is_empty())));
        }
        let routes = router.alternatives(&query, alternatives.map_or(1, NonZero::get))?;
        let Some(shortest) = routes.first() else {
            let gap = router.gap(&query)?;
            if output.is_json() {
                write(json(&serde_json::json!({"calls": null, "gap": gap}))?)?;
            }
            eprint!("{gap}");
            return Ok(ExitCode::FAILURE);
        };
        write(match (output.is_json(), alternatives) {
            (false, None) => shortest.to_string(),
            (false, Some(_)) => routes.iter().zip(1..).map(numbered).collect::<Vec<_>>().join("\n"),
            (true, None) => json(shortest)?,
            (true, Some(_)) => {
                json(&serde_json::json!({"calls": shortest.calls().collect::<Vec<_>>(), "routes": routes}))?
            }
        })?;
        Ok(ExitCode::SUCCESS)
    }
}

fn numbered((route, number): (&Route<'_>, usize)) -> String {
    format!("# route {number}, of length {}\n{route}", route.links().len())
}
