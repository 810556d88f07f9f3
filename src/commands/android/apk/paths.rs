//! `aeting paths`.

use std::path::PathBuf;

use crate::{android, scenario};

use super::{
    builds::{Destructive, Reading},
    output::Output,
};

#[derive(clap::Args)]
pub struct Args {
    /// An APK, or a folder or archive of split APKs
    app: PathBuf,
    #[command(flatten)]
    reading: Reading,
    /// Write at most this many paths
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = clap::value_parser!(u32).range(1..))]
    limit: u32,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    destructive: Destructive,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let paths =
            self.reading.read(&self.app)?.model(&self.destructive.options()).paths(self.limit as usize);
        if paths.is_cut {
            eprintln!("note: the app has more than {} prime paths; --limit raises the cap", self.limit);
        } else if paths.scenarios.is_empty() {
            eprintln!(
                "note: the app has no launcher activity and no receiver of a system event, so no path begins"
            );
        }
        let write = if self.output.is_json() { scenario::to_json } else { android::instructions };
        self.output.write(&write(&paths.scenarios))
    }
}
