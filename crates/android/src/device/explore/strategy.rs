//! What to do next: first the static model's scenarios, then the nearest input that has not been tried, and last a
//! replay of each event that ran a method first.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Ending, Halt,
    inputs::{Role, is_same},
    map::{Arrival, Check, LAUNCH, Map, Offer, OfferId, Record, Replay, ScreenId},
    pilot::Pilot,
    routes::{Leg, Routes},
};
use crate::scenario::{Action, Scenario, Step};

/// How often an input is set out for, or the app is started in vain, before it is given up.
const ATTEMPTS: u32 = 3;

/// The costs, in events, of starting the app again, of an input that is like others which did nothing new or that
/// another screen of the window has too, and of a screen that shows no sign of the change.
const RESTART_COST: usize = 2;
const DULL_COST: usize = 4;
const UNCHANGED_COST: usize = 2;

pub struct Strategy<'a> {
    pilot: Pilot<'a>,
    /// The static model's scenarios.
    scenarios: &'a [Scenario],
    random: fastrand::Rng,
    attempts: FxHashMap<OfferId, u32>,
    /// For each finding, the length of its shortest path when it was found.
    replay_events: FxHashMap<usize, usize>,
    /// Whether a new input has changed the screen since it was last accepted.
    is_edited: bool,
}

/// Whether exploration takes this step. The others act on the device or on another app, and are left to tests.
fn is_within(package: &str, step: &Step) -> bool {
    let is_own = |window: &String| window.split('/').next() == Some(package);
    match &step.action {
        Action::LaunchActivity(intent) => intent.component.as_ref().is_some_and(is_own),
        Action::PressKey { key } if key != "back" && key != "menu" => false,
        Action::StartService(_) | Action::SystemEvent { .. } => false,
        _ => step.source.as_ref().is_some_and(is_own),
    }
}

impl<'a> Strategy<'a> {
    pub fn new(
        mut pilot: Pilot<'a>,
        scenarios: &'a [Scenario],
        launch: Step,
        seed: u32,
    ) -> Result<Self, Halt> {
        pilot.offer(None, launch, Role::Launch)?;
        let random = fastrand::Rng::with_seed(seed.into());
        let (attempts, replay_events) = Default::default();
        Ok(Self { pilot, scenarios, random, attempts, replay_events, is_edited: false })
    }

    fn map(&self) -> &Map {
        self.pilot.map()
    }

    /// Explores until nothing is left, or something halts it.
    pub fn run(&mut self) -> Result<Ending, Halt> {
        self.open()?;
        for scenario in self.scenarios {
            if self.pilot.budget.share_left() > 0.5 && self.is_worth_playing(scenario) {
                self.check(scenario)?;
            }
        }
        loop {
            self.pilot.come_back()?;
            let reserve = self.events_to_confirm().min(self.pilot.budget.events / 3);
            let budget = &self.pilot.budget;
            let must_confirm =
                reserve > 0 && (budget.events - budget.spent <= reserve || budget.time_left() < 0.25);
            if !(must_confirm && self.confirm()? || self.try_next()? || self.confirm()?) {
                return Ok(Ending::Exhausted);
            }
        }
    }

    /// The events that it would take to replay each finding that is not confirmed twice, as the first may fail.
    fn events_to_confirm(&mut self) -> usize {
        let map = self.pilot.map();
        let length = |event| map.paths(&Routes::new(map), event).first().map_or(0, Vec::len);
        let known = |event| *self.replay_events.entry(event).or_insert_with(|| length(event));
        2 * map.unconfirmed().map(known).sum::<usize>()
    }

    fn open(&mut self) -> Result<(), Halt> {
        for _ in 0..ATTEMPTS {
            self.pilot.play(&[LAUNCH])?;
            if self.pilot.position.is_some() {
                return Ok(());
            }
        }
        Err(Halt::Ended(Ending::NoScreen))
    }

    fn is_worth_playing(&self, scenario: &Scenario) -> bool {
        let map = self.map();
        !scenario.needs_root
            && scenario.steps.iter().all(|step| is_within(map.subject.change.package(), step))
            && !map.checks.iter().any(|check| check.steps == scenario.steps)
            && (map.lacks_any(&scenario.covers) || !scenario.shows.is_empty())
    }

    /// Plays a scenario of the static model, and records whether the device agrees with it.
    fn check(&mut self, scenario: &Scenario) -> Result<(), Halt> {
        let is_fresh = self.map().events.last().is_some_and(|event| event.offer() == LAUNCH);
        if scenario.steps[0].source.is_some() && !is_fresh {
            self.open()?;
        }
        let mut is_whole = true;
        for step in &scenario.steps {
            let offer = match &step.action {
                _ if step.reveals.as_ref().is_some_and(|widget| self.pilot.has_widget(widget)) => continue,
                Action::LaunchActivity(_) if step.action == self.map()[LAUNCH].step.action => Some(LAUNCH),
                Action::LaunchActivity(_) => {
                    Some(self.pilot.offer(None, Step::new(None, None, step.action.clone()), Role::Launch)?)
                }
                _ => self.pilot.adopt(step)?,
            };
            if self.pilot.play(offer.as_slice())?.is_empty() {
                is_whole = false;
                break;
            }
        }
        let trace = self.map().trace(self.map().events.len() - 1);
        let ran =
            is_whole.then(|| trace.iter().flat_map(|event| &event.ran).copied().sorted().dedup().collect());
        self.pilot.journal.add(Record::Check(Check { steps: scenario.steps.clone(), ran }))?;
        self.pilot.come_back()
    }

