//! What the user must do on a screen before an input can work: open the drawer that holds its widget, make the
//! widget visible and enabled, uncheck it, and fill the fields that its code reads.

mod adapters;
mod availability;

use std::collections::BTreeMap;

use itertools::Itertools;

use super::{Cause, EventId, Explorer, PlaceId, Shown, Site, input::icon};
use crate::android::{
    apk::layout::Control,
    flow::{Atom, Effect, Value},
    model::event::Preparation,
};

const FIELDS: &[&str] = &["EditText", "AutoCompleteTextView"];

/// What a pass notes on its way, for when it knows every event.
#[derive(Default)]
pub(super) struct Notes {
    /// The control that each input acts on.
    pub controls: BTreeMap<EventId, Control>,
    /// The effects that concern the state of widgets.
    pub effects: Vec<(EventId, Effect)>,
    lists: Vec<adapters::List>,
}

impl Explorer<'_> {
    pub(super) fn prepare(&mut self) {
        let notes = std::mem::take(&mut self.pass.notes);
        self.mark_inputs_on_rows(&notes);
        for (&event, control) in &notes.controls {
            if let Some(input) = self.drawer_opener(event, control, &notes) {
                self.event(event).preparations.push(Preparation { input, only_if_hidden: false });
            }
        }
        self.make_available(&notes);
        for (&event, control) in &notes.controls {
            if let Some(input) = self.unchecker(event, control) {
                self.event(event).preparations.push(Preparation { input, only_if_hidden: false });
            }
        }
        for &(event, effect) in &notes.effects {
            if let Effect::ReadText(views) = effect {
                self.fill(event, views);
            }
        }
    }

    /// The ids of the views that a value may be.
    fn view_ids(&self, views: Value) -> Vec<u32> {
        let id = |atom: &Atom| if let Atom::View(id) = *atom { Some(id) } else { None };
        self.machine.values.peek(views).iter().filter_map(id).collect()
    }

    /// Whether an event is an input on a widget that can be given as soon as this screen is open.
    fn is_direct(&self, event: EventId, place: PlaceId) -> bool {
        let events = &self.pass.draft.parts.events;
        let event = &events[event.0];
        event.place == place
            && event.cause.widget().is_some()
            && event.after.is_some_and(|after| events[after.0].cause == Cause::Open)
    }

    /// The input that opens a control's drawer: the app's own button if it has one, and else a swipe from the edge.
    fn drawer_opener(&mut self, event: EventId, control: &Control, notes: &Notes) -> Option<EventId> {
        let (drawer, swipe) = control.drawer.clone()?;
        let site = Site { place: self.event(event).place, after: self.event(event).after };
        let is_outside = |opener| notes.controls.get(&opener).is_some_and(|it| it.drawer.is_none());
        for &(opener, effect) in &notes.effects {
            match effect {
                Effect::OpenDrawer if self.is_direct(opener, site.place) && is_outside(opener) => {
                    return Some(opener);
                }
                Effect::ToggleDrawer(description) if let Some(description) = self.label(description) => {
                    return Some(self.add(site, Cause::Touch(icon(description)), "onClick", Vec::new()));
                }
                _ => {}
            }
        }
        Some(self.add(site, Cause::Touch(drawer), swipe, Vec::new()))
    }

    /// A tap on the neighbour of a radio button. The button may be checked already, and then a tap changes nothing.
    fn unchecker(&mut self, event: EventId, button: &Control) -> Option<EventId> {
        let site = Site { place: self.event(event).place, after: self.event(event).after };
        let is_radio = |control: &Control| self.code.is_kind_of(&control.class, &["RadioButton"]);
        if !is_radio(button) || self.pass.draft.parts.events[event.0].callback != "onCheckedChanged" {
            return None;
        }
        let on_screen = self.pass.shown.iter().filter(|it| it.place == site.place).map(|it| &it.control);
        let neighbour = (on_screen.tuple_windows().flat_map(|(a, b)| [(a, b), (b, a)]))
            .find(|(own, other)| own.widget == button.widget && is_radio(other) && other.widget.is_named())
            .map(|(_, other)| other.widget.clone())?;
        Some(self.add(site, Cause::Touch(neighbour), "onClick", Vec::new()))
    }

    /// Has the user type into those of `views` that are fields on the screen of an input which reads them.
    fn fill(&mut self, event: EventId, views: Value) {
        let site = Site { place: self.event(event).place, after: self.event(event).after };
        let is_submitted = match &self.event(event).cause {
            Cause::Key(key) => key == "back",
            cause => matches!(cause, Cause::Touch(_)),
        };
        for view in self.sources(site, views).into_iter().filter(|_| is_submitted) {
            if let Some(field) = self.field(site.place, view) {
                let input = self.add(site, Cause::Type(field.widget), "onTextChanged", Vec::new());
                let typing = Preparation { input, only_if_hidden: false };
                if !self.event(event).preparations.contains(&typing) {
                    // The drawer would hide the fields, so they come first.
                    let events = &self.pass.draft.parts.events;
                    let is_typing = |it: &&Preparation| matches!(events[it.input.0].cause, Cause::Type(_));
                    let filled = events[event.0].preparations.iter().filter(is_typing).count();
                    self.event(event).preparations.insert(filled, typing);
                }
            }
        }
    }

    /// The field that a view is, or that it wraps, if it shows on this screen.
    fn field(&self, place: PlaceId, view: Shown) -> Option<Control> {
        let is_field = |control: &Control| self.code.is_kind_of(&control.class, FIELDS) && !control.is_hidden;
        let Some(id) = view.control.id else { return Some(view.control).filter(is_field) };
        let on_screen =
            self.pass.shown.iter().filter(|shown| shown.place == place).map(|shown| &shown.control);
        on_screen
            .filter(|it| it.id == Some(id) || it.containers.last() == Some(&id))
            .find(|it| is_field(it))
            .cloned()
    }
}
