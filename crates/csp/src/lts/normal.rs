//! `normal`: the smallest machine with one state after each trace, labelled with acceptances (Roscoe,
//! "Model-checking CSP", 1994). It is the subset construction and then strong bisimulation. `deter` is the same
//! machine offering all that it can.

use super::budget::Budget;
use super::normaliser::{Node, Normaliser};
use super::{Lts, branching, strong};
use crate::ids::StateId;
use crate::model::Model;
use crate::monitor::{Meter, Stop};
use crate::tuning::SPECULATED_NODES;

/// Whether a system has no τ and no two transitions of a state on one event.
pub(super) fn is_determinised(lts: &Lts) -> bool {
    !lts.has_tau() && lts.states().all(|state| lts.row(state).is_sorted_by(|a, b| a.event < b.event))
}

/// The normal form, however large.
pub(super) fn normalise(lts: &Lts, model: Model, meter: &mut Meter) -> Result<Lts, Stop> {
    normalise_with(lts, model, meter, |node| node)
}

/// A normal form that has the traces, the stable failures and the divergences of a system, and so serves in T, F and FD.
pub(crate) fn normalise_keeping_divergence(lts: &Lts, meter: &mut Meter) -> Result<Lts, Stop> {
    let normal = tabulate(lts, Normaliser::past_divergence(), Budget::UNLIMITED, meter, |node| node)?;
    Ok(normal.expect("an unlimited budget is never exceeded"))
}

/// The deterministic process with the same traces. Where the model sees a divergence, it stops there.
pub(super) fn deter(lts: &Lts, model: Model, meter: &mut Meter) -> Result<Lts, Stop> {
    normalise_with(lts, model, meter, |node| Node { afters: node.afters, ..Node::default() })
}

fn normalise_with(lts: &Lts, model: Model, meter: &mut Meter, edit: fn(Node) -> Node) -> Result<Lts, Stop> {
    let lts = branching::factor(lts, model, meter)?;
    let normal = determinise(&lts, model, Budget::UNLIMITED, meter, edit)?;
    Ok(normal.expect("an unlimited budget is never exceeded"))
}

/// The smallest machine of the edited nodes, if the budget allows.
pub(super) fn determinise(
    lts: &Lts,
    model: Model,
    budget: Budget,
    meter: &mut Meter,
    edit: fn(Node) -> Node,
) -> Result<Option<Lts>, Stop> {
    tabulate(lts, Normaliser::new(model), budget, meter, edit)
}

fn tabulate(
    lts: &Lts,
    mut normaliser: Normaliser,
    budget: Budget,
    meter: &mut Meter,
    edit: fn(Node) -> Node,
) -> Result<Option<Lts>, Stop> {
    let mut subsets = Lts::default();
    let (mut next, mut batch) = (0, Vec::new());
    while next < normaliser.node_count() {
        // A batch is a small part of the nodes so far, so that no budget is far overrun.
        batch.clear();
        batch.extend(
            (next..normaliser.node_count()).take(SPECULATED_NODES.min(1 + next / 16)).map(StateId::new),
        );
        normaliser.expand_some(&batch, &mut (lts, &*meter), |node| {
            edit(node).write(StateId::new(next), &mut subsets);
            next += 1;
        })?;
        meter.charge_at(normaliser.take_work(), normaliser.node_count())?;
        meter.spend(0)?;
        if budget.is_spent(meter) {
            return Ok(None);
        }
    }
    Ok(Some(strong::factor(&subsets, meter)?.unwrap_or(subsets)))
}
