//! A short walk through a network, to guess what share of its states confluent moves would skip.

use crate::compile::{Generator, Network};
use crate::eval::Result;
use crate::ids::EventId;
use crate::monitor::Meter;
use crate::search::{Any, Moves, hash};
use crate::tuning::{SAMPLE_STEPS, SAMPLE_WORK};

/// The share of states with a τ move that is `eligible`, and that no other move there gets in the way of.
pub(crate) fn confluent_share(
    network: &Network,
    generator: &Generator,
    eligible: impl Fn(usize) -> bool,
    meter: &mut Meter,
) -> Result<f64> {
    let (layout, width, end) = (&generator.layout, Any(generator.layout.words), meter.spent() + SAMPLE_WORK);
    let (mut state, mut moves, mut steps, mut skipped) = (vec![0; width.0], Moves::metered(meter), 0, 0);
    while steps < SAMPLE_STEPS && meter.spent() < end {
        moves.set_len(0);
        generator.expand(width, &state, &mut moves);
        moves.check()?;
        meter.charge(4 + network.leaves.len() / 8 + moves.len() * (2 + width.0 / 4))?;
        let leaves = |rule: u32| network.rules[rule as usize].parts.iter().map(|part| part.leaf);
        // For each leaf, the number of moves that it has a part in, and whether one of them changes it.
        let mut uses = vec![(0, false); network.leaves.len()];
        for (leaf, target) in
            moves.iter(width).flat_map(|(rule, target)| leaves(rule).map(move |leaf| (leaf, target)))
        {
            uses[leaf.index()].0 += 1;
            uses[leaf.index()].1 |=
                layout.leaf_state(width, target, leaf) != layout.leaf_state(width, &state, leaf);
        }
        let is_free = |&rule: &u32| {
            let unopposed = leaves(rule).all(|leaf| matches!(uses[leaf.index()], (1, _) | (_, false)));
            generator.events[rule as usize] == EventId::TAU && eligible(rule as usize) && unopposed
        };
        (steps, skipped) = (steps + 1, skipped + u32::from(moves.labels(0).iter().any(is_free)));
        match moves.iter(width).nth((hash(&[steps]) >> 32) as usize % moves.len().max(1)) {
            Some((_, target)) => state.copy_from_slice(target),
            None => state.fill(0),
        }
    }
    Ok(f64::from(skipped) / steps as f64)
}
