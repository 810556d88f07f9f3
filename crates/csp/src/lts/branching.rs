//! Removes the τ steps that decide nothing: the quotient by branching bisimilarity (van Glabbeek and Weijland,
//! "Branching time and abstraction in bisimulation semantics", 1996). It is finer than delay and weak bisimilarity
//! and much cheaper, so every technique that takes τ-closures starts from it.
//!
//! States that can diverge are kept apart from those that cannot, so a class is stable exactly when a member is.

use std::borrow::Cow;

use super::budget::Budget;
use super::quotient::InnerTau;
use super::refinement::branching_classes;
use super::tau_loops::TauOrder;
use super::{Lts, strong, tau_loops};
use crate::model::Model;
use crate::monitor::{Meter, Stop};
use crate::tuning::BRANCHING_PASSES;

/// The quotient by branching bisimilarity or, past the budget, by strong. Its only τ-cycles are self-loops.
pub(super) fn factor<'a>(lts: &'a Lts, model: Model, meter: &mut Meter) -> Result<Cow<'a, Lts>, Stop> {
    let lts = tau_loops::factor(lts, model, meter)?.map_or(Cow::Borrowed(lts), Cow::Owned);
    if lts.has_tau() {
        let order = TauOrder::new(&lts, meter)?;
        let colours = strong::colours(&lts, |state| order.divergent[state.index()]);
        match branching_classes(
            &lts,
            &colours,
            &order.ranks,
            Budget::ample(BRANCHING_PASSES, &lts, meter),
            meter,
        )? {
            Some(classes) if classes.is_discrete() => return Ok(lts),
            Some(classes) => return classes.quotient(&lts, InnerTau::Inert, meter).map(Cow::Owned),
            None => {}
        }
    }
    Ok(strong::factor(&lts, meter)?.map_or(lts, Cow::Owned))
}
