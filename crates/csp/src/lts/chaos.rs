//! Finds the state that a specification gives up in, such as the `CHAOS` after an error.

use rustc_hash::FxHashSet;

use super::Lts;
use crate::ids::{EventId, StateId};
use crate::model::Model;

/// A state of a complete system that every state refines, because it loops on each event and may refuse them all.
pub(super) fn chaos(lts: &Lts, model: Model) -> Option<StateId> {
    let events: FxHashSet<_> = lts.states().flat_map(|state| lts.initials(state)).collect();
    lts.states()
        .find(|&state| chaos_loops(lts, state, model).is_some_and(|loops| loops.count() == events.len()))
}

/// The events that a state loops on, if it allows all that a process with no others can do.
pub(crate) fn chaos_loops(lts: &Lts, state: StateId, model: Model) -> Option<impl Iterator<Item = EventId>> {
    let refuses = |state| {
        lts.is_tabulated(state) && lts.row(state).is_empty()
            || lts.label(state).is_some_and(|label| label.iter().any(|set| set.is_empty()))
    };
    let is_lax = match model {
        Model::Traces => true,
        Model::Failures => refuses(state) || lts.taus(state).iter().any(|tau| refuses(tau.target)),
        _ => false,
    };
    is_lax.then(|| lts.visible(state).iter().filter(move |step| step.target == state).map(|step| step.event))
}
