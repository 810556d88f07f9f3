//! The bytes of a block of states: its length, its number of states, the first state in full, and then how each
//! state differs from the one before. Any order can be stored, and ascending order is the smallest.

use crate::width::with_exact_width;
use crate::{Comparer, Job, Width, dispatch};

/// The most states in a block. A lookup decodes a whole block, and each block has a header. Lookups give
/// each state of a block a bit of one word, so there can be no more.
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
        if words == 1 { decode_gaps(bytes, states) } else { dispatch(DecodeChanges { words, bytes, states }) }
    }
}

/// Appends a block of some states, at least one and at most [`BLOCK_STATES`].
pub fn encode(words: usize, states: &[u64], out: &mut Vec<u8>) {
    let start = out.len();
    out.resize(start + HEADER + 10 * states.len() + 8, 0);
    let block = &mut out[start..];
    let (first, rest) = block[HEADER..].split_at_mut(8 * words);
    states[..words].iter().enumerate().for_each(|(index, &word)| store(first, 8 * index, word));
    let changes = if words == 1 {
        encode_gaps(states, rest)
    } else {
        dispatch(EncodeChanges { words, states, out: rest })
    };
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

/// Wider states are stored as the changes of each word from the same word of the state before, 64 words at a time: a
/// bit for each word that says whether it changed, then for each that did a bit for each byte, and then the bytes that
/// changed. With the three apart, decoding has few branches.
struct EncodeChanges<'a> {
    words: usize,
    states: &'a [u64],
    out: &'a mut [u8],
}

impl Job for EncodeChanges<'_> {
    /// The number of bytes written.
    type Output = usize;

    #[inline(always)]
    fn run(self, comparer: impl Comparer) -> usize {
        let (Self { words, states, out }, mut at) = (self, 0);
        for (new, old) in states[words..].chunks(64).zip(states.chunks(64)) {
            let mut changed = 0;
            for (index, (new, old)) in new.iter().zip(old).enumerate() {
                changed |= u64::from(new != old) << index;
            }
            store(out, at, changed);
            let start = at + new.len().div_ceil(8);
            let end = start + changed.count_ones() as usize;
            at = end;
            for places_at in start..end {
                let index = take_lowest(&mut changed);
                let (places, packed) = comparer.pack(new[index] ^ old[index]);
                out[places_at] = places;
                store(out, at, packed);
                at += places.count_ones() as usize;
            }
        }
        at
    }
}

/// Fills in the states after the first, which must be zero.
struct DecodeChanges<'a> {
    words: usize,
    bytes: &'a [u8],
    states: &'a mut [u64],
}

impl Job for DecodeChanges<'_> {
    type Output = ();

    #[inline(always)]
    fn run(self, comparer: impl Comparer) {
        let (Self { words, bytes, states }, mut at) = (self, 0);
        for changes in states[words..].chunks_mut(64) {
            let mut changed = load(bytes, at) & (u64::MAX >> (64 - changes.len()));
            let start = at + changes.len().div_ceil(8);
            at = start + changed.count_ones() as usize;
            for &places in &bytes[start..at] {
                changes[take_lowest(&mut changed)] = comparer.unpack(places, load(bytes, at));
                at += places.count_ones() as usize;
            }
        }
        with_exact_width!(words, |width| apply_changes(width, states));
    }
}

#[inline(always)]
fn apply_changes(width: impl Width, states: &mut [u64]) {
    let (mut before, later) = states.split_at_mut(width.words());
    for state in later.chunks_exact_mut(width.words()) {
        state.iter_mut().zip(&before[..width.words()]).for_each(|(word, old)| *word ^= old);
        before = state;
    }
}

/// Clears the lowest bit that is set, and gives its place.
#[inline(always)]
pub fn take_lowest(bits: &mut u64) -> usize {
    let place = bits.trailing_zeros() as usize;
    *bits &= bits.wrapping_sub(1);
    place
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
