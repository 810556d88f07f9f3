//! The model of an app: its screens and components, every event that can happen in them, the code that each
//! event runs, and where it leads. Graphs, scenarios and page objects are all views of this.

mod destructive;
mod event;
mod explore;
mod link;

use std::collections::BTreeSet;

use itertools::Itertools;
use rayon::prelude::*;

pub(crate) use self::event::{Cause, Delay, Event, EventId, Link, Place, PlaceId, PlaceKind};
use super::{
    Apk, Scope,
    apk::manifest::Component,
    dex::{MethodId, Program},
    flow::{Code, Obstacle, Precision},
};
use crate::scenario::Widget;

/// What an app can do, as far as its code and resources tell.
///
/// ```no_run
/// use aeting::android::{Apk, GraphKind, Model, Scope};
///
/// let apk = Apk::open("app.apk")?;
/// let model = Model::new(&apk, &Scope::new(&[&apk], &[])?, None);
/// print!("{}", model.graph(GraphKind::Screens).to_json());
/// # Ok::<(), aeting::android::Error>(())
/// ```
pub struct Model<'a> {
    pub(crate) code: Code<'a>,
    pub(crate) api_level: Option<u32>,
    pub(crate) parts: Parts,
}

/// What exploring the components finds.
#[derive(Default)]
pub(crate) struct Parts {
    pub places: Vec<Place>,
    pub events: Vec<Event>,
    /// Where the way is hidden, and in which method.
    pub hidden: BTreeSet<(PlaceId, Obstacle, Option<MethodId>)>,
    /// A method, and a callback that it registers or sets off.
    pub callbacks: BTreeSet<(MethodId, MethodId)>,
    /// A component or a screen, and a method that Android calls on it by name.
    pub entries: BTreeSet<(PlaceId, MethodId)>,
    /// The destructive methods that the app calls, unless they are allowed.
    pub destructive_calls: Vec<String>,
}

impl Parts {
    pub fn explore(code: &Code, api_level: Option<u32>) -> Self {
        let components = (0..code.apk.manifest.components.len()).map(Some);
        let subjects = components.chain(code.apk.manifest.application.as_ref().map(|_| None)).collect_vec();
        let levels = Precision::levels(code);
        let drafts =
            subjects.into_par_iter().map(|subject| explore::explore(code, subject, api_level, &levels));
        link::join(code.apk, drafts.collect())
    }
}

impl<'a> Model<'a> {
    /// Analyses an app. With an API level, code that is guarded for other Android versions is left out.
    pub fn new(apk: &'a Apk, scope: &Scope, api_level: Option<u32>) -> Self {
        let code = Code::new(apk, scope);
        Self { parts: Parts::explore(&code, api_level), code, api_level }
    }

    /// The app.
    pub(crate) fn apk(&self) -> &'a Apk {
        self.code.apk
    }

    /// The screens and components, in the manifest's order.
    pub(crate) fn places(&self) -> &[Place] {
        &self.parts.places
    }

    /// The events. Each comes later than the one that it is [`after`](Event::after).
    pub(crate) fn events(&self) -> &[Event] {
        &self.parts.events
    }

    /// The activity or alias that the launcher opens.
    pub(crate) fn launcher(&self) -> Option<PlaceId> {
        self.place_ids().find(|&place| self.component(place).is_some_and(Component::is_launcher))
    }

    pub(crate) fn program(&self) -> &'a Program {
        self.code.program()
    }

    pub(crate) fn descriptor(&self, method: MethodId) -> String {
        self.program().member(method).to_string()
    }

    pub(crate) fn place_ids(&self) -> impl Iterator<Item = PlaceId> + use<> {
        (0..self.places().len()).map(PlaceId)
    }

    pub(crate) fn event_ids(&self) -> impl Iterator<Item = EventId> + use<> {
        (0..self.events().len()).map(EventId)
    }

    /// The inputs to give just before an event, each with the widget whose showing makes it needless.
    pub(crate) fn preparations(&self, event: EventId) -> impl Iterator<Item = (EventId, Option<&Widget>)> {
        let (event, is_safe) = (&self[event], |it: &&event::Preparation| !self[it.input].is_destructive);
        let usable = event.preparations.iter().filter(is_safe);
        usable.map(|it| (it.input, event.cause.widget().filter(|_| it.only_if_hidden)))
    }

    /// A place's entry in the manifest.
    pub(crate) fn component(&self, place: PlaceId) -> Option<&'a Component> {
        Some(&self.apk().manifest.components[self[place].component?])
    }
}

impl std::ops::Index<PlaceId> for Model<'_> {
    type Output = Place;

    fn index(&self, place: PlaceId) -> &Place {
        &self.parts.places[place.0]
    }
}

impl std::ops::Index<EventId> for Model<'_> {
    type Output = Event;

    fn index(&self, event: EventId) -> &Event {
        &self.parts.events[event.0]
    }
}
