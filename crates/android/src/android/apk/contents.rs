//! What a build holds besides code, as hashes that do not depend on the ids, names and paths of its resources.

use std::{
    cmp::Reverse,
    collections::BTreeMap,
    hash::{DefaultHasher, Hash, Hasher},
};

use apk_info_axml::{
    ARSC,
    structs::{ResTableConfig, ResTableEntry, ResourceValue, ResourceValueType},
};
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{
    archive::{MANIFEST, dex_number},
    resources::{Element, Entry, Resources, TABLE, is_own, read_value, read_xml},
};

/// Files that a build tool derives from the rest of the app, by the start of their paths.
const DERIVED: &[&str] =
    &["META-INF/", "assets/dexopt/", "stamp-cert-sha256", "kotlin-tooling-metadata.json"];
/// The one folder among those that decides what the app does.
const SERVICES: &str = "META-INF/services/";
/// Attributes of the manifest's root that only label a build, by the start of their names.
const LABELS: &[&str] = &["version", "compileSdkVersion", "platformBuildVersion"];

/// A hash of something, with the resources that it refers to left out and listed in order.
#[derive(Clone, Default)]
pub(crate) struct Content {
    pub hash: u64,
    pub references: Vec<u32>,
}

pub(crate) struct Contents {
    /// Each resource in all its configurations. The content of an id is that of the views which carry it.
    pub resources: BTreeMap<u32, Content>,
    /// The manifest of each split.
    pub manifests: Vec<Content>,
    /// Every other file, with its checksum and size.
    pub files: BTreeMap<String, (u32, u64)>,
}

/// Reads one value or one XML file.
#[derive(Default)]
struct Reader {
    content: Content,
    /// Each id that an element carries, with that element's own content.
    carriers: Vec<(u32, Content)>,
    file: Option<String>,
}

impl Content {
    fn add(&mut self, value: impl Hash) {
        let mut hasher = DefaultHasher::new();
        (self.hash, value).hash(&mut hasher);
        self.hash = hasher.finish();
    }

    fn refer(&mut self, id: u32) {
        self.add(Some(id).filter(|&id| !is_own(id)));
        self.references.extend(Some(id).filter(|&id| is_own(id)));
    }

    fn append(&mut self, other: &Self) {
        self.add(other.hash);
        self.references.extend(&other.references);
    }
}

impl Contents {
    /// The contents for every version of Android.
    pub fn of(resources: &Resources) -> Self {
        Self::since(resources, 0)
    }

    /// The contents that devices see from this API level on. A build tool adds variants of a resource for the older
    /// versions that an app supports, so two builds are compared only for the versions that both support.
    pub fn since(resources: &Resources, api_level: u32) -> Self {
        let qualifiers = |entry: &Entry| {
            let (level, _) = entry.configuration.get_sdk_minor_version();
            let version = if u32::from(level) > api_level { entry.configuration.version } else { 0 };
            ResTableConfig { version, ..*entry.configuration }
        };
        let entries = resources.entries().sorted_by_key(|it| Reverse(it.configuration.version)).collect_vec();
        let read = |entry: &Entry| {
            let mut reader = Reader::default();
            reader.content.add(qualifiers(entry));
            reader.entry(resources, entry);
            (entry.id, qualifiers(entry), reader)
        };
        let (mut parts, mut used) = (Vec::new(), FxHashSet::default());
        let values: Vec<_> = entries.par_iter().map(read).collect();
        used.extend(values.iter().filter_map(|(.., reader)| reader.file.clone()));
        // Of the variants for versions up to the level, devices take the latest.
        let values = values.into_iter().unique_by(|&(id, qualifiers, _)| (id, qualifiers));
        // The splits of two builds need not hold the configurations in one order.
        let values = values.sorted_by_key(|(id, _, reader)| (*id, reader.content.hash));
        let mut all: BTreeMap<_, Content> = BTreeMap::new();
        for (id, _, reader) in values {
            all.entry(id).or_default().append(&reader.content);
            parts.extend(reader.carriers);
        }
        for (id, carrier) in parts.iter().sorted_by_key(|(_, carrier)| carrier.hash) {
            all.entry(*id).and_modify(|content| content.append(carrier));
        }

        let manifests = resources.archives.iter().filter_map(|archive| {
            let mut reader = Reader::default();
            reader.element(&read_xml(archive, MANIFEST).ok()?);
            Some(reader.content)
        });
        let is_other = |name: &str| {
            let is_derived =
                DERIVED.iter().any(|start| name.starts_with(start)) && !name.starts_with(SERVICES);
            let is_read =
                [MANIFEST, TABLE].contains(&name) || dex_number(name).is_some() || used.contains(name);
            !is_derived && !is_read && !name.ends_with('/')
        };
        let files = resources.archives.iter().flat_map(|archive| &archive.entries);
        let files = files.filter(|(name, _)| is_other(name));
        Self {
            resources: all,
            manifests: manifests.collect(),
            files: files.map(|(name, entry)| (name.clone(), (entry.checksum, entry.size))).collect(),
        }
    }
}

