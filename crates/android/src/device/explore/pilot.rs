//! Gives inputs on one connection to a device, and records what comes of each. `strategy.rs` chooses them.

use std::path::Path;

use itertools::Itertools;

use super::{
    Budget, Ending, Explorer, Halt,
    driver::{Answer, Driver},
    inputs::{Input, Role, Rules, is_same, sample_text, widget_of},
    journal::Journal,
    map::{Arrival, Event, Map, Offer, OfferId, Record, ScreenId, last},
    view::View,
};
use crate::{
    device::{
        coverage::{Coverage, Crash, MethodId, Target, Tracker},
        log::Mark,
        probe::DISARMED,
        run::{self, Feed, MASK, add_freeze_stacks},
    },
    scenario::{Action, Gesture, Step, Widget},
};

/// How many edits of a form, besides typing, count as preparing the input that accepts it, and how many of a dialog.
const FORM_EDITS: usize = 3;
const DIALOG_EDITS: usize = 8;

/// A shorter text that is typed could be part of any label.
const SHORTEST_ECHO: usize = 3;

/// The screen that is showing.
pub struct Position {
    pub screen: ScreenId,
    view: View,
    inputs: Vec<Input>,
    /// The moves since the screen appeared that ended on it again. In a dialog, every input since it was opened.
    edits: Vec<Vec<OfferId>>,
    opener: Option<Opener>,
}

impl Position {
    /// Whether the widget of an action is checked or selected, if it is showing.
    fn is_chosen(&self, action: &Action) -> Option<bool> {
        let input = self.inputs.iter().find(|input| input.step.action == *action)?;
        Some(self.view.nodes[input.node?].is_chosen)
    }
}

/// The screen under a dialog or a menu.
struct Opener {
    screen: ScreenId,
    edits: Vec<Vec<OfferId>>,
    /// The move that opened the dialog.
    opening: Vec<OfferId>,
}

pub struct Pilot<'a> {
    explorer: &'a Explorer<'a>,
    target: &'a Target,
    rules: &'a Rules<'a>,
    pub journal: &'a mut Journal,
    pub budget: &'a mut Budget,
    driver: Driver<'a>,
    feed: Feed<'a>,
    /// None while the app is not showing.
    pub position: Option<Position>,
    /// The window of the other app that the last input opened, and the position that it left.
    visited: Option<(String, Position)>,
    /// The inputs whose data is taken to be in the app.
    pub saved: Vec<OfferId>,
}

impl<'a> Pilot<'a> {
    pub fn connect(
        explorer: &'a Explorer<'a>,
        target: &'a Target,
        rules: &'a Rules<'a>,
        (journal, budget): (&'a mut Journal, &'a mut Budget),
        work: &Path,
    ) -> Result<Self, Halt> {
        let device = explorer.device;
        device.wake()?;
        let variables = journal.map().variables.iter().map(String::as_str).collect_vec();
        let driver = Driver::start(&explorer.python, device, work, &variables)?;
        let feed = Feed::open(device, target, Some(&work.join("logcat")))?;
        Ok(Self {
            explorer,
            target,
            rules,
            journal,
            budget,
            driver,
            feed,
            position: None,
            visited: None,
            saved: Vec::new(),
        })
    }

    pub fn map(&self) -> &Map {
        self.journal.map()
    }

    pub fn screen(&self) -> Option<ScreenId> {
        self.position.as_ref().map(|it| it.screen)
    }

    pub fn is_in_dialog(&self) -> bool {
        self.position.as_ref().is_some_and(|it| it.view.is_popup)
    }

    /// Whether the screen has this input just now.
    pub fn shows(&self, offer: OfferId) -> bool {
        let action = &self.map()[offer].step.action;
        self.position.iter().flat_map(|it| &it.inputs).any(|input| is_same(&input.step.action, action))
    }

    /// The offer for a step that no screen has, which is added if it is new.
    pub fn offer(&mut self, screen: Option<ScreenId>, step: Step, role: Role) -> Result<OfferId, Halt> {
        let is_it = |(_, it): &(_, &Offer)| it.screen == screen && it.step == step;
        if let Some((known, _)) = self.map().numbered_offers().find(is_it) {
            return Ok(known);
        }
        self.add_offer(Offer { screen, step, role, group: None, after: Vec::new(), needs: None })
    }

