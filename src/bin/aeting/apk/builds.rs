//! The options that say how to read one build or two, shared by every command that takes an APK.

use std::path::{Path, PathBuf};

use aeting::android::{Apk, Changes, Mapping, Scope};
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

/// Two builds, and what changed between them.
pub struct Compared {
    pub new: Apk,
    pub scope: Scope,
    pub changes: Changes,
}

impl Reading {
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
