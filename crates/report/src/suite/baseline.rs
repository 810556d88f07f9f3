//! A record of verdicts to hold later runs to: JSON, with one assertion a line.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use itertools::Itertools;
#[cfg(feature = "formats")]
use serde::{Deserialize, Serialize};

use super::{Entry, Error, Run, Selection, Status, Suite};
use crate::files::{self, Role};
use crate::text::decode;

const VERSION: u64 = 1;

/// The verdicts that a suite is expected to have.
///
/// Scripts are known by their paths from the baseline's folder and assertions by their text, so it does not
/// matter where the suite is run from, or in which order a script has its assertions. A script has separate verdicts
/// for each set of constants that it was checked with.
#[derive(Clone, Debug)]
pub struct Baseline {
    path: PathBuf,
    folder: PathBuf,
    /// The scripts as they are written are under the empty set.
    sections: BTreeMap<Definitions, Scripts>,
}

/// The constants that were replaced, each with its expression.
type Definitions = BTreeMap<String, String>;

type Scripts = BTreeMap<String, Verdicts>;

#[cfg(feature = "formats")]
#[derive(Serialize, Deserialize)]
struct Stored {
    version: u64,
    scripts: Scripts,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    with_definitions: Vec<Section>,
}

#[cfg(feature = "formats")]
#[derive(Serialize, Deserialize)]
struct Section {
    define: Definitions,
    scripts: Scripts,
}

/// What a baseline of any version has.
#[cfg(feature = "formats")]
#[derive(Deserialize)]
struct Versioned {
    version: u64,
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

    /// Whether the selection would take anything of the script.
    fn is_selected(&self, selection: &Selection) -> bool {
        match self {
            Self::Loaded(verdicts) if !selection.is_all() => {
                selection.index.is_none_or(|index| index < verdicts.len())
                    && verdicts.keys().any(|name| selection.matches(name))
            }
            _ => true,
        }
    }
}

#[cfg(feature = "formats")]
impl Baseline {
    /// What the file is to a command, which may both read and write it.
    #[doc(hidden)]
    pub const ROLE: Role = "a baseline";

    /// Reads a baseline.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let refuse =
            |cause: &dyn ToString| Error::Baseline { path: path.to_owned(), cause: cause.to_string() };
        let bytes = files::read_as(path, Self::ROLE).map_err(Error::reading(path))?;
        let text = decode(&bytes).map_err(|error| refuse(&error))?;
        let Versioned { version } = serde_json::from_str(&text).map_err(|error| refuse(&error))?;
        if version != VERSION {
            return Err(refuse(&format!(
                "it has version {version}, and this release knows version {VERSION}"
            )));
        }
        let stored: Stored = serde_json::from_str(&text).map_err(|error| refuse(&error))?;
        let mut sections = BTreeMap::from([(Definitions::new(), stored.scripts)]);
        for Section { define, scripts } in stored.with_definitions {
            sections.entry(define).or_default().extend(scripts);
        }
        Ok(Self { sections, ..Self::empty(path)? })
    }

    /// Reads a baseline to update, or starts one if there is no such file. Any other file is left alone.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let exists = !files::is_stream(path) && fs::metadata(path).is_ok_and(|file| file.len() > 0);
        if exists { Self::read(path) } else { Self::empty(path) }
    }

    fn empty(path: &Path) -> Result<Self, Error> {
        let folder = folder_of(path).map_err(Error::writing(path))?;
        Ok(Self { path: path.to_owned(), folder, sections: BTreeMap::new() })
    }

    /// Takes in the verdicts of a run and writes the file. What the run left out keeps the verdict that the file has
    /// by now, which another process may have saved, unless its script is gone.
    pub fn save(&mut self, run: &Run) -> Result<(), Error> {
        let _lock = files::lock(&self.path);
        *self = Self::open(&self.path)?;
        self.take_in(run);
        let mut sections = self.sections.clone();
        let scripts = sections.remove(&Definitions::new()).unwrap_or_default();
        let others = sections.into_iter().filter(|(_, scripts)| !scripts.is_empty());
        let with_definitions = others.map(|(define, scripts)| Section { define, scripts }).collect();
        let text = serde_json::to_string_pretty(&Stored { version: VERSION, scripts, with_definitions });
        let text = text.expect("a baseline has only string keys") + "\n";
        files::write(&self.path, Self::ROLE, text).map_err(Error::writing(&self.path))
    }

    fn take_in(&mut self, run: &Run) {
        let fragments: HashSet<_> = run.fragments.iter().map(|path| self.key(path)).collect();
        let remains = |script: &String| {
            script == "-" || (self.folder.join(script).is_file() && !fragments.contains(script))
        };
        self.sections.values_mut().for_each(|scripts| scripts.retain(|script, _| remains(script)));
        for record in run.records.iter().filter(|record| !record.is_gone) {
            let key = self.key(&record.path);
            if record.errors.is_empty() && record.filtered == 0 {
                // An assertion that the script no longer has is gone under every set of definitions.
                let present: HashSet<_> = record.selected.iter().map(|entry| &entry.name).collect();
                for scripts in self.sections.values_mut() {
                    if let Some(Verdicts::Loaded(verdicts)) = scripts.get_mut(&key) {
                        verdicts.retain(|name, _| present.contains(name));
                    }
                }
            }
            let scripts = self.sections.entry(definitions(&record.overrides)).or_default();
            let whole = record.filtered == 0 && record.cases.len() == record.selected.len();
            let mut verdicts = match scripts.remove(&key) {
                Some(Verdicts::Loaded(old)) if !whole => old,
                _ => BTreeMap::new(),
            };
            verdicts.extend(record.cases.iter().map(|case| (case.name.clone(), case.status())));
            let loaded = record.errors.is_empty();
            let verdicts =
                if loaded { Verdicts::Loaded(verdicts) } else { Verdicts::Refused(Refused::Error) };
            scripts.insert(key, verdicts);
        }
    }
}

