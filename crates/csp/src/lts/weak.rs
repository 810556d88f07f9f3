//! `dbisim` and `wbisim`: merges states that match each other when τ steps may come before an event, or before and
//! after it (Boulgakov, Gibson-Robinson and Roscoe, "Computing maximal weak and other bisimulations", 2016).
//!
//! Each is strong bisimilarity of the system *saturated* with such compound steps. Saturation can square the number
//! of transitions, so it is applied to the branching quotient, and is dropped if it outgrows its budget.

use std::borrow::Cow;

use super::budget::Budget;
use super::quotient::InnerTau;
use super::refinement::strong_classes;
use super::tau_loops::TauOrder;
use super::{Lts, Transition, branching, strong};
use crate::ids::{EventId, StateId};
use crate::model::Model;
use crate::monitor::{Meter, Stop};
use crate::tuning::WEAK_PASSES;

/// Where τ steps may stand in a compound step.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TauSteps {
    /// Before the event: delay bisimilarity.
    Before,
    /// On both sides: weak bisimilarity.
    Around,
}

/// The quotient, which keeps divergence outside the traces model.
pub(super) fn factor<'a>(
    lts: &'a Lts,
    steps_allowed: TauSteps,
    model: Model,
    meter: &mut Meter,
) -> Result<Cow<'a, Lts>, Stop> {
    let lts = branching::factor(lts, model, meter)?;
    if !lts.has_tau() {
        return Ok(lts);
    }
    let order = TauOrder::new(&lts, meter)?;
    let Some(saturated) = saturate(&lts, steps_allowed, &order, meter)? else { return Ok(lts) };
    let colours = strong::colours(&lts, |state| order.divergent[state.index()]);
    let classes = strong_classes(&saturated, &colours, meter)?;
    if classes.is_discrete() {
        return Ok(lts);
    }
    classes.quotient(&lts, lts.states().collect(), InnerTau::Inert, meter).map(Cow::Owned)
}

/// The system of compound steps, in which τ stands for any number of τ steps.
fn saturate(
    lts: &Lts,
    steps_allowed: TauSteps,
    order: &TauOrder,
    meter: &mut Meter,
) -> Result<Option<Lts>, Stop> {
    let budget = Budget::ample(WEAK_PASSES, lts, meter);
    let stay = |state| Transition { event: EventId::TAU, target: state };
    if steps_allowed == TauSteps::Before {
        return inherit(lts, order, budget, meter, |state, row| {
            row.push(stay(state));
            row.extend_from_slice(lts.visible(state));
        });
    }
    let Some(closures) = inherit(lts, order, budget, meter, |state, row| row.push(stay(state)))? else {
        return Ok(None);
    };
    let steps = || lts.states().flat_map(|state| lts.visible(state));
    if !budget.affords(steps().map(|step| closures.row(step.target).len()).sum(), meter) {
        return Ok(None);
    }
    inherit(lts, order, budget, meter, |state, row| {
        row.push(stay(state));
        for step in lts.visible(state) {
            row.extend(closures.row(step.target).iter().map(|end| Transition { event: step.event, ..*end }));
        }
    })
}

/// The system in which each state has a row of its own joined with the finished rows of its τ-successors.
fn inherit(
    lts: &Lts,
    order: &TauOrder,
    budget: Budget,
    meter: &mut Meter,
    own: impl Fn(StateId, &mut Vec<Transition>),
) -> Result<Option<Lts>, Stop> {
    let (mut joined, mut row) = (Lts::default(), Vec::new());
    for &state in &order.ascending {
        own(state, &mut row);
        for tau in lts.taus(state).iter().filter(|tau| tau.target != state) {
            row.extend_from_slice(joined.row(tau.target));
            if !budget.affords(row.len(), meter) {
                return Ok(None);
            }
        }
        meter.charge_at(row.len(), lts.state_count())?;
        joined.set_row(state, row.drain(..));
    }
    Ok(Some(joined))
}
