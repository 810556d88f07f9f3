//! The methods to be covered.

use std::{collections::BTreeMap, path::Path};

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Serialize};

use crate::{
    android::{Apk, Changes, Model, Unreached},
    device::{Error, error::invalid},
    scenario,
};

/// A method of one [`Target`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct MethodId(u32);

impl MethodId {
    pub(in crate::device) fn index(self) -> usize {
        self.0 as usize
    }
}

/// An app and the methods that its change added or edited, as descriptors such as `Lpkg/Class;->name(I)V`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "Stored", into = "Stored")]
pub struct Target {
    package: String,
    methods: IndexSet<String, FxBuildHasher>,
    /// The methods that R8 renamed, by the descriptors that a trace gives them.
    renamed: FxHashMap<String, MethodId>,
    facts: Facts,
}

/// What else is known of a change. It depends on the files that were given, so it plays no part in comparing targets.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Facts {
    #[serde(skip_serializing_if = "Option::is_none")]
    unreliable: Option<String>,
    /// The build's file name and version.
    pub build: Option<String>,
    /// The names of the app's processes that do not begin with its package.
    processes: Vec<String>,
    /// The methods that the earlier build lacked, if it is known.
    pub added: Option<Vec<String>>,
    /// For each method that no scenario reaches, the reason.
    pub unreached: BTreeMap<String, String>,
    /// What changed besides the methods, in sentences.
    pub remarks: Vec<String>,
}

impl PartialEq for Target {
    fn eq(&self, other: &Self) -> bool {
        self.package == other.package && self.methods == other.methods
    }
}

#[derive(Serialize, Deserialize)]
struct Stored {
    package: String,
    methods: Vec<String>,
    #[serde(flatten)]
    facts: Facts,
}

impl Target {
    /// The target of these methods, in any order. With an empty `package`, every app's crashes are its own.
    pub fn new(package: &str, methods: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let methods = methods.into_iter().map(Into::into).sorted().collect();
        Self { package: package.to_owned(), methods, renamed: FxHashMap::default(), facts: Facts::default() }
    }

    /// The added and changed methods of `new` that have code to run.
    pub fn of_change(new: &Apk, changes: &Changes) -> Self {
        let methods = changes.runnable(new);
        let target = Self::new(new.package(), methods.iter().map(|(listed, _)| listed));
        let renamed = methods.into_iter().filter(|(listed, stored)| listed != stored);
        Self {
            renamed: renamed.filter_map(|(listed, stored)| Some((stored, target.find(&listed)?))).collect(),
            facts: Facts {
                unreliable: changes.unreliable.clone(),
                added: Some(changes.added.clone()),
                remarks: changes.notes(),
                ..Facts::default()
            },
            ..target
        }
        .of_build(new)
    }

    /// The same target, with the name and the processes of the build that it is in.
    pub(in crate::device) fn of_build(mut self, apk: &Apk) -> Self {
        let file = apk.path().file_name().unwrap_or_default().display();
        self.facts.build = Some(apk.version().map_or(file.to_string(), |it| format!("{file}, version {it}")));
        self.facts.processes =
            apk.manifest.processes.iter().filter(|it| !it.starts_with(':')).unique().cloned().collect();
        self
    }

    /// The same target, with the reasons why no scenario reaches some of its methods. Reports give them.
    #[must_use]
    pub fn with_unreached(mut self, unreached: Vec<Unreached>) -> Self {
        self.facts.unreached = unreached.into_iter().map(|it| (it.method, it.reason)).collect();
        self
    }

    pub(super) fn facts(&self) -> &Facts {
        &self.facts
    }

    /// Reads what `aeting changes --format json` printed. `package` overrides the one named there.
    pub fn read_changes(path: &Path, package: Option<&str>) -> Result<Self, Error> {
        #[derive(Deserialize)]
        #[serde(expecting = "the output of `aeting changes --format json`")]
        struct Listed {
            #[serde(default)]
            package: String,
            added: Vec<String>,
            changed: Vec<String>,
        }
        let changes: Listed = serde_json::from_str(&scenario::read_text(path)?)
            .map_err(|error| scenario::Error::malformed(path, &error))?;
        let target =
            Self::new(package.unwrap_or(&changes.package), [changes.added, changes.changed].concat());
        match target.methods.iter().find(|method| !method.starts_with('L') || !method.contains(";->")) {
            Some(odd) => Err(Error::at(path)(invalid(format!(
                "`{odd}` is not a descriptor such as Lpkg/Class;->name(I)V"
            )))),
            None => Ok(target),
        }
    }

    /// The same target, with the reason for [`unreliable`](Self::unreliable).
    #[must_use]
    pub fn with_unreliable(mut self, unreliable: Option<String>) -> Self {
        self.facts.unreliable = unreliable;
        self
    }

    /// Why the methods say nothing of what was edited, if that is so, as when the builds are obfuscated.
    pub fn unreliable(&self) -> Option<&str> {
        self.facts.unreliable.as_deref()
    }

    /// The app's package.
    pub fn package(&self) -> &str {
        &self.package
    }

    /// How many methods there are.
    pub fn len(&self) -> usize {
        self.methods.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.methods.is_empty()
    }

    /// The methods, sorted by descriptor.
    pub fn methods(&self) -> impl Iterator<Item = (MethodId, &str)> {
        (0..).map(MethodId).zip(self.methods.iter().map(String::as_str))
    }

    /// A method's descriptor.
    pub fn descriptor(&self, method: MethodId) -> &str {
        &self.methods[method.index()]
    }

    pub(in crate::device) fn find(&self, descriptor: &str) -> Option<MethodId> {
        self.methods.get_index_of(descriptor).map(|index| MethodId(index as u32))
    }

    /// For each event of `model`, the methods here that it may run itself.
    pub(in crate::device) fn run_by(&self, model: &Model) -> Vec<Vec<MethodId>> {
        let mut known = FxHashMap::default();
        let mut find =
            |&method: &_| *known.entry(method).or_insert_with(|| self.find_stored(&model.descriptor(method)));
        model.events().iter().map(|event| event.methods.iter().filter_map(&mut find).collect()).collect()
    }

    /// The method that has this descriptor in the DEX file.
    pub(super) fn find_stored(&self, descriptor: &str) -> Option<MethodId> {
        self.renamed.get(descriptor).copied().or_else(|| self.find(descriptor))
    }

    /// Whether a process of this name is the app's. Its further processes are named `package:suffix`, or as its
    /// manifest says.
    pub(super) fn owns(&self, process: &str) -> bool {
        self.package.is_empty()
            || process.split(':').next() == Some(&self.package)
            || self.facts.processes.iter().any(|own| own == process)
    }
}

impl From<Stored> for Target {
    fn from(stored: Stored) -> Self {
        Self { facts: stored.facts, ..Self::new(&stored.package, stored.methods) }
    }
}

impl From<Target> for Stored {
    fn from(target: Target) -> Self {
        Self { package: target.package, methods: target.methods.into_iter().collect(), facts: target.facts }
    }
}
