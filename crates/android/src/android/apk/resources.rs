//! Resource tables and compiled XML, across the splits of an app.

use apk_info_axml::{
    ARSC, AXML,
    structs::{ResTableConfig, ResTableEntry, ResourceValue, ResourceValueType, system_types},
};
pub(crate) use apk_info_xml::Element;
use itertools::Itertools;

use super::archive::Archive;
use crate::android::Error;

const TABLE: &str = "resources.arsc";
const NESTING_LIMIT: usize = 256;
/// References that lead to references are followed this far, which ends cycles.
const REFERENCE_LIMIT: usize = 8;

pub(crate) struct Resources {
    archives: Vec<Archive>,
    tables: Vec<ARSC>,
}

/// The resource id in an attribute value such as `@7f0a0001`.
pub(crate) fn reference(value: &str) -> Option<u32> {
    let digits = value.strip_prefix('@').filter(|digits| digits.len() == 8)?;
    u32::from_str_radix(digits, 16).ok()
}

pub(super) fn read_xml(archive: &Archive, name: &str) -> Result<Element, Error> {
    let bytes = archive.read(name)?;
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
            ARSC::new(&mut &archive.read(TABLE)?[..]).map_err(|error| archive.damaged(TABLE, error))
        };
        archives.iter().filter(|archive| archive.has(TABLE)).map(read).collect()
    }

    pub(super) fn new(archives: Vec<Archive>, tables: Vec<ARSC>) -> Self {
        Self { archives, tables }
    }

    /// The name of one of the app's resources, such as `id/save`.
    pub fn own_name(&self, id: u32) -> Option<String> {
        if id >> 24 < 2 {
            return None;
        }
        self.tables.iter().find_map(|table| table.get_resource_name(id))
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
        let [package_id, type_id, ..] = id.to_be_bytes();
        self.tables.iter().flat_map(move |table| {
            let packages = table.packages().filter(move |package| package.header.id as u8 == package_id);
            let entries = packages.flat_map(move |package| {
                let default = package.find_entry(&ResTableConfig::default(), type_id, id as u16);
                let each = package.resources.values().filter_map(move |types| types.get(&type_id));
                default.into_iter().chain(each.filter_map(move |entries| entries.find(id as u16)))
            });
            entries.filter_map(|entry| {
                let text = |value: &ResourceValue| match value.data_type {
                    ResourceValueType::Reference => format!("@{:08x}", value.data),
                    _ => table.value_to_string(value),
                };
                match entry {
                    ResTableEntry::Default(entry) => Some(text(&entry.value)),
                    ResTableEntry::Compact(entry) => {
                        let data_type = ((entry.flags >> 8) as u8).into();
                        Some(text(&ResourceValue { size: 8, res: 0, data_type, data: entry.data }))
                    }
                    _ => None,
                }
            })
        })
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
        let value = element.attr(name)?;
        match reference(value) {
            Some(id) => self.text(id),
            None if value.starts_with("@android:") => platform_text(&value[1..]),
            None => Some(value.into()),
        }
    }

    /// The name of the resource that an attribute refers to.
    pub fn referent(&self, element: &Element, name: &str) -> Option<String> {
        let value = element.attr(name)?;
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