    /// Goes to the best input that has not been tried, and gives it. It returns false if there is none.
    fn try_next(&mut self) -> Result<bool, Halt> {
        if self.pilot.position.is_none() {
            self.open()?;
        }
        let Some((offer, route)) = self.choose() else { return Ok(false) };
        let is_leaving = !route.is_empty() || self.map()[offer].role == Role::Dismiss;
        // A form or a dialog that has been edited is accepted before it is left, so that the edits take effect.
        if let Some(accept) = self.accepting().filter(|_| is_leaving && std::mem::take(&mut self.is_edited)) {
            return self.pilot.play(&self.filled(accept)).map(|_| true);
        }
        let is_visit = self.map().tried.contains_key(&offer);
        *self.attempts.entry(offer).or_default() += 1;
        for (inputs, to) in route {
            if !self.give_all(&inputs)? || self.pilot.screen() != Some(to) {
                self.is_edited = false;
                if !self.doubt_data(&self.map().needs_to(&inputs, to)) {
                    self.pilot.journal.add(Record::Strayed(inputs))?;
                }
                return Ok(true);
            }
        }
        if is_visit {
            self.is_edited = false;
            return Ok(true);
        }
        let (inputs, screen, was_in_dialog) =
            (self.filled(offer), self.pilot.screen(), self.pilot.is_in_dialog());
        if !self.give_all(&inputs)? {
            self.doubt_data(&self.map().needs(&inputs));
        }
        let (role, has_stayed) = (
            self.map()[offer].role,
            self.pilot.screen() == screen || was_in_dialog && self.pilot.is_in_dialog(),
        );
        self.is_edited = has_stayed && (role == Role::Plain || self.is_edited && !role.fills_fields());
        Ok(true)
    }

    fn give_all(&mut self, inputs: &[OfferId]) -> Result<bool, Halt> {
        Ok(self.pilot.play(inputs)?.len() == inputs.len())
    }

    /// Takes the data of some inputs to be gone, unless it is showing. It returns false if none of it was thought to be there.
    fn doubt_data(&mut self, needs: &[OfferId]) -> bool {
        let shown = self.pilot.shown_data();
        self.pilot.saved.extract_if(.., |it| needs.contains(it) && shown != Some(*it)).count() > 0
    }

    /// The input that accepts the screen, if one is showing.
    fn accepting(&self) -> Option<OfferId> {
        let accepts = |&(id, it): &(OfferId, &Offer)| {
            it.role == Role::Confirm && it.screen == self.pilot.screen() && self.pilot.shows(id)
        };
        self.map().numbered_offers().find(accepts).map(|(id, _)| id)
    }

    /// An input, after those that make it appear and, if it accepts a form, those that fill the form.
    fn filled(&self, offer: OfferId) -> Vec<OfferId> {
        let (map, mut fields) = (self.map(), Vec::<OfferId>::new());
        let is_wanted = |it: &Offer| {
            it.role == Role::Field && it.screen == map[offer].screen && map[offer].role.fills_fields()
        };
        // The latest offer for a field has the text that the field is known to take.
        for (id, field) in map.numbered_offers().rev().filter(|(_, it)| is_wanted(it)) {
            let is_there = self.pilot.shows(id) || !field.after.is_empty() && field.after == map[offer].after;
            if is_there && !fields.iter().any(|&it| is_same(&map[it].step.action, &field.step.action)) {
                fields.insert(0, id);
            }
        }
        fields.retain(|&field| !self.pilot.has_given(field));
        fields.into_iter().chain([offer]).flat_map(|it| map.with_preparation(it)).collect()
    }

