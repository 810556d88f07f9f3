//! The options that say how to read one build or two, shared by every command that takes an APK.

use std::path::{Path, PathBuf};

use crate::pipeline::{self, Build, Comparison};

#[derive(clap::Args)]
pub struct Reading {
    /// Count only this package, and those below it; repeat for more [default: all but the known libraries]
    #[arg(long = "package", value_name = "NAME", value_delimiter = ',')]
    packages: Vec<String>,
    /// R8's mapping.txt; with two builds, give it twice, the old build's first
    #[arg(long = "mapping", value_name = "FILE")]
    mappings: Vec<PathBuf>,
}

#[derive(clap::Args)]
pub struct Pair {
    /// The earlier build: an APK, or a folder or archive of split APKs
    old: PathBuf,
    /// The build to test
    new: PathBuf,
    #[command(flatten)]
    reading: Reading,
}

#[derive(clap::Args)]
pub struct Destructive {
    /// Let steps and Monkey set off calls that wipe data or lock the device, and exploration pay, send, call or delete
    #[arg(long)]
    allow_destructive: bool,
}

impl Destructive {
    /// The default options, with this choice.
    pub fn options(&self) -> pipeline::Options {
        let mut options = pipeline::Options::default();
        options.tests.allow_destructive = self.allow_destructive;
        options
    }
}

impl Pair {
    pub fn compare(&self) -> anyhow::Result<Comparison> {
        Ok(Comparison::new(&self.old, &self.new, &self.reading.options())?)
    }
}

impl Reading {
    pub fn options(&self) -> pipeline::Reading {
        let mut reading = pipeline::Reading::default();
        (reading.packages, reading.mappings) = (self.packages.clone(), self.mappings.clone());
        reading
    }

    /// Reads one build, and prints its warnings.
    pub fn read(&self, path: &Path) -> anyhow::Result<Build> {
        let build = Build::read(path, &self.options())?;
        warn(&build.warnings());
        Ok(build)
    }

    /// Compares two builds for a command whose result is something else, and says on the standard error what the
    /// comparison leaves out.
    pub fn compare(&self, old: &Path, new: &Path) -> anyhow::Result<Comparison> {
        let comparison = Comparison::new(old, new, &self.options())?;
        warn(&comparison.warnings(None));
        comparison.changes.notes().iter().for_each(|note| eprintln!("{note}"));
        Ok(comparison)
    }
}

pub fn warn(warnings: &[String]) {
    warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
}
