//! The differences between two builds that put no method in the set to be covered: those outside the code, and
//! those in code that does not count.

use std::{collections::BTreeMap, fmt};

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::{
    resources::resolved,
    symbols::{Symbols, token},
};
use crate::android::{
    Apk, Scope,
    apk::contents::Contents,
    dex::{Class, MethodId},
    names::{author, is_resource_class, java_name, library},
};

/// The starts of the names that AndroidX and Material give their resources.
const LIBRARY_RESOURCES: [&str; 7] =
    ["/abc_", "/design_", "/m3_", "/material_", "/mtrl_", "/notification_", "/test_"];

/// Whether a resource is of a kind whose edits get scenarios.
pub(crate) fn is_of_screens(name: &str) -> bool {
    ["layout/", "menu/", "navigation/", "xml/", "string/", "plurals/", "array/"]
        .iter()
        .any(|it| name.starts_with(it))
}

/// Some names of resources, with those first that the app's authors most likely edited.
pub(super) fn own_first(names: &[String]) -> Vec<String> {
    let is_librarys = |name: &str| LIBRARY_RESOURCES.iter().any(|start| name.contains(start));
    names.iter().cloned().sorted_by_key(|name| (is_librarys(name), !is_of_screens(name))).collect()
}

/// A part of an app that is compared, but whose effect is not analysed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Part {
    /// The manifest, apart from the version that it gives.
    Manifest,
    /// Layouts, menus, strings, pictures and all other resources.
    Resources,
    /// The files under `assets/`, such as a JavaScript bundle.
    Assets,
    /// The files under `lib/`.
    NativeLibraries,
    /// Any other file in the archive.
    OtherFiles,
}

impl fmt::Display for Part {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Manifest => "the manifest",
            Self::Resources => "resources",
            Self::Assets => "assets",
            Self::NativeLibraries => "native libraries",
            Self::OtherFiles => "other files",
        })
    }
}

/// The resources and files that were added, edited or removed, sorted by name.
pub(super) fn outside_code(sides: &[Symbols; 2], contents: &[Contents; 2]) -> BTreeMap<Part, Vec<String>> {
    let mut found = Vec::new();
    let manifests = [0, 1].map(|side| {
        let manifests = contents[side].manifests.iter();
        manifests.map(|manifest| resolved(manifest, &sides[side].resources)).sorted().collect_vec()
    });
    if manifests[0] != manifests[1] {
        found.push((Part::Manifest, "AndroidManifest.xml".to_owned()));
    }

    let versions = |side: usize| {
        let identities = &sides[side].resources;
        let resources = contents[side].resources.iter();
        resources.filter_map(move |(&id, content)| {
            Some((id, *identities.get(&id)?, resolved(content, identities)))
        })
    };
    let kept: FxHashSet<_> = sides[1].resources.values().collect();
    for (side, other) in [(0, 1), (1, 0)] {
        let others: FxHashSet<_> =
            versions(other).map(|(_, identity, content)| (identity, content)).collect();
        // An edited resource is listed once, under its new name.
        let differing = versions(side).filter(|(_, identity, content)| {
            !others.contains(&(*identity, *content)) && (side == 1 || !kept.contains(identity))
        });
        let names = differing.filter_map(|(id, ..)| sides[side].apk.resources.own_name(id));
        // An id has no content of its own: the layout that holds it is listed.
        found.extend(names.filter(|name| !name.starts_with("id/")).map(|name| (Part::Resources, name)));

        let files =
            contents[side].files.iter().filter(|&(name, file)| contents[other].files.get(name) != Some(file));
        found.extend(files.map(|(name, _)| (part_of(name), name.clone())));
    }
    found.into_iter().sorted().dedup().into_group_map().into_iter().collect()
}

pub(super) fn edited_components(old: &Apk, new: &Apk) -> Vec<String> {
    let before: FxHashSet<_> = old.manifest.components.iter().map(|it| &it.declaration).collect();
    let edited = new.manifest.components.iter().filter(|it| !before.contains(&it.declaration));
    edited.map(|component| component.name.clone()).collect()
}

fn part_of(file: &str) -> Part {
    match file.split_once('/') {
        Some(("assets", _)) => Part::Assets,
        Some(("lib", _)) => Part::NativeLibraries,
        _ => Part::OtherFiles,
    }
}

/// The classes outside `scope` that differ, each with a number of methods that were added or removed, or have other
/// instructions now. No proof is tried, so a method that was only recompiled is among them. `renamed` gives
/// the old method for a new one where their names do not.
pub(super) fn outside_scope<'p>(
    sides: &[Symbols<'p>; 2],
    scope: &Scope,
    renamed: &FxHashMap<MethodId, MethodId>,
) -> Vec<(&'p str, usize)> {
    let renamed = [&renamed.iter().map(|(&new, &old)| (old, new)).collect(), renamed];
    let [old, new] = sides.each_ref().map(|side| &side.apk.program);
    let form =
        |side: usize, method: MethodId| sides[side].body(method).map(|body| token(sides[side].form(&body)));
    let differing = |side: usize, class: &Class| {
        let (own, other) = if side == 0 { (old, new) } else { (new, old) };
        let differs = |&method: &MethodId| {
            let member = own.member(method);
            let is_same = |before| side == 0 || form(0, before) == form(1, method);
            let counterpart = renamed[side].get(&method).copied();
            let counterpart =
                counterpart.or_else(|| other.declared(&member.class, &member.name, &member.signature));
            // A mapping may give two methods of a class one name.
            let namesakes = other.class(&member.class).into_iter().flat_map(Class::methods);
            let namesakes = namesakes.filter(|&it| counterpart.is_some() && other.member(it) == member);
            !counterpart.into_iter().chain(namesakes).any(is_same)
        };
        class.methods().filter(differs).count()
    };
    let classes =
        old.classes().map(|class| (0, class)).chain(new.classes().map(|class| (1, class))).collect_vec();
    (classes.into_par_iter())
        .filter(|(_, class)| !scope.contains(&class.name) && !is_resource_class(&class.name))
        .map(|(side, class)| (&*class.name, differing(side, class)))
        .filter(|&(_, count)| count > 0)
        .collect()
}

/// Sums the counts of classes for each known library, and for each author of other code.
pub(super) fn by_library(counts: &[(&str, usize)]) -> BTreeMap<String, usize> {
    let mut totals = BTreeMap::new();
    for &(class, count) in counts {
        let known = library(class).map(|prefix| java_name(prefix.trim_end_matches('/')));
        *totals.entry(known.unwrap_or_else(|| author(&java_name(class)))).or_default() += count;
    }
    totals
}
