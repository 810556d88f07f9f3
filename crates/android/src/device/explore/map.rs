//! What exploration has learnt of an app: its screens, the inputs that they offer, and what came of each.
//!
//! A map is built from records alone, so one that is read back from its journal is the one that was written.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::{
    Fill,
    guards::Skips,
    inputs::{Role, is_same},
    view::Signature,
};
use crate::{
    device::coverage::{Crash, MethodId, Target},
    scenario::{Action, Step},
};

/// A move that has failed this often is no longer taken for a link.
const STRAY_LIMIT: u32 = 2;

/// The most inputs of a way that is repeated as exploration took it, for want of a route.
const TRACE_LIMIT: usize = 30;

/// An index into [`Map::screens`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ScreenId(pub usize);

/// An index into [`Map::offers`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct OfferId(pub usize);

/// The input that opens the app as its icon does, which is the first offer of every map.
pub const LAUNCH: OfferId = OfferId(0);

/// The build that was explored.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Subject {
    pub change: Target,
    /// The fingerprint of the build, if it was given.
    pub build: Option<u64>,
    /// Otherwise that of its probed copy, if that was given.
    pub probed: Option<u64>,
    /// Whether it has destructive calls that were allowed, so that nothing tells which inputs reach them.
    pub is_armed: bool,
}

pub struct Screen {
    pub title: String,
    /// How it looked at first, and after scrolling or typing.
    pub looks: Vec<Signature>,
    /// The input whose data was showing every time that an event led here.
    pub needs: Option<OfferId>,
}

/// An input that a screen has offered.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Offer {
    /// None for an input from outside the app.
    pub screen: Option<ScreenId>,
    pub step: Step,
    pub role: Role,
    /// The same for neighbours that probably do the same.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
    /// The inputs that made it appear, which begin and end on its screen.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub after: Vec<OfferId>,
    /// The input that saved the data which it shows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub needs: Option<OfferId>,
}

/// Where an input led.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Arrival {
    Screen(ScreenId),
    Outside,
    Crash,
}

/// One event on the device.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Event {
    /// The earlier inputs that prepared it, and then its own.
    pub inputs: Vec<OfferId>,
    pub to: Arrival,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ran: Vec<MethodId>,
    /// The input that saved the data which was showing before it or after it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub needs: Option<OfferId>,
    /// Whether it reached a call that would have erased data or locked the device.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_destructive: bool,
}

/// Inputs that were given again from the start of the app, to confirm what an event ran.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Replay {
    /// The index of that event.
    pub event: usize,
    pub inputs: Vec<OfferId>,
    /// What each input ran, as far as they could be given.
    pub ran: Vec<Vec<MethodId>>,
}

/// A scenario of the static model that was played.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Check {
    pub steps: Vec<Step>,
    /// What it ran, unless one of its steps could not be taken.
    pub ran: Option<Vec<MethodId>>,
}

/// One line of the journal.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Record {
    /// What follows is of another build than what came before.
    Began(Subject),
    /// What the user has given to type from here on.
    Fills(Vec<Fill>),
    /// What is skipped from here on.
    Skips(Skips),
    Look {
        screen: ScreenId,
        title: String,
        signature: Signature,
    },
    Offer(Offer),
    Event(Event),
    /// These inputs did not lead where they had led before.
    Strayed(Vec<OfferId>),
    Replay(Replay),
    Check(Check),
    Crash(Crash),
}

