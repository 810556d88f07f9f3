//! `aeting instrument`.

use std::path::PathBuf;

use crate::device::probe;
use anyhow::Context;

use super::{builds::Reading, output::write};

#[derive(clap::Args)]
pub struct Args {
    /// The earlier build
    old: PathBuf,
    /// The build to test
    new: PathBuf,
    /// The APK to write
    #[arg(long, short, value_name = "PROBED.apk")]
    out: PathBuf,
    #[command(flatten)]
    reading: Reading,
    /// The debug keystore to sign with, which is made if it is not there [default: the Android SDK's]
    #[arg(long, value_name = "FILE")]
    keystore: Option<PathBuf>,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        self.keystore.iter().try_for_each(|keystore| crate::files::note_read(keystore))?;
        crate::files::reserve(&self.out, "the probed build")
            .with_context(|| format!("cannot write {}", self.out.display()))?;
        let compared = self.reading.compare(&self.old, &self.new)?;
        let target =
            probe::instrument(&compared.new, &compared.changes, &self.out, self.keystore.as_deref())?;
        let rest = match compared.changes.to_be_covered().len() - target.len() {
            0 => String::new(),
            count => format!(" Abstract or native, so with no code to probe: {count} more."),
        };
        write(
            None,
            &format!("Wrote {} with probes in {} changed methods.{rest}\n", self.out.display(), target.len()),
        )
    }
}
