//! Finds the events of one component. Opening it runs its lifecycle; what that inflates, registers and shows
//! makes more events possible; and each of those is run in turn.

mod background;
mod compose;
mod effects;
mod input;
mod intents;
mod preferences;
mod preparation;
mod results;
mod routes;
mod rows;
mod screens;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Cause, Delay, Event, EventId, Parts, Place, PlaceId, PlaceKind};
use crate::{
    android::{
        apk::{
            address::Address,
            layout::{Control, Destination},
            manifest::{ComponentKind, Filter},
        },
        dex::MethodId,
        flow::{Code, Context, Listener, Machine, ObjectId, Obstacle, Precision, Value},
        framework::{
            Via,
            lifecycle::{Moment, is_lifecycle, moment},
        },
        names::descriptor,
    },
    scenario::{Gesture, Method, Widget},
};

/// An intent that has yet to be resolved.
pub(super) struct Request {
    pub event: EventId,
    pub method: Option<MethodId>,
    pub via: Via,
    pub address: Address,
    pub delay: Option<Delay>,
    /// Whether it is sent only on some condition.
    pub is_conditional: bool,
}

/// One component's share of the model, numbered from zero.
#[derive(Default)]
pub(super) struct ComponentModel {
    pub parts: Parts,
    pub requests: Vec<Request>,
    pub filters: Vec<(PlaceId, Filter)>,
}

/// A widget on a screen.
#[derive(Clone)]
struct Shown {
    place: PlaceId,
    /// The event that put it there.
    by: EventId,
    control: Control,
    /// What a callback is given for it.
    value: Value,
    /// The number that a callback is given for it: a row's position, or a radio button's id.
    number: Option<i64>,
}

/// Where an event can happen, and what must happen first.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Site {
    place: PlaceId,
    after: Option<EventId>,
}

/// What one pass over the events has found.
#[derive(Default)]
struct Pass {
    draft: ComponentModel,
    /// For each event, the callbacks that it runs.
    roots: Vec<Vec<Context>>,
    /// The events before this one have been run.
    next: usize,
    known: FxHashMap<(PlaceId, Cause, Method), Vec<EventId>>,
    /// The place that an object is, and the event that opens it.
    screens: FxHashMap<ObjectId, (PlaceId, EventId)>,
    /// The object that each opening event opens.
    opened: FxHashMap<EventId, ObjectId>,
    names: FxHashMap<String, usize>,
    inflated: FxHashSet<(PlaceId, EventId, u32)>,
    shown: Vec<Shown>,
    destinations: FxHashMap<String, Destination>,
    /// The navigation graphs that those come from.
    graphs: Vec<u32>,
    /// The listeners to all preferences, which wait until every screen is known.
    deferred: Vec<Listener>,
    /// The dialog of each preference that has one, and the event that opens it.
    preference_dialogs: FxHashMap<(PlaceId, Widget), (PlaceId, EventId)>,
    notes: preparation::Notes,
    composition: compose::Composition,
}

struct Explorer<'p> {
    code: &'p Code<'p>,
    machine: Machine<'p>,
    /// The component's own object.
    this: ObjectId,
    pass: Pass,
    learnt: compose::Learnt,
}

const HOST: PlaceId = PlaceId(0);

/// Explores the component with this index in the manifest, or else the application's class.
pub(super) fn explore(
    code: &Code,
    subject: Option<usize>,
    api_level: Option<u32>,
    levels: &[Precision],
) -> ComponentModel {
    let manifest = &code.apk.manifest;
    let component = subject.map(|index| &manifest.components[index]);
    let application = manifest.application.clone().unwrap_or_default();
    let (name, class) = component.map_or((&application, &application), |own| (&own.name, &own.class));
    let kind = match component.map(|component| component.kind) {
        None => PlaceKind::Application,
        Some(ComponentKind::Activity) if name != class => PlaceKind::Alias,
        Some(ComponentKind::Activity) => PlaceKind::Activity,
        Some(ComponentKind::Service) => PlaceKind::Service,
        Some(ComponentKind::Receiver) => PlaceKind::Receiver,
        Some(ComponentKind::Provider) => PlaceKind::Provider,
    };
    let window = kind.is_screen().then(|| format!("{}/{class}", manifest.package));
    let (name, class) = (name.clone(), class.clone());
    let own =
        code.class(&descriptor(&class)).filter(|_| kind != PlaceKind::Alias).map_or("", |class| &*class.name);
    let place = Place { name, kind, class, host: HOST, window, widgets: Vec::new(), component: subject };

    let mut draft = ComponentModel::default();
    for (level, &precision) in levels.iter().enumerate() {
        let mut machine = Machine::new(code, own, api_level, precision);
        let mut explorer = Explorer {
            code,
            this: machine.instance(own),
            machine,
            pass: Pass::default(),
            learnt: Default::default(),
        };
        explorer.converge(&place);
        draft = explorer.pass.draft;
        draft.parts.hidden.extend((level > 0).then_some((HOST, Obstacle::Size, None)));
        if !explorer.machine.is_spent() {
            break;
        }
    }
    draft
}

