//! The few parameters of the protocol that the server reads, and file names as URIs.

use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde::{Deserialize, Serialize};

/// A line and a column in UTF-16 units, both from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub struct Position {
    pub line: u32,
    pub character: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub struct Range {
    pub start: Position,
    pub end: Position,
}

/// The parameters of any message about a document. Each method has some of them.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Parameters {
    pub text_document: Document,
    pub position: Position,
    pub content_changes: Vec<Document>,
    pub new_name: String,
    pub context: Context,
    pub command: String,
    pub arguments: Vec<serde_json::Value>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Document {
    pub uri: String,
    pub text: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Context {
    pub include_declaration: bool,
}

/// The path of a `file:` URI. Any other, such as that of a buffer that was never saved, is its own path.
pub fn path_of(uri: &str) -> PathBuf {
    let Some(path) = uri.strip_prefix("file://") else { return uri.into() };
    let path = percent_decode_str(path).decode_utf8_lossy();
    if cfg!(windows) { path.trim_start_matches('/').into() } else { path.as_ref().into() }
}

pub fn uri_of(path: &Path) -> String {
    const ESCAPED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b':');
    let path = path.to_string_lossy();
    let path = if cfg!(windows) {
        format!("/{}", path.trim_start_matches(r"\\?\").replace('\\', "/"))
    } else {
        path.into()
    };
    format!("file://{}", utf8_percent_encode(&path, ESCAPED))
}
