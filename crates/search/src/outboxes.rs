//! The successors that one worker gathers in a round, sorted by the rank and the partition that own them.

use super::cluster::rank_of;
use super::recent::Recent;
use super::width::with_exact_width;
use super::{Width, hash};

#[derive(Default)]
pub struct Outboxes {
    /// One for each partition of each rank.
    pub boxes: Vec<Vec<u64>>,
    partitions: usize,
    recent: Recent,
    owners: Vec<u32>,
}

impl Outboxes {
    /// Starts a round.
    #[inline]
    pub fn empty(&mut self, ranks: usize, partitions: usize) {
        self.boxes.iter_mut().for_each(Vec::clear);
        if self.boxes.len() != ranks * partitions {
            self.boxes.resize_with(ranks * partitions, Vec::new);
        }
        self.partitions = partitions;
    }

    /// Takes some successors, which it may overwrite, and gives the number of words that it kept. If it is given a state
    /// that has been `visited`, it may drop the successors that it has had before.
    #[inline(always)]
    pub fn post<W: Width>(&mut self, width: W, targets: &mut [u64], visited: Option<&[u64]>) -> usize {
        if let [only] = &mut self.boxes[..] {
            only.extend_from_slice(targets);
            targets.len()
        } else if W::NARROW {
            self.sort(width, targets, visited)
        } else {
            self.sort_wide(width.words(), targets, visited)
        }
    }

    fn sort_wide(&mut self, words: usize, targets: &mut [u64], visited: Option<&[u64]>) -> usize {
        with_exact_width!(words, |width| self.sort(width, targets, visited))
    }

    /// The owners are worked out apart, so that no write waits for a hash to know its address.
    #[inline(always)]
    fn sort(&mut self, width: impl Width, targets: &mut [u64], visited: Option<&[u64]>) -> usize {
        let Self { boxes, partitions, recent, owners } = self;
        let (words, partitions, boxes) = (width.words(), *partitions, &mut boxes[..]);
        let states = match visited {
            Some(visited) => recent.sift(width, visited, targets),
            None => targets,
        };
        owners.resize(owners.len().max(states.len() / words), 0);
        let hashes = owners.iter_mut().zip(states.chunks_exact(words).map(hash));
        match boxes.len() >> partitions.ilog2() {
            1 => hashes.for_each(|(slot, hash)| *slot = owner(hash, partitions) as u32),
            ranks => hashes.for_each(|(slot, hash)| {
                *slot = (rank_of(hash, ranks) * partitions + owner(hash, partitions)) as u32
            }),
        }
        for (&owner, state) in owners.iter().zip(states.chunks_exact(words)) {
            boxes[owner as usize].extend_from_slice(state);
        }
        states.len()
    }
}

/// The partition that a state with this hash belongs to, of a power of two.
#[inline(always)]
pub fn owner(hash: u64, partitions: usize) -> usize {
    (hash >> 20) as usize & (partitions - 1)
}
