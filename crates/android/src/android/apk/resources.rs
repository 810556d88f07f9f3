//! Resource tables and compiled XML, across the splits of an app.

use std::sync::OnceLock;

use apk_info_axml::{
    ARSC, AXML,
    structs::{
        ResTableConfig, ResTableEntry, ResourceValue, ResourceValueType, attrs_manifest, system_types,
    },
};
pub(crate) use apk_info_xml::Element;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{archive::Archive, strings};
use crate::android::Error;

pub(super) const TABLE: &str = "resources.arsc";
const NESTING_LIMIT: usize = 256;
/// References that lead to references are followed this far, which ends cycles.
const REFERENCE_LIMIT: usize = 8;
/// A style's parents are followed this far, which ends cycles.
const STYLE_LIMIT: usize = 32;
/// The names that aapt2 and other obfuscators give to every resource alike.
const COLLAPSED: &[&str] = &["0_resource_name_obfuscated", "(name removed)", ""];

pub(crate) struct Resources {
    pub(super) archives: Vec<Archive>,
    tables: Vec<ARSC>,
    /// The names that several resources have, found on first use.
    shared_names: OnceLock<FxHashSet<String>>,
}

/// A resource's value in one configuration.
pub(super) struct Entry<'r> {
    pub id: u32,
    pub table: &'r ARSC,
    pub configuration: &'r ResTableConfig,
    pub value: &'r ResTableEntry,
}

/// Whether a resource id is the app's, and not Android's.
pub(super) fn is_own(id: u32) -> bool {
    id >> 24 >= 2
}

/// Whether [`Resources::own_name`] made this name up, so that no device knows the resource by it.
pub(crate) fn is_collapsed(name: &str) -> bool {
    name.contains("/0x")
}

/// What a widget's `android:id` says, if the id has a name by which a test can find the widget.
pub(crate) fn id_attribute(name: Option<&str>) -> Option<String> {
    name.filter(|name| !is_collapsed(name)).map(|name| format!("@{name}"))
}

/// Reads the value of an entry, unless it is a style, an array or another map.
pub(super) fn read_value<T>(entry: &ResTableEntry, read: impl FnOnce(&ResourceValue) -> T) -> Option<T> {
    match entry {
        ResTableEntry::Default(entry) => Some(read(&entry.value)),
        ResTableEntry::Compact(entry) => {
            let data_type = ((entry.flags >> 8) as u8).into();
            Some(read(&ResourceValue { size: 8, res: 0, data_type, data: entry.data }))
        }
        _ => None,
    }
}

/// A value as compiled XML spells it.
fn spell(table: &ARSC, value: &ResourceValue) -> String {
    match value.data_type {
        ResourceValueType::Reference => format!("@{:08x}", value.data),
        _ => table.value_to_string(value),
    }
}

/// The resource id in an attribute value such as `@7f0a0001`.
pub(crate) fn reference(value: &str) -> Option<u32> {
    let digits = value.strip_prefix('@').filter(|digits| digits.len() == 8)?;
    u32::from_str_radix(digits, 16).ok()
}

pub(super) fn read_xml(archive: &Archive, name: &str) -> Result<Element, Error> {
    let mut bytes = archive.read(name)?;
    strings::join_surrogates(&mut bytes);
    if nesting(&bytes) > NESTING_LIMIT {
        return Err(Error::TooDeep { path: archive.path.clone(), part: name.into(), limit: NESTING_LIMIT });
    }
    let xml = AXML::new(&mut &bytes[..], None);
    Ok(xml.map_err(|_| archive.damaged(name, "it is not compiled Android XML"))?.root)
}

