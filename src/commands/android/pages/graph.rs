//! `aeting graph`.

use std::{path::PathBuf, process::ExitCode};

use crate::android;
use anyhow::{bail, ensure};
use clap::ValueEnum;

use super::{apk, output, route::Question};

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
    /// How to write it [default: by the ending of --out, or else dot]
    #[arg(long, short, value_enum)]
    format: Option<Format>,
    /// Write to this file instead of the standard output
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten, next_help_heading = "For page objects, and a route to mark")]
    question: Question,
    #[command(flatten, next_help_heading = "For an APK")]
    app: apk::graph::Options,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let Self { path, format, out, question, app } = self;
        let format = format.or_else(|| output::implied(out.as_deref())).unwrap_or(Format::Dot);
        let write = |text: String| output::write(out.as_deref(), &text);
        let marks_route = question.to.is_some();
        if app.kind.is_some() || android::is_app(&path) {
            ensure!(
                !marks_route,
                "a route is marked on page objects: `aeting scaffold` makes some from an APK"
            );
            let graph = apk::graph::draw(&path, &app, format == Format::Svg)?;
            write(match format {
                Format::Dot => graph.to_diagram(|_| None).to_dot(),
                Format::Svg => graph.to_diagram(|_| None).to_svg()?,
                Format::Json => graph.to_json(),
                Format::Cspm => graph.to_cspm(),
            })?;
            return Ok(ExitCode::SUCCESS);
        }

        let (router, query) = question.load(&path)?;
        let route = if marks_route { router.route(&query)? } else { None };
        write(match format {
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
