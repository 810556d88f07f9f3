//! Converts an app's static model into a simulated app, assuming that the model is exact: an event runs every method
//! that it may run, and follows the first link that it may follow.
//!
//! A fragment or a dialog is part of its activity's screen. Its widgets show while a flag of its name is set.

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;

use super::{
    app::{App, Component, Effect, Screen, Widget},
    screen::{SHADE, key_name},
};
use crate::{
    android::{Cause, Delay, EventId, Model, PlaceId, PlaceKind, Via},
    device::coverage::{MethodId, Target},
    scenario::{self, Gesture},
};

struct Player<'a> {
    model: &'a Model<'a>,
    probed: &'a Target,
    /// For each event, the probed methods that it may run itself.
    runs: Vec<Vec<MethodId>>,
    /// For each component, its fragments and dialogs.
    guests: Vec<Vec<PlaceId>>,
    /// For each component, its own events and theirs.
    events: Vec<Vec<EventId>>,
}

pub fn play(model: &Model, probed: &Target) -> App {
    let places = (0..model.places().len()).map(PlaceId).collect_vec();
    let (mut guests, mut events) = (vec![Vec::new(); places.len()], vec![Vec::new(); places.len()]);
    places
        .iter()
        .filter(|&&place| model[place].host != place)
        .for_each(|&place| guests[model[place].host.0].push(place));
    for (index, event) in model.events().iter().enumerate() {
        events[model[event.place].host.0].push(EventId(index));
    }
    let player = Player { model, probed, runs: probed.run_by(model), guests, events };

    let of = |kinds: [PlaceKind; 2]| {
        places.iter().copied().filter(move |&place| kinds.contains(&model[place].kind))
    };
    let activities = model.launcher().into_iter().chain(of([PlaceKind::Activity, PlaceKind::Alias])).unique();
    let early = of([PlaceKind::Application, PlaceKind::Provider]).flat_map(|place| player.openings(place));
    App {
        package: model.apk().package().to_owned(),
        version: model.apk().version().map(String::from),
        start: vec![Effect { to: None, ..player.effect(early) }],
        screens: activities.map(|place| player.screen(place)).chain(player.shade()).collect(),
        services: of([PlaceKind::Service; 2]).flat_map(|place| player.entries(place)).collect(),
        receivers: of([PlaceKind::Receiver; 2]).flat_map(|place| player.entries(place)).collect(),
        providers: of([PlaceKind::Provider; 2]).flat_map(|place| player.entries(place)).collect(),
        is_modelled: true,
        ..App::default()
    }
}

