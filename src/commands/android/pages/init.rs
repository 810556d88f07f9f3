//! `aeting init`.

use std::{
    fs::File,
    io::{ErrorKind, Write},
    path::PathBuf,
    process::ExitCode,
};

use crate::{
    pages::{SETTINGS, Suite},
    scenario,
};
use anyhow::{Context, bail, ensure};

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
        match File::create_new(&path).and_then(|mut file| file.write_all(draft.as_bytes())) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                bail!("{} already exists; `--out -` prints a new draft", path.display())
            }
            written => written.with_context(|| format!("cannot write {}", path.display()))?,
        }
        output::write(
            None,
            &format!("wrote {}: check its guesses, then run `aeting lint`\n", path.display()),
        )?;
        Ok(ExitCode::SUCCESS)
    }
}
