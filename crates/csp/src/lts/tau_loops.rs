//! `tau_loop_factor`: merges each τ-cycle into one state that loops (Roscoe and others, "Hierarchical compression
//! for model-checking CSP", 1995). The states of a cycle can become one another unseen, so nothing tells them apart.

use std::borrow::Cow;

use super::Lts;
use super::components::tau_components;
use super::quotient::{Classes, InnerTau};
use crate::ids::StateId;
use crate::model::Model;
use crate::monitor::{Meter, Stop};

/// The system with no τ-cycles but self-loops, and in the traces model none at all, unless it is so already.
pub(super) fn factor(lts: &Lts, model: Model, meter: &mut Meter) -> Result<Option<Lts>, Stop> {
    if !lts.has_tau() {
        return Ok(None);
    }
    merge_cycles(lts, &tau_components(lts, meter)?, model, meter)
}

/// The factored system, and the order of its τ steps if it has any.
pub(super) fn factor_and_order<'a>(
    lts: &'a Lts,
    model: Model,
    meter: &mut Meter,
) -> Result<(Cow<'a, Lts>, Option<TauOrder>), Stop> {
    if !lts.has_tau() {
        return Ok((Cow::Borrowed(lts), None));
    }
    let components = tau_components(lts, meter)?;
    let Some(merged) = merge_cycles(lts, &components, model, meter)? else {
        return Ok((Cow::Borrowed(lts), Some(TauOrder::of_ranks(lts, components))));
    };
    let order = merged.has_tau().then(|| TauOrder::new(&merged, meter)).transpose()?;
    Ok((Cow::Owned(merged), order))
}

fn merge_cycles(lts: &Lts, components: &[u32], model: Model, meter: &mut Meter) -> Result<Option<Lts>, Stop> {
    let classes = Classes::new(components.iter().copied());
    let inner = if model.sees_refusals() { InnerTau::Loops } else { InnerTau::Vanishes };
    if classes.is_discrete() && (inner == InnerTau::Loops || !lts.states().any(|state| loops(lts, state))) {
        return Ok(None);
    }
    classes.quotient(lts, lts.states().collect(), inner, meter).map(Some)
}

/// Whether a state has a τ to itself.
pub(super) fn loops(lts: &Lts, state: StateId) -> bool {
    lts.taus(state).iter().any(|tau| tau.target == state)
}

/// The τ steps of a factored system, as an order.
pub(super) struct TauOrder {
    /// For each state, a number that is higher than those of its other τ-successors.
    pub(super) ranks: Vec<u32>,
    /// The states by rank.
    pub(super) ascending: Vec<StateId>,
    /// Which states can reach a τ-loop silently.
    pub(super) divergent: Vec<bool>,
}

impl TauOrder {
    pub(super) fn new(lts: &Lts, meter: &mut Meter) -> Result<Self, Stop> {
        Ok(Self::of_ranks(lts, tau_components(lts, meter)?))
    }

    fn of_ranks(lts: &Lts, ranks: Vec<u32>) -> Self {
        let mut ascending = vec![StateId::INITIAL; ranks.len()];
        lts.states().for_each(|state| ascending[ranks[state.index()] as usize] = state);
        let mut divergent = vec![false; ranks.len()];
        let has_loop = lts.states().any(|state| loops(lts, state));
        for &state in ascending.iter().filter(|_| has_loop) {
            let mut taus = lts.taus(state).iter();
            divergent[state.index()] = taus.any(|tau| tau.target == state || divergent[tau.target.index()]);
        }
        Self { ranks, ascending, divergent }
    }
}
