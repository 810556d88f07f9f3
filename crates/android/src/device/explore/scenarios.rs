//! Scenarios for what exploration saw run, and the static model's scenarios as the device corrects them.
//!
//! A scenario claims a method only if it ran when the scenario's own steps were replayed in a new process, and in every
//! other process that got its last input. Code that runs once for an installation, or on a timer, is therefore not claimed.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    inputs::{Role, is_same, widget_of},
    map::{Arrival, Event, LAUNCH, Map, OfferId, ScreenId},
    routes::Routes,
};
use crate::{
    android::{Plan, Unreached},
    device::coverage::MethodId,
    scenario::{Scenario, Step},
};

/// A finding is confirmed once a replay has run this share of its methods.
const CONFIRMED_SHARE: f64 = 0.8;

/// The most replays for one finding.
const REPLAY_LIMIT: usize = 2;

/// A method that ran once in each process, on this many different inputs, is taken to be on a timer.
const TIMED_INPUTS: usize = 3;

const DESTRUCTIVE: &str = "its step would wipe data or lock the device; --allow-destructive permits it";

impl Map {
    /// The ways from the start of the app through an event: a shortest route, and the way that exploration took.
    pub fn paths(&self, routes: &Routes, index: usize) -> Vec<Vec<OfferId>> {
        let Event { inputs, needs, .. } = &self.events[index];
        let needs = self.needs(inputs).into_iter().chain(*needs).collect_vec();
        let shortest = match self[inputs[0]].screen {
            None => Some(Vec::new()),
            Some(screen) => {
                routes.find(None, screen, &[], &needs).or_else(|| routes.find(None, screen, &[], &[]))
            }
        };
        let shortest =
            shortest.map(|legs| legs.into_iter().flat_map(|leg| leg.0).chain(inputs.clone()).collect_vec());
        // Data that is not saved on the way is saved first, as exploration did it, and the app is then started again.
        let with_data = |path: Vec<OfferId>| {
            let saving = |&need: &OfferId| {
                self.shortest_trace(|_, it| it.offer() == need && !self.submitted(&it.inputs).is_empty())
            };
            let lacking =
                needs.iter().copied().chain(self.needs(&path)).filter(|need| !path.contains(need)).unique();
            lacking.filter_map(|need| saving(&need)).flatten().chain(path.iter().copied()).collect_vec()
        };
        let paths = shortest.into_iter().chain(self.shortest_trace(|at, _| at == index));
        paths.map(with_data).filter(|path| self.is_harmless(path)).dedup().collect()
    }

    /// The start of a replay that ends in the input of a finding and ran most of its methods, with those.
    fn confirmation(&self, index: usize) -> Option<(&[OfferId], Vec<MethodId>)> {
        let (event, mut found) = (&self.events[index], Vec::<(&[OfferId], Vec<MethodId>)>::new());
        for replay in &self.replays {
            for end in 1..=replay.ran.len() {
                let inputs = &replay.inputs[..end];
                let is_own = replay.event == index && end == replay.inputs.len();
                let is_on_the_way = || {
                    is_same(&self[inputs[end - 1]].step.action, &self[event.offer()].step.action)
                        && self[inputs[end - 1]].screen == self[event.offer()].screen
                        && event.needs.iter().all(|it| inputs.contains(it))
                };
                if (is_own || is_on_the_way()) && self.is_harmless(inputs) {
                    let ran = |method: &MethodId| replay.ran[..end].iter().any(|it| it.contains(method));
                    found.push((inputs, self.findings[&index].iter().copied().filter(ran).collect_vec()));
                }
            }
        }
        found.into_iter().min_by_key(|(inputs, ran)| (std::cmp::Reverse(ran.len()), inputs.len()))
    }

    /// Whether a method seems to run some time after the app starts: once in a process, on whatever input is given then.
    fn is_timed(&self, method: MethodId) -> bool {
        let runs = || self.events.iter().positions(|event| event.ran.contains(&method));
        runs().map(|index| self.events[index].offer()).unique().count() >= TIMED_INPUTS
            && runs().map(|index| index + 1 - self.trace(index).len()).all_unique()
    }

    /// Those of some methods that had run by the end of each event which is the same as the one at `index`, and are
    /// not timed.
    fn dependable(&self, index: usize, mut methods: Vec<MethodId>) -> Vec<MethodId> {
        methods.retain(|&method| !self.is_timed(method));
        let own = &self.events[index];
        let is_same = |it: &Event| (&it.inputs, it.to, it.needs) == (&own.inputs, own.to, own.needs);
        for other in self.events.iter().positions(is_same) {
            let ran: FxHashSet<_> = self.trace(other).iter().flat_map(|event| &event.ran).collect();
            methods.retain(|method| ran.contains(method));
        }
        methods
    }

    /// The findings that are still to be replayed.
    pub fn unconfirmed(&self) -> impl Iterator<Item = usize> {
        let is_open = |&(&index, methods): &(&usize, &Vec<MethodId>)| {
            let is_enough = |ran: &[MethodId]| ran.len() as f64 >= CONFIRMED_SHARE * methods.len() as f64;
            self.is_harmless(&self.events[index].inputs)
                && self.replays.iter().filter(|replay| replay.event == index).count() < REPLAY_LIMIT
                && !self.confirmation(index).is_some_and(|(_, ran)| is_enough(&ran))
        };
        self.findings.iter().filter(is_open).map(|(&index, _)| index)
    }

