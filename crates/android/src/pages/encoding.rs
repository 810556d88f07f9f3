//! The text of a Python file, in the encoding that its first or second line declares (PEP 263).

use std::sync::LazyLock;

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use regex::bytes::Regex;

use crate::text::{UNDECODABLE, decode_marking};

/// The declaration counts on the second line only if the first is blank or a comment.
static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
    let pattern =
        r"(?-u)\A(?:[ \t\f]*(?:#[^\r\n]*)?(?:\r\n|\r|\n))??[ \t\f]*#[^\r\n]*?coding[:=][ \t]*([-\w.]+)";
    Regex::new(pattern).expect("the pattern is valid")
});

/// Python's names for encodings that the Encoding Standard knows by another, without hyphens and underscores.
const ALIASES: &[(&str, &str)] = &[
    ("cp932", "shift_jis"),
    ("mskanji", "shift_jis"),
    ("shiftjis", "shift_jis"),
    ("eucjp", "euc-jp"),
    ("cp936", "gbk"),
    ("euccn", "gbk"),
    ("cp949", "euc-kr"),
    ("euckr", "euc-kr"),
    ("cp950", "big5"),
    ("cp874", "windows-874"),
    ("latin", "latin1"),
    ("latin9", "l9"),
    ("macroman", "macintosh"),
    ("maccyrillic", "x-mac-cyrillic"),
    ("u8", "utf-8"),
    ("utf", "utf-8"),
];

/// A file's text, with [`UNDECODABLE`] for bytes that are not valid in its encoding. The error is the name of a
/// declared encoding that is not known.
pub(super) fn decode(bytes: &[u8]) -> Result<String, String> {
    let Some(declared) = DECLARATION.captures(bytes) else { return Ok(decode_marking(bytes)) };
    let declared = String::from_utf8_lossy(&declared[1]);
    let name = declared.to_lowercase().replace('_', "-");
    // Emacs adds the kind of line end to the name, and Python allows that.
    let name = ["-unix", "-dos", "-mac", "-sig"].iter().fold(&*name, |name, end| name.trim_end_matches(end));
    let bare = name.replace('-', "");
    let alias = ALIASES.iter().find(|(own, _)| *own == bare).map(|&(_, label)| label);
    let mut labels = alias.into_iter().chain([name, &bare]);
    let encoding = labels.find_map(|label| Encoding::for_label_no_replacement(label.as_bytes()));
    Ok(match encoding.ok_or(declared)? {
        encoding if encoding == UTF_8 => decode_marking(bytes),
        // The Encoding Standard takes ASCII and Latin-1 for Windows-1252, and Python does not.
        encoding if encoding == WINDOWS_1252 && !bare.contains("1252") => {
            let is_valid = |byte: u8| byte.is_ascii() || !bare.contains("ascii");
            bytes.iter().map(|&byte| if is_valid(byte) { byte.into() } else { UNDECODABLE }).collect()
        }
        encoding => {
            let (text, _) = encoding.decode_without_bom_handling(bytes);
            text.chars().map(|c| if c == char::REPLACEMENT_CHARACTER { UNDECODABLE } else { c }).collect()
        }
    })
}
