//! The subset construction on decision diagrams. A node of the normal form is one set of states, closed under τ by
//! saturation. Equal sets are one diagram, so a node is found again at no cost. This pays where τ-closures are vast and
//! nodes are few, as when a whole system with its internal events hidden is a specification.

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::Symbolic;
use super::forest::SetId;
use super::relation::RelationId;
use super::saturate::Task;
use super::search::Search;
use crate::compile::Network;
use crate::eval::Result;
use crate::ids::{EventId, StateId};
use crate::lts::{Label, Lts, Node, Transition, is_subset, minimal_acceptances};
use crate::model::Model;
use crate::monitor::Meter;

/// A normal form, as far as it has been made.
#[derive(Default)]
pub(super) struct NormalForm {
    sets: IndexSet<SetId, FxBuildHasher>,
    /// The sum of their sizes.
    pub(super) members: f64,
    /// The rows of the nodes before `next`.
    lts: Lts,
    next: usize,
    /// How many events have been tried on that node, and the transitions that they have given.
    tried: usize,
    afters: Vec<Transition>,
}

impl Symbolic {
    /// Starts on the normal form of a flat network. There is none in a model that sees past refusals, and this does not
    /// follow priorities.
    pub(crate) fn determinising(network: Arc<Network>, model: Model) -> Option<Self> {
        (network.priority.is_none() && !model.sees_past_refusals())
            .then(|| Self::new(network, model.sees_divergence(), Vec::new()))
    }

    /// Goes on with the normal form. There is none if the diagrams have too many nodes to number.
    pub(crate) fn determinise(&mut self, model: Model, meter: &mut Meter) -> Result<Option<Lts>> {
        self.compare_orders(meter, |search, meter| search.determinise(model, meter))
    }
}

impl Search {
    fn determinise(&mut self, model: Model, meter: &mut Meter) -> Result<Option<Lts>> {
        if !self.prepare(meter)? {
            return Ok(None);
        }
        if self.normal.sets.is_empty() {
            self.node_after(self.start, RelationId::START, meter)?;
        }
        while let Some(&set) = self.normal.sets.get_index(self.normal.next) {
            let labelled = model.sees_refusals();
            let node = if self.normal.tried == 0 && self.past_cycles(set, meter)? != SetId::EMPTY {
                Node { divergent: true, labelled, ..Node::default() }
            } else {
                self.try_events(set, meter)?;
                let acceptances = if labelled { self.acceptances(set, meter)? } else { Label::default() };
                Node {
                    afters: std::mem::take(&mut self.normal.afters),
                    acceptances,
                    divergent: false,
                    labelled,
                }
            };
            node.write(StateId::new(self.normal.next), &mut self.normal.lts);
            (self.normal.next, self.normal.tried) = (self.normal.next + 1, 0);
        }
        Ok(Some(std::mem::take(&mut self.normal.lts)))
    }

    /// Finds the transitions of the node in hand. With no priority, each group of rules is all those of one event.
    fn try_events(&mut self, set: SetId, meter: &mut Meter) -> Result<()> {
        while let Some(&event) = self.rules.events.get(self.normal.tried) {
            let relation = self.relation(self.normal.tried, meter)?;
            let target = self.node_after(set, relation, meter)?;
            self.normal.afters.extend(target.map(|target| Transition { event, target }));
            self.normal.tried += 1;
        }
        Ok(())
    }

    /// The node of the image of a set, unless that is empty.
    fn node_after(
        &mut self,
        source: SetId,
        relation: RelationId,
        meter: &mut Meter,
    ) -> Result<Option<StateId>> {
        let task = Task { target: SetId::EMPTY, source, relation, done: SetId::EMPTY };
        let set = self.engine.absorb::<true>(0, task, meter)?;
        if set == SetId::EMPTY {
            return Ok(None);
        }
        let (index, is_new) = self.normal.sets.insert_full(set);
        if is_new {
            self.normal.members += self.engine.forest.count(set);
        }
        Ok(Some(StateId::new(index)))
    }

    /// The minimal acceptances of the node in hand. Its stable states are divided by whether they offer each of its
    /// events in turn. Those that refuse go first, so that a part which offers too much is soon dropped.
    fn acceptances(&mut self, set: SetId, meter: &mut Meter) -> Result<Label> {
        let tau_moves = self.tau_moves(meter)?;
        let stable = self.engine.refusing(0, set, tau_moves, meter)?;
        let (mut parts, mut found) = (vec![(stable, 0, Vec::new())], Vec::<Vec<EventId>>::new());
        while let Some((part, decided, offered)) = parts.pop() {
            meter.spend(4 + found.len() + offered.len() / 4)?;
            if part == SetId::EMPTY || found.iter().any(|less| is_subset(less.iter().copied(), &offered)) {
                continue;
            }
            let Some(&Transition { event, .. }) = self.normal.afters.get(decided) else {
                found.push(offered);
                continue;
            };
            let refusing = self.refusing(part, event, meter)?;
            let offering = self.engine.forest.difference(part, refusing);
            parts.push((offering, decided + 1, [&offered[..], &[event]].concat()));
            parts.push((refusing, decided + 1, offered));
        }
        Ok(minimal_acceptances(found.iter().map(Vec::as_slice).collect(), meter)?.into())
    }
}
