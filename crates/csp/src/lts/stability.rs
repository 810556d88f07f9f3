//! Tests on all threads whether an equivalence is a bisimulation (Groote and Vaandrager, "An efficient algorithm for
//! branching bisimulation and stuttering equivalence", 1990).
//!
//! A τ within a class is *inert*, if the bisimulation is a branching one. A class is stable when its states that have no
//! inert τ all lead to the same classes by the same events, and its other states add nothing to that.

use fixedbitset::FixedBitSet;

use super::chunks::map_chunks;
use super::quotient::Classes;
use super::tau_loops::TauOrder;
use super::{Lts, Transition};
use crate::ids::{EventId, StateId};
use crate::monitor::{Meter, Stop};

/// The classes that are not stable: for branching bisimulation if the τ steps have an order, and otherwise for strong.
pub(super) fn unstable_classes(
    lts: &Lts,
    classes: &Classes,
    order: Option<&TauOrder>,
    meter: &mut Meter,
) -> Result<FixedBitSet, Stop> {
    meter.charge_at(lts.size(), classes.count())?;
    // Adds the steps of a state that are not inert, and says whether it has an inert one that is no self-loop.
    let sign = |state: StateId, signature: &mut Vec<Transition>| {
        let mut has_inert = false;
        for &Transition { event, target } in lts.row(state) {
            if order.is_some() && event == EventId::TAU && classes.of(target) == classes.of(state) {
                has_inert |= target != state;
            } else {
                signature.push(Transition { event, target: classes.of(target) });
            }
        }
        has_inert
    };
    let lowest = match order {
        Some(order) => classes.first_members(order.ascending.iter().copied()),
        None => classes.first_members(lts.states()),
    };
    let signatures = Lts::from_fn(classes.count(), |class, row| _ = sign(lowest[class.index()], row));
    let unstable = map_chunks(lts.state_count(), |chunk| {
        let mut own = Vec::new();
        let differs = |&state: &StateId| {
            let expected = signatures.row(classes.of(state));
            own.clear();
            if sign(state, &mut own) {
                return own.iter().any(|step| expected.binary_search(step).is_err());
            }
            own.sort_unstable();
            own.dedup();
            own != expected
        };
        let others = chunk.map(StateId::new).filter(|&state| lowest[classes.of(state).index()] != state);
        others.filter(differs).map(|state| classes.of(state).index()).collect::<Vec<_>>()
    });
    Ok(unstable.into_iter().flatten().collect())
}
