//! A priority over the rules of a network, applied to the moves of one state.

use smallvec::SmallVec;

use crate::compile::Priority;
use crate::search::{Moves, Width};

/// For each rule its rank, and for each rank the set of those above it. Rank 0 is no rank.
pub(super) struct Ranking {
    ranks: Vec<u32>,
    above: Vec<u64>,
    words: usize,
}

impl Ranking {
    pub(super) fn new(priority: &Priority) -> Self {
        let words = (priority.above.len() + 1).div_ceil(64);
        let mut above = vec![0; (priority.above.len() + 1) * words];
        for (lower, highers) in priority.above.iter().enumerate() {
            for higher in highers.iter().map(|&higher| higher as usize + 1) {
                above[(lower + 1) * words + higher / 64] |= 1 << (higher % 64);
            }
        }
        let ranks = priority.ranks.iter().map(|rank| rank.map_or(0, |rank| rank + 1)).collect();
        Self { ranks, above, words }
    }

    /// Drops each move that is outranked by another.
    pub(super) fn cut(&self, width: impl Width, from: usize, moves: &mut Moves) {
        let mut enabled = SmallVec::<[u64; 2]>::from_elem(0, self.words);
        for &rule in moves.labels(from) {
            let rank = self.ranks[rule as usize] as usize;
            enabled[rank / 64] |= 1 << (rank % 64);
        }
        moves.retain(width, from, |rule, _| {
            let above = &self.above[self.ranks[rule as usize] as usize * self.words..];
            enabled.iter().zip(above).all(|(enabled, above)| enabled & above == 0)
        });
    }
}
