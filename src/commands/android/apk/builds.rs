//! The options that say how to read one build or two, shared by every command that takes an APK.

use std::path::{Path, PathBuf};

use crate::{
    android::{Apk, Changes, Mapping, Model, Scope},
    scenario::DeviceProfile,
};
use anyhow::ensure;

#[derive(clap::Args)]
pub struct Reading {
    /// Count this package, and those below it, as the app's own code; repeat for more [default: the author's
    /// packages, judged by the manifest]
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

impl Pair {
    pub fn compare(&self) -> anyhow::Result<Compared> {
        self.reading.compare(&self.old, &self.new)
    }
}

/// Two builds, and what changed between them.
pub struct Compared {
    pub new: Apk,
    pub scope: Scope,
    pub changes: Changes,
}

impl Compared {
    /// The model of the new build, on a device with this API level.
    pub fn model(&self, api_level: Option<u32>) -> Model<'_> {
        if let Some(level) = api_level.filter(|&level| level < self.new.min_sdk()) {
            eprintln!("warning: the app needs API level {}, and the device has {level}", self.new.min_sdk());
        }
        Model::new(&self.new, &self.scope, api_level)
    }
}

/// One build.
pub struct Build {
    apk: Apk,
    scope: Scope,
}

impl Build {
    pub fn model(&self) -> Model<'_> {
        Model::new(&self.apk, &self.scope, None)
    }
}

/// A device's API level, by which the analysis decides version guards.
pub fn api_level(profile: Option<&DeviceProfile>) -> Option<u32> {
    let level = profile?.api_level();
    if level.is_none() {
        eprintln!(
            "warning: the device profile gives no `sdk` and no known `android`, so version guards stay open"
        );
    }
    level
}

impl Reading {
    pub fn read(&self, path: &Path) -> anyhow::Result<Build> {
        ensure!(self.mappings.len() <= 1, "give --mapping once for one build");
        let apk = open(path, self.mappings.first())?;
        let scope = Scope::new(&[&apk], &self.packages)?;
        if apk.looks_obfuscated() {
            eprintln!(
                "warning: {} looks obfuscated, so calls to its libraries go unrecognised; give its R8 mapping with --mapping",
                path.display()
            );
        }
        Ok(Build { apk, scope })
    }

    pub fn compare(&self, old: &Path, new: &Path) -> anyhow::Result<Compared> {
        ensure!(
            self.mappings.len() <= 2,
            "give --mapping at most twice: for the old build, then for the new"
        );
        let (old, new) = rayon::join(|| open(old, self.mappings.first()), || open(new, self.mappings.last()));
        let (old, new) = (old?, new?);
        let scope = Scope::new(&[&old, &new], &self.packages)?;
        let changes = Changes::between(&old, &new, &scope)?;
        warn_if_obfuscated(&old);
        warn_if_obfuscated(&new);
        Ok(Compared { new, scope, changes })
    }
}

fn open(path: &Path, mapping: Option<&PathBuf>) -> anyhow::Result<Apk> {
    Ok(Apk::open_mapped(path, mapping.map(Mapping::read).transpose()?)?)
}

fn warn_if_obfuscated(apk: &Apk) {
    if apk.looks_obfuscated() {
        eprintln!(
            "warning: {} looks obfuscated, so renamed code will pass for new code; give its R8 mapping with --mapping",
            apk.path().display()
        );
    }
}