    /// The untried input that costs least, with the route to its screen. The seed decides among equals.
    fn choose(&mut self) -> Option<(OfferId, Vec<Leg>)> {
        let (map, here) = (self.pilot.map(), self.pilot.screen());
        let changed = (0..map.screens.len()).map(|it| self.shows_change(ScreenId(it))).collect_vec();
        let dull = map.dull_groups();
        let familiar: FxHashSet<_> = map.tried.keys().map(|&id| &map[id].step).collect();
        let mut untried = Vec::new();
        for (id, offer) in map.numbered_offers() {
            let is_open = map.is_open(id) && self.attempts.get(&id).is_none_or(|&count| count < ATTEMPTS);
            let Some(screen) = offer.screen.filter(|_| is_open && offer.role != Role::Predicted) else {
                continue;
            };
            let is_hidden = offer.screen == here && !self.pilot.shows(id);
            let is_dull = offer.group.as_deref().is_some_and(|group| dull.contains(&(screen, group)))
                || familiar.contains(&offer.step) && !offer.role.fills_fields();
            let cost = offer.role.delay()
                + if is_hidden { map.with_preparation(id).len() } else { 0 }
                + if is_dull { DULL_COST } else { 0 }
                + if changed[screen.0] { 0 } else { UNCHANGED_COST };
            untried.push((cost, self.random.u32(..), id, screen, is_hidden));
        }
        untried.sort_unstable();
        let (routes, mut best) =
            (std::cell::LazyCell::new(|| Routes::new(map)), None::<(usize, OfferId, Vec<Leg>)>);
        let goals = untried
            .into_iter()
            .unique_by(|&(_, _, id, screen, is_hidden)| (screen, map[id].needs, is_hidden));
        for (cost, _, id, screen, is_hidden) in goals {
            let is_here = here == Some(screen);
            if best.as_ref().is_some_and(|best| best.0 <= cost + usize::from(!is_here)) {
                continue;
            }
            let needs = map.needs(&map.with_preparation(id));
            let route_from = |from: Option<ScreenId>| {
                let route = routes.find(from, screen, &self.pilot.saved, &needs)?;
                let events: usize = route.iter().map(|leg| leg.0.len()).sum();
                Some((events + if from.is_none() { RESTART_COST } else { 0 }, route))
            };
            // An input that this screen has lost, and that nothing is known to bring back, needs a new start.
            let is_lost =
                is_hidden && map[id].after.is_empty() && needs.iter().all(|it| self.pilot.saved.contains(it));
            let found = match () {
                () if is_here && !is_hidden => Some((0, Vec::new())),
                () if is_lost => route_from(None),
                () => [here, None].into_iter().filter_map(route_from).min_by_key(|found| found.0),
            };
            let retraced = || {
                let inputs = map.shortest_trace(|_, event| event.to == Arrival::Screen(screen))?;
                Some((inputs.len() + RESTART_COST, vec![(inputs, screen)]))
            };
            if let Some((events, route)) =
                found.or_else(retraced).filter(|it| best.as_ref().is_none_or(|best| cost + it.0 < best.0))
            {
                best = Some((cost + events, id, route));
            }
        }
        best.map(|(_, id, route)| (id, route))
    }

    /// Whether changed code ran on the way into a screen or on it, or the static model expects more of it there.
    fn shows_change(&self, screen: ScreenId) -> bool {
        let map = self.map();
        let mut findings = map.findings.keys().map(|&index| &map.events[index]);
        let is_there = |step: &Step| step.source.as_ref() == Some(&map[screen].looks[0].window);
        findings.any(|event| event.to == Arrival::Screen(screen) || map[event.offer()].screen == Some(screen))
            || self
                .scenarios
                .iter()
                .any(|it| it.steps.last().is_some_and(is_there) && map.lacks_any(&it.covers))
    }

    /// Replays the finding with the longest way that the budget allows, which may confirm others on it. It returns
    /// false if none is left.
    fn confirm(&mut self) -> Result<bool, Halt> {
        let (map, routes) = (self.map(), Routes::new(self.map()));
        let next = |event: usize| {
            let is_new = |inputs: &Vec<OfferId>| {
                !map.replays.iter().any(|it| it.event == event && it.inputs == *inputs)
            };
            Some((event, map.paths(&routes, event).into_iter().find(is_new)?))
        };
        let left = self.pilot.budget.events - self.pilot.budget.spent;
        let merit = |(_, inputs): &(usize, Vec<OfferId>)| (inputs.len() <= left, inputs.len());
        let Some((event, inputs)) = map.unconfirmed().filter_map(next).max_by_key(merit) else {
            return Ok(false);
        };
        let ran = self.pilot.play(&inputs)?;
        self.is_edited = false;
        self.pilot.journal.add(Record::Replay(Replay { event, inputs, ran }))?;
        Ok(true)
    }
}

impl Map {
    /// Whether any of these changed methods has not run.
    pub fn lacks_any(&self, methods: &[String]) -> bool {
        methods.iter().filter_map(|it| self.subject.change.find(it)).any(|it| !self.covered.contains(&it))
    }

    /// The groups of neighbours whose last two to be tried led to the same place, and ran nothing new.
    fn dull_groups(&self) -> Vec<(ScreenId, &str)> {
        let group =
            |(&id, &event): (&OfferId, &usize)| Some(((self[id].screen?, self[id].group.as_deref()?), event));
        let is_dull = |events: &[usize]| match *events {
            [.., a, b] => self.events[a].to == self.events[b].to && !self.findings.contains_key(&b),
            _ => false,
        };
        let groups = self.tried.iter().filter_map(group).into_group_map();
        groups.into_iter().filter(|(_, events)| is_dull(events)).map(|(group, _)| group).collect()
    }
}
