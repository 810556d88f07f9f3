//! From a `Configuration` to a `ResTable_config`.

use super::message::Message;

pub(super) const SIZE: usize = 64;

/// The fields that are numbers of two bytes, with their offsets.
const NUMBERS: [(u32, usize); 9] =
    [(1, 4), (2, 6), (18, 14), (5, 20), (6, 22), (24, 24), (9, 30), (7, 32), (8, 34)];
/// The enumerations that count as the binary form does, with the offset of their byte and their shift in it.
#[rustfmt::skip]
const CHOICES: [(u32, usize, u32); 10] = [
    (15, 12, 0), (19, 13, 0), (21, 16, 0), (23, 17, 0), (20, 18, 0), (22, 18, 2), (26, 19, 0), (10, 28, 0),
    (4, 28, 6), (16, 29, 0),
];
/// Those with yes as 1 and no as 2, which the binary form has the other way round.
const ANSWERS: [(u32, usize, u32); 5] = [(11, 28, 4), (17, 29, 4), (12, 48, 0), (13, 49, 0), (14, 49, 2)];

pub(super) fn compile(configuration: &Message) -> [u8; SIZE] {
    let mut bytes = [0; SIZE];
    bytes[0] = SIZE as u8;
    for (field, at) in NUMBERS {
        bytes[at..at + 2].copy_from_slice(&(configuration.number(field) as u16).to_le_bytes());
    }
    for (field, at, shift) in CHOICES {
        bytes[at] |= (configuration.number(field) << shift) as u8;
    }
    for (field, at, shift) in ANSWERS {
        bytes[at] |= [0, 2, 1].get(configuration.number(field) as usize).unwrap_or(&0) << shift;
    }
    // The locale is a BCP 47 tag: a language, then any of a script, a region and a variant.
    for (index, part) in configuration.text(3).split('-').map(str::as_bytes).enumerate() {
        let (at, stored) = match (index, part) {
            (0, _) => (8, packed(part, b'a')),
            (_, [_, _] | [_, _, _]) => (10, packed(part, b'0')),
            (_, [b'A'..=b'Z', _, _, _]) => (36, part.to_vec()),
            _ => (40, part.iter().copied().take(8).collect()),
        };
        bytes[at..at + stored.len()].copy_from_slice(&stored);
    }
    bytes
}

/// A language or a region in two bytes. Each of three characters takes five bits, counted from `base`.
fn packed(code: &[u8], base: u8) -> Vec<u8> {
    if code.len() != 3 {
        return code.iter().copied().take(2).collect();
    }
    let bits = code.iter().rfold(1, |high, letter| high << 5 | u16::from(letter.wrapping_sub(base) & 31));
    bits.to_be_bytes().into()
}