impl Baseline {
    /// What is recorded of a script with exactly these of its constants replaced.
    pub(super) fn verdicts(&self, script: &Path, overrides: &[(String, String)]) -> Option<&Verdicts> {
        self.sections.get(&definitions(overrides))?.get(&self.key(script))
    }

    /// The sections that a run with these overrides may use. A script takes only those that it has constants for.
    fn applicable(&self, overrides: &[(String, String)]) -> impl Iterator<Item = &Scripts> {
        let given = definitions(overrides);
        let applies = move |define: &Definitions| {
            define
                .iter()
                .all(|(name, value)| given.get(name).is_some_and(|given| super::sweep::covers(given, value)))
        };
        self.sections.iter().filter(move |(define, _)| applies(define)).map(|(_, scripts)| scripts)
    }

    /// The scripts, by their keys, of which a suite should check something if it finds them.
    pub(super) fn expected(&self, suite: &Suite) -> BTreeSet<&str> {
        let scripts = self.applicable(&suite.overrides).flatten();
        scripts
            .filter(|(_, verdicts)| verdicts.is_selected(&suite.selection))
            .map(|(key, _)| key.as_str())
            .collect()
    }

    /// The recorded assertions of a script that a suite would select, and that are not among `entries`.
    pub(super) fn removed(&self, suite: &Suite, script: &Path, entries: &[Entry]) -> Vec<String> {
        // Positions are not recorded, so it is not known whether an index meant one of them.
        if suite.selection.index.is_some() {
            return Vec::new();
        }
        let (key, present) =
            (self.key(script), entries.iter().map(|entry| &entry.name).collect::<HashSet<_>>());
        let names = self.applicable(&suite.overrides).filter_map(|scripts| match scripts.get(&key)? {
            Verdicts::Loaded(verdicts) => Some(verdicts.keys()),
            Verdicts::Refused(_) => None,
        });
        names
            .flatten()
            .filter(|name| !present.contains(name) && suite.selection.matches(name))
            .unique()
            .cloned()
            .collect()
    }

    /// Whether any of its scripts was under a folder and no longer exists.
    pub(super) fn has_lost_under(&self, folder: &Path) -> bool {
        let keys = self.sections.values().flat_map(Scripts::keys).map(String::as_str).collect();
        !self.missing_under(folder, &keys).is_empty()
    }

    /// Those of the scripts `keys` that were under a folder and no longer exist, by their paths through it.
    pub(super) fn missing_under(&self, folder: &Path, keys: &BTreeSet<&str>) -> Vec<PathBuf> {
        let Ok(absolute) = folder.canonicalize() else { return Vec::new() };
        let through_folder = |key: &&str| {
            let mut place = self.folder.clone();
            for step in key.split('/') {
                if step == ".." { _ = place.pop() } else { place.push(step) }
            }
            Some(folder.join(place.strip_prefix(&absolute).ok()?))
        };
        keys.iter()
            .filter(|&&key| key != "-")
            .filter_map(through_folder)
            .filter(|path| !path.is_file())
            .collect()
    }

    /// The path from the baseline's folder to a script, the same on every system.
    pub(super) fn key(&self, script: &Path) -> String {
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

/// Neither the order of the overrides nor the amount of space in an expression matters.
fn definitions(overrides: &[(String, String)]) -> Definitions {
    let tidy = |value: &str| {
        if value.contains(['"', '\'']) { value.trim().into() } else { value.split_whitespace().join(" ") }
    };
    overrides.iter().map(|(name, value)| (name.clone(), tidy(value))).collect()
}

fn folder_of(file: &Path) -> io::Result<PathBuf> {
    let file = std::path::absolute(file)?;
    file.parent().unwrap_or(&file).canonicalize()
}