impl Player<'_> {
    fn openings(&self, place: PlaceId) -> Vec<EventId> {
        self.caused(place, |cause| *cause == Cause::Open)
            .filter(|&event| self.model[event].place == place)
            .collect()
    }

    fn caused(&self, host: PlaceId, wanted: impl Fn(&Cause) -> bool) -> impl Iterator<Item = EventId> {
        self.events[host.0].iter().copied().filter(move |&event| wanted(&self.model[event].cause))
    }

    fn names(&self, places: impl IntoIterator<Item = PlaceId>) -> Vec<String> {
        places.into_iter().map(|place| self.model[place].name.clone()).collect()
    }

    fn is_exported(&self, place: PlaceId) -> Option<bool> {
        self.model.component(place).map(|component| component.exported && component.permission.is_none())
    }

    /// All that these events do, with what they set off at once.
    fn effect(&self, events: impl IntoIterator<Item = EventId>) -> Effect {
        let (mut events, mut effect): (IndexSet<_>, _) = (events.into_iter().collect(), Effect::default());
        let mut next = 0;
        while let Some(&id) = events.get_index(next) {
            let event = &self.model[id];
            for link in &event.links {
                let target = &self.model[link.target];
                match (&link.delay, link.via) {
                    (Some(Delay::Notification(Some(text))), _) => effect.sets.push(notified(text)),
                    (Some(_), _) => {}
                    // A dialog closes onto its own activity, which stays.
                    (_, Via::Finish) => {
                        effect.finish |=
                            event.cause.is_input() && target.host != self.model[event.place].host;
                    }
                    // When an activity is started without any input, that usually depends on a condition which the
                    // model does not know.
                    (_, Via::StartActivity) if event.cause == Cause::Open => {}
                    (_, Via::StartActivity) => effect.to = effect.to.or(Some(target.name.clone())),
                    _ if target.kind == PlaceKind::Activity => {
                        (effect.to, effect.finish) = (Some(target.name.clone()), true);
                    }
                    _ => {
                        effect.sets.push(target.name.clone());
                        events.extend(&link.events);
                    }
                }
            }
            effect
                .runs
                .extend(self.runs[id.0].iter().map(|&method| self.probed.descriptor(method).to_owned()));
            next += 1;
        }
        effect
    }

    fn screen(&self, host: PlaceId) -> Screen {
        let (model, guests) = (self.model, &self.guests[host.0]);
        let is_key = |cause: &Cause| matches!(cause, Cause::Key(_));
        let keys = self.caused(host, is_key).into_group_map_by(|&event| match &model[event].cause {
            Cause::Key(key) => key_name(key),
            _ => String::new(),
        });
        let pressed = |(key, events): (String, _)| {
            let effect = Effect { finish: key == "back", ..self.effect(events) };
            (key, vec![effect])
        };
        let filters = model.component(host).into_iter().flat_map(|component| &component.filters);
        Screen {
            name: Some(model[host].name.clone()),
            window: format!("{}/{}", model.apk().package(), model[host].name),
            exported: self.is_exported(host),
            actions: filters.flat_map(|filter| filter.actions.clone()).collect(),
            open: vec![Effect { clears: self.names(guests.clone()), ..self.effect(self.openings(host)) }],
            resume: vec![self.effect(self.caused(host, |cause| *cause == Cause::Return))],
            rotate: vec![self.effect(self.caused(host, |cause| *cause == Cause::Rotate))],
            widgets: guests.iter().rev().chain([&host]).flat_map(|&place| self.widgets(place)).collect(),
            keys: keys.into_iter().map(pressed).collect(),
            result: vec![self.effect(self.caused(host, |cause| *cause == Cause::Result))],
        }
    }

    fn widgets(&self, id: PlaceId) -> Vec<Widget> {
        let place = &self.model[id];
        let mut widgets: IndexMap<_, Vec<EventId>> = IndexMap::new();
        for &event in self.events[place.host.0].iter().filter(|&&event| self.model[event].place == id) {
            self.model[event]
                .cause
                .widget()
                .into_iter()
                .for_each(|widget| widgets.entry(widget).or_default().push(event));
        }
        for widget in &place.widgets {
            widgets.entry(widget).or_default();
        }

        let gesture = |event: EventId| match self.model[event].cause {
            Cause::Touch(_) => Some(Gesture::of(&self.model[event].callback)),
            _ => None,
        };
        let widget = |(widget, events): (&scenario::Widget, Vec<EventId>)| {
            let on = |wanted: &[Option<Gesture>]| {
                let events =
                    events.iter().copied().filter(|&event| wanted.contains(&gesture(event))).collect_vec();
                let mut links = events.iter().flat_map(|&event| &self.model[event].links);
                let leaves =
                    links.any(|link| matches!(link.via, Via::Finish | Via::Show | Via::StartActivity));
                let closes = self.names((place.kind == PlaceKind::Dialog && leaves).then_some(id));
                Vec::from_iter((!events.is_empty()).then(|| Effect { clears: closes, ..self.effect(events) }))
            };
            Widget {
                requires: self.names((place.host != id).then_some(id)),
                in_menu: events.iter().any(|&event| gesture(event) == Some(Gesture::MenuClick)),
                click: on(&[Some(Gesture::Click), Some(Gesture::MenuClick)]),
                long_click: on(&[Some(Gesture::LongClick)]),
                swipe: on(&[Some(Gesture::Swipe)]),
                typing: on(&[None]),
                ..looks(widget)
            }
        };
        widgets.into_iter().map(widget).collect()
    }

    /// The notifications that lead somewhere.
    fn shade(&self) -> Option<Screen> {
        let links = self.model.events().iter().flat_map(|event| &event.links);
        let widgets = links.filter_map(|link| {
            let Some(Delay::Notification(Some(text))) = &link.delay else { return None };
            let tapped = match &self.model[link.target] {
                target if target.kind.is_screen() => {
                    Effect { to: Some(target.name.clone()), ..Effect::default() }
                }
                _ => self.effect(link.events.iter().copied()),
            };
            let (click, class) = (vec![Effect { finish: true, ..tapped }], "android.widget.TextView".into());
            Some(Widget {
                text: text.clone(),
                class,
                requires: vec![notified(text)],
                click,
                ..Widget::default()
            })
        });
        let widgets = widgets.collect_vec();
        (!widgets.is_empty()).then(|| Screen { window: SHADE.into(), widgets, ..Screen::default() })
    }

    /// A service, a receiver or a provider, once for each request that it tells apart.
    fn entries(&self, place: PlaceId) -> Vec<Component> {
        let declared = self.model.component(place);
        let entry = |event: EventId| {
            let cause = &self.model[event].cause;
            let action = match cause {
                Cause::Start(_) | Cause::Receive { is_local: false, .. } => cause.action().map(String::from),
                Cause::Access(via) => Some(via.to_string()),
                _ => return None,
            };
            let authority = declared.and_then(|component| component.authorities.first().cloned());
            let requires = self.names(declared.is_none().then_some(place));
            Some(Component {
                name: authority
                    .unwrap_or_else(|| format!("{}/{}", self.model.apk().package(), self.model[place].name)),
                exported: self.is_exported(place),
                actions: action.into_iter().collect(),
                does: vec![Effect {
                    requires,
                    ..self.effect(self.openings(place).into_iter().chain([event]))
                }],
                stop: vec![self.effect(self.caused(place, |cause| *cause == Cause::Stop))],
            })
        };
        self.events[place.0].iter().copied().filter_map(entry).collect()
    }
}

fn notified(text: &str) -> String {
    format!("notified {text}")
}

/// A widget that has the attributes of `widget`, and does nothing.
fn looks(widget: &scenario::Widget) -> Widget {
    let attribute = |names: &[&str]| {
        names.iter().find_map(|&name| widget.attributes.get(name)).cloned().unwrap_or_default()
    };
    let id = |name| attribute(&[name]).replace("@id/", "").replace('@', "");
    Widget {
        id: id("android:id"),
        within: id("within"),
        position: attribute(&["instance"]).parse().unwrap_or(0),
        text: attribute(&["android:text", "android:title", "android:hint"]),
        description: attribute(&["android:contentDescription"]),
        class: widget.class.clone(),
        ..Widget::default()
    }
}
