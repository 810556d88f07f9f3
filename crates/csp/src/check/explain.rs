//! Puts a refutation into the user's own names.

mod retrace;
mod unfold;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use self::unfold::Closed;
use super::exploration::{Exploration, Problem};
use super::node::{Demand, Node};
use super::product::Fault;
use super::replay::{Ending, Refutation};
use super::specification::Claim;
use super::{Allowed, Component, Counterexample, Event, Move, Share, Violation};
use crate::compile::{Compiler, Components, NodeId, Offer, Step, System};
use crate::eval::{Evaluator, Result};
use crate::ids::EventId;
use crate::syntax::Span;

/// The events that have been named so far.
#[derive(Default)]
pub(super) struct Names(FxHashMap<EventId, Event>);

impl Names {
    pub(super) fn event(&mut self, evaluator: &Evaluator, id: EventId) -> Event {
        self.0.entry(id).or_insert_with(|| Event { id, value: Arc::new(evaluator.export_event(id)) }).clone()
    }

    /// Some events, in the order of their values.
    fn events(&mut self, evaluator: &Evaluator, ids: &[EventId]) -> Vec<Event> {
        let mut ids = ids.to_vec();
        ids.sort_by(|&a, &b| order(evaluator, a, b));
        ids.into_iter().map(|id| self.event(evaluator, id)).collect()
    }

    fn take(&mut self, compiler: &mut Compiler, tracked: &mut Components, step: &Step) -> Move {
        let (participation, evaluator) = (tracked.take(compiler, step), &compiler.evaluator);
        let share = |(node, event, state): (NodeId, _, _)| Share {
            component: node.index(),
            event: self.event(evaluator, event),
            state,
            place: Span::NONE,
        };
        let shares: Vec<_> = participation.shares.into_iter().map(share).collect();
        Move {
            event: shares[0].event.clone(),
            revealed: self.event(evaluator, participation.revealed),
            shares,
        }
    }

    fn components(
        &mut self,
        compiler: &mut Compiler,
        tracked: &Components,
        offer: Option<&Offer>,
    ) -> Result<(Vec<Component>, Closed)> {
        let indices = |nodes: &[NodeId]| nodes.iter().map(|node| node.index()).collect();
        let (mut components, states) = (Vec::new(), tracked.states(compiler, offer)?);
        let closed = states
            .iter()
            .enumerate()
            .flat_map(|(index, component)| component.interiors.iter().map(move |&interior| (index, interior)))
            .collect();
        for mut component in states {
            compiler.spend(4 + 8 * (component.offers.len() + component.waits.len()))?;
            // An alphabet that cannot be listed is left unnamed.
            let alphabet = component.alphabet.and_then(|set| compiler.evaluator.members(set).ok());
            let evaluator = &compiler.evaluator;
            component.waits.sort_by(|a, b| order(evaluator, a.0, b.0));
            let waits = component
                .waits
                .iter()
                .map(|(event, partners)| (self.event(evaluator, *event), indices(partners)))
                .collect();
            let offers = self.events(evaluator, &component.offers);
            components.push(Component {
                name: component.name,
                sketch: component.description,
                operands: indices(&component.operands),
                offers,
                waits,
                is_running: component.is_running,
                alphabet: alphabet.map(|events| self.events(evaluator, &events)),
                place: Span::NONE,
            });
        }
        Ok((components, closed))
    }

    fn refusal(&mut self, evaluator: &Evaluator, claim: &Claim, node: &Node, offer: &[EventId]) -> Violation {
        let offered = self.events(evaluator, offer);
        let refused = node.afters.iter().map(|after| after.event).filter(|event| !offer.contains(event));
        match (claim, refused.min_by(|&a, &b| order(evaluator, a, b))) {
            (Claim::DeadlockFree, _) => Violation::Deadlock,
            (Claim::Deterministic(_), Some(event)) => {
                Violation::Nondeterminism { event: self.event(evaluator, event), offered }
            }
            _ => Violation::Refusal(offered),
        }
    }

