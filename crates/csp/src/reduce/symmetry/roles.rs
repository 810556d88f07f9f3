//! What each symmetric value is to each state of a leaf: its owner, the node that it points to, one of its waiting
//! threads, or nothing.
//!
//! Tables have no variables, so this is read from the symmetry itself. The *role* of a value in a state is the orbit
//! of the two together, which no permutation changes.

use std::ops::Range;

use super::mix;
use crate::monitor::{Meter, Stop};

/// A value that stands out in a state, and a hash of its role there.
#[derive(Clone, Copy)]
pub(super) struct Mention {
    pub(super) value: u32,
    pub(super) role: u32,
}

/// For each of so many states, its range of the mentions. The commonest role of each set is left out. `swaps` has,
/// for each value but the first of its set, what exchanging the two does to the states.
pub(super) fn mentions(
    states: usize,
    sets: &[Range<usize>],
    swaps: &[Vec<u32>],
    meter: &mut Meter,
) -> Result<(Vec<Range<u32>>, Vec<Mention>), Stop> {
    let values = swaps.len();
    let (mut ranges, mut mentions, mut places) = (vec![0..0; states], Vec::new(), vec![usize::MAX; states]);
    // For each state of an orbit and each value, a value that has the same role in the orbit's first state.
    let (mut orbit, mut origins) = (Vec::new(), Vec::<u8>::new());
    for first in 0..states {
        if places[first] != usize::MAX {
            continue;
        }
        (places[first], orbit, origins) = (0, reuse(orbit, [first]), reuse(origins, 0..values as u8));
        // The role of each value in the first state, as the least value that has it.
        let mut roles: Vec<u8> = origins.clone();
        let mut next = 0;
        while let Some(&state) = orbit.get(next) {
            meter.charge(values * (8 + values) / 8)?;
            for (hub, other) in
                sets.iter().flat_map(|set| set.clone().skip(1).map(|other| (set.start, other)))
            {
                let (image, end) = (swaps[other][state] as usize, origins.len());
                origins.extend_from_within(next * values..(next + 1) * values);
                origins.swap(end + hub, end + other);
                if places[image] == usize::MAX {
                    places[image] = orbit.len();
                    orbit.push(image);
                    continue;
                }
                for (&a, &b) in origins[places[image] * values..].iter().zip(&origins[end..]) {
                    let (a, b) = (roles[usize::from(a)], roles[usize::from(b)]);
                    if a != b {
                        roles.iter_mut().filter(|role| **role == a.max(b)).for_each(|role| *role = a.min(b));
                    }
                }
                origins.truncate(end);
            }
            next += 1;
        }
        let share = |role: &&u8| roles.iter().filter(|other| other == role).count();
        let commonest: Vec<_> =
            sets.iter().filter_map(|set| roles[set.clone()].iter().max_by_key(share)).collect();
        for (&state, origins) in orbit.iter().zip(origins.chunks_exact(values)) {
            let start = mentions.len() as u32;
            let own = (0..).zip(origins).map(|(value, &origin)| (value, roles[usize::from(origin)]));
            let mention = |(value, role)| Mention { value, role: mix(first as u64, u64::from(role)) as u32 };
            mentions.extend(own.filter(|(_, role)| !commonest.contains(&role)).map(mention));
            ranges[state] = start..mentions.len() as u32;
        }
    }
    Ok((ranges, mentions))
}

fn reuse<T>(mut buffer: Vec<T>, items: impl IntoIterator<Item = T>) -> Vec<T> {
    buffer.clear();
    buffer.extend(items);
    buffer
}