pub struct Map {
    pub subject: Subject,
    pub screens: Vec<Screen>,
    pub offers: Vec<Offer>,
    pub events: Vec<Event>,
    /// A move is an input after those that prepare it. Each has the places where it has led, the latest last.
    moves: IndexMap<Vec<OfferId>, Vec<Arrival>>,
    /// How often some inputs have failed to lead where they did before.
    strays: FxHashMap<Vec<OfferId>, u32>,
    /// The events that crashed or were the first to run some methods, by index, each with those methods.
    pub findings: IndexMap<usize, Vec<MethodId>>,
    pub covered: FxHashSet<MethodId>,
    /// Each input that was given, with the index of its first event.
    pub tried: IndexMap<OfferId, usize>,
    pub destructive: FxHashSet<OfferId>,
    pub replays: Vec<Replay>,
    pub checks: Vec<Check>,
    pub crashes: Vec<Crash>,
    /// What the user last gave to type, and the number of offers before that.
    pub fills: Vec<Fill>,
    offers_before_fills: usize,
    pub skips: Skips,
    /// The screens that have not been seen since the fills or the skips changed.
    unseen: FxHashSet<ScreenId>,
    /// The variables of all secrets, with those of earlier builds, which the app may still show.
    pub variables: BTreeSet<String>,
}

impl Subject {
    /// Whether nothing shows the two to be different builds.
    pub fn fits(&self, other: &Self) -> bool {
        let agree = |own: Option<u64>, other: Option<u64>| own.zip(other).is_none_or(|(a, b)| a == b);
        self.change == other.change && agree(self.build, other.build) && agree(self.probed, other.probed)
    }
}

impl Event {
    /// The input that it gave.
    pub fn offer(&self) -> OfferId {
        last(&self.inputs)
    }
}

/// The input that the others of a move prepare.
pub fn last(inputs: &[OfferId]) -> OfferId {
    *inputs.last().expect("a move has an input")
}

impl Map {
    pub fn new(subject: Subject) -> Self {
        let (screens, offers, events, moves, findings, covered) = Default::default();
        let (strays, tried, destructive, replays, checks, crashes) = Default::default();
        Self {
            subject,
            screens,
            offers,
            events,
            moves,
            strays,
            findings,
            covered,
            tried,
            destructive,
            replays,
            checks,
            crashes,
            fills: Vec::new(),
            offers_before_fills: 0,
            skips: Skips::default(),
            unseen: FxHashSet::default(),
            variables: BTreeSet::new(),
        }
    }

    /// Whether all that a record refers to is known.
    pub fn accepts(&self, record: &Record) -> bool {
        let offers = |ids: &[OfferId]| ids.iter().all(|id| id.0 < self.offers.len());
        let methods = |ids: &[MethodId]| ids.iter().all(|id| id.index() < self.subject.change.len());
        let screen = |id: &ScreenId| id.0 < self.screens.len();
        match record {
            Record::Look { screen, .. } => screen.0 <= self.screens.len(),
            Record::Offer(offer) => {
                let is_playable =
                    !matches!(offer.step.action, Action::StartService(_) | Action::SystemEvent { .. });
                is_playable
                    && offer.screen.iter().all(screen)
                    && offers(&offer.after)
                    && offers(offer.needs.as_slice())
            }
            Record::Event(Event { inputs, to, ran, needs, .. }) => {
                let arrives = if let Arrival::Screen(id) = to { screen(id) } else { true };
                arrives && !inputs.is_empty() && offers(inputs) && offers(needs.as_slice()) && methods(ran)
            }
            Record::Replay(Replay { inputs, ran, .. }) => {
                offers(inputs) && ran.len() <= inputs.len() && ran.iter().all(|it| methods(it))
            }
            Record::Check(check) => check.ran.iter().all(|it| methods(it)),
            Record::Began(_)
            | Record::Fills(_)
            | Record::Skips(_)
            | Record::Strayed(_)
            | Record::Crash(_) => true,
        }
    }

