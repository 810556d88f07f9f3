//! The parts that compiled XML and resource tables share: chunks, string pools and values.

use indexmap::IndexSet;

use super::message::{Message, Result};

/// Stands for no string and for no entry.
pub(super) const NONE: u32 = u32::MAX;

const STRING_POOL: u16 = 0x0001;
const STRING: u8 = 0x03;
pub(super) const DECIMAL: u8 = 0x10;
const BOOLEAN: u8 = 0x12;

/// The fields of `Primitive` that hold a value's bits, with the type of each.
#[rustfmt::skip]
const PRIMITIVES: [(u32, u8); 9] =
    [(3, 0x04), (13, 0x05), (14, 0x06), (6, DECIMAL), (7, 0x11), (9, 0x1c), (10, 0x1d), (11, 0x1e), (12, 0x1f)];

pub(super) fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

pub(super) fn chunk(kind: u16, header: &[u8], body: &[u8]) -> Vec<u8> {
    let header_size = 8 + header.len() as u32;
    [&words(&[u32::from(kind) | header_size << 16, header_size + body.len() as u32]), header, body].concat()
}

/// A `Res_value`, as two words.
pub(super) fn value(kind: u8, data: u32) -> [u32; 2] {
    [8 | u32::from(kind) << 24, data]
}

#[derive(Default)]
pub(super) struct Pool(IndexSet<String>);

impl Pool {
    pub fn index(&mut self, text: String) -> u32 {
        self.0.insert_full(text).0 as u32
    }

    pub fn string(&mut self, text: String) -> [u32; 2] {
        value(STRING, self.index(text))
    }

    /// The value of an `Item`.
    pub fn item(&mut self, item: &Message) -> Result<[u32; 2]> {
        // A string, a raw string, a styled string and a file all have their text first.
        if let Some(field) = (2..=5).find(|&field| item.has(field)) {
            return Ok(self.string(item.child(field)?.text(1)));
        }
        if item.has(1) {
            let reference = item.child(1)?;
            let (is_attribute, is_dynamic) = (reference.number(1) == 1, reference.child(5)?.number(1) != 0);
            return Ok(value(1 + u8::from(is_attribute) + 6 * u8::from(is_dynamic), reference.number(2)));
        }
        let primitive = item.child(7)?;
        Ok(match PRIMITIVES.iter().find(|&&(field, _)| primitive.has(field)) {
            Some(&(field, kind)) => value(kind, primitive.number(field)),
            // An id is stored as `false`.
            None if primitive.has(8) || item.has(6) => value(BOOLEAN, NONE * primitive.number(8).min(1)),
            None => value(0, primitive.has(2).into()),
        })
    }

    /// The pool in UTF-16, which holds strings of any length.
    pub fn into_chunk(self) -> Vec<u8> {
        let (mut offsets, mut units) = (Vec::new(), Vec::<u16>::new());
        for text in &self.0 {
            offsets.push(2 * units.len() as u32);
            let length = text.encode_utf16().count();
            units.extend((length > 0x7fff).then_some(0x8000 | (length >> 16) as u16));
            units.extend([length as u16].into_iter().chain(text.encode_utf16()).chain([0]));
        }
        units.resize(units.len().next_multiple_of(2), 0);
        let count = offsets.len() as u32;
        let mut body = words(&offsets);
        body.extend(units.iter().flat_map(|unit| unit.to_le_bytes()));
        chunk(STRING_POOL, &words(&[count, 0, 0, 28 + 4 * count, 0]), &body)
    }
}
