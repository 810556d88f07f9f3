//! The successors that one worker has lately passed on.
//!
//! Independent moves commute, so states that are near each other in a level share many successors. Most repeats are
//! caught here, within the processor's cache, and never reach the table in main memory.

use super::{Moves, Width};

/// The logarithm of the number of states that are remembered.
const BITS: u32 = 14;

#[derive(Default)]
pub struct Recent(Vec<u64>);

impl Recent {
    /// Drops the narrow targets that were seen lately, and gives the others. `visited` is any state of the search.
    #[inline(always)]
    pub fn sift<'a, W: Width>(&mut self, width: W, visited: &[u64], moves: &'a mut Moves) -> &'a [u64] {
        let (words, mut kept) = (width.words(), 0);
        if self.0.is_empty() {
            self.0 = visited[..words].repeat(1 << BITS);
        }
        let (slots, targets) = (&mut self.0[..words << BITS], moves.targets_mut(width));
        for at in (0..targets.len()).step_by(words) {
            let target = [targets[at], targets[at + words - 1]];
            let mixed = target[..words]
                .iter()
                .fold(0u64, |sum, &word| (sum.rotate_left(32) ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15));
            let slot = &mut slots[(mixed >> (u64::BITS - BITS)) as usize * words..][..words];
            let new = (slot[0] ^ target[0]) | (slot[words - 1] ^ target[1]) != 0;
            slot.copy_from_slice(&target[..words]);
            targets[kept..][..words].copy_from_slice(&target[..words]);
            kept += usize::from(new) * words;
        }
        &targets[..kept]
    }
}
