//! The form of network that the reductions read: no labels and no clears, so that a rule touches its parts alone
//! and a state is stable exactly when no τ rule is enabled.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::compile::{LeafId, Network, Part, Rule, Step, Walk};
use crate::ids::{EventId, StateId};
use crate::lts::{Lts, Transition, unlabel};
use crate::monitor::{Meter, Stop};

/// A flat network, and the one that it stands for. The rules keep their numbers, and the leaves' states theirs.
pub(crate) struct Observed {
    pub(crate) network: Arc<Network>,
    pub(crate) original: Network,
}

/// Events that no leaf has yet.
#[derive(Clone, Copy)]
struct Fresh(u32);

impl Fresh {
    /// A labelled state settles on an acceptance.
    fn settle(self) -> EventId {
        EventId(self.0)
    }

    /// A leaf goes back to its start, from anywhere or from where it could take an event.
    fn reset(self, on: Option<EventId>) -> EventId {
        EventId(on.map_or(self.0 + 1, |event| self.0 + 2 + event.0))
    }
}

impl Observed {
    /// Flattens a complete network with no `chase`. Its rules show what `shown` makes of their events.
    pub(crate) fn new(
        original: &Network,
        shown: impl Fn(EventId) -> EventId,
        meter: &mut Meter,
    ) -> Result<Self, Stop> {
        let parts = original.rules.iter().flat_map(|rule| &rule.parts).map(|part| part.event);
        let rows =
            original.leaves.iter().flat_map(|leaf| leaf.states().filter_map(|state| leaf.row(state).last()));
        let fresh = Fresh(parts.chain(rows.map(|last| last.event)).max().map_or(0, |last| last.0) + 2);
        let mut resets = vec![BTreeSet::new(); original.leaves.len()];
        let mut network = Network::default();
        for rule in &original.rules {
            let mut parts = rule.parts.clone();
            let cleared: BTreeSet<u32> = rule.clears.iter().cloned().flatten().collect();
            for leaf in cleared.into_iter().map(LeafId) {
                let own = rule.parts.binary_search_by_key(&leaf, |part| part.leaf).ok();
                let on = own.map(|at| rule.parts[at].event);
                resets[leaf.index()].insert(on);
                let part = Part { leaf, event: fresh.reset(on) };
                match own {
                    Some(at) => parts[at] = part,
                    None => parts.push(part),
                }
            }
            parts.sort_unstable();
            meter.charge(4 * parts.len())?;
            network.rules.push(Rule { event: shown(rule.event), parts, ..Rule::default() });
        }
        for (index, (leaf, resets)) in original.leaves.iter().zip(&resets).enumerate() {
            meter.charge(leaf.state_count() * (1 + resets.len()))?;
            if leaf.is_labelled() {
                let parts = [Part { leaf: LeafId::new(index), event: fresh.settle() }].into_iter().collect();
                network.rules.push(Rule { event: EventId::TAU, parts, ..Rule::default() });
            }
            let unchanged = !leaf.is_labelled() && resets.is_empty();
            network.leaves.push(if unchanged {
                leaf.clone()
            } else {
                Arc::new(flatten(leaf, resets, fresh))
            });
        }
        network.priority = original.priority.clone();
        network.priority.iter_mut().for_each(|priority| priority.ranks.resize(network.rules.len(), None));
        Ok(Self { network: Arc::new(network), original: original.clone() })
    }

    /// The walk of the original network that a walk of the flat one stands for.
    pub(crate) fn lift(&self, walk: &Walk) -> Walk {
        let mut state = vec![StateId::INITIAL; self.original.leaves.len()];
        let mut lifted = Walk::default();
        for (index, step) in walk.steps.iter().enumerate() {
            if walk.cycle == Some(index) {
                lifted.cycle = Some(lifted.steps.len());
            }
            let Some(rule) = self.original.rules.get(step.rule.index()) else { continue };
            let flat = &self.network.rules[step.rule.index()].parts;
            let target = |part: &Part| match flat.binary_search(part) {
                Ok(at) => step.targets[at],
                Err(_) => {
                    self.original.leaves[part.leaf.index()].afters(state[part.leaf.index()], part.event)[0]
                        .target
                }
            };
            let step = Step { rule: step.rule, targets: rule.parts.iter().map(target).collect() };
            self.original.take(&step, &mut state);
            lifted.steps.push(step);
        }
        lifted
    }
}

/// A leaf with a state for each acceptance, and with the resets that rules ask of it.
fn flatten(leaf: &Lts, resets: &BTreeSet<Option<EventId>>, fresh: Fresh) -> Lts {
    let plain = unlabel(leaf);
    Lts::from_rows(plain.states().map(|state| {
        let settles = |step: &Transition| step.target.index() >= leaf.state_count();
        let own = plain.row(state).iter();
        let own =
            own.map(|step| if settles(step) { Transition { event: fresh.settle(), ..*step } } else { *step });
        let mut row: Vec<Transition> = own.collect();
        for &on in resets {
            if on.is_none_or(|event| plain.afters(state, event).iter().any(|step| !settles(step))) {
                row.push(Transition { event: fresh.reset(on), target: StateId::INITIAL });
            }
        }
        row
    }))
}
