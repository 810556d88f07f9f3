//! The options that say which methods are to be covered, and in which app.

use std::path::PathBuf;

use crate::{
    android::Apk,
    device::{
        coverage::{ScreenMap, Target},
        probe,
    },
};
use anyhow::{bail, ensure};

use super::builds::{Build, Compared, Reading};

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

pub struct Change<'a> {
    pub target: Target,
    /// The two builds, if they were given.
    pub compared: Option<Compared>,
    options: &'a Options,
}

impl Options {
    pub fn is_given(&self) -> bool {
        [&self.apk, &self.new, &self.changes].iter().any(|file| file.is_some())
    }

    pub fn read(&self) -> anyhow::Result<Change<'_>> {
        let builds = self.old.as_deref().zip(self.new.as_deref());
        let compared = builds.map(|(old, new)| self.reading.compare(old, new)).transpose()?;
        let target = match (&compared, &self.changes, &self.apk) {
            (Some(compared), ..) => Target::of_change(&compared.new, &compared.changes),
            (_, Some(path), _) => Target::read_changes(path, self.app.as_deref())?,
            (.., Some(path)) => {
                let target = probe::probed(&Apk::open(path)?)?;
                ensure!(
                    !target.is_empty(),
                    "{} has no probes: make one that has with `aeting instrument`",
                    path.display()
                );
                target
            }
            _ => bail!(
                "say which change to cover: --apk PROBED.apk, or --old OLD.apk --new NEW.apk, or --changes FILE"
            ),
        };
        Ok(Change { target, compared, options: self })
    }
}

impl Change<'_> {
    /// The app's screens, if there is an APK to find them in.
    pub fn screens(&self) -> anyhow::Result<Option<ScreenMap>> {
        let probed = self.options.apk.as_deref().map(|path| self.options.reading.read(path)).transpose()?;
        let model = probed.as_ref().map(Build::model).or_else(|| Some(self.compared.as_ref()?.model(None)));
        Ok(model.map(|model| ScreenMap::new(&model, &self.target)))
    }
}
