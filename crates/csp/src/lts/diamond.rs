//! `diamond`: removes τ without adding states (Roscoe and others, "Hierarchical compression for model-checking CSP",
//! 1995). A state takes over the events and acceptances of its τ-closure. Of the states that one event then leads to,
//! any that another can reach by τ is redundant, and states that only such steps led to disappear.

use std::borrow::Cow;

use super::acceptance::minimal_acceptances;
use super::budget::Budget;
use super::marks::Marks;
use super::normaliser::Node;
use super::subsets::Gathering;
use super::tau_loops::TauOrder;
use super::{Acceptance, Lts, Transition, branching, strong};
use crate::ids::StateId;
use crate::model::Model;
use crate::monitor::{Meter, Stop};
use crate::tuning::DIAMOND_PASSES;

/// The system with labels in place of τ, or past the budget its branching quotient.
pub(super) fn eliminate<'a>(lts: &'a Lts, model: Model, meter: &mut Meter) -> Result<Cow<'a, Lts>, Stop> {
    let lts = branching::factor(lts, model, meter)?;
    if !lts.has_tau() {
        return Ok(lts);
    }
    let order = TauOrder::new(&lts, meter)?;
    let budget = Budget::ample(DIAMOND_PASSES, &lts, meter);
    let mut entered = vec![false; lts.state_count()];
    entered[StateId::INITIAL.index()] = true;
    lts.states().flat_map(|state| lts.visible(state)).for_each(|step| entered[step.target.index()] = true);
    let mut diamond = Diamond {
        lts: &lts,
        model,
        order: &order,
        nodes: vec![None; lts.state_count()],
        closure: Gathering::default(),
        below: Marks::default(),
        work: 0,
    };
    for &state in order.ascending.iter().filter(|state| entered[state.index()]) {
        diamond.nodes[state.index()] = Some(diamond.node(state, meter)?);
        meter.charge_at(std::mem::take(&mut diamond.work), lts.state_count())?;
        if budget.is_spent(meter) {
            return Ok(lts);
        }
    }
    let reached = reachable(diamond.nodes);
    Ok(Cow::Owned(strong::factor(&reached, meter)?.unwrap_or(reached)))
}

struct Diamond<'a> {
    lts: &'a Lts,
    model: Model,
    order: &'a TauOrder,
    /// The finished states. A closure stops at one of these and uses its result.
    nodes: Vec<Option<Node>>,
    closure: Gathering,
    below: Marks,
    work: usize,
}

impl Diamond<'_> {
    fn node(&mut self, state: StateId, meter: &Meter) -> Result<Node, Stop> {
        let labelled = self.model.sees_refusals();
        if self.model.sees_divergence() && self.order.divergent[state.index()] {
            return Ok(Node { divergent: true, labelled, ..Node::default() });
        }
        let (mut steps, mut sets, mut offers) = (Vec::new(), Vec::new(), Vec::<Acceptance>::new());
        self.closure.reset([state]);
        let mut next = 0;
        while let Some(&member) = self.closure.states().get(next) {
            next += 1;
            if let Some(node) = &self.nodes[member.index()] {
                steps.extend_from_slice(&node.afters);
                sets.extend(&*node.acceptances);
                continue;
            }
            let taus = self.lts.taus(member);
            taus.iter().for_each(|tau| self.closure.insert(tau.target));
            self.work += 1 + taus.len();
            steps.extend_from_slice(self.lts.visible(member));
            match self.lts.label(member) {
                Some(label) => sets.extend(label),
                None if labelled && taus.is_empty() => offers.push(self.lts.initials(member).collect()),
                None => {}
            }
        }
        self.work += steps.len() + sets.iter().map(|set| set.len()).sum::<usize>();
        let acceptances =
            minimal_acceptances(sets.into_iter().chain(&offers).map(|set| &**set).collect(), meter)?;
        steps.sort_unstable();
        steps.dedup();
        let (mut afters, mut meter) = (Vec::new(), meter.fork());
        for rivals in steps.chunk_by(|a, b| a.event == b.event) {
            let before = self.work;
            self.mark_below(rivals);
            meter.charge(self.work - before)?;
            afters.extend(rivals.iter().filter(|step| !self.below.contains(step.target.index())));
        }
        Ok(Node { afters, acceptances: acceptances.into(), divergent: false, labelled })
    }

    /// Marks the targets that another of them reaches by τ.
    fn mark_below(&mut self, rivals: &[Transition]) {
        self.below.clear();
        if rivals.len() == 1 {
            return;
        }
        let rank = |state: StateId| self.order.ranks[state.index()];
        let mut open: Vec<StateId> = rivals.iter().map(|step| step.target).collect();
        let lowest = open.iter().map(|&state| rank(state)).min().unwrap_or_default();
        while let Some(state) = open.pop() {
            for tau in self.lts.taus(state) {
                self.work += 1;
                if tau.target != state && rank(tau.target) >= lowest && self.below.insert(tau.target.index())
                {
                    open.push(tau.target);
                }
            }
        }
    }
}

/// The nodes that can be reached from the start, as a system.
fn reachable(mut nodes: Vec<Option<Node>>) -> Lts {
    let mut numbers = vec![None; nodes.len()];
    numbers[StateId::INITIAL.index()] = Some(StateId::INITIAL);
    let mut found = vec![StateId::INITIAL];
    let mut lts = Lts::default();
    let mut next = 0;
    while let Some(state) = found.get(next) {
        let mut node = nodes[state.index()].take().expect("the target of an event has a node");
        for step in &mut node.afters {
            step.target = *numbers[step.target.index()].get_or_insert_with(|| {
                found.push(step.target);
                StateId::new(found.len() - 1)
            });
        }
        node.write(StateId::new(next), &mut lts);
        next += 1;
    }
    lts
}