    fn add_offer(&mut self, offer: Offer) -> Result<OfferId, Halt> {
        self.journal.add(Record::Offer(offer))?;
        Ok(OfferId(self.map().offers.len() - 1))
    }

    /// The offer that a step of the static model means on this screen, unless it must not be taken.
    pub fn adopt(&mut self, step: &Step) -> Result<Option<OfferId>, Halt> {
        let Some(Position { screen, view, inputs, .. }) = &self.position else { return Ok(None) };
        let node = widget_of(&step.action).and_then(|widget| view.find(widget));
        let gesture = |callback: &str| match Gesture::of(callback) {
            Gesture::MenuClick => Gesture::method("onClick"),
            _ => Gesture::method(callback),
        };
        let is_it = |input: &&Input| match (&input.step.action, &step.action) {
            (Action::Touch { callback: own, .. }, Action::Touch { callback, .. }) => {
                input.node == node && gesture(own) == gesture(callback)
            }
            (Action::TypeText { .. }, Action::TypeText { .. }) => input.node == node,
            (own, wanted) => own == wanted,
        };
        if let Some(input) = inputs.iter().find(is_it) {
            let is_own =
                |(_, it): &(_, &Offer)| input.is_given && it.screen == Some(*screen) && it.step == input.step;
            let given = self.map().numbered_offers().rfind(is_own).map(|(id, _)| id);
            return Ok(given.or_else(|| self.map().offer_of(Some(*screen), &input.step.action)));
        }
        let own = Step::new(Some(view.window.clone()), None, step.action.clone());
        self.offer(Some(*screen), own, Role::Predicted).map(Some)
    }

    /// Whether a widget of the static model is showing.
    pub fn has_widget(&self, widget: &Widget) -> bool {
        self.position.as_ref().is_some_and(|it| it.view.find(widget).is_some())
    }

    /// The input that saved the data which the screen shows.
    pub fn shown_data(&self) -> Option<OfferId> {
        let view = &self.position.as_ref()?.view;
        self.map().source_of(view.echoes(0..view.nodes.len()))
    }

    /// Whether this input is among the edits of the screen.
    pub fn has_given(&self, offer: OfferId) -> bool {
        self.position.iter().flat_map(|it| &it.edits).any(|edit| last(edit) == offer)
    }

    /// Gives some inputs, and returns what each ran. It stops at one that cannot be given.
    pub fn play(&mut self, inputs: &[OfferId]) -> Result<Vec<Vec<MethodId>>, Halt> {
        let mut ran = Vec::new();
        for (at, &input) in inputs.iter().enumerate() {
            let is_typed = self.map()[input].role == Role::Field && self.has_given(input);
            if is_typed || self.map().revealed(inputs, at).is_some_and(|later| self.shows(later)) {
                ran.push(Vec::new());
                continue;
            }
            let Some(offer) = self.usable(input) else { break };
            let Some(methods) = self.give(offer)? else { break };
            ran.push(methods);
        }
        Ok(ran)
    }

    /// The offer that stands for this one where the device is now, if it can be given there.
    fn usable(&self, offer: OfferId) -> Option<OfferId> {
        let (map, Offer { screen, step, role, .. }) = (self.map(), &self.map()[offer]);
        let own = match (role, &self.position) {
            (Role::Launch, _) => Some(offer),
            (Role::Return, _) => self.visited.as_ref().map(|_| offer),
            (Role::Predicted, Some(now)) => (step.source.as_ref() == Some(&now.view.window)
                && !self.rules.guards.forbids(&now.view, &step.action))
            .then_some(offer),
            _ if !self.shows(offer) => None,
            _ if *screen == self.screen() => Some(offer),
            _ => map.offer_of(self.screen(), &step.action),
        };
        own.filter(|&own| map.is_harmless(&[own]))
    }

    /// Comes back with the back key, if the last input opened another app.
    pub fn come_back(&mut self) -> Result<(), Halt> {
        let Some((window, _)) = &self.visited else { return Ok(()) };
        let back = Step::new(Some(window.clone()), None, Action::PressKey { key: "back".into() });
        let back = self.offer(None, back, Role::Return)?;
        self.give(back).map(drop)
    }

