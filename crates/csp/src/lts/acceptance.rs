//! Minimal acceptances. A state that may offer a set may, as far as failures can tell, offer any larger one, so
//! only the least sets matter.

use rustc_hash::FxHashMap;

use super::Acceptance;
use crate::ids::EventId;
use crate::monitor::{Meter, Stop};

/// Whether every event of `small` is in `large`. Both ascend, and `small` may repeat an event.
pub(crate) fn is_subset(small: impl IntoIterator<Item = EventId>, mut large: &[EventId]) -> bool {
    small.into_iter().all(|event| {
        // The two sets often share long runs, which need no search.
        large = match large {
            [first, second, ..] if *first < event && *second >= event => &large[1..],
            _ => &large[large.partition_point(|&other| other < event)..],
        };
        large.first() == Some(&event)
    })
}

/// The sets that include no other, each once: shortest first, and ascending within a length.
pub(crate) fn minimal_acceptances(mut sets: Vec<&[EventId]>, meter: &Meter) -> Result<Vec<Acceptance>, Stop> {
    let mut meter = meter.fork();
    sets.sort_unstable_by_key(|&set| (set.len(), set));
    sets.dedup();
    if sets.first().is_some_and(|set| set.is_empty()) {
        sets.truncate(1);
    }
    let mut minimal: Vec<Acceptance> = Vec::new();
    // Each shorter set is filed under one of its events, so a set meets only those that share an event with it.
    let mut filed: FxHashMap<EventId, Vec<(u64, usize)>> = FxHashMap::default();
    let mut filed_count = 0;
    for same_length in sets.chunk_by(|a, b| a.len() == b.len()) {
        for (index, set) in minimal.iter().enumerate().skip(filed_count) {
            if let Some(&event) = set.iter().min_by_key(|event| filed.get(event).map_or(0, Vec::len)) {
                filed.entry(event).or_default().push((summary(set), index));
            }
        }
        filed_count = minimal.len();
        for &set in same_length {
            meter.charge(4 * set.len() + minimal.len() / 16)?;
            let absent = !summary(set);
            let mut rivals = set.iter().filter_map(|event| filed.get(event)).flatten();
            if !rivals
                .any(|&(bits, index)| bits & absent == 0 && is_subset(minimal[index].iter().copied(), set))
            {
                minimal.push(set.into());
            }
        }
    }
    Ok(minimal)
}

/// One word that rules out most inclusions.
fn summary(set: &[EventId]) -> u64 {
    set.iter().fold(0, |bits, event| bits | 1 << (event.index() % 64))
}
