//! A quick first approximation of strong bisimilarity, on all threads (Blom and Orzan, "A distributed algorithm for
//! strong bisimulation reduction of state spaces", 2002).
//!
//! In each pass, a state's fingerprint becomes a hash of the set of its events, each with its target's fingerprint.
//! Bisimilar states always have equal fingerprints. Others may too, so exact refinement has to follow, but it has little
//! left to do.

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::{Lts, Transition};
use crate::ids::StateId;
use crate::monitor::{Meter, Stop};
use crate::search::share;
use crate::tuning::{FINGERPRINT_CHUNK, FINGERPRINT_PROGRESS};

/// Colours that refine these and keep bisimilar states together, numbered from 0.
pub(super) fn refine_colours(lts: &Lts, colours: &[u32], meter: &mut Meter) -> Result<Vec<u32>, Stop> {
    let mut prints: Vec<u32> = colours.iter().map(|&colour| mix(colour.into(), 1) as u32).collect();
    let (mut next, mut classes) = (prints.clone(), 0);
    loop {
        let mut chunks: Vec<_> = next.chunks_mut(FINGERPRINT_CHUNK).enumerate().collect();
        share(&mut chunks, |(index, chunk)| {
            for (state, print) in (*index * FINGERPRINT_CHUNK..).zip(chunk.iter_mut()) {
                *print = fingerprint(lts.row(StateId::new(state)), prints[state], &prints);
            }
        });
        std::mem::swap(&mut prints, &mut next);
        meter.charge_at(lts.size() / 2, classes)?;
        let before = std::mem::replace(&mut classes, about_how_many(&prints));
        if classes <= before + before / FINGERPRINT_PROGRESS {
            break;
        }
    }
    let mut numbers = FxHashMap::default();
    let number = |key: (&u32, u32)| {
        let fresh = numbers.len() as u32;
        *numbers.entry((*key.0, key.1)).or_insert(fresh)
    };
    Ok(colours.iter().zip(prints).map(number).collect())
}

/// The targets of one event are summed up in ways that neither their order nor a repeat can change.
#[inline]
fn fingerprint(row: &[Transition], own: u32, prints: &[u32]) -> u32 {
    let mut hash = u64::from(own);
    for run in row.chunk_by(|a, b| a.event == b.event) {
        let (mut least, mut most, mut bits) = (u32::MAX, 0, 0_u64);
        for print in run.iter().map(|step| prints[step.target.index()]) {
            (least, most, bits) = (least.min(print), most.max(print), bits | 1 << (print % 64));
        }
        let targets = (u64::from(least) << 32 | u64::from(most)) ^ bits;
        hash = hash.wrapping_add(mix(targets, run[0].event.0.into()));
    }
    mix(hash, 0) as u32
}

#[inline]
fn mix(value: u64, salt: u64) -> u64 {
    let product = u128::from(value ^ salt.wrapping_mul(0xd6e8_feb8_6659_fd93) ^ 0x243f_6a88_85a3_08d3)
        * 0x9e37_79b9_7f4a_7c15;
    (product >> 64) as u64 ^ product as u64
}

/// The number of distinct fingerprints, or a little less.
fn about_how_many(prints: &[u32]) -> usize {
    let mut seen = FixedBitSet::with_capacity((4 * prints.len()).next_power_of_two());
    let mask = seen.len() - 1;
    prints.iter().filter(|&&print| !seen.put(print as usize & mask)).count()
}
