//! Bytes to text. A file is UTF-8, unless it starts with the byte-order mark of UTF-16.

use std::io;

/// What [`decode_marking`] puts in place of bytes that are not text. Unicode sets this code point aside for a
/// program's own use, so unlike U+FFFD it is not in anyone's file.
pub const UNDECODABLE: char = '\u{fdd0}';

/// Bytes that are not valid in a text's encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}, column {column}: {}", Self::MESSAGE)]
pub struct Undecodable {
    /// Their line, from 1.
    pub line: usize,
    /// Their column in characters, from 1.
    pub column: usize,
}

impl Undecodable {
    /// What is wrong and what to do, without the place.
    pub const MESSAGE: &str = "this text is not UTF-8: save the file in that encoding";
}

impl From<Undecodable> for io::Error {
    fn from(error: Undecodable) -> Self {
        Self::new(io::ErrorKind::InvalidData, error)
    }
}

/// The text of a file, without its byte-order mark.
pub fn decode(bytes: &[u8]) -> Result<String, Undecodable> {
    let text = decode_marking(bytes);
    let Some((before, _)) = text.split_once(UNDECODABLE) else { return Ok(text) };
    let line_ends = before.matches(['\n', '\r']).count() - before.matches("\r\n").count();
    let column = before.chars().rev().take_while(|c| !matches!(c, '\n' | '\r')).count() + 1;
    Err(Undecodable { line: line_ends + 1, column })
}

/// The text of a file in a language with comments, where anything may stand. Bytes that are not text become
/// [`UNDECODABLE`], which the caller must refuse outside a comment.
pub fn decode_marking(bytes: &[u8]) -> String {
    match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => utf8(rest),
    }
}

fn utf8(bytes: &[u8]) -> String {
    // This is several times faster than going by chunks.
    if let Ok(text) = str::from_utf8(bytes) {
        return text.to_owned();
    }
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().first().map(|_| UNDECODABLE));
    }
    text
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> String {
    let (pairs, odd) = bytes.as_chunks();
    let characters = char::decode_utf16(pairs.iter().copied().map(unit));
    characters.map(|found| found.unwrap_or(UNDECODABLE)).chain(odd.first().map(|_| UNDECODABLE)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_byte_order_mark_names_the_encoding_and_is_dropped() {
        for bytes in [&b"a\xc3\xbc"[..], b"\xef\xbb\xbfa\xc3\xbc", b"\xff\xfea\0\xfc\0", b"\xfe\xff\0a\0\xfc"]
        {
            assert_eq!(decode(bytes).as_deref(), Ok("aü"));
        }
        assert_eq!(decode("\u{fffd}😀".as_bytes()).as_deref(), Ok("\u{fffd}😀"));
    }

    #[test]
    fn bytes_that_are_not_text_have_a_place() {
        for bytes in
            [&b"a\nb\n\xc3\xa9\xfc!"[..], b"a\r\nb\r\nc\xfc", b"a\rb\rc\xc3", b"\xff\xfe\n\0\n\0c\0\0\xd8"]
        {
            assert_eq!(decode(bytes), Err(Undecodable { line: 3, column: 2 }));
        }
    }
}
