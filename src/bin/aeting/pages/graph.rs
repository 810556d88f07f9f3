//! `aeting graph`.

use std::{path::PathBuf, process::ExitCode};

use anyhow::bail;
use clap::ValueEnum;

use super::{output::Output, route::Question};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Dot,
    Svg,
    Json,
    #[value(alias = "csp")]
    Cspm,
}

#[derive(clap::Args)]
pub struct Args {
    /// A folder of page objects, a Link Structure file, or an APK
    #[arg(value_name = "PAGES|APK")]
    path: PathBuf,
    /// How to draw it [default: by the name given to --out, or else dot]
    #[arg(long, value_enum)]
    format: Option<Format>,
    #[command(flatten)]
    output: Output,
    #[command(flatten, next_help_heading = "The route to mark, for page objects")]
    question: Question,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let Self { path, format, output, question } = self;
        let by_name = || Format::from_str(output.out.as_ref()?.extension()?.to_str()?, true).ok();
        let format = format.or_else(by_name).unwrap_or(Format::Dot);
        let marks_route = question.to.is_some();
        let (router, query) = question.load(&path)?;
        let route = if marks_route { router.route(&query)? } else { None };
        output.text(&match format {
            Format::Dot => router.links().diagram(route.as_ref()).to_dot(),
            Format::Svg => router.links().diagram(route.as_ref()).to_svg()?,
            Format::Json => router.links().to_json(true),
            Format::Cspm if marks_route => router.cspm(&query)?,
            Format::Cspm => bail!("the CSPm of page objects is the model of a route: give --to"),
        })?;
        if marks_route && route.is_none() {
            eprint!("{}", router.gap(&query)?);
            return Ok(ExitCode::FAILURE);
        }
        Ok(ExitCode::SUCCESS)
    }
}
