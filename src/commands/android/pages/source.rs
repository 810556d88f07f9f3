//! Loading page objects or a Link Structure, and `aeting links`.

use std::{
    path::{Path, PathBuf},
    process::ExitCode,
};

use crate::{
    pages::{self, Suite},
    route::LinkStructure,
    scenario::DeviceProfile,
};

use super::{Profile, output};

/// The links of page objects or of a Link Structure file. The flags that are `given` gain the suite's own.
pub fn links(
    path: &Path,
    device: Option<&DeviceProfile>,
    given: &mut Vec<String>,
) -> anyhow::Result<LinkStructure> {
    if !pages::is_suite(path) {
        return Ok(LinkStructure::read(path)?);
    }
    let suite = load(path, device)?;
    *given = suite.given_with(given);
    Ok(suite.into_links())
}

/// Loads page objects, with a warning for whatever had to be left out.
fn load(path: &Path, device: Option<&DeviceProfile>) -> anyhow::Result<Suite> {
    let suite = Suite::load(path, device)?;
    suite.left_out().iter().for_each(|finding| eprintln!("warning: {finding}"));
    Ok(suite)
}

#[derive(clap::Args)]
pub struct Links {
    /// A folder of page objects
    pages: PathBuf,
    #[command(flatten)]
    device: Profile,
    /// Also list the entry points, under `*-PAGE`, and every further method between two pages
    #[arg(long)]
    all: bool,
    /// A Link Structure is always JSON
    #[arg(long, short, hide = true, value_parser = ["json"])]
    format: Option<String>,
    /// Write to this file instead of the standard output
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Links {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let links = links(&self.pages, self.device.read()?.as_ref(), &mut Vec::new())?;
        output::write(self.out.as_deref(), &links.to_json(self.all))?;
        Ok(ExitCode::SUCCESS)
    }
}
