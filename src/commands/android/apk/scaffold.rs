//! `aeting scaffold`.

use std::path::PathBuf;

use crate::testgen;
use anyhow::ensure;

use super::{builds::Reading, output};

#[derive(clap::Args)]
pub struct Args {
    /// An APK, or a folder or archive of split APKs
    app: PathBuf,
    #[command(flatten)]
    reading: Reading,
    /// The folder for the page objects; a file that you wrote or edited there is never overwritten
    #[arg(long, short, value_name = "DIR")]
    out: PathBuf,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let files = self.reading.read(&self.app)?.model().scaffold();
        ensure!(!files.is_empty(), "{} has no activity to make a page object of", self.app.display());
        testgen::write_files(&self.out, &files)?;
        let count = |decorator| {
            files
                .iter()
                .flat_map(|(_, text)| text.lines())
                .filter(|line| line.trim_start().starts_with(decorator))
                .count()
        };
        let (pages, links, out) = (count("@page_object"), count("@go_to"), self.out.display());
        output::write(
            None,
            &format!(
                "Wrote {out}: page objects: {pages}, links: {links}. `aeting lint` shows what is left to link.\n"
            ),
        )
    }
}
