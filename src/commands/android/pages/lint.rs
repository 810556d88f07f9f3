//! `aeting lint`.

use std::{path::PathBuf, process::ExitCode};

use crate::pages::Suite;

use super::{Profile, json, limits, output::Output};

#[derive(clap::Args)]
pub struct Args {
    /// A folder of page objects
    pages: PathBuf,
    #[command(flatten)]
    device: Profile,
    /// A flag that is on at the start; repeat for more
    #[arg(long, value_name = "FLAG", value_delimiter = ',')]
    given: Vec<String>,

    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    limits: limits::Options,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let ((suite, findings), _) = self.limits.supervise(move |limits| {
            let suite = Suite::load(&self.pages, self.device.read()?.as_ref())?;
            let findings = suite.lint_within(&self.given, limits)?;
            Ok((suite, findings))
        })?;
        let faults = findings.iter().filter(|finding| finding.kind.is_fault()).count();
        let text = if self.output.is_json() {
            json(&serde_json::json!({"findings": findings}))?
        } else {
            let lines: String = findings.iter().map(|finding| format!("{finding}\n")).collect();
            let (pages, links, notes) =
                (suite.links().pages().len(), suite.links().links().len(), findings.len() - faults);
            format!("{lines}pages: {pages}, links: {links}, faults: {faults}, notes: {notes}\n")
        };
        self.output.write(&text)?;
        Ok(ExitCode::from(u8::from(faults > 0)))
    }
}