impl Reader {
    fn entry(&mut self, resources: &Resources, &Entry { id, table, value: entry, .. }: &Entry) {
        if let ResTableEntry::Complex(map) = entry {
            // The items of an array are named by numbers, which differ between aapt and aapt2.
            let is_array = resources.own_name(id).is_some_and(|name| name.starts_with("array/"));
            self.content.refer(map.parent);
            for item in &map.values {
                self.content.refer(if is_array { 0 } else { item.name });
                self.value(resources, table, &item.value);
            }
        }
        read_value(entry, |value| self.value(resources, table, value));
    }

    fn value(&mut self, resources: &Resources, table: &ARSC, value: &ResourceValue) {
        use ResourceValueType::{Attribute, Dec, DynamicAttribute, DynamicReference, Hex, Reference};
        // The base in which a number was written means nothing, and older bundles do not always keep it.
        let kind = if matches!(value.data_type, Hex) { &Dec } else { &value.data_type };
        self.content.add(std::mem::discriminant(kind));
        match value.data_type {
            Reference | DynamicReference | Attribute | DynamicAttribute => self.content.refer(value.data),
            ResourceValueType::String => self.text_or_file(resources, table.value_to_string(value)),
            _ => self.content.add(value.data),
        }
    }

    fn text_or_file(&mut self, resources: &Resources, text: String) {
        let found =
            resources.archives.iter().find_map(|archive| Some((archive, archive.entries.get(&text)?)));
        let Some((archive, file)) = found else { return self.content.add(text) };
        // Some obfuscators drop the extensions, and then only parsing tells XML from a picture.
        let may_be_xml = text.ends_with(".xml") || !text.contains('.');
        match may_be_xml.then(|| read_xml(archive, &text)) {
            Some(Ok(root)) => self.element(&root),
            _ => self.content.add((file.checksum, file.size)),
        }
        self.file = Some(text);
    }

    fn element(&mut self, element: &Element) {
        let is_label =
            |name: &str| element.name() == "manifest" && LABELS.iter().any(|label| name.starts_with(label));
        let mut own = Content::default();
        own.add(element.name());
        for attribute in element.attributes().filter(|attribute| !is_label(attribute.name())) {
            let (name, value) = (attribute.name(), attribute.value());
            match referred(value) {
                Some(id) => {
                    own.add((name, &value[..1]));
                    own.refer(id);
                }
                None => own.add((name, value)),
            }
        }
        self.content.append(&own);
        if let Some(id) = element.attr("id").and_then(referred) {
            // The other ids are those of neighbours, whose edits say nothing of this view.
            own.references.retain(|other| other >> 16 != id >> 16);
            self.carriers.push((id, own));
        }
        self.content.add(element.childrens().count());
        element.childrens().for_each(|child| stacker::maybe_grow(256 << 10, 4 << 20, || self.element(child)));
    }
}

/// The id in a reference to a resource (`@7f0a0001`) or to an attribute of the theme (`?7f040001`).
fn referred(value: &str) -> Option<u32> {
    u32::from_str_radix(value.strip_prefix(['@', '?']).filter(|digits| digits.len() == 8)?, 16).ok()
}