    /// An input with those that prepared it. The move that accepts a dialog begins by opening it, since one dialog may
    /// serve several purposes.
    fn move_of(&self, offer: OfferId) -> Vec<OfferId> {
        let (map, role) = (self.map(), self.map()[offer].role);
        let Some(Position { edits, opener, .. }) = self.position.as_ref().filter(|_| role.fills_fields())
        else {
            let left = map.events.last().filter(|_| role == Role::Return).map(|event| event.inputs.clone());
            return [left.unwrap_or_default(), map.with_preparation(offer)].concat();
        };
        let is_typing = |edit: &&Vec<OfferId>| map[last(edit)].role == Role::Field;
        let limit = if opener.is_some() { DIALOG_EDITS } else { FORM_EDITS };
        let first_kept = edits.iter().positions(|it| !is_typing(&it)).tail(limit).next().unwrap_or(0);
        let kept = edits.iter().enumerate().filter(|(at, it)| *at >= first_kept || is_typing(it));
        let kept = kept.flat_map(|(_, edit)| edit).copied().collect_vec();
        match opener {
            Some(opener) => [&opener.opening[..], &kept, &[offer]].concat(),
            None => [kept, map.with_preparation(offer)].concat(),
        }
    }

    /// Gives one input, and returns what it ran unless its widget was missing.
    fn give(&mut self, offer: OfferId) -> Result<Option<Vec<MethodId>>, Halt> {
        if self.explorer.is_stopped() {
            return Err(Halt::Ended(Ending::Stopped));
        }
        self.budget.spend().map_err(Halt::Ended)?;
        let (Offer { step, role, .. }, inputs) = (self.map()[offer].clone(), self.move_of(offer));
        let left = self.visited.take().filter(|_| role == Role::Return).map(|(_, position)| position);
        if role == Role::Launch {
            self.position = None;
            self.explorer.device.mark(Mark::Begin("exploration"))?;
        }
        let Answer { is_done, window, hierarchy } = self.driver.take(&step)?;
        let (ran, crashes, is_destructive) = self.read_log()?;
        let is_ours = window.split('/').next() == Some(self.target.package());
        let is_visit = !is_ours && crashes.is_empty() && !matches!(step.action, Action::PressKey { .. });
        let view = (is_ours && crashes.is_empty()).then(|| self.view(window.clone(), &hierarchy));
        let screen = view.as_ref().map(|view| self.identify(view, &step.action)).transpose()?;
        let is_given = is_done || !crashes.is_empty();
        if is_given {
            let views = view.iter().chain(self.position.as_ref().map(|it| &it.view));
            let needs = self.map().source_of(views.flat_map(|view| view.echoes(0..view.nodes.len())));
            let to = screen
                .map_or(if crashes.is_empty() { Arrival::Outside } else { Arrival::Crash }, Arrival::Screen);
            if !self.map().submitted(&inputs).is_empty() && !self.saved.contains(&offer) {
                self.saved.push(offer);
            }
            let needs = needs.filter(|it| !inputs.contains(it));
            self.journal.add(Record::Event(Event {
                inputs: inputs.clone(),
                to,
                ran: ran.clone(),
                needs,
                is_destructive,
            }))?;
            ran.iter().for_each(|&method| (self.explorer.tell)(run::Event::Hit(method)));
            crashes.into_iter().try_for_each(|crash| self.report(crash))?;
        }
        let before = self.position.take().or(left);
        match screen.zip(view) {
            Some((screen, view)) => {
                self.arrive(screen, view, before, if is_given { &inputs } else { &[] })?
            }
            None => self.visited = before.filter(|_| is_visit && is_given).map(|position| (window, position)),
        }
        Ok(is_given.then_some(ran))
    }

    /// The methods that ran since the last input, the crashes, and whether a destructive call was reached.
    fn read_log(&mut self) -> Result<(Vec<MethodId>, Vec<Crash>, bool), Halt> {
        let mut coverage = Coverage::new(self.target);
        let mut tracker = Tracker::new(&mut coverage);
        self.feed.catch_up(&mut tracker)?;
        tracker.finish();
        add_freeze_stacks(self.explorer.device, &mut coverage)?;
        let is_destructive = self.feed.has_unsaved(DISARMED);
        self.feed.save(self.driver.secrets())?;
        Ok((coverage.hits().map(|hit| hit.0).sorted().collect(), coverage.crashes().to_vec(), is_destructive))
    }

