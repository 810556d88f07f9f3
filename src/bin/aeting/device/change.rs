//! The options that say which methods are to be covered, and in which app.

use std::path::{Path, PathBuf};

use aeting::{
    android::{Apk, Changes},
    device::{
        coverage::{ScreenMap, Target},
        probe,
    },
};
use anyhow::{bail, ensure};

use super::super::apk::builds::Reading;

#[derive(clap::Args)]
#[command(next_help_heading = "The change")]
pub struct Options {
    /// The APK that `aeting instrument` wrote, whose probes are the methods to cover
    #[arg(long, value_name = "PROBED.apk", conflicts_with_all = ["old", "new", "changes"])]
    pub apk: Option<PathBuf>,
    /// The earlier build
    #[arg(long, value_name = "OLD.apk", requires = "new")]
    old: Option<PathBuf>,
    /// The build to test
    #[arg(long, value_name = "NEW.apk", requires = "old")]
    new: Option<PathBuf>,
    #[command(flatten)]
    reading: Reading,
    /// What `aeting changes --format json` printed
    #[arg(long, value_name = "FILE", conflicts_with_all = ["old", "new"])]
    changes: Option<PathBuf>,
    /// The application id that goes with --changes
    #[arg(long, value_name = "ID", requires = "changes")]
    app: Option<String>,
}

pub struct Change {
    pub target: Target,
    /// The build under test, if one was given.
    pub build: Option<Apk>,
    /// How it differs from the earlier build, if that was given too.
    pub changes: Option<Changes>,
}

impl Options {
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        [&self.apk, &self.old, &self.new, &self.changes].into_iter().filter_map(Option::as_deref)
    }

    pub fn read(&self) -> anyhow::Result<Change> {
        if let (Some(old), Some(new)) = (&self.old, &self.new) {
            let compared = self.reading.compare(old, new)?;
            let target = Target::of_change(&compared.new, &compared.changes);
            return Ok(Change { target, build: Some(compared.new), changes: Some(compared.changes) });
        }
        if let Some(path) = &self.changes {
            return Ok(Change {
                target: Target::read_changes(path, self.app.as_deref())?,
                build: None,
                changes: None,
            });
        }
        let Some(path) = &self.apk else {
            bail!(
                "say which change to cover: --apk PROBED.apk, or --old OLD.apk --new NEW.apk, or --changes FILE"
            );
        };
        let build = Apk::open(path)?;
        let target = probe::probed(&build)?;
        ensure!(
            !target.is_empty(),
            "{} has no probes: make one that has with `aeting instrument`",
            path.display()
        );
        Ok(Change { target, build: Some(build), changes: None })
    }
}

impl Change {
    pub fn screens(&self) -> anyhow::Result<Option<ScreenMap>> {
        Ok(None)
    }
}
