//! A record of verdicts to hold later runs to: JSON, with one assertion a line.

use std::collections::{BTreeMap, HashSet};
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use itertools::Itertools;
#[cfg(feature = "formats")]
use serde::{Deserialize, Serialize};

use super::{Entry, Error, Run, Status};

const VERSION: u64 = 1;

/// The verdicts that a suite is expected to have.
///
/// Scripts are known by their paths from the baseline's folder and assertions by their text, so it does not
/// matter where the suite is run from, or in which order a script has its assertions.
#[derive(Clone, Debug)]
pub struct Baseline {
    path: PathBuf,
    folder: PathBuf,
    scripts: BTreeMap<String, Verdicts>,
}

#[cfg(feature = "formats")]
#[derive(Serialize, Deserialize)]
struct Stored<Scripts> {
    version: u64,
    scripts: Scripts,
}

/// What is recorded of one script.
#[derive(Clone, Debug)]
#[cfg_attr(
    feature = "formats",
    derive(Serialize, Deserialize),
    serde(
        untagged,
        expecting = "expected each verdict to be \"passed\", \"failed\", \"undecided\" or \"error\""
    )
)]
pub(super) enum Verdicts {
    Refused(Refused),
    Loaded(BTreeMap<String, Status>),
}

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "formats", derive(Serialize, Deserialize), serde(rename_all = "lowercase"))]
pub(super) enum Refused {
    Error,
}

impl Verdicts {
    pub(super) fn of(&self, name: &str) -> Option<Status> {
        match self {
            Self::Refused(_) => None,
            Self::Loaded(verdicts) => verdicts.get(name).copied(),
        }
    }

    /// The recorded assertions that are not among `entries`.
    pub(super) fn besides(&self, entries: &[Entry]) -> Vec<String> {
        let Self::Loaded(verdicts) = self else { return Vec::new() };
        let present: HashSet<_> = entries.iter().map(|entry| &entry.name).collect();
        verdicts.keys().filter(|name| !present.contains(name)).cloned().collect()
    }
}

#[cfg(feature = "formats")]
impl Baseline {
    /// Reads a baseline.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let text = crate::files::read_text(path).map_err(Error::reading(path))?;
        let refuse = |cause: String| Error::Baseline { path: path.to_owned(), cause };
        let Stored::<serde::de::IgnoredAny> { version, .. } =
            serde_json::from_str(&text).map_err(|error| refuse(error.to_string()))?;
        if version != VERSION {
            return Err(refuse(format!(
                "it has version {version}, and this release knows version {VERSION}"
            )));
        }
        let Stored { scripts, .. } =
            serde_json::from_str(&text).map_err(|error| refuse(error.to_string()))?;
        Ok(Self { scripts, ..Self::empty(path)? })
    }

    /// Reads a baseline to update, or starts one if there is no such file. Any other file is left alone.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        if fs::metadata(path).is_ok_and(|file| file.len() > 0) { Self::read(path) } else { Self::empty(path) }
    }

    fn empty(path: &Path) -> Result<Self, Error> {
        let folder = folder_of(path).map_err(Error::writing(path))?;
        Ok(Self { path: path.to_owned(), folder, scripts: BTreeMap::new() })
    }

    /// Takes in the verdicts of a run and writes the file. What the run left out keeps its old verdict, unless
    /// its script is gone.
    pub fn save(&mut self, run: &Run) -> Result<(), Error> {
        self.scripts.retain(|script, _| script == "-" || self.folder.join(script).exists());
        for record in &run.records {
            let key = self.key(&record.path);
            let whole = record.filtered == 0 && record.cases.len() == record.selected.len();
            let mut verdicts = match self.scripts.remove(&key) {
                Some(Verdicts::Loaded(old)) if !whole => old,
                _ => BTreeMap::new(),
            };
            verdicts.extend(record.cases.iter().map(|case| (case.name.clone(), case.status())));
            let loaded = record.errors.is_empty();
            let verdicts =
                if loaded { Verdicts::Loaded(verdicts) } else { Verdicts::Refused(Refused::Error) };
            self.scripts.insert(key, verdicts);
        }
        let text = serde_json::to_string_pretty(&Stored { version: VERSION, scripts: &self.scripts });
        let written = text.map_err(io::Error::from).and_then(|text| fs::write(&self.path, text + "\n"));
        written.map_err(Error::writing(&self.path))
    }
}

impl Baseline {
    pub(super) fn verdicts(&self, script: &Path) -> Option<&Verdicts> {
        self.scripts.get(&self.key(script))
    }

    /// The path from the baseline's folder to a script, the same on every system.
    fn key(&self, script: &Path) -> String {
        let (Ok(folder), Some(file), false) =
            (folder_of(script), script.file_name(), script == Path::new("-"))
        else {
            return script.display().to_string();
        };
        let shared = self.folder.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
        let up = self.folder.components().skip(shared).map(|_| Component::ParentDir);
        let steps = up.chain(folder.components().skip(shared)).map(Component::as_os_str);
        steps.chain([file]).map(|step| step.to_string_lossy()).join("/")
    }
}

fn folder_of(file: &Path) -> io::Result<PathBuf> {
    let file = std::path::absolute(file)?;
    file.parent().unwrap_or(&file).canonicalize()
}