    /// Records a crash, with the steps since the app was started.
    fn report(&mut self, crash: Crash) -> Result<(), Halt> {
        let map = self.map();
        let steps =
            map.trace(map.events.len() - 1).iter().map(|event| map[event.offer()].step.to_string()).collect();
        let crash = self.driver.secrets().redact_crash(&Crash { test: None, steps, ..crash });
        (self.explorer.tell)(run::Event::Crash(&crash));
        Ok(self.journal.add(Record::Crash(crash))?)
    }

    fn view(&self, window: String, hierarchy: &str) -> View {
        let given =
            self.map().fills.iter().map(|fill| &*fill.text).filter(|text| text.len() >= SHORTEST_ECHO);
        let typed = given.chain([sample_text(""), MASK]).map(str::to_lowercase).collect();
        View::read(window, hierarchy, self.rules.display, typed, self.driver.secrets())
    }

    /// The screen that a view is of, which is added if it is new. Scrolling and typing stay on their screen.
    fn identify(&mut self, view: &View, action: &Action) -> Result<ScreenId, Halt> {
        let signature = view.signature();
        if let Some(known) = self.map().screen_like(&signature) {
            return Ok(known);
        }
        let stays = match action {
            Action::Touch { callback, .. } => callback == "onScroll" || callback == "onRefresh",
            action => matches!(action, Action::TypeText { .. }),
        };
        let is_same_window =
            |it: &&Position| stays && it.view.window == view.window && it.view.is_popup == view.is_popup;
        let same = self.position.as_ref().filter(is_same_window).map(|it| it.screen);
        let (screen, title) = (same.unwrap_or(ScreenId(self.map().screens.len())), view.title());
        if same.is_none() {
            (self.explorer.tell)(run::Event::Screen { window: &view.window, title: &title });
        }
        self.journal.add(Record::Look { screen, title, signature })?;
        Ok(screen)
    }

    /// Takes up the position that a move has led to, and records the inputs that are new there.
    fn arrive(
        &mut self,
        screen: ScreenId,
        view: View,
        mut before: Option<Position>,
        given: &[OfferId],
    ) -> Result<(), Halt> {
        let role = given.last().map(|&it| self.map()[it].role);
        let inputs = self.rules.inputs(&view);
        let mut now = Position { screen, view, inputs, edits: Vec::new(), opener: None };
        // The inputs that began on this screen and ended on it again.
        let mut round_trip = Vec::new();
        let is_edit = role.is_some_and(|role| role != Role::Return);
        // Of the days of a calendar or a group of radio buttons, only the one that was chosen last counts.
        if let Some(before) = before.as_mut().filter(|it| it.screen == screen && role == Some(Role::Plain)) {
            let mut edits = std::mem::take(&mut before.edits);
            let is_undone = |input: OfferId| {
                let action = &self.map()[input].step.action;
                input != last(given)
                    && before.is_chosen(action).zip(now.is_chosen(action)) == Some((true, false))
            };
            edits.retain(|edit| !matches!(edit[..], [input] if is_undone(input)));
            before.edits = edits;
        }
        match before {
            Some(Position { opener: Some(opener), mut edits, screen: earlier, .. }) if now.view.is_popup => {
                edits.extend(given.last().filter(|_| is_edit).map(|&input| vec![input]));
                (now.edits, now.opener) = (edits, Some(opener));
                if earlier == screen && given.first().is_some_and(|&it| self.map()[it].screen == Some(screen))
                {
                    round_trip = given.to_vec();
                }
            }
            Some(Position { opener: Some(opener), edits, .. }) if opener.screen == screen => {
                now.edits = opener.edits;
                if is_edit && role != Some(Role::Dismiss) {
                    round_trip = match given.starts_with(&opener.opening) {
                        true => given.to_vec(),
                        false => [opener.opening, edits.concat(), vec![last(given)]].concat(),
                    };
                    now.edits.push(round_trip.clone());
                }
            }
            Some(before) if before.screen == screen => {
                (round_trip, now.edits) = (given.to_vec(), before.edits);
                match role {
                    Some(Role::Field | Role::Plain) if !now.edits.contains(&round_trip) => {
                        now.edits.push(given.to_vec())
                    }
                    Some(Role::Confirm | Role::Submit) => now.edits.clear(),
                    _ => {}
                }
            }
            Some(before) if now.view.is_popup && is_edit => {
                now.opener =
                    Some(Opener { screen: before.screen, edits: before.edits, opening: given.to_vec() });
            }
            _ => {}
        }
        // A text replaces what was typed into its field before.
        if let Some(&typed) = given.last().filter(|_| role == Some(Role::Field)) {
            let map = self.map();
            let is_field = |it: &Offer| {
                it.screen == map[typed].screen && is_same(&it.step.action, &map[typed].step.action)
            };
            now.edits.retain(|edit| last(edit) == typed || !is_field(&map[last(edit)]));
        }
        self.add_offers(&now, &round_trip)?;
        self.retype(&now, given)?;
        self.position = Some(now);
        self.saved.extend(self.shown_data().filter(|it| !self.saved.contains(it)));
        Ok(())
    }

