//! A residue as one table. Its components hold one another in check, so this can be far smaller than a pair's product.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::{SmallVec, smallvec};

use crate::compile::{Extent, Network, System};
use crate::ids::StateId;
use crate::lts::{Lts, Transition};
use crate::monitor::Stop;
use crate::reduce::Meter;
use crate::search::{Any, Moves};

/// The reachable states of a flat network, unless it has more than `most` states and transitions.
pub(super) fn tabulate(network: &Network, most: usize, meter: &mut Meter) -> Result<Option<Lts>, Stop> {
    meter.charge(network.leaves.iter().map(|leaf| 4 * leaf.transition_count()).sum())?;
    let Ok(system) = System::of_network(network.clone(), Extent::UNIT) else { return Ok(None) };
    let generator = &system.generator;
    let width = Any(generator.layout.words);
    let mut states = IndexSet::<SmallVec<[u64; 2]>, FxBuildHasher>::from_iter([smallvec![0; width.0]]);
    let (mut lts, mut moves, mut next) = (Lts::default(), Moves::default(), 0);
    while let Some(state) = states.get_index(next) {
        moves.set_len(0);
        generator.expand(width, state, &mut moves);
        let row = moves.iter(width).map(|(rule, target)| Transition {
            event: generator.events[rule as usize],
            target: StateId::new(states.insert_full(SmallVec::from_slice(target)).0),
        });
        lts.set_row(StateId::new(next), row);
        meter.charge((1 + moves.len()) * (4 + width.0))?;
        if states.len() + lts.transition_count() > most {
            return Ok(None);
        }
        next += 1;
    }
    Ok(Some(lts))
}
