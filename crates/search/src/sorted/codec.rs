//! The bytes of a block of states: its length, its number of states, the first state in full, and then how each
//! state differs from the one before. Any order can be stored, and ascending order is the smallest.

use crate::Width;

/// The most states in a block. A lookup decodes a whole block, and each block has a header.
pub const BLOCK_STATES: usize = 64;
const HEADER: usize = 5;

/// A block, and whatever follows it.
#[derive(Clone, Copy)]
pub struct Encoded<'a>(pub &'a [u8]);

impl Encoded<'_> {
    /// The bytes in the block.
    #[inline(always)]
    pub fn len(self) -> usize {
        load(self.0, 0) as u32 as usize
    }

    #[inline(always)]
    pub fn states(self) -> usize {
        self.0[HEADER - 1].into()
    }

    /// The words of the first state.
    #[inline(always)]
    pub fn first(self, words: usize) -> impl Iterator<Item = u64> {
        (0..words).map(move |word| load(self.0, HEADER + 8 * word))
    }

    /// Appends the states to `out`.
    #[inline]
    pub fn decode(self, width: impl Width, out: &mut Vec<u64>) {
        let (words, start) = (width.words(), out.len());
        out.extend(self.first(words));
        out.resize(start + self.states() * words, 0);
        let (bytes, states) = (&self.0[HEADER + 8 * words..], &mut out[start..]);
        if words == 1 { decode_gaps(bytes, states) } else { decode_changes(words, bytes, states) }
    }
}

/// Appends a block of some states, at least one and at most [`BLOCK_STATES`].
pub fn encode(words: usize, states: &[u64], out: &mut Vec<u8>) {
    let start = out.len();
    out.resize(start + HEADER + 10 * states.len() + 8, 0);
    let block = &mut out[start..];
    let (first, rest) = block[HEADER..].split_at_mut(8 * words);
    states[..words].iter().enumerate().for_each(|(index, &word)| store(first, 8 * index, word));
    let changes = if words == 1 { encode_gaps(states, rest) } else { encode_changes(words, states, rest) };
    let len = HEADER + 8 * words + changes;
    block[..HEADER - 1].copy_from_slice(&(len as u32).to_le_bytes());
    block[HEADER - 1] = (states.len() / words) as u8;
    out.truncate(start + len);
}

/// States of one word are stored as gaps. The lengths of the gaps come first, half a byte each, so that decoding
/// has no branch (Lemire's Stream VByte).
fn encode_gaps(states: &[u64], out: &mut [u8]) -> usize {
    let mut at = states.len() / 2;
    for (index, pair) in states.windows(2).enumerate() {
        let gap = pair[1].wrapping_sub(pair[0]);
        let bytes = (gap | 1).ilog2() as usize / 8 + 1;
        out[index / 2] |= (bytes as u8 - 1) << (index % 2 * 4);
        store(out, at, gap);
        at += bytes;
    }
    at
}

fn decode_gaps(bytes: &[u8], states: &mut [u64]) {
    const MASKS: [u64; 8] = [!0 >> 56, !0 >> 48, !0 >> 40, !0 >> 32, !0 >> 24, !0 >> 16, !0 >> 8, !0];
    let (mut at, mut state) = (states.len() / 2, states[0]);
    let mut next = |length: u8| {
        let length = usize::from(length & 7);
        state = state.wrapping_add(load(bytes, at) & MASKS[length]);
        at += length + 1;
        state
    };
    let (pairs, odd) = states[1..].as_chunks_mut::<2>();
    for (pair, &lengths) in pairs.iter_mut().zip(bytes) {
        *pair = [next(lengths), next(lengths >> 4)];
    }
    if let [last] = odd {
        *last = next(bytes[pairs.len()]);
    }
}

/// A wider state has a bit for each word that says whether it changed. A word that did has a bit for each byte,
/// and then the bytes that changed.
fn encode_changes(words: usize, states: &[u64], out: &mut [u8]) -> usize {
    let mut at = 0;
    for (before, state) in states.chunks_exact(words).zip(states[words..].chunks_exact(words)) {
        for (before, group) in before.chunks(8).zip(state.chunks(8)) {
            let (group_at, mut changed_words) = (at, 0);
            at += 1;
            for (index, (old, new)) in
                before.iter().zip(group).enumerate().filter(|(_, (old, new))| old != new)
            {
                let (word_at, mut changed_bytes) = (at, 0);
                at += 1;
                for (place, byte) in (old ^ new).to_le_bytes().into_iter().enumerate() {
                    out[at] = byte;
                    at += usize::from(byte != 0);
                    changed_bytes |= u8::from(byte != 0) << place;
                }
                out[word_at] = changed_bytes;
                changed_words |= 1 << index;
            }
            out[group_at] = changed_words;
        }
    }
    at
}

fn decode_changes(words: usize, bytes: &[u8], states: &mut [u64]) {
    let mut bytes = bytes.iter().copied();
    let mut next = || bytes.next().unwrap_or_default();
    for start in (words..states.len()).step_by(words) {
        states.copy_within(start - words..start, start);
        for group in states[start..start + words].chunks_mut(8) {
            for word in ones(next()) {
                group[word] ^=
                    ones(next()).fold(0, |change, place| change | u64::from(next()) << (8 * place));
            }
        }
    }
}

/// The places of the bits that are set.
#[inline(always)]
fn ones(mut bits: u8) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (bits != 0).then_some(bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        place
    })
}

/// The word at a place. Bytes past the end read as zero.
#[inline(always)]
fn load(bytes: &[u8], at: usize) -> u64 {
    match bytes[at..].first_chunk() {
        Some(&word) => u64::from_le_bytes(word),
        None => bytes[at..].iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)),
    }
}

#[inline(always)]
fn store(bytes: &mut [u8], at: usize, word: u64) {
    bytes[at..at + 8].copy_from_slice(&word.to_le_bytes());
}
