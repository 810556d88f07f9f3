//! The version of a DEX file, which must survive baksmali and smali so that the app goes on loading where it did.
//!
//! Those tools know versions up to 039. Version 040 only allows spaces in names, which they accept from API level 30
//! on, and a part of a 041 container is a 040 file once it stands alone. So a newer file passes through them as 039.
//! No checksum covers the version.

use std::{fs, io, ops::Range, path::Path};

use ddc_dex::DexFile;

use super::write_temporary;
use crate::android::dex_container;

const DIGITS: Range<usize> = 4..7;

/// The API level at which smali writes this version.
pub fn api_level(dex: &DexFile) -> &'static str {
    match &dex.raw()[DIGITS] {
        b"035" => "23",
        b"037" => "25",
        b"038" => "27",
        b"039" => "28",
        _ => "30",
    }
}

/// Whether this was one of the parts of a container, and so must be written anew as a file of its own.
pub fn is_from_container(dex: &DexFile) -> bool {
    dex.raw().starts_with(dex_container::MAGIC)
}

fn is_too_new(dex: &DexFile) -> bool {
    dex.raw()[DIGITS] > b"039"[..]
}

/// Writes a copy that baksmali reads.
pub fn write_for_baksmali(dex: &DexFile, path: &Path) -> io::Result<()> {
    let mut bytes = dex.raw().to_vec();
    if is_too_new(dex) {
        bytes[DIGITS].copy_from_slice(b"039");
    }
    write_temporary(path, bytes)
}

/// Gives the file that smali made from `dex` the version that its names need.
pub fn restore(dex: &DexFile, assembled: &Path) -> io::Result<()> {
    if !is_too_new(dex) {
        return Ok(());
    }
    let mut bytes = fs::read(assembled)?;
    bytes[DIGITS].copy_from_slice(b"040");
    fs::remove_file(assembled)?;
    write_temporary(assembled, bytes)
}