    /// The step for the input at `at`.
    pub fn step(&self, inputs: &[OfferId], at: usize) -> Step {
        let reveals = self.revealed(inputs, at).and_then(|later| widget_of(&self[later].step.action));
        Step { reveals: reveals.cloned(), ..self[inputs[at]].step.clone() }
    }

    /// A scenario for each finding. `name` gives a screen as its page object names it.
    pub fn scenarios(
        &self,
        name: &dyn Fn(ScreenId) -> Option<String>,
        destructive_calls: &[String],
    ) -> Vec<Scenario> {
        let routes = Routes::new(self);
        let scenario = |(&index, methods): (&usize, &Vec<MethodId>)| {
            let is_crash = self.events[index].to == Arrival::Crash;
            let (inputs, sure) = match self.confirmation(index) {
                Some((inputs, ran)) if is_crash || !ran.is_empty() => {
                    (inputs.to_vec(), self.dependable(index, ran))
                }
                _ if self.replays.iter().any(|replay| replay.event == index) => return None,
                _ => (self.paths(&routes, index).into_iter().next()?, Vec::new()),
            };
            // Opening the app as its icon does goes without saying when a step on one of its screens follows.
            let first = usize::from(inputs.len() > 1 && inputs[0] == LAUNCH);
            let step =
                |at: usize| Step { screen: self[inputs[at]].screen.and_then(name), ..self.step(&inputs, at) };
            let steps = (first..inputs.len()).map(step).collect_vec();
            let descriptor = |&method: &MethodId| self.subject.change.descriptor(method).to_owned();
            // A route to the last window would leave out what was done on the way there.
            let matters = |&it: &OfferId| self[it].role == Role::Return || self[it].role.fills_fields();
            let is_detour = steps.iter().map(|step| &step.source).dedup().duplicates().next().is_some();
            Some(Scenario {
                name: steps.last().map(Step::to_string),
                covers: methods.iter().map(descriptor).collect(),
                uncertain: methods.iter().filter(|it| !sure.contains(it)).map(descriptor).collect(),
                replay: is_crash || is_detour || inputs.iter().any(matters),
                destructive_calls: destructive_calls.to_vec(),
                steps,
                ..Scenario::default()
            })
        };
        self.findings.iter().filter_map(scenario).collect()
    }

    /// Puts the `seen` scenarios first in the static model's plan, and takes out what they make needless or the
    /// device contradicts.
    pub fn correct_plan(&self, plan: &mut Plan, seen: Vec<Scenario>) {
        let target = &self.subject.change;
        let claimed: FxHashSet<_> = seen.iter().flat_map(|it| it.covers.iter().cloned()).collect();
        let mut reasons: FxHashMap<_, _> =
            plan.unreached.drain(..).map(|it| (it.method, it.reason)).collect();
        let mut is_kept = |scenario: &mut Scenario| {
            let Some(check) = self.checks.iter().find(|check| check.steps == scenario.steps) else {
                return !scenario.shows.is_empty() || scenario.covers.iter().any(|it| !claimed.contains(it));
            };
            let reason = match (&check.ran, &scenario.name) {
                (Some(_), name) => {
                    format!("on a device, \"{}\" did not run it", name.as_deref().unwrap_or_default())
                }
                (None, _) => {
                    "on a device, the steps that the analysis gives for it could not be taken".into()
                }
            };
            // Whatever the scenario did run is a finding. That has a scenario of its own, unless exploration went on
            // to change a setting or delete data that its replay needed.
            let is_left = |method: &String| {
                !claimed.contains(method)
                    && check.ran.iter().flatten().any(|&it| target.descriptor(it) == method)
            };
            let others = scenario.covers.extract_if(.., |method| !is_left(method));
            reasons.extend(others.map(|method| (method, reason.clone())));
            scenario.uncertain.retain(is_left);
            check.ran.is_some() && !(scenario.shows.is_empty() && scenario.covers.is_empty())
        };
        plan.scenarios.retain_mut(&mut is_kept);
        let is_harmless = |scenario: &Scenario| {
            let is_destructive = |step: &Step| {
                self.destructive
                    .iter()
                    .any(|&it| self[it].step.source == step.source && self[it].step.action == step.action)
            };
            !scenario.steps.iter().any(is_destructive)
        };
        for scenario in plan.scenarios.extract_if(.., |it| !is_harmless(it)) {
            reasons.extend(scenario.covers.into_iter().map(|method| (method, DESTRUCTIVE.into())));
        }
        for (&index, methods) in &self.findings {
            let reason = match self.is_harmless(&self.events[index].inputs) {
                true => "it ran during exploration, and no steps were found that run it again",
                false => DESTRUCTIVE,
            };
            reasons.extend(
                methods.iter().map(|&method| (target.descriptor(method).to_owned(), reason.to_owned())),
            );
        }
        plan.scenarios.splice(..0, seen);
        plan.scenarios.iter().flat_map(|it| &it.covers).for_each(|method| _ = reasons.remove(method));
        plan.unreached =
            reasons.into_iter().sorted().map(|(method, reason)| Unreached { method, reason }).collect();
    }
}