    fn allowed(
        &mut self,
        evaluator: &Evaluator,
        problem: &Claim,
        sees_refusals: bool,
        node: &Node,
    ) -> Option<Allowed> {
        let name = match *problem {
            Claim::Refines(term) | Claim::Within(term, _) => evaluator.name(term),
            Claim::HasTrace(_) => None,
            _ => return None,
        };
        let initials: Vec<_> = node.afters.iter().map(|after| after.event).collect();
        let is_partial = matches!(problem, Claim::Within(..));
        let acceptances = match &node.demand {
            Demand::OneOf(sets) => sets.iter().map(|set| self.events(evaluator, set)).collect(),
            _ => sees_refusals.then(Vec::new).into_iter().collect(),
        };
        Some(Allowed {
            name,
            initials: self.events(evaluator, &initials),
            is_partial,
            acceptances,
            states: Vec::new(),
        })
    }

    /// The counterexample of a run that has been replayed. Each move is a rule with its packed target.
    pub(super) fn explain_run<'a>(
        &mut self,
        compiler: &mut Compiler,
        system: &mut System,
        run: impl Iterator<Item = (u32, &'a [u64])>,
        loop_start: Option<usize>,
    ) -> Result<Counterexample> {
        system.with_network(compiler, |compiler, system, network| {
            let mut tracked = Components::new(system, network);
            let steps = run.map(|(rule, target)| system.generator.step(network, rule, target));
            let moves = steps.map(|step| self.take(compiler, &mut tracked, &step)).collect();
            let (components, _) = self.components(compiler, &tracked, None)?;
            let violation = Violation::Run { loop_start };
            Ok(Counterexample {
                moves,
                violation,
                components,
                allowed: None,
                refusals: Vec::new(),
                mixes_termination: false,
            })
        })
    }

    /// The counterexample of a refutation that `exploration` has just replayed.
    pub(super) fn explain(
        &mut self,
        problem: &mut Problem,
        exploration: &mut Exploration,
        refutation: &Refutation,
    ) -> Result<Counterexample> {
        let Problem { compiler, specification, .. } = problem;
        let node = Arc::clone(specification.node(compiler, refutation.node)?);
        exploration.system.with_network(compiler, |compiler, system, network| {
            let mut tracked = Components::new(system, network);
            let mut moves = Vec::new();
            for step in &refutation.steps {
                compiler.spend(4 * step.targets.len())?;
                moves.push(self.take(compiler, &mut tracked, step));
            }
            let offer = if let Ending::Fault(Fault::Refusal(offer)) = &refutation.ending {
                Some(offer)
            } else {
                None
            };
            let (components, closed) = self.components(compiler, &tracked, offer)?;
            let violation = match &refutation.ending {
                Ending::Cycle(start) => Violation::Divergence(*start),
                Ending::Fault(Fault::Refusal(offer)) => {
                    self.refusal(&compiler.evaluator, &specification.claim, &node, &offer.events)
                }
                // Only an evaluation error of the specification forbids τ, and that needs just the trace.
                Ending::Fault(Fault::Move { rule, .. })
                    if system.generator.events[*rule as usize] == EventId::TAU =>
                {
                    Violation::Refusal(Vec::new())
                }
                Ending::Fault(Fault::Move { rule, target, after }) => {
                    let next =
                        self.take(compiler, &mut tracked, &system.generator.step(network, *rule, target));
                    match after {
                        Some(offer) => {
                            Violation::Revival { offered: self.events(&compiler.evaluator, offer), next }
                        }
                        None => Violation::Event(next),
                    }
                }
            };
            let evaluator = &compiler.evaluator;
            let allowed =
                self.allowed(evaluator, &specification.claim, specification.model.sees_refusals(), &node);
            let refusals = refutation
                .refusals
                .iter()
                .map(|(index, offer)| (*index, self.events(evaluator, offer)))
                .collect();
            let is_mixed = |it: &Component| it.offers.len() > 1 && it.offers.iter().any(Event::is_tick);
            let mixes_termination = offer.is_some() && components.iter().any(is_mixed);
            let mut counterexample =
                Counterexample { moves, violation, components, allowed, refusals, mixes_termination };
            self.unfold(compiler, &mut counterexample, closed);
            Ok(counterexample)
        })
    }
}

/// τ, then ✓, then the other events in the order of their values.
pub(super) fn order(evaluator: &Evaluator, a: EventId, b: EventId) -> std::cmp::Ordering {
    if a.min(b) <= EventId::TICK { a.cmp(&b) } else { evaluator.compare_events(a, b) }
}