    fn add_offers(
        &mut self,
        Position { screen, view, inputs, .. }: &Position,
        round_trip: &[OfferId],
    ) -> Result<(), Halt> {
        let map = self.map();
        // A row that is new on a known screen probably shows what was saved since the screen last showed.
        let earlier = map.events.iter().rev().skip(1).position(|event| event.to == Arrival::Screen(*screen));
        let mut since = map.events.iter().rev().take(earlier.map_or(0, |count| count + 1));
        let latest = since.find(|event| !map.submitted(&event.inputs).is_empty()).map(Event::offer);
        let has_fields = inputs.iter().any(|input| input.role == Role::Field);
        // A text that the user has newly given is a new offer, and so is each input that may submit it.
        let is_new_text =
            inputs.iter().map(|it| it.is_given && map.is_new_text(*screen, &it.step)).collect_vec();
        for (Input { step, role, node, group, .. }, &is_new) in inputs.iter().zip(&is_new_text) {
            let is_renewed = is_new || role.fills_fields() && is_new_text.contains(&true);
            let is_known = self.map().offer_of(Some(*screen), &step.action).is_some();
            if is_known && !is_renewed {
                continue;
            }
            let row = node.and_then(|node| view.nodes[node].row);
            let shown = row.or(*node).filter(|&it| !view.nodes[it].is_scrollable);
            let needs =
                shown.and_then(|it| self.map().source_of(view.echoes(view.subtree(it)))).or(row.and(latest));
            let after = if needs.is_none() { round_trip.to_vec() } else { Vec::new() };
            let offer = Offer {
                screen: Some(*screen),
                step: step.clone(),
                role: *role,
                group: group.clone(),
                after,
                needs,
            };
            self.add_offer(offer.clone())?;
            // A form is also submitted as it is, for the code that refuses it.
            if !is_known && has_fields && role.fills_fields() {
                self.add_offer(Offer { role: Role::Minor, ..offer })?;
            }
        }
        Ok(())
    }

    /// Offers a number for a field that did not take the letters which were just typed into it.
    fn retype(&mut self, now: &Position, given: &[OfferId]) -> Result<(), Halt> {
        let Some(offer) = given.last().map(|&it| self.map()[it].clone()) else { return Ok(()) };
        let Action::TypeText { widget, text } = &offer.step.action else { return Ok(()) };
        let input = now.inputs.iter().find(|input| is_same(&input.step.action, &offer.step.action));
        let field = input.and_then(|input| input.node).map(|node| &now.view.nodes[node]);
        if text.starts_with(sample_text(""))
            && field.is_some_and(|it| it.text.trim().is_empty() || it.text == it.hint)
        {
            let action = Action::TypeText { widget: widget.clone(), text: sample_text("number").into() };
            let step = Step::new(offer.step.source.clone(), None, action);
            if !self.map().offers.iter().any(|it| it.screen == offer.screen && it.step == step) {
                self.add_offer(Offer { step, ..offer })?;
            }
        }
        Ok(())
    }
}
