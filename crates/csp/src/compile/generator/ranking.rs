//! The priorities over the rules of a network, applied to the moves of its states.

use smallvec::SmallVec;

use crate::compile::Priority;
use crate::search::{Moves, Width};

/// Sets of ranks are bit sets of `words` words. Rank 0 is no rank.
pub(super) struct Ranking {
    /// The rank of each rule.
    ranks: Vec<u32>,
    /// The ranks that may be cut, in turn, and the set that cuts each.
    lower: Vec<u32>,
    above: Vec<u64>,
    probes: Vec<u64>,
    words: usize,
}

impl Ranking {
    /// There is none if no rule is ever dropped.
    pub(super) fn new(priority: &Priority) -> Option<Self> {
        let ranks: Vec<_> = priority.ranks.iter().map(|rank| rank.map_or(0, |rank| rank + 1)).collect();
        let words = *ranks.iter().max()? as usize / 64 + 1;
        let (mut above, mut probes) = (vec![0; priority.cuts.len() * words], vec![0; words]);
        for ((_, highers), set) in priority.cuts.iter().zip(above.chunks_exact_mut(words)) {
            highers.iter().for_each(|higher| insert(set, higher + 1));
        }
        ranks[priority.probes.clone()].iter().for_each(|&rank| insert(&mut probes, rank));
        let lower = priority.cuts.iter().map(|(lower, _)| lower + 1).collect();
        (!above.is_empty() || !priority.probes.is_empty()).then_some(Self {
            ranks,
            lower,
            above,
            probes,
            words,
        })
    }

    /// Whether [`Self::cut_all`] can be used.
    pub(super) fn takes_batches(&self) -> bool {
        self.words == 1
    }

    /// Fills an empty set with the ranks that are left when these rules are enabled.
    #[inline(always)]
    fn survivors(&self, rules: &[u32], left: &mut [u64]) {
        rules.iter().for_each(|&rule| insert(left, self.ranks[rule as usize]));
        for (&lower, above) in self.lower.iter().zip(self.above.chunks_exact(left.len())) {
            let is_cut = left.iter().zip(above).any(|(left, above)| left & above != 0);
            left[word(left, lower)] &= !(u64::from(is_cut) << (lower % 64));
        }
        left.iter_mut().zip(&self.probes).for_each(|(left, probes)| *left &= !probes);
    }

    #[inline(always)]
    fn survives(&self, rule: u32, left: &[u64]) -> bool {
        let rank = self.ranks[rule as usize];
        left[word(left, rank)] >> (rank % 64) & 1 == 1
    }

    /// Drops each move of one state that is outranked by another.
    pub(super) fn cut(&self, width: impl Width, from: usize, moves: &mut Moves) {
        let mut left = SmallVec::<[u64; 2]>::from_elem(0, self.words);
        let left = &mut left[..];
        self.survivors(moves.labels(from), left);
        moves.retain(width, from, |rule, _| self.survives(rule, left));
    }

    /// The same for a batch, whose origins and ends stay in step.
    #[inline(always)]
    pub(super) fn cut_all(&self, width: impl Width, moves: &mut Moves) {
        let (mut ends, words) = (std::mem::take(&mut moves.ends), width.words());
        let (labels, targets, origins) = moves.renew(width, moves.len());
        let (mut from, mut kept) = (0, 0);
        for end in &mut ends {
            let mut left = [0];
            self.survivors(&labels[from..*end as usize], &mut left);
            for at in from..*end as usize {
                // Whether a move survives cannot be predicted, so it is copied either way.
                (labels[kept], origins[kept]) = (labels[at], origins[at]);
                (0..words).for_each(|word| targets[kept * words + word] = targets[at * words + word]);
                kept += usize::from(self.survives(labels[kept], &left));
            }
            from = std::mem::replace(end, kept as u32) as usize;
        }
        moves.set_len(kept);
        moves.ends = ends;
    }
}

/// The word of a set that holds a rank. A set of one word is not indexed, so that it can stay in a register.
#[inline(always)]
fn word(set: &[u64], rank: u32) -> usize {
    if set.len() == 1 { 0 } else { rank as usize / 64 }
}

#[inline(always)]
fn insert(set: &mut [u64], rank: u32) {
    set[word(set, rank)] |= 1 << (rank % 64);
}
