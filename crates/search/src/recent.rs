//! The successors that one worker has lately passed on.
//!
//! Independent moves commute, so states that are near each other in a level share many successors. Most repeats are
//! caught here, within the processor's cache, and never reach the table in main memory.

use super::Width;
use super::block::prefetch;
use super::width::same;

/// The logarithm of the number of states that are remembered, if they have one or two words. Of wider ones, as many
/// are remembered as take the same room.
const BITS: u32 = 14;

#[derive(Default)]
pub struct Recent(Vec<u64>);

impl Recent {
    /// Drops the targets that were seen lately, and gives the others. `visited` starts with any state of the search.
    #[inline(always)]
    pub fn sift<'a>(&mut self, width: impl Width, visited: &[u64], targets: &'a mut [u64]) -> &'a [u64] {
        let (words, mut kept) = (width.words(), 0);
        let bits = BITS.saturating_sub(words.div_ceil(2).ilog2()).max(1);
        if self.0.is_empty() {
            self.0 = visited[..words].repeat(1 << bits);
        }
        let slots = &mut self.0[..words << bits];
        let place = |target: &[u64]| {
            let mix =
                |sum: u64, &word: &u64| (sum.rotate_left(32) ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15);
            (target.iter().fold(0, mix) >> (u64::BITS - bits)) as usize * words
        };
        // The slots of wider states do not stay in the nearer caches, and each turn of the loop below waits for its own.
        if words > 1 {
            for place in targets.chunks_exact(words).map(place) {
                prefetch(slots, place);
                prefetch(slots, place + words - 1);
            }
        }
        for at in (0..targets.len()).step_by(words) {
            let target = &targets[at..][..words];
            let slot = &mut slots[place(target)..][..words];
            let new = !same(slot, target);
            slot.copy_from_slice(target);
            targets[kept..][..words].copy_from_slice(slot);
            kept += usize::from(new) * words;
        }
        &targets[..kept]
    }
}
