//! Which classes are the app's own, and which came with a library or a build tool.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{
    Apk, Error, Mapping,
    names::{author, author_of_package, descriptor, is_library, is_renamed_class, is_resource_class},
};

/// The classes that count as the app's own: all but those of known libraries, or those of some chosen packages.
#[derive(Clone, Debug)]
pub struct Scope {
    packages: Vec<String>,
    /// Whether the user chose the packages, so that no class outside them counts.
    is_chosen: bool,
    /// The starts of descriptors under which every class counts, even one of a known library.
    prefixes: Vec<String>,
    /// Other classes into which R8 has moved code that counts.
    hosts: FxHashSet<Arc<str>>,
}

impl Scope {
    /// The given packages, or if there are none, every class outside the known libraries.
    pub fn new(builds: &[&Apk], packages: &[String]) -> Result<Self, Error> {
        if packages.is_empty() {
            return Ok(Self::whole(builds));
        }
        let packages = packages.iter().map(|name| dotted(name)).collect_vec();
        if let Some(package) = packages.iter().find(|name| !builds.iter().any(|apk| has(apk, name))) {
            return Err(Error::EmptyPackage { package: package.clone() });
        }
        Ok(Self::of(builds, packages, true))
    }

    fn whole(builds: &[&Apk]) -> Self {
        Self::of(builds, builds.iter().flat_map(|apk| author_packages(apk)).sorted().dedup().collect(), false)
    }

    /// A chosen package may be a library's. So may the app's own, if the app is that library's sample.
    fn of(builds: &[&Apk], packages: Vec<String>, is_chosen: bool) -> Self {
        let prefixes = packages.iter().map(|name| prefix(name));
        let prefixes = prefixes.filter(|prefix| is_chosen || is_library(prefix)).collect();
        let mut scope = Self { packages, is_chosen, prefixes, hosts: FxHashSet::default() };
        let mappings = builds.iter().filter_map(|apk| apk.mapping.as_ref());
        scope.hosts = mappings.flat_map(|mapping| mapping.hosts(|class| scope.contains(class))).collect();
        scope
    }

    /// The chosen packages, or else the author's, judged by the manifest. Each includes those below it, and an
    /// empty name stands for all of them.
    pub fn packages(&self) -> &[String] {
        &self.packages
    }

    /// Whether a class is in this scope or outside the known libraries. A change in a few chosen packages is still
    /// reached through the whole app.
    pub(crate) fn with_whole_app(&self, apk: &Apk) -> impl Fn(&str) -> bool {
        let whole = Self::whole(&[apk]);
        move |class| self.contains(class) || whole.contains(class)
    }

    /// This scope with the renamed classes in the packages of libraries, since R8 may have merged the app's code
    /// into any of them.
    pub(crate) fn with_renamed(&self, builds: [&Apk; 2]) -> Self {
        let mut scope = self.clone();
        let builds = builds.into_iter().filter(|apk| !self.is_chosen && apk.looks_obfuscated());
        for apk in builds {
            let renamed =
                apk.program.classes().map(|class| &class.name).filter(|class| is_renamed_class(class));
            scope
                .hosts
                .extend(renamed.chain(apk.recognised.iter().flat_map(Mapping::renamed_classes)).cloned());
        }
        scope
    }

    pub(crate) fn contains(&self, class: &str) -> bool {
        let counts = self.prefixes.iter().any(|prefix| class.starts_with(prefix))
            || !self.is_chosen && !is_library(class)
            || self.hosts.contains(class);
        counts && !is_resource_class(class)
    }
}

/// A package name as people type it: `com.example`, `com/example/` or `com.example.*`.
fn dotted(package: &str) -> String {
    package.replace('/', ".").trim_matches(['.', '*']).into()
}

fn prefix(package: &str) -> String {
    if package.is_empty() { "L".into() } else { format!("L{}/", package.replace('.', "/")) }
}

fn has(apk: &Apk, package: &str) -> bool {
    let prefix = prefix(package);
    apk.program.classes().any(|class| class.name.starts_with(&prefix))
}

fn authors(classes: Vec<&String>) -> Vec<String> {
    let own = classes.into_iter().filter(|class| !is_library(&descriptor(class)));
    own.map(|class| author(class)).collect()
}

fn author_packages(apk: &Apk) -> Vec<String> {
    let manifest = &apk.manifest;
    let launchers = manifest.components.iter().filter(|component| component.is_launcher());
    let mut packages =
        authors(launchers.map(|launcher| &launcher.class).chain(&manifest.application).collect());
    if is_library(&prefix(&manifest.package)) {
        // A build type may have added a suffix, such as `.debug`.
        let unsuffixed = manifest.package.rsplit_once('.').map_or("", |(front, _)| front);
        let has_component =
            |package: &&str| manifest.components.iter().any(|own| own.class.starts_with(package));
        packages.extend([&manifest.package, unsuffixed].into_iter().find(has_component).map(String::from));
    } else {
        packages.push(author_of_package(&manifest.package));
    }
    packages.retain(|package| has(apk, package));
    if packages.is_empty() {
        packages = authors(manifest.components.iter().map(|component| &component.class).collect());
    }
    if packages.is_empty() {
        packages.push(String::new());
    }
    packages
}