    pub fn add(&mut self, record: Record) {
        match record {
            Record::Began(subject) => {
                *self = Self { variables: std::mem::take(&mut self.variables), ..Self::new(subject) }
            }
            Record::Skips(skips) => {
                // A scenario that could not be played may have had a step that was skipped.
                self.checks.retain(|check| check.ran.is_some());
                (self.skips, self.unseen) = (skips, (0..self.screens.len()).map(ScreenId).collect());
            }
            Record::Fills(fills) => {
                self.variables.extend(fills.iter().filter_map(|fill| fill.variable.clone()));
                self.unseen = (0..self.screens.len()).map(ScreenId).collect();
                (self.fills, self.offers_before_fills) = (fills, self.offers.len());
            }
            Record::Look { screen, title, signature } => match self.screens.get_mut(screen.0) {
                Some(known) => known.looks.push(signature),
                None => self.screens.push(Screen { title, looks: vec![signature], needs: None }),
            },
            Record::Offer(offer) => {
                self.variables.extend(offer.step.env.clone());
                self.offers.push(offer);
            }
            Record::Event(event) => {
                let (index, offer) = (self.events.len(), event.offer());
                let new =
                    event.ran.iter().copied().filter(|&method| self.covered.insert(method)).collect_vec();
                let arrivals = self.moves.entry(event.inputs.clone()).or_default();
                let is_new_arrival = arrivals.extract_if(.., |to| *to == event.to).count() == 0;
                arrivals.push(event.to);
                if let Arrival::Screen(screen) = event.to {
                    self.unseen.remove(&screen);
                    let is_first = !self.events.iter().any(|earlier| earlier.to == event.to);
                    let needs = &mut self.screens[screen.0].needs;
                    *needs = if is_first { event.needs } else { needs.filter(|_| event.needs.is_some()) };
                }
                if !new.is_empty() || event.to == Arrival::Crash && is_new_arrival {
                    self.findings.insert(index, new);
                }
                self.tried.entry(offer).or_insert(index);
                self.destructive.extend(event.is_destructive.then_some(offer));
                self.events.push(event);
            }
            Record::Strayed(inputs) => *self.strays.entry(inputs).or_default() += 1,
            Record::Replay(replay) => self.replays.push(replay),
            Record::Check(check) => self.checks.push(check),
            Record::Crash(crash) => self.crashes.push(crash),
        }
    }

    pub fn numbered_offers(&self) -> impl DoubleEndedIterator<Item = (OfferId, &Offer)> {
        self.offers.iter().enumerate().map(|(index, offer)| (OfferId(index), offer))
    }

    /// The first offer of this action on a screen.
    pub fn offer_of(&self, screen: Option<ScreenId>, action: &Action) -> Option<OfferId> {
        let mut offers = self.numbered_offers();
        offers.find(|(_, it)| it.screen == screen && is_same(&it.step.action, action)).map(|(id, _)| id)
    }

    /// Whether a step types something else than its field's latest offer does, and has not been offered since the user
    /// gave it.
    pub fn is_new_text(&self, screen: ScreenId, step: &Step) -> bool {
        let is_field = |it: &&Offer| it.screen == Some(screen) && is_same(&it.step.action, &step.action);
        let since = self.offers[self.offers_before_fills..].iter().filter(is_field);
        since.chain(self.offers.iter().rfind(is_field)).all(|it| it.step != *step)
    }

    /// Whether an input is worth going to: it has not been tried, or its screen may offer more than when it was seen.
    pub fn is_open(&self, id: OfferId) -> bool {
        !self.tried.contains_key(&id) || self[id].screen.is_some_and(|it| self.unseen.contains(&it))
    }

    /// The screen that is most like a look, if any is like it.
    pub fn screen_like(&self, look: &Signature) -> Option<ScreenId> {
        let looks = self
            .screens
            .iter()
            .enumerate()
            .flat_map(|(index, it)| it.looks.iter().map(move |own| (index, own)));
        let alike = looks.filter_map(|(index, own)| Some((index, own.likeness(look)?)));
        alike.min_by(|a, b| b.1.total_cmp(&a.1)).map(|(index, _)| ScreenId(index))
    }

    /// The inputs that make an offer appear on its screen, and then the offer.
    pub fn with_preparation(&self, offer: OfferId) -> Vec<OfferId> {
        [&self[offer].after[..], &[offer]].concat()
    }

    /// The later input that the one at `at` is there to make appear. If that is showing, this one is left out.
    pub fn revealed(&self, inputs: &[OfferId], at: usize) -> Option<OfferId> {
        let is_revealed = |&later: &usize| {
            let after = &self[inputs[later]].after;
            later - at <= after.len() && inputs[..later].ends_with(after)
        };
        (at + 1..inputs.len()).find(is_revealed).map(|later| inputs[later])
    }