/// The depth of a compiled XML file, from its chunk headers alone.
fn nesting(bytes: &[u8]) -> usize {
    let (mut at, mut depth, mut deepest) = (8, 0usize, 0);
    while let Some(&[kind, 0 | 1, _, _, a, b, c, d]) = bytes.get(at..at + 8) {
        match (kind, bytes[at + 1]) {
            (2, 1) => depth += 1,
            (3, 1) => depth = depth.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(depth);
        at += (u32::from_le_bytes([a, b, c, d]) as usize).max(8);
    }
    deepest
}

impl Resources {
    pub(super) fn read_tables(archives: &[Archive]) -> Result<Vec<ARSC>, Error> {
        let read = |archive: &Archive| {
            let mut bytes = archive.read(TABLE)?;
            strings::join_surrogates(&mut bytes);
            ARSC::new(&mut &bytes[..]).map_err(|error| archive.damaged(TABLE, error))
        };
        archives.iter().filter(|archive| archive.has(TABLE)).map(read).collect()
    }

    pub(super) fn new(archives: Vec<Archive>, tables: Vec<ARSC>) -> Self {
        Self { archives, tables, shared_names: OnceLock::new() }
    }

    /// Every value of every resource.
    pub(super) fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        let packages =
            self.tables.iter().flat_map(|table| table.packages().map(move |package| (table, package)));
        let configurations = packages.flat_map(|(table, package)| {
            package.resources.iter().map(move |(configuration, types)| (table, package, configuration, types))
        });
        configurations.flat_map(|(table, package, configuration, types)| {
            types.iter().flat_map(move |(&type_id, of_type)| {
                let present = of_type.entries.iter().enumerate();
                let present = present.filter(|(_, value)| !matches!(value, ResTableEntry::NoEntry));
                present.filter_map(move |(position, value)| {
                    let index = of_type
                        .entry_ids
                        .as_ref()
                        .map_or(Some(position as u16), |ids| ids.get(position).copied())?;
                    let id = package.header.id << 24 | u32::from(type_id) << 16 | u32::from(index);
                    Some(Entry { id, table, configuration, value })
                })
            })
        })
    }

    fn stored_name(&self, id: u32) -> Option<String> {
        self.tables.iter().filter(|_| is_own(id)).find_map(|table| table.get_resource_name(id))
    }

    /// The name of one of the app's resources, such as `id/save`. Where an obfuscator has collapsed the names into
    /// one, the number stands in: `id/0x7f010002`.
    pub fn own_name(&self, id: u32) -> Option<String> {
        let name = self.stored_name(id)?;
        let shared = self.shared_names.get_or_init(|| {
            let ids: FxHashSet<_> = self.entries().map(|entry| entry.id).collect();
            // Each package has its own names.
            let names = ids.into_iter().filter_map(|id| Some((id >> 24, self.stored_name(id)?)));
            names.duplicates().map(|(_, name)| name).collect()
        });
        let (kind, key) = name.split_once('/')?;
        Some(if COLLAPSED.contains(&key) || shared.contains(&name) {
            format!("{kind}/{id:#010x}")
        } else {
            name
        })
    }

    /// The name of a resource of the app or of Android, such as `android:id/list`.
    pub fn name(&self, id: u32) -> Option<String> {
        self.own_name(id).or_else(|| system_types::get_type_name(&id).map(Into::into))
    }

    pub fn id(&self, name: &str) -> Option<u32> {
        self.tables.iter().find_map(|table| table.get_resource_id(name))
    }

    /// A resource's value in each configuration that defines it, the default one first.
    fn values(&self, id: u32) -> impl Iterator<Item = String> {
        self.variants(id).filter_map(|(table, entry)| read_value(entry, |value| spell(table, value)))
    }

    fn variants(&self, id: u32) -> impl Iterator<Item = (&ARSC, &ResTableEntry)> {
        let [package_id, type_id, ..] = id.to_be_bytes();
        self.tables.iter().flat_map(move |table| {
            let packages = table.packages().filter(move |package| package.header.id as u8 == package_id);
            let entries = packages.flat_map(move |package| {
                let default = package.find_entry(&ResTableConfig::default(), type_id, id as u16);
                let each = package.resources.values().filter_map(move |types| types.get(&type_id));
                default.into_iter().chain(each.filter_map(move |entries| entries.find(id as u16)))
            });
            entries.map(move |entry| (table, entry))
        })
    }

    /// The texts of an array in the default language.
    pub fn array(&self, id: u32) -> Vec<Option<String>> {
        let Some((table, ResTableEntry::Complex(array))) = self.variants(id).next() else {
            return Vec::new();
        };
        array.values.iter().map(|item| self.resolve(&spell(table, &item.value))).collect()
    }

    /// An attribute as it is written in the element, or else in its style or a parent of that.
    pub fn written(&self, element: &Element, name: &str) -> Option<String> {
        if let Some(value) = element.attr(name) {
            return Some(value.into());
        }
        let is_wanted = |id| self.name(id).is_some_and(|full| full.rsplit('/').next() == Some(name));
        let mut id = reference(element.attr("style")?)?;
        for _ in 0..STYLE_LIMIT {
            let mut parent = None;
            // A build tool moves the attributes that old devices lack into a variant for newer ones.
            for (table, entry) in self.variants(id) {
                let ResTableEntry::Complex(style) = entry else { continue };
                if let Some(item) = style.values.iter().find(|item| is_wanted(item.name)) {
                    let flags = attrs_manifest::get_attr_value(name, &item.value.data);
                    return Some(flags.map_or_else(|| spell(table, &item.value), Into::into));
                }
                parent = parent.or(Some(style.parent));
            }
            id = parent?;
        }
        None
    }

    /// Whether an attribute is `false` on every device.
    pub fn is_always_false(&self, element: &Element, name: &str) -> bool {
        let mut values: Vec<String> = element.attr(name).into_iter().map(Into::into).collect();
        for _ in 0..REFERENCE_LIMIT {
            let resolve = |value: String| match reference(&value).map(|id| self.values(id).collect_vec()) {
                Some(each) if !each.is_empty() => each,
                _ => vec![value],
            };
            values = values.into_iter().flat_map(resolve).unique().collect();
        }
        values == ["false"]
    }

    /// A resource's text in the default language.
    pub fn text(&self, mut id: u32) -> Option<String> {
        for _ in 0..REFERENCE_LIMIT {
            let Some(value) = self.values(id).next() else {
                return platform_text(system_types::get_type_name(&id)?);
            };
            match reference(&value) {
                Some(next) => id = next,
                None => return Some(value),
            }
        }
        None
    }

    /// An attribute's text, with a reference to a resource resolved.
    pub fn attribute(&self, element: &Element, name: &str) -> Option<String> {
        self.resolve(&self.written(element, name)?)
    }

    fn resolve(&self, value: &str) -> Option<String> {
        match reference(value) {
            Some(id) => self.text(id),
            None if value.starts_with("@android:") => platform_text(&value[1..]),
            None => Some(value.into()),
        }
    }

    /// The name of the resource that an attribute refers to.
    pub fn referent(&self, element: &Element, name: &str) -> Option<String> {
        let value = &self.written(element, name)?;
        reference(value).map_or_else(|| value.strip_prefix('@').map(Into::into), |id| self.name(id))
    }

    /// Every variant of a layout, menu or other XML resource, the default one first.
    pub fn xml(&self, id: u32) -> Vec<Element> {
        let alias = |value: String| reference(&value).map_or(Some(value), |id| self.text(id));
        let read = |path: String| read_xml(self.archives.iter().find(|apk| apk.has(&path))?, &path).ok();
        self.values(id).filter_map(alias).unique().filter_map(read).collect()
    }
}

/// The English text of the strings of Android's own that apps put on buttons.
fn platform_text(name: &str) -> Option<String> {
    match name.strip_prefix("android:string/")? {
        "ok" | "yes" => Some("OK".into()),
        "cancel" | "no" => Some("Cancel".into()),
        _ => None,
    }
}
