//! `aeting scaffold`.

use std::path::PathBuf;

use crate::pipeline::Scaffolded;

use super::{
    builds::{Destructive, Reading},
    output,
};

#[derive(clap::Args)]
pub struct Args {
    /// An APK, or a folder or archive of split APKs
    app: PathBuf,
    #[command(flatten)]
    reading: Reading,
    /// The folder for the page objects; a file that you wrote or edited there is never overwritten
    #[arg(long, short, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    destructive: Destructive,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let Scaffolded { pages, links, .. } =
            self.reading.read(&self.app)?.scaffold(&self.out, &self.destructive.options())?;
        let out = self.out.display();
        output::write(
            None,
            &format!(
                "Wrote {out}: page objects: {pages}, links: {links}. `aeting lint` shows what is left to link.\n"
            ),
        )
    }
}