impl<'p> Explorer<'p> {
    /// A later event can write a field that an earlier one read, so the pass repeats until nothing is new.
    fn converge(&mut self, place: &Place) {
        loop {
            let contexts = self.machine.context_count();
            self.run(place.clone());
            let has_learnt = std::mem::take(&mut self.learnt.has_grown);
            if self.machine.is_spent()
                || !self.machine.settle() && !has_learnt && self.machine.context_count() == contexts
            {
                return;
            }
        }
    }

    fn run(&mut self, place: Place) {
        self.pass = Pass::default();
        let (kind, class) = (place.kind, place.class.clone());
        self.pass.draft.parts.places.push(place);
        let open = self.open(HOST, self.this);
        if kind == PlaceKind::Alias {
            self.request(open, None, Via::Show, Address { components: vec![class], ..Address::default() });
        }
        while !self.machine.is_exhausted() {
            if self.pass.next < self.pass.roots.len() {
                self.pass.next += 1;
                self.follow(EventId(self.pass.next - 1));
            } else if let Some(listener) = self.pass.deferred.pop() {
                self.listen_to_preferences(listener);
            } else if !self.show_the_rest() {
                break;
            }
        }
        self.note_empty_composition();
        self.prepare();
    }

    fn event(&mut self, event: EventId) -> &mut Event {
        &mut self.pass.draft.parts.events[event.0]
    }

    fn place(&self, place: PlaceId) -> &Place {
        &self.pass.draft.parts.places[place.0]
    }

    /// The callbacks of an object that Android calls at a moment, in order.
    fn at(&self, this: ObjectId, wanted: Moment) -> Vec<MethodId> {
        let callbacks = self.code.callbacks(self.machine.object(this).class).iter();
        let mut found: Vec<_> = callbacks
            .filter_map(|&method| Some((moment(self.code.program().member(method))?, method)))
            .filter_map(|((moment, order), method)| (moment == wanted).then_some((order, method)))
            .collect();
        found.sort_unstable();
        found.into_iter().map(|(_, method)| method).collect()
    }

    /// Runs callbacks of `this`. `given` picks an argument by its type.
    fn enter(
        &mut self,
        this: ObjectId,
        methods: &[MethodId],
        mut given: impl FnMut(&str) -> Option<Value>,
    ) -> Vec<Context> {
        if let Some(&(place, _)) = self.pass.screens.get(&this) {
            let program = self.code.program();
            let by_name = methods.iter().filter(|&&method| is_lifecycle(program.member(method)));
            self.pass.draft.parts.entries.extend(by_name.map(|&method| (place, method)));
        }
        methods.iter().map(|&method| self.machine.enter(method, this, &mut given)).collect()
    }

    /// Adds the event that creates a place.
    fn open(&mut self, place: PlaceId, this: ObjectId) -> EventId {
        let event = EventId(self.pass.roots.len());
        self.pass.screens.insert(this, (place, event));
        self.pass.opened.insert(event, this);
        let mut roots = self.machine.create(this);
        let constructors = roots.iter().map(|&root| (place, self.machine.method(root)));
        self.pass.draft.parts.entries.extend(constructors);
        roots.extend(self.enter(this, &self.at(this, Moment::Open), |_| None));
        self.add(Site { place, after: None }, Cause::Open, "onCreate", roots)
    }

    /// Adds an event, or adds callbacks to one that the same gesture sets off.
    fn add(&mut self, site: Site, cause: Cause, callback: &str, roots: Vec<Context>) -> EventId {
        let is_hidden = matches!(cause, Cause::Hidden(_));
        let alike =
            self.pass.known.entry((site.place, cause.clone(), Gesture::method(callback))).or_default();
        let events = &mut self.pass.draft.parts.events;
        let covers = |event: &&EventId| roots.iter().all(|root| self.pass.roots[event.0].contains(root));
        if let Some(&event) = alike.iter().find(covers) {
            return event;
        }
        let is_waiting = |event: &&EventId| event.0 >= self.pass.next && events[event.0].after == site.after;
        if let Some(&event) = alike.iter().find(is_waiting).filter(|_| !is_hidden) {
            self.pass.roots[event.0].extend(roots);
            return event;
        }
        let event = EventId(events.len());
        events.push(Event::new(site.place, cause, callback, site.after));
        self.pass.roots.push(roots);
        alike.push(event);
        event
    }

    /// Adds an event for the callbacks of `this` at a moment, if it has any.
    fn add_at(&mut self, site: Site, cause: Cause, this: ObjectId, moment: Moment) {
        let methods = self.at(this, moment);
        if let Some(&first) = methods.first() {
            let roots = self.enter(this, &methods, |_| None);
            self.add(site, cause, self.code.name(first), roots);
        }
    }

    fn request(&mut self, event: EventId, method: Option<MethodId>, via: Via, address: Address) {
        self.pass.draft.requests.push(Request {
            event,
            method,
            via,
            address,
            delay: None,
            is_conditional: false,
        });
    }
}
