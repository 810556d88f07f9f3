//! Removes the τ steps that decide nothing: the quotient by branching bisimilarity (van Glabbeek and Weijland,
//! "Branching time and abstraction in bisimulation semantics", 1996). It is finer than delay and weak bisimilarity
//! and much cheaper, so every technique that takes τ-closures starts from it.
//!
//! States that can diverge are kept apart from those that cannot, so a class is stable exactly when a member is.

use std::borrow::Cow;

use super::quotient::InnerTau;
use super::refinement::branching_classes;
use super::{Lts, strong, tau_loops};
use crate::model::Model;
use crate::monitor::{Meter, Stop};

/// The quotient by branching bisimilarity or, past the budget, by strong. Its only τ-cycles are self-loops.
pub(super) fn factor<'a>(lts: &'a Lts, model: Model, meter: &mut Meter) -> Result<Cow<'a, Lts>, Stop> {
    let (lts, order) = tau_loops::factor_and_order(lts, model, meter)?;
    if let Some(order) = order {
        let colours = strong::colours(&lts, |state| order.divergent[state.index()]);
        if let Some(classes) = branching_classes(&lts, &colours, &order, meter)? {
            if classes.is_discrete() {
                return Ok(lts);
            }
            // The lowest member of a class has no τ to another, so it has every step of the class but perhaps a loop.
            let mut sources = classes.first_members(order.ascending.iter().copied());
            sources.extend(lts.states().filter(|&state| tau_loops::loops(&lts, state)));
            return classes.quotient(&lts, sources, InnerTau::Inert, meter).map(Cow::Owned);
        }
    }
    Ok(strong::factor(&lts, meter)?.map_or(lts, Cow::Owned))
}
