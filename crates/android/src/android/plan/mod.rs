//! Scenarios: those that reach a change, as ArcWizard makes them, and CamDroid's prime paths.

mod edits;
mod english;
mod moves;
mod paths;
mod routes;
mod unreached;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use self::routes::Routes;
pub use self::{english::instructions, paths::Paths, unreached::Unreached};
use super::{Cause, Changes, EventId, Model, PlaceKind, dex::MethodId};
use crate::scenario::{Scenario, Step};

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
    /// Scenarios for the methods to be covered, and for edited resources and manifest entries. A scenario is kept
    /// while one of its methods has fewer than `routes` of them, or if it is the first to show an edit on its screen.
    pub fn scenarios(&self, changes: &Changes, routes: usize) -> Plan {
        let ways = Routes::new(self);
        let hits =
            self.events().iter().map(|event| changes.among(&event.methods).collect_vec()).collect_vec();
        let with_steps = ways.moves.iter().filter(|last| !last.steps.is_empty());
        let by_cost =
            with_steps.filter_map(|last| Some((ways.cost(last)?, last))).sorted_by_key(|&(cost, _)| cost);
        let mut counts: FxHashMap<MethodId, usize> = FxHashMap::default();
        let (showings, mut shown) = (self.showings(changes), FxHashSet::default());
        let mut scenarios: Vec<Scenario> = Vec::new();
        for (_, last) in by_cost {
            let events = ways.consequences(&last.to, |_| true);
            let covered =
                events.iter().flat_map(|event| &hits[event.0]).copied().sorted().dedup().collect_vec();
            let showings = events.iter().flat_map(|event| &showings[event.0]);
            let shows = showings.filter(|&showing| shown.insert(showing)).map(|showing| showing.name.clone());
            let shows = shows.sorted().dedup().collect_vec();
            if covered.is_empty() && shows.is_empty() {
                continue;
            }
            let way = ways.way(last);
            let needs_root = way.iter().any(|one| one.needs_root());
            // A step that a user would not take, that leaves the screen, or whose way depends on data, is kept only if
            // nothing else covers its methods.
            let is_detour = match &self[last.to[0]].cause {
                Cause::Key(_) | Cause::Stop => true,
                Cause::Open | Cause::Start(_) if last.from.is_none() => {
                    hits[last.to[0].0].is_empty() || ways.previous(last.to[0]) != Some(None)
                }
                _ => last.cost == moves::cost::NOTIFICATION,
            };
            let depends_on_data =
                way.iter().any(|one| one.is_conditional() || self[one.to[0]].may_be_unusable);
            let limit = if needs_root || is_detour || depends_on_data { 1 } else { routes };
            let has_enough = |method| counts.get(method).is_some_and(|&count| count >= limit);
            if shows.is_empty() && covered.iter().all(has_enough) {
                continue;
            }
            covered.iter().for_each(|&method| *counts.entry(method).or_default() += 1);
            let steps = routes::chain(&way);
            // The process may be running already, so the code that runs as it starts is not sure to.
            let is_unambiguous = !way.iter().any(|one| self.may_open_another_dialog(one));
            let is_sure =
                |event: &&EventId| is_unambiguous && self[self[**event].place].kind != PlaceKind::Application;
            let sure = ways.consequences(&last.to, |later| !later.is_conditional());
            let sure: FxHashSet<_> =
                sure.iter().filter(is_sure).flat_map(|&it| changes.among(&self[it].certain)).collect();
            let name = |&method: &MethodId| self.descriptor(method);
            let covers = covered.iter().map(name).sorted().collect();
            let uncertain =
                covered.iter().filter(|method| !sure.contains(method)).map(name).sorted().collect();
            let (name, destructive_calls) =
                (steps.last().map(Step::to_string), self.parts.destructive_calls.clone());
            scenarios.push(Scenario {
                name,
                steps,
                covers,
                uncertain,
                shows,
                needs_root,
                destructive_calls,
                replay: false,
            });
        }
        let unreached = self.unreached(changes, &ways, |method| counts.contains_key(&method));
        Plan { scenarios: merged(scenarios), unreached }
    }

    /// Whether data decides between the dialog that a move opens and another. Dialogs have the same ids for their
    /// buttons, so the steps would go through on the other one.
    fn may_open_another_dialog(&self, one: &moves::Move) -> bool {
        let Some(from) = one.from.filter(|_| one.is_conditional()) else { return false };
        let dialogs = self[from].conditional.iter().filter(|&&place| self[place].kind == PlaceKind::Dialog);
        dialogs.clone().contains(&self[one.to[0]].place) && !dialogs.into_iter().all_equal()
    }
}

/// Makes one scenario of those with the same steps.
fn merged(scenarios: Vec<Scenario>) -> Vec<Scenario> {
    let mut by_steps = indexmap::IndexMap::<_, Scenario>::new();
    for scenario in scenarios {
        let known = by_steps.entry(scenario.steps.clone()).or_insert_with(|| scenario.clone());
        let is_unsure =
            |it: &Scenario, method: &String| it.uncertain.contains(method) || !it.covers.contains(method);
        let uncertain = known.uncertain.iter().merge(&scenario.uncertain).dedup();
        known.uncertain =
            uncertain.filter(|it| is_unsure(known, it) && is_unsure(&scenario, it)).cloned().collect();
        known.covers = known.covers.iter().merge(&scenario.covers).dedup().cloned().collect();
        known.shows = known.shows.iter().merge(&scenario.shows).dedup().cloned().collect();
    }
    by_steps.into_values().collect()
}
