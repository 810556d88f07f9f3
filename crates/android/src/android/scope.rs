//! Which classes are the app's own, and which came with a library or a build tool.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{
    Apk, Error,
    names::{descriptor, has_short_name, is_library, is_resource_class},
};

/// Namespaces that many unrelated authors share, so that one more segment is needed to name an author.
#[rustfmt::skip]
const SHARED: &[&str] = &[
    "com.example", "org.example", "com.github", "io.github", "com.gitlab", "io.gitlab", "org.codeberg",
    "net.sourceforge", "org.apache", "com.android", "com.google", "com.google.android",
    "com.google.android.apps", "uk.co", "uk.ac", "uk.org", "jp.co", "kr.co", "nz.co", "za.co", "br.com",
    "au.com", "cn.com", "co.uk", "com.facebook", "com.squareup",
];

/// The packages whose classes count as the app's own.
#[derive(Clone, Debug)]
pub struct Scope {
    packages: Vec<String>,
    /// The start of each package's descriptors, and whether a library's classes count under it.
    prefixes: Vec<(String, bool)>,
    /// Whether short names count too, since R8 moves an app's classes out of its packages.
    obfuscated: bool,
    /// Other classes into which R8 has moved code of these packages.
    hosts: FxHashSet<Arc<str>>,
}

impl Scope {
    /// The given packages, or if there are none, the author's: those of the app id and its entry classes.
    pub fn new(builds: &[&Apk], packages: &[String]) -> Result<Self, Error> {
        let chosen = !packages.is_empty();
        let packages: Vec<String> = match chosen {
            true => packages.iter().map(|name| dotted(name)).collect(),
            false => builds.iter().flat_map(|apk| author_packages(apk)).sorted().dedup().collect(),
        };
        if let Some(package) = packages.iter().find(|name| chosen && !builds.iter().any(|apk| has(apk, name)))
        {
            return Err(Error::EmptyPackage { package: package.clone() });
        }
        Ok(Self::of(builds, packages, chosen))
    }

    /// Packages that the user has `chosen` may be a library's. So may the app's, if it is that library's sample.
    fn of(builds: &[&Apk], packages: Vec<String>, chosen: bool) -> Self {
        let prefixes =
            packages.iter().map(|name| (prefix(name), chosen || is_library(&prefix(name)))).collect();
        let obfuscated = !chosen && builds.iter().any(|apk| apk.looks_obfuscated());
        let mut scope = Self { packages, prefixes, obfuscated, hosts: FxHashSet::default() };
        let mappings = builds.iter().filter_map(|apk| apk.mapping.as_ref());
        scope.hosts = mappings.flat_map(|mapping| mapping.hosts(|class| scope.contains(class))).collect();
        scope
    }

    /// The packages, each of which includes those below it. An empty name stands for all of them.
    pub fn packages(&self) -> &[String] {
        &self.packages
    }

    /// This scope, the author's packages, and those of every component that is not a known library's. A change
    /// in a few packages is still reached through the whole app.
    pub(crate) fn with_components(&self, apk: &Apk) -> impl Fn(&str) -> bool {
        let classes = apk.manifest.components.iter().map(|component| &component.class).collect();
        let packages =
            author_packages(apk).into_iter().chain(authors(classes)).sorted().dedup().collect_vec();
        let whole = Self::of(&[apk], packages, false);
        move |class| self.contains(class) || whole.contains(class)
    }

    pub(crate) fn contains(&self, class: &str) -> bool {
        let is_under = |(prefix, with_libraries): &(String, bool)| {
            class.starts_with(prefix) && (*with_libraries || !is_library(class))
        };
        let is_renamed = self.obfuscated && has_short_name(class) && !is_library(class);
        (self.prefixes.iter().any(is_under) || is_renamed || self.hosts.contains(class))
            && !is_resource_class(class)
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
    own.map(|class| author(class.rsplit_once('.').map_or("", |(package, _)| package))).collect()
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
        packages.push(author(&manifest.package));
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

/// The part of a package name that names its author: `org.mozilla` in `org.mozilla.fenix`.
fn author(package: &str) -> String {
    let mut prefixes = package.match_indices('.').skip(1).map(|(end, _)| &package[..end]);
    prefixes.find(|prefix| !SHARED.contains(prefix)).unwrap_or(package).into()
}

#[cfg(test)]
mod tests {
    use super::author;

    #[test]
    fn an_author_is_two_segments_unless_many_share_them() {
        for (package, expected) in [
            ("io.appium.uiautomator2.server", "io.appium"),
            ("sample.app", "sample.app"),
            ("app", "app"),
            ("com.example.app.debug", "com.example.app"),
            ("com.google.android.apps.photos.beta", "com.google.android.apps.photos"),
        ] {
            assert_eq!(author(package), expected);
        }
    }
}