    /// The texts that some inputs submit, in lower case, if they fill a form and accept it.
    pub fn submitted(&self, inputs: &[OfferId]) -> Vec<String> {
        let text = |&input: &OfferId| match &self[input].step.action {
            Action::TypeText { text, .. } if self[last(inputs)].role.fills_fields() => {
                Some(text.to_lowercase())
            }
            _ => None,
        };
        inputs.iter().filter_map(text).collect()
    }

    /// The input that submitted one of the texts that a screen repeats: one that is known to have saved it, or else
    /// the latest.
    pub fn source_of(&self, echoes: impl Iterator<Item = String>) -> Option<OfferId> {
        let echoes = echoes.collect_vec();
        let is_echoed = |text: &String| !text.is_empty() && echoes.iter().any(|echo| echo.contains(text));
        let events = self.events.iter().rev().take_while(|_| !echoes.is_empty());
        let sources =
            events.filter(|event| self.submitted(&event.inputs).iter().any(is_echoed)).map(Event::offer);
        sources.find_or_first(|&source| self.is_needed(source))
    }

    /// Whether anything has shown the data that an input saves.
    pub fn is_needed(&self, offer: OfferId) -> bool {
        self.offers
            .iter()
            .map(|it| it.needs)
            .chain(self.events.iter().map(|it| it.needs))
            .contains(&Some(offer))
    }

    fn is_reliable(&self, inputs: &[OfferId]) -> bool {
        self.strays.get(inputs).is_none_or(|&count| count < STRAY_LIMIT) && self.is_harmless(inputs)
    }

    pub fn is_harmless(&self, inputs: &[OfferId]) -> bool {
        !inputs.iter().any(|input| self.destructive.contains(input))
    }

    /// The moves that can be relied on to lead to a screen, the shortest first. A move leads where it led last, and may
    /// lead to another screen once the data that this shows is saved.
    pub fn links(&self) -> impl Iterator<Item = (&[OfferId], ScreenId)> {
        let reliable = self.moves.iter().filter(|(inputs, arrivals)| {
            self.is_reliable(inputs) && matches!(arrivals.last(), Some(Arrival::Screen(_)))
        });
        let links = reliable.flat_map(|(inputs, arrivals)| {
            let screens = arrivals
                .iter()
                .rev()
                .filter_map(|to| if let Arrival::Screen(it) = *to { Some(it) } else { None });
            screens.unique_by(|&screen| self[screen].needs).map(|screen| (&inputs[..], screen))
        });
        links.sorted_by_key(|(inputs, _)| inputs.len())
    }

    /// The events from the start of the app to the one at `index`.
    pub fn trace(&self, index: usize) -> &[Event] {
        let start = self.events[..=index].iter().rposition(|event| self[event.offer()].role == Role::Launch);
        &self.events[start.unwrap_or(0)..=index]
    }

    /// The fewest inputs by which exploration came from the start of the app to an event that is `wanted`, if they
    /// are few enough to repeat.
    pub fn shortest_trace(&self, wanted: impl Fn(usize, &Event) -> bool) -> Option<Vec<OfferId>> {
        let events = self.events.iter().enumerate().filter(|&(index, event)| wanted(index, event));
        let traces = events.map(|(index, _)| self.trace(index)).filter(|trace| trace.len() <= TRACE_LIMIT);
        let traces = traces.map(|trace| trace.iter().map(Event::offer).collect_vec());
        traces.filter(|inputs| self.is_reliable(inputs)).min_by_key(Vec::len)
    }
}

impl std::ops::Index<OfferId> for Map {
    type Output = Offer;

    fn index(&self, offer: OfferId) -> &Offer {
        &self.offers[offer.0]
    }
}

impl std::ops::Index<ScreenId> for Map {
    type Output = Screen;

    fn index(&self, screen: ScreenId) -> &Screen {
        &self.screens[screen.0]
    }
}
