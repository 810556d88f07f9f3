//! Users' text, on its way in from a file and on its way out to a report.

mod spelling;
pub mod units;

use std::{fs, io, path::Path};

pub use spelling::{nearest, suggestion};

/// Reads a text file, dropping a byte-order mark. Bytes that are not text become U+FFFD.
pub fn read(path: &Path) -> io::Result<String> {
    Ok(decode(&fs::read(path)?))
}

/// Decodes the bytes of a text file as [`read`] does.
pub fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

/// Text on one line, with nothing that a terminal would act on or that XML cannot hold.
pub fn inert(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ")
}
