//! Fragments and dialogs as places, and the widgets that XML and code put on each screen.

use itertools::Itertools;

use super::{Cause, Destination, EventId, Explorer, HOST, Place, PlaceId, PlaceKind, Shown, Site, Via};
use crate::{
    android::apk::resources::id_attribute,
    android::{
        apk::layout::{Control, ControlKind},
        dex::MethodId,
        flow::{Atom, Effect, ObjectId, Role, Slot, Value},
        names::{descriptor, java_name, simple_name},
    },
    scenario::{Gesture, Widget},
};

/// Navigation actions lead to destinations through at most this many nested graphs, which ends cycles.
const HOP_LIMIT: usize = 16;
/// A dialog is named by this many words of its title.
const TITLE_WORDS: usize = 6;

impl Explorer<'_> {
    /// The place that a fragment or a dialog is, and the event that opens it.
    pub(super) fn screen(&mut self, event: EventId, this: ObjectId) -> (PlaceId, EventId) {
        if let Some(&known) = self.pass.screens.get(&this) {
            return known;
        }
        let object = self.machine.object(this);
        // The dialog that a dialog fragment makes is that fragment.
        if let Some(&maker) = self.pass.opened.get(&event)
            && object.role == Role::Dialog
            && self.machine.object(maker).role == Role::DialogFragment
        {
            let place = self.event(event).place;
            return *self.pass.screens.entry(this).or_insert((place, event));
        }
        let class = java_name(object.class.trim_end_matches("$Builder;"));
        let text = [Slot::Label, Slot::Content]
            .into_iter()
            .find_map(|slot| self.label(self.machine.peek(this, slot)));
        let text = text.filter(|_| self.code.class(object.class).is_none());
        let kind = if object.role == Role::Fragment { PlaceKind::Fragment } else { PlaceKind::Dialog };
        let place = self.add_screen(kind, class, text.as_deref());
        (place, self.open(place, this))
    }

    /// Adds a fragment or a dialog, which is named by its title or else by its class.
    pub(super) fn add_screen(&mut self, kind: PlaceKind, class: String, title: Option<&str>) -> PlaceId {
        let title = title.map(|text| text.split_whitespace().take(TITLE_WORDS).join(" "));
        let name = format!(
            "{}#{}",
            self.place(HOST).name,
            title.as_deref().unwrap_or(simple_name(&class).trim_end_matches("Builder"))
        );
        let count = self.pass.names.entry(name.clone()).or_default();
        *count += 1;
        let name = if *count == 1 { name } else { format!("{name} {count}") };
        let window = self.place(HOST).window.clone();
        let place = PlaceId(self.pass.draft.parts.places.len());
        let screen = Place { name, kind, class, host: HOST, window, widgets: Vec::new(), component: None };
        self.pass.draft.parts.places.push(screen);
        place
    }

    /// A pager shows its first fragment at once, and each other after a swipe on the one before.
    pub(super) fn page(
        &mut self,
        event: EventId,
        pager: Value,
        before: Option<ObjectId>,
        fragment: ObjectId,
    ) {
        let site = Site { place: self.event(event).place, after: Some(event) };
        let code = self.code;
        let pager = (self.sources(site, pager).pop()).or_else(|| {
            self.find(site, |control| code.is_kind_of(&control.class, &["ViewPager", "ViewPager2"]))
        });
        let Some((before, pager)) = before.zip(pager) else { return self.show(event, fragment) };
        let (place, open) = self.screen(event, before);
        let swipe = Cause::Touch(pager.control.widget);
        let swipe = self.add(Site { place, after: Some(open) }, swipe, "onPageSelected", Vec::new());
        self.show(swipe, fragment);
    }

    pub(super) fn show(&mut self, event: EventId, this: ObjectId) {
        let (place, open) = self.screen(event, this);
        if place != self.event(event).place {
            self.link(event, Via::Show, place, vec![open]);
        }
    }

    fn resolve<'d>(&'d self, destination: &'d Destination) -> Option<&'d Destination> {
        let next = |destination: &&Destination| match destination {
            Destination::Named(name) => self.pass.destinations.get(name),
            _ => None,
        };
        let mut hops = std::iter::successors(Some(destination), next).take(HOP_LIMIT);
        hops.find(|destination| !matches!(destination, Destination::Named(_)))
    }

    pub(super) fn go(&mut self, event: EventId, destination: &Destination) {
        if matches!(destination, Destination::Named(_)) {
            self.pass.draft.parts.events[event.0].resources.extend(&self.pass.graphs);
        }
        match self.resolve(destination).cloned() {
            Some(Destination::Fragment(class)) => {
                if let Some(class) = self.code.class(&descriptor(&class)) {
                    let fragment = self.machine.instance(&class.name);
                    self.show(event, fragment);
                }
            }
            Some(Destination::Intent(address)) => self.request(event, None, Via::StartActivity, *address),
            _ => {}
        }
    }

    /// Puts on their screens the widgets that an event inflates or adds.
    pub(super) fn lay_out(&mut self, event: EventId, effects: &[(MethodId, Effect)]) {
        let first = self.pass.shown.len();
        let own = self.event(event).place;
        let is_for_dialog = |wanted| {
            effects.iter().any(|(_, effect)| matches!(*effect, Effect::Inflate { resource, dialog: Some(_) } if resource == wanted))
        };
        for &(_, effect) in effects {
            match effect {
                Effect::Inflate { resource, dialog: Some(dialog) } => {
                    let (place, open) = self.screen(event, dialog);
                    self.inflate(place, open, resource);
                }
                Effect::Inflate { resource, .. } if !is_for_dialog(resource) => {
                    self.inflate(own, event, resource)
                }
                Effect::AddMenuItem(item) => {
                    let address = self
                        .addresses(&self.intents(effects), self.machine.peek(item, Slot::Content))
                        .remove(0);
                    let mut control = self.made_control(item);
                    control.opens = (!address.is_unknown).then(|| Destination::Intent(Box::new(address)));
                    let value = self.machine.reference(item);
                    self.put(Shown { place: own, by: event, control, value, number: None });
                }
                _ => {}
            }
        }
        for index in first..self.pass.shown.len() {
            self.declared_events(self.pass.shown[index].clone());
        }
    }

    fn inflate(&mut self, place: PlaceId, by: EventId, resource: u32) {
        let Some(layout) = self.code.layouts.get(resource) else { return };
        if !self.pass.inflated.insert((place, by, resource)) {
            return;
        }
        for (name, destination) in &layout.destinations {
            self.pass.destinations.entry(name.clone()).or_insert_with(|| destination.clone());
        }
        self.pass.graphs.extend(&layout.graphs);
        for control in &layout.controls {
            let atom = match (control.kind, &control.name, control.id) {
                (ControlKind::Preference, Some(key), _) => {
                    Atom::Preference(self.machine.values.symbol(key.clone()))
                }
                (_, _, Some(id)) => Atom::View(id),
                _ => Atom::Probe,
            };
            let mut control = control.clone();
            control.widget.class = self.widget_class(&control.class, &control.widget);
            let value = self.machine.values.one(atom);
            self.put(Shown { place, by, control, value, number: None });
        }
        layout.embedded.iter().for_each(|destination| self.go(by, destination));
    }

    fn put(&mut self, mut shown: Shown) {
        if self.place(shown.place).kind == PlaceKind::Dialog
            && self.place(shown.place).class.ends_with("Menu")
            || self.event(shown.by).callback == "onCreateContextMenu"
        {
            shown.control.show_in_popup();
        }
        self.note_widget(shown.place, &shown.control.widget);
        self.pass.shown.push(shown);
    }

    pub(super) fn note_widget(&mut self, place: PlaceId, widget: &Widget) {
        let widgets = &mut self.pass.draft.parts.places[place.0].widgets;
        if widget.is_named() && !widgets.contains(widget) {
            widgets.push(widget.clone());
        }
    }

    /// The class by which a test finds a widget that has no name, or else the one that tells a person its kind.
    fn widget_class(&self, class: &str, widget: &Widget) -> String {
        match self.code.class(&descriptor(class)) {
            _ if !widget.is_named() => self.code.reported_class(class),
            Some(own) => java_name(self.code.foreign_base(&own.name)),
            None => class.into(),
        }
    }

    /// A view or a menu item that the code made.
    pub(super) fn made_control(&self, this: ObjectId) -> Control {
        let object = self.machine.object(this);
        let (kind, text) = match object.role {
            Role::MenuItem => (ControlKind::MenuItem, "android:title"),
            _ if object.class.ends_with("Preference;") => (ControlKind::Preference, "android:title"),
            _ => (ControlKind::View, "android:text"),
        };
        let id = self.machine.values.numbers(self.machine.peek(this, Slot::Id)).first().map(|&id| id as u32);
        let name = id.and_then(|id| self.code.apk.resources.name(id));
        let fills_window = self.machine.peek(this, Slot::Root) != Value::EMPTY;
        let name = name.or_else(|| fills_window.then(|| "android:id/content".into()));
        let attributes = (id_attribute(name.as_deref()).map(|id| ("android:id".into(), id)).into_iter())
            .chain(self.label(self.machine.peek(this, Slot::Label)).map(|label| (text.into(), label)));
        let class = java_name(object.class);
        let mut widget = Widget { class: String::new(), attributes: attributes.collect() };
        widget.class = self.widget_class(&class, &widget);
        Control { kind, class, id, name, ..Control::view(widget) }
    }

    /// The events that a widget's XML declares: `android:onClick`, or a destination.
    fn declared_events(&mut self, shown: Shown) {
        let callback = match shown.control.kind {
            ControlKind::MenuItem => "onOptionsItemSelected",
            ControlKind::Preference => "onPreferenceClick",
            ControlKind::View | ControlKind::Tab => "onClick",
        };
        let class = self.machine.object(self.this).class;
        let program = self.code.program();
        let handler = shown.control.on_click.as_ref().and_then(|name| {
            let prototypes =
                ["(Landroid/view/View;)V", "(Landroid/view/MenuItem;)V", "(Landroid/view/MenuItem;)Z"];
            prototypes.into_iter().find_map(|prototype| program.dispatch(class, name, prototype))
        });
        let destination = shown.control.opens.as_ref().and_then(|opens| self.resolve(opens)).cloned();
        self.preference_dialog(&shown);
        if shown.control.on_click.is_none() && destination.is_none() {
            return;
        }
        self.pass.draft.parts.entries.extend(handler.map(|handler| (HOST, handler)));
        let event = self.touch(&shown, callback, self.this, handler.as_slice());
        if let Some(opens) = shown.control.opens.as_ref().filter(|_| destination.is_some()) {
            self.go(event, opens);
        } else if handler.is_none() {
            // The tap will crash the app, so it is worth a scenario when the layout is edited.
            let layouts = self.pass.inflated.iter().filter(|&&(_, by, _)| by == shown.by).map(|it| it.2);
            let holds_it = |&id: &u32| {
                let layout = self.code.layouts.get(id);
                layout.is_some_and(|it| it.controls.iter().any(|own| own.on_click == shown.control.on_click))
            };
            self.pass.draft.parts.events[event.0].resources.extend(layouts.filter(holds_it).sorted());
        }
    }

    /// Adds the event of touching a widget, after those that unfold its menu.
    pub(super) fn touch(
        &mut self,
        shown: &Shown,
        callback: &str,
        this: ObjectId,
        methods: &[MethodId],
    ) -> EventId {
        let mut site = Site { place: shown.place, after: Some(shown.by) };
        let (mut callback, mut first) = (callback, None);
        for parent in &shown.control.parents {
            // Only the outermost item of a menu may need the menu to be opened.
            let is_in_menu = Gesture::of(callback) == Gesture::MenuClick;
            let tap = if is_in_menu { callback } else { "onClick" };
            site.after = Some(self.add(site, Cause::Touch(parent.clone()), tap, Vec::new()));
            first = first.or(site.after);
            callback = if is_in_menu { "onClick" } else { callback };
        }
        let key = self.machine.values.map(shown.value, |_, atom| {
            if let Atom::Preference(key) = atom { Some(Atom::Text(key)) } else { None }
        });
        let mut given = Some(shown.value);
        let mut number = shown.number.map(|number| self.machine.values.one(Atom::Int(number)));
        let roots = self.enter(this, methods, |parameter| match parameter {
            "I" => number.take(),
            "Ljava/lang/String;" => Some(key),
            _ => given.take_if(|_| is_widget(parameter)),
        });
        let event = self.add(site, Cause::Touch(shown.control.widget.clone()), callback, roots);
        self.pass.notes.controls.entry(first.unwrap_or(event)).or_insert_with(|| shown.control.clone());
        event
    }

    /// What is on a screen, or made to stand for a widget that is not in its layouts.
    pub(super) fn stand_in(&self, site: Site, control: Control, value: Value) -> Shown {
        Shown { place: site.place, by: site.after.unwrap_or(EventId(0)), control, value, number: None }
    }
}

/// Whether a callback's parameter of this type is the widget that the user acted on.
fn is_widget(parameter: &str) -> bool {
    ["View;", "MenuItem;", "Button;", "/Preference;", "Bar;", "Picker;", "Group;"]
        .iter()
        .any(|end| parameter.ends_with(end))
}
