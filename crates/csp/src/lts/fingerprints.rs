//! A quick first approximation of bisimilarity, on all threads (Blom and Orzan, "A distributed algorithm for strong
//! bisimulation reduction of state spaces", 2002, and "Distributed branching bisimulation reduction of state spaces", 2003).
//!
//! In each pass, a state's fingerprint becomes a hash of the set of its events, each with its target's fingerprint.
//! Bisimilar states always have equal fingerprints. Others may too, so exact refinement has to follow, but it has little
//! left to do.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::chunks::{CHUNK, update_each};
use super::refinement::SHARED_STATES;
use super::tau_loops::TauOrder;
use super::{Lts, Transition};
use crate::ids::{EventId, StateId};
use crate::monitor::{Meter, Stop};
use crate::search::share;
use crate::tuning::{FINGERPRINT_PROGRESS, SLOW_PASSES};

/// Colours that refine these and keep strongly bisimilar states together, numbered from 0.
pub(super) fn strong_colours(lts: &Lts, colours: &[u32], meter: &mut Meter) -> Result<Vec<u32>, Stop> {
    refine_colours(lts, colours, meter, |prints, next| {
        update_each(next, |state, print| {
            *print = fingerprint(lts.row(StateId::new(state)), prints[state], prints)
        });
    })
}

/// The same for branching bisimilarity. A state inherits the set of each τ-successor with its own fingerprint, so sets
/// are kept as Bloom filters, which can be joined.
pub(super) fn branching_colours(
    lts: &Lts,
    colours: &[u32],
    order: &TauOrder,
    meter: &mut Meter,
) -> Result<Vec<u32>, Stop> {
    let mut layers = tau_layers(lts, order);
    let mut filters: Vec<[AtomicU64; 2]> = lts.states().map(|_| Default::default()).collect();
    refine_colours(lts, colours, meter, |prints, next| {
        update_each(&mut filters, |state, filter| {
            let mut bits = [0; 2];
            for step in lts.row(StateId::new(state)) {
                let print = prints[step.target.index()];
                let counts = u64::from(step.event != EventId::TAU || print != prints[state]);
                let hash = mix(print.into(), step.event.0.into());
                bits = [bits[0] | counts << (hash % 64), bits[1] | counts << (hash >> 58)];
            }
            *filter = bits.map(AtomicU64::new);
        });
        for pieces in &mut layers {
            share(pieces, |taus| {
                // A τ between different fingerprints is never inert again.
                taus.retain(|[source, target]| prints[source.index()] == prints[target.index()]);
                for [source, target] in taus {
                    for (own, inherited) in filters[source.index()].iter().zip(&filters[target.index()]) {
                        own.store(own.load(Relaxed) | inherited.load(Relaxed), Relaxed);
                    }
                }
            });
        }
        update_each(next, |state, print| {
            let join = |hash, word: &AtomicU64| mix(word.load(Relaxed), hash);
            *print = filters[state].iter().fold(prints[state].into(), join) as u32;
        });
    })
}

/// The sources and targets of some τ steps.
type Taus = Vec<[StateId; 2]>;

/// The τ steps, in layers by the longest run of them from their source. Each layer is in pieces with no source in common,
/// so the threads can share it once the lower layers are done.
fn tau_layers(lts: &Lts, order: &TauOrder) -> Vec<Vec<Taus>> {
    let targets = |state| lts.taus(state).iter().map(|tau| tau.target).filter(move |&target| target != state);
    let mut heights = vec![0_u32; lts.state_count()];
    for &state in &order.ascending {
        heights[state.index()] = targets(state).map(|target| heights[target.index()] + 1).max().unwrap_or(0);
    }
    let mut layers = vec![Vec::<Taus>::new(); heights.iter().copied().max().unwrap_or(0) as usize];
    for state in lts.states().filter(|state| heights[state.index()] > 0) {
        let (pieces, taus) =
            (&mut layers[heights[state.index()] as usize - 1], targets(state).map(|to| [state, to]));
        match pieces.last_mut() {
            Some(piece) if piece.len() < CHUNK => piece.extend(taus),
            _ => pieces.push(taus.collect()),
        }
    }
    layers
}

/// Repeats a pass, which makes the next fingerprints from the last, while that tells enough states apart.
fn refine_colours(
    lts: &Lts,
    colours: &[u32],
    meter: &mut Meter,
    mut pass: impl FnMut(&[u32], &mut [u32]),
) -> Result<Vec<u32>, Stop> {
    let mut prints: Vec<u32> = colours.iter().map(|&colour| mix(colour.into(), 1) as u32).collect();
    let (mut next, mut classes) = (prints.clone(), 0);
    let mut patience = if lts.state_count() >= SHARED_STATES { SLOW_PASSES } else { 0 };
    loop {
        pass(&prints, &mut next);
        std::mem::swap(&mut prints, &mut next);
        meter.charge_at(lts.size() / 2, classes)?;
        let before = std::mem::replace(&mut classes, about_how_many(&prints));
        if classes <= before + before / FINGERPRINT_PROGRESS {
            if classes <= before || patience == 0 {
                break;
            }
            patience -= 1;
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
