//! Android App Bundles. Each module is read as the split APK that would be made of it: its files get the names that
//! they have in an APK, and its protocol buffers are compiled to the binary forms of `ResourceTypes.h`. The field
//! numbers are those of aapt2's `Resources.proto` and `Configuration.proto`.

mod binary;
mod configuration;
mod message;
mod table;
mod xml;

use super::{archive::MANIFEST, resources::TABLE};

/// Where a bundle keeps R8's mapping.
pub(super) const MAPPING: &str = "BUNDLE-METADATA/com.android.tools.build.obfuscation/proguard.map";

/// The module whose manifest this entry is, if it is one.
pub(super) fn module_of_manifest(entry: &str) -> Option<&str> {
    entry.strip_suffix("/manifest/AndroidManifest.xml").filter(|module| !module.contains('/'))
}

/// The name in an APK of a file of a module, unless only the bundle needs the file.
pub(super) fn name_in_apk(file: &str) -> Option<&str> {
    match file.split_once('/') {
        Some(("manifest" | "dex" | "root", name)) => Some(name),
        Some(_) => Some(file),
        None => (file == "resources.pb").then_some(TABLE),
    }
}

/// A module's file as an APK holds it.
pub(super) fn compile(name: &str, bytes: Vec<u8>) -> Result<Vec<u8>, String> {
    match name {
        TABLE => table::compile(&bytes),
        _ if name == MANIFEST || name.starts_with("res/") && !name.starts_with("res/raw") => {
            xml::compile(&bytes)
        }
        _ => Ok(bytes),
    }
}
