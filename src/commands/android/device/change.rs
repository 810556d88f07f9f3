//! The options that say which methods are to be covered, and in which app.

use std::path::PathBuf;

use crate::{
    android::{Apk, Changes},
    device::{
        coverage::{ScreenMap, Target},
        probe,
    },
    pipeline::{self, Build, Comparison},
};
use anyhow::{Context, bail, ensure};

use super::builds::Reading;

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
    pub compared: Option<Comparison>,
    /// The app's destructive calls, if a file of changes lists them.
    pub destructive_calls: Vec<String>,
    options: &'a Options,
}

impl Options {
    pub fn is_given(&self) -> bool {
        [&self.apk, &self.new, &self.changes].iter().any(|file| file.is_some())
    }

    pub fn read(&self) -> anyhow::Result<Change<'_>> {
        let builds = self.old.as_deref().zip(self.new.as_deref());
        let compared = builds.map(|(old, new)| self.reading.compare(old, new)).transpose()?;
        let mut destructive_calls = Vec::new();
        let target = match (&compared, &self.changes, &self.apk) {
            (Some(compared), ..) => Target::of_change(&compared.new, &compared.changes)
                .with_unreached(compared.scenarios(&pipeline::Options::default()).unreached),
            (_, Some(path), _) => {
                let target = Target::read_changes(path, self.app.as_deref())?;
                let changes: Changes = serde_json::from_str(&crate::files::read_text(path)?)
                    .with_context(|| format!("cannot read {}", path.display()))?;
                changes.notes().iter().for_each(|note| eprintln!("{note}"));
                destructive_calls = changes.destructive_calls;
                target.with_unreliable(changes.unreliable)
            }
            (.., Some(path)) => {
                let apk = Apk::open(path)?;
                let target = probe::probed(&apk)?;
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
        Ok(Change { target, compared, destructive_calls, options: self })
    }
}

impl Change<'_> {
    /// The probed build, if one was given.
    pub fn probed(&self) -> anyhow::Result<Option<Build>> {
        self.options.apk.as_deref().map(|path| self.options.reading.read(path)).transpose()
    }

    /// The app's screens, if there is an APK to find them in.
    pub fn screens(&self) -> anyhow::Result<Option<ScreenMap>> {
        let probed = self.probed()?;
        let options = pipeline::Options::default();
        let model = probed
            .as_ref()
            .map(|build| build.model(&options))
            .or_else(|| Some(self.compared.as_ref()?.model(&options)));
        Ok(model.map(|model| ScreenMap::new(&model, &self.target)))
    }
}
