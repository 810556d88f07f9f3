//! A residue as one table. Its components hold one another in check, so this can be far smaller than a pair's product.

use crate::compile::{Extent, Network, Numbering, System};
use crate::ids::StateId;
use crate::lts::{Lts, Transition};
use crate::monitor::{Meter, Stop};
use crate::search::{Any, Moves};

/// The reachable states of a flat network, unless it has more than `most` states and transitions.
pub(super) fn tabulate(network: &Network, most: usize, meter: &mut Meter) -> Result<Option<Lts>, Stop> {
    meter.charge(network.leaves.iter().map(|leaf| 4 * leaf.transition_count()).sum())?;
    let Ok(system) = System::of_network(network.clone(), Extent::UNIT) else { return Ok(None) };
    let generator = &system.generator;
    let width = Any(generator.layout.words);
    let (mut states, mut lts, mut moves, mut next) =
        (Numbering::default(), Lts::default(), Moves::metered(meter), 0);
    states.number(width, &vec![0; width.0]);
    while next < states.len() {
        moves.set_len(0);
        generator.expand(width, states.state(width, StateId::new(next)), &mut moves);
        moves.check()?;
        if moves.len() > most {
            return Ok(None);
        }
        let row = moves.iter(width).map(|(rule, target)| Transition {
            event: generator.events[rule as usize],
            target: states.number(width, target),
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
