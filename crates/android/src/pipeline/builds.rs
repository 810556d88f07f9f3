//! Reading one build, and comparing two.

use std::{
    fmt,
    path::{Path, PathBuf},
};

use itertools::Itertools;

use super::{Error, Options};
use crate::{
    android::{self, Apk, Changes, Mapping, Model, Plan, Scope},
    diagram::SVG_LIMIT,
    scenario::DeviceProfile,
    testgen,
};

/// How builds are read.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Reading {
    /// The packages whose code counts. With none, all code counts that is not a known library's.
    pub packages: Vec<String>,
    /// R8's mapping file for each build, the old build's first. A single one serves both.
    pub mappings: Vec<PathBuf>,
}

/// One build, and which of its code counts.
#[non_exhaustive]
pub struct Build {
    /// The build.
    pub apk: Apk,
    /// The code that counts.
    pub scope: Scope,
}

/// Two builds, and what changed between them. It displays as `aeting changes` prints it.
#[non_exhaustive]
pub struct Comparison {
    /// The build to test.
    pub new: Apk,
    /// The code that counts.
    pub scope: Scope,
    /// What changed.
    pub changes: Changes,
}

/// What [`Build::scaffold`] wrote.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Scaffolded {
    /// The number of page objects.
    pub pages: usize,
    /// The number of links between them.
    pub links: usize,
}

fn open(path: &Path, mapping: Option<&PathBuf>) -> Result<Apk, android::Error> {
    Apk::open_mapped(path, mapping.map(Mapping::read).transpose()?)
}

fn model<'a>(apk: &'a Apk, scope: &Scope, options: &Options) -> Model<'a> {
    let model = Model::new(apk, scope, options.device.as_ref().and_then(DeviceProfile::api_level));
    if options.tests.allow_destructive { model.allowing_destructive() } else { model }
}

pub(super) fn scaffold(model: &Model, out: &Path) -> Result<Scaffolded, Error> {
    let files = model.scaffold();
    if files.is_empty() {
        return Err(Error::NoActivity(model.apk().path().into()));
    }
    testgen::write_files(out, &files)?;
    let lines = files.iter().flat_map(|(_, text)| text.lines());
    let count = |decorator| lines.clone().filter(|line| line.trim_start().starts_with(decorator)).count();
    Ok(Scaffolded { pages: count("@page_object"), links: count("@go_to") })
}

impl Build {
    /// Reads an APK, an App Bundle, or a folder or archive of split APKs.
    pub fn read(path: &Path, reading: &Reading) -> Result<Self, Error> {
        let mapping = reading.mappings.iter().at_most_one().map_err(|_| Error::TooManyMappings)?;
        let apk = open(path, mapping)?;
        Ok(Self { scope: Scope::new(&[&apk], &reading.packages)?, apk })
    }

    /// What weakens the analysis of this build.
    pub fn warnings(&self) -> Vec<String> {
        let path = self.apk.path().display();
        Vec::from_iter(self.apk.looks_obfuscated().then(|| {
            format!("{path} looks obfuscated, so calls to its libraries go unrecognised; give its R8 mapping with --mapping")
        }))
    }

    /// The model of the app, for the device of `options`.
    pub fn model(&self, options: &Options) -> Model<'_> {
        model(&self.apk, &self.scope, options)
    }

    /// Whether the call graph is sure to be past the [limit of an SVG picture](SVG_LIMIT). This is much quicker to
    /// find out than the graph is to make.
    pub fn has_too_many_calls_to_draw(&self) -> bool {
        android::has_more_calls_than(&self.apk, &self.scope, SVG_LIMIT)
    }

    /// Writes page objects for the app's screens into a folder.
    pub fn scaffold(&self, out: &Path, options: &Options) -> Result<Scaffolded, Error> {
        scaffold(&self.model(options), out)
    }
}

impl Comparison {
    /// Reads two builds of one app, and compares them.
    pub fn new(old: &Path, new: &Path, reading: &Reading) -> Result<Self, Error> {
        let Reading { packages, mappings } = reading;
        if mappings.len() > 2 {
            return Err(Error::TooManyMappings);
        }
        let (old, new) = rayon::join(|| open(old, mappings.first()), || open(new, mappings.last()));
        let (old, new) = (old?, new?);
        let scope = Scope::new(&[&old, &new], packages)?;
        Ok(Self { changes: Changes::between(&old, &new, &scope)?, new, scope })
    }

    /// What weakens the comparison, or the scenarios for this device.
    pub fn warnings(&self, device: Option<&DeviceProfile>) -> Vec<String> {
        let needed = self.new.min_sdk();
        let on_device = device.and_then(|device| match device.api_level() {
            None => Some(
                "the device profile gives no `sdk` and no known `android`, so version guards stay open"
                    .into(),
            ),
            Some(level) if level < needed => {
                Some(format!("the app needs API level {needed}, and the device has {level}"))
            }
            Some(_) => None,
        });
        let paired = self.changes.paired_by_structure.then(|| {
            "the code looks obfuscated and was paired by its structure, so some of the methods may be a library's; \
             give each build's R8 mapping with --mapping for the source's names".into()
        });
        self.changes.unreliable.iter().cloned().chain(paired).chain(on_device).collect()
    }

    /// The model of the new build, for the device of `options`.
    pub fn model(&self, options: &Options) -> Model<'_> {
        model(&self.new, &self.scope, options)
    }

    /// Scenarios that reach the changes, and the methods that none reaches.
    pub fn scenarios(&self, options: &Options) -> Plan {
        self.model(options).scenarios(&self.changes, options.routes)
    }

    /// The packages of the scope, and the authors' of any other methods to be covered that are not obfuscated.
    fn packages(&self) -> Vec<String> {
        let named = self.scope.packages();
        let is_named = |class: &String| named.iter().any(|package| class.starts_with(package));
        let methods = self.changes.to_be_covered().into_iter();
        let classes = methods.filter_map(|method| Some(method.split_once("->")?.0));
        let classes = classes.filter(|class| !android::has_short_name(class)).map(android::java_name);
        let others = classes.filter(|class| !is_named(class)).map(|class| android::author(&class));
        let named =
            named.iter().map(|name| if name.is_empty() { "all packages".into() } else { name.clone() });
        named
            .chain(others.map(|name| if name.is_empty() { "the unnamed package".into() } else { name }))
            .unique()
            .collect()
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Changes { added, changed, removed, recompiled, .. } = &self.changes;
        for (status, methods) in [("added", added), ("changed", changed), ("removed", removed)] {
            methods.iter().try_for_each(|method| writeln!(out, "{status:8} {method}"))?;
        }
        let [added, changed, removed, recompiled] = [added, changed, removed, recompiled].map(Vec::len);
        writeln!(
            out,
            "{} to cover in {}: {added} added, {changed} changed; also {removed} removed, {recompiled} only recompiled",
            added + changed,
            android::abridged(&self.packages()),
        )?;
        self.changes.notes().iter().try_for_each(|note| writeln!(out, "{note}"))
    }
}
