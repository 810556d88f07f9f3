//! Scenarios: those that reach a change, as ArcWizard makes them, and CamDroid's prime paths.

mod english;
mod moves;
mod paths;
mod routes;
mod unreached;

use itertools::Itertools;
use rustc_hash::FxHashMap;

pub(crate) use self::routes::Routes;
pub use self::{english::instructions, paths::Paths, unreached::Unreached};
use super::{Cause, Changes, Model, dex::MethodId};
use crate::scenario::Scenario;

/// How many scenarios aim at one changed method, unless the user says otherwise.
pub const ROUTES: usize = 3;

/// How to exercise a change.
#[derive(Clone, Debug, Default, serde::Serialize)]
#[non_exhaustive]
pub struct Plan {
    /// Scenarios whose last step may run a changed method, the shortest first.
    pub scenarios: Vec<Scenario>,
    /// The added and changed methods that none of them reaches, sorted.
    pub unreached: Vec<Unreached>,
}

impl Model<'_> {
    /// Scenarios for the methods to be covered. A scenario is kept while one of its methods has fewer than
    /// `routes` of them.
    pub fn scenarios(&self, changes: &Changes, routes: usize) -> Plan {
        let ways = Routes::new(self);
        let hits =
            self.events().iter().map(|event| changes.among(&event.methods).collect_vec()).collect_vec();
        let with_steps = ways.moves.iter().filter(|last| !last.steps.is_empty());
        let by_cost =
            with_steps.filter_map(|last| Some((ways.cost(last)?, last))).sorted_by_key(|&(cost, _)| cost);
        let mut counts: FxHashMap<MethodId, usize> = FxHashMap::default();
        let mut scenarios: Vec<Scenario> = Vec::new();
        for (_, last) in by_cost {
            let events = ways.consequences(&last.to);
            let covered =
                events.iter().flat_map(|event| &hits[event.0]).copied().sorted().dedup().collect_vec();
            if covered.is_empty() {
                continue;
            }
            let way = ways.way(last);
            let needs_root = way.iter().any(|one| one.needs_root());
            // A step that a user would not take, or that leaves the screen, is kept only if nothing else covers its methods.
            let is_detour = match &self[last.to[0]].cause {
                Cause::Key(_) | Cause::Stop => true,
                Cause::Open | Cause::Start(_) if last.from.is_none() => {
                    hits[last.to[0].0].is_empty() || ways.previous(last.to[0]) != Some(None)
                }
                _ => last.cost == moves::cost::NOTIFICATION,
            };
            let limit = if needs_root || is_detour { 1 } else { routes };
            if covered.iter().all(|method| counts.get(method).is_some_and(|&count| count >= limit)) {
                continue;
            }
            covered.iter().for_each(|&method| *counts.entry(method).or_default() += 1);
            let steps = routes::chain(&way);
            let covers = covered.iter().map(|&method| self.descriptor(method)).sorted().collect();
            let (name, destructive_calls) =
                (steps.last().map(english::sentence), self.parts.destructive_calls.clone());
            scenarios.push(Scenario { name, steps, covers, needs_root, destructive_calls });
        }
        let unreached = self.unreached(changes, &ways, |method| counts.contains_key(&method));
        Plan { scenarios: merged(scenarios), unreached }
    }
}

/// Makes one scenario of those with the same steps.
fn merged(scenarios: Vec<Scenario>) -> Vec<Scenario> {
    let mut by_steps = indexmap::IndexMap::<_, Scenario>::new();
    for scenario in scenarios {
        let known = by_steps.entry(scenario.steps.clone()).or_insert_with(|| scenario.clone());
        known.covers = known.covers.iter().merge(&scenario.covers).dedup().cloned().collect();
    }
    by_steps.into_values().collect()
}
