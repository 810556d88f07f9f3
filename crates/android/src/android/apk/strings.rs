//! Makes the string pool of a resource table or a compiled XML file standard UTF-8.
//!
//! aapt2 stores a character above U+FFFF, such as an emoji, as a surrogate pair of three bytes each (CESU-8). The
//! parser reads plain UTF-8, in which the character takes four bytes, so each such string is rewritten where it lies.

const POOL: usize = 0x0001;
const IS_UTF8: usize = 0x100;

fn number(bytes: &[u8], at: usize, width: usize) -> Option<usize> {
    Some(bytes.get(at..at + width)?.iter().rfold(0, |high, &low| high << 8 | usize::from(low)))
}

/// Rewrites the pool that follows a file's header. A damaged pool is left for the parser to report.
pub(super) fn join_surrogates(file: &mut [u8]) -> Option<()> {
    let start = number(file, 2, 2)?;
    let pool = file.get_mut(start..)?;
    if number(pool, 0, 2)? != POOL || number(pool, 16, 4)? & IS_UTF8 == 0 {
        return None;
    }
    let (offsets, count, strings) = (number(pool, 2, 2)?, number(pool, 8, 4)?, number(pool, 20, 4)?);
    for index in 0..count {
        let offset = strings + number(pool, offsets + 4 * index, 4)?;
        pool.get_mut(offset..).and_then(join_in_string);
    }
    Some(())
}

/// A string begins with its length in UTF-16 units and then in bytes. Each takes two bytes if its top bit is set.
fn join_in_string(string: &mut [u8]) -> Option<()> {
    let width = |first: &u8| 1 + usize::from(first >> 7);
    let size_at = width(string.first()?);
    let text_at = size_at + width(string.get(size_at)?);
    let size =
        string.get(size_at..text_at)?.iter().fold(0, |high, &low| high << 8 | usize::from(low)) & 0x7fff;
    let stored = string.get(text_at..text_at + size)?;
    memchr::memchr(0xed, stored)?;
    let (mut rest, mut text) = (stored, Vec::with_capacity(size));
    while let Some((&first, tail)) = rest.split_first() {
        if let &[0xed, a @ 0xa0..=0xaf, b, 0xed, c @ 0xb0..=0xbf, d, ..] = rest {
            let ten_bits = |high: u8, low: u8| u32::from(high & 0x0f) << 6 | u32::from(low & 0x3f);
            let character = char::from_u32(0x1_0000 + (ten_bits(a, b) << 10 | ten_bits(c, d)))?;
            text.extend(character.encode_utf8(&mut [0; 4]).bytes());
            rest = &rest[6..];
        } else {
            text.push(first);
            rest = tail;
        }
    }
    let size = (text.len() as u16 | 0x8000).to_be_bytes();
    string[size_at..text_at].copy_from_slice(&size[2 - (text_at - size_at)..]);
    string[text_at..][..text.len()].copy_from_slice(&text);
    Some(())
}
