//! Turns labels back into τ steps, for whatever reads stability off the transitions alone.

use super::{Lts, Transition};
use crate::ids::{EventId, StateId};

/// A system without labels that has the same failures and divergences. The states keep their numbers, and each
/// acceptance becomes a new state, one τ away, that offers just those events.
pub(crate) fn unlabel(lts: &Lts) -> Lts {
    let mut plain = Lts::default();
    let mut next = lts.state_count();
    for state in lts.states() {
        let mut row = lts.row(state).to_vec();
        for acceptance in lts.label(state).unwrap_or_default() {
            let stable = StateId::new(next);
            next += 1;
            plain.set_row(stable, acceptance.iter().flat_map(|&event| lts.afters(state, event)).copied());
            row.push(Transition { event: EventId::TAU, target: stable });
        }
        plain.set_row(state, row);
    }
    plain
}
