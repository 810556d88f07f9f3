//! `aeting init`.

use std::{path::PathBuf, process::ExitCode};

use crate::{
    files,
    pages::{SETTINGS, Suite},
    scenario,
};
use anyhow::{Context, ensure};

use super::output;

#[derive(clap::Args)]
pub struct Args {
    /// A folder of page objects
    #[arg(default_value = ".")]
    pages: PathBuf,
    /// Scenarios, whose windows are given to the pages that are named like them
    #[arg(long, value_name = "FILE")]
    scenarios: Option<PathBuf>,
    /// The file to write, or `-` for the standard output [default: PAGES/aeting.toml]
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        ensure!(self.pages.is_dir(), "{} is not a folder", self.pages.display());
        let scenarios = self.scenarios.as_deref().map(scenario::read).transpose()?.unwrap_or_default();
        let steps = scenarios.iter().flat_map(|located| &located.scenario.steps);
        let windows =
            steps.flat_map(|step| step.source.iter().chain(&step.target)).map(|it| scenario::full_window(it));
        let draft = Suite::draft_settings(&self.pages, &windows.collect::<Vec<_>>())?;
        let path = self.out.unwrap_or_else(|| self.pages.join(SETTINGS));
        if path.as_os_str() == "-" {
            output::write(None, &draft)?;
            return Ok(ExitCode::SUCCESS);
        }
        let is_taken = !files::is_stream(&path) && path.metadata().is_ok_and(|file| file.len() > 0);
        ensure!(!is_taken, "{} already exists; `--out -` prints a new draft", path.display());
        files::write(&path, output::OUT, draft)
            .with_context(|| format!("cannot write {}", path.display()))?;
        output::write(
            None,
            &format!("wrote {}: check its guesses, then run `aeting lint`\n", path.display()),
        )?;
        Ok(ExitCode::SUCCESS)
    }
}
