//! A Bloom filter in front of sorted runs. When a level is small beside the states so far, each of its states would
//! have a block of every run decoded for it alone. The filter shows nearly all new states to be new without that. It
//! never takes a state that it was given for a new one, so it changes no answer.

use std::sync::atomic::{AtomicU64, Ordering};

use super::codec::BLOCK_STATES;
use super::{Run, Sorter};
use crate::block::prefetch;
use crate::monitor::Stop;
use crate::threads::each;
use crate::width::with_exact_width;
use crate::{Width, hash};

/// The bits for each state in a new filter: as many as it likes, and the fewest that are worth having.
const AMPLE_BITS: usize = 24;
const LEAST_BITS: usize = 10;
/// A filter with no more bits than this for each state is full.
const FULL_BITS: usize = 8;
/// The states that are decoded at a time when a filter is made.
const READ_STATES: usize = 64 * BLOCK_STATES;

/// A state sets four bits of one word.
pub struct Bloom(Vec<AtomicU64>);

impl Bloom {
    /// The filter of the states in some runs, if one of at most `most_bytes` is worth having.
    pub fn new(sorter: &Sorter, runs: &[Run], most_bytes: usize) -> Result<Option<Self>, Stop> {
        let states: usize = runs.iter().map(Run::len).sum();
        let (len, mut words) = ((states / 64 * AMPLE_BITS).min(most_bytes / size_of::<u64>()), Vec::new());
        if len <= states / 64 * LEAST_BITS || words.try_reserve_exact(len).is_err() {
            return Ok(None);
        }
        words.resize_with(len, AtomicU64::default);
        let bloom = Self(words);
        for run in runs {
            let mut outcomes = vec![Ok(()); sorter.pieces(run.len())];
            let pieces = outcomes.len();
            each(pieces > 1, &mut outcomes, |piece, outcome| {
                *outcome =
                    bloom.add_run(sorter, run, run.len() * piece / pieces, run.len() * (piece + 1) / pieces);
            });
            outcomes.into_iter().collect::<Result<(), _>>()?;
        }
        Ok(Some(bloom))
    }

    fn add_run(&self, sorter: &Sorter, run: &Run, from: usize, to: usize) -> Result<(), Stop> {
        let (mut states, mut meter) = (Vec::new(), sorter.meter.fork());
        for start in (from..to).step_by(READ_STATES) {
            run.read(start..to.min(start + READ_STATES), &mut states)?;
            for block in states.chunks(BLOCK_STATES * sorter.words) {
                with_exact_width!(sorter.words, |width| self.add(width, block));
            }
            meter.charge(states.len())?;
        }
        Ok(())
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.0[..])
    }

    /// How many states it can take before it is full.
    pub fn capacity(&self) -> usize {
        self.0.len() * (64 / FULL_BITS)
    }

    /// Adds the states of a block, and gives a bit for each that may have been added before.
    #[inline(always)]
    pub fn add(&self, width: impl Width, block: &[u64]) -> u64 {
        let (mut places, states) = ([(0, 0); BLOCK_STATES], block.chunks_exact(width.words()));
        let places = &mut places[..states.len()];
        for ((word, bits), hash) in places.iter_mut().zip(states.map(hash)) {
            *word = ((u128::from(hash) * self.0.len() as u128) >> 64) as usize;
            // The lowest bits of the hash choose the rank, so they vary little here until they are mixed with others.
            let mixed = hash ^ hash >> 13;
            *bits = (0..4).fold(0u64, |bits, index| bits | 1 << (mixed >> (6 * index) & 63));
            prefetch(&self.0, *word);
        }
        places.iter().enumerate().fold(0, |seen, (index, &(word, bits))| {
            seen | u64::from(self.0[word].fetch_or(bits, Ordering::Relaxed) & bits == bits) << index
        })
    }
}
