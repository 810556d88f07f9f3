//! Finds the state that a specification gives up in, such as the `CHAOS` after an error.

use rustc_hash::FxHashSet;

use super::Lts;
use crate::ids::{EventId, StateId};
use crate::model::Model;

/// A state of a complete system that every state refines, because it loops on each event and may refuse them all.
pub(super) fn chaos(lts: &Lts, model: Model) -> Option<StateId> {
    if !matches!(model, Model::Traces | Model::Failures) {
        return None;
    }
    let events: FxHashSet<_> = lts.states().flat_map(|state| lts.initials(state)).collect();
    let refuses = |state| {
        lts.row(state).is_empty()
            || lts.label(state).is_some_and(|label| label.iter().any(|set| set.is_empty()))
    };
    lts.states().find(|&state| {
        let loops = lts.row(state).iter().filter(|step| step.target == state && step.event != EventId::TAU);
        loops.count() == events.len()
            && (model == Model::Traces
                || refuses(state)
                || lts.taus(state).iter().any(|tau| refuses(tau.target)))
    })
}
