//! Users' text: reading it from files, and finding the name that they probably meant.

use std::{fs, io, path::Path};

/// Reads a text file, dropping a byte-order mark. Bytes that are not text become U+FFFD.
pub fn read(path: &Path) -> io::Result<String> {
    Ok(decode(&fs::read(path)?))
}

/// Decodes the bytes of a text file as [`read`] does.
pub fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

/// Up to three of `names` that look like `wanted`, the closest first.
pub fn nearest<'a>(wanted: &str, names: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let wanted = wanted.to_lowercase();
    let allowed = wanted.chars().count().div_ceil(3);
    let mut close: Vec<_> = names
        .into_iter()
        .map(|name| (strsim::damerau_levenshtein(&wanted, &name.to_lowercase()), name))
        .filter(|&(distance, _)| distance <= allowed)
        .collect();
    close.sort_unstable();
    close.dedup();
    close.into_iter().take(3).map(|(_, name)| name).collect()
}
