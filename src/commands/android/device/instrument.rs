//! `aeting instrument`.

use std::path::PathBuf;

use crate::device::probe;
use anyhow::Context;

use super::{builds::Reading, output::write, progress};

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
    /// Leave in the calls that wipe data or lock the device
    #[arg(long)]
    allow_destructive: bool,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        self.keystore.iter().try_for_each(|keystore| crate::files::note_read(keystore))?;
        crate::files::reserve(&self.out, probe::ROLE)
            .with_context(|| format!("cannot write {}", self.out.display()))?;
        let compared = self.reading.compare(&self.old, &self.new)?;
        let mut options = probe::Options::default();
        options.keystore = self.keystore.as_deref();
        options.allow_destructive = self.allow_destructive;
        options.stop = Some(progress::interrupt()?);
        let target = probe::instrument_with(&compared.new, &compared.changes, &self.out, options)?;
        let mut rest = match compared.changes.to_be_covered().len() - target.len() {
            0 => String::new(),
            count => format!(" Abstract or native, so with no code to probe: {count} more."),
        };
        let calls = compared.new.destructive_calls();
        if !calls.is_empty() && !self.allow_destructive {
            rest += &format!(" Disarmed: {}.", calls.join(", "));
        }
        write(
            None,
            &format!("Wrote {} with probes in {} changed methods.{rest}\n", self.out.display(), target.len()),
        )
    }
}
