//! Widgets that may be hidden or disabled when they are wanted, and the inputs that change that.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::{
    super::{Cause, EventId, Explorer, Obstacle, PlaceKind, Via, input::HOME},
    Notes,
};
use crate::android::{
    apk::layout::Control,
    flow::{Atom, Effect, Value},
    model::event::Preparation,
};

/// What a view must be for the user to act on it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Property {
    Visible,
    Enabled,
}

/// A property of the view with this id.
type Setting = (Property, u32);

/// For each setting, the events that give it a value.
type Assignments = BTreeMap<Setting, Vec<(EventId, Value)>>;

impl Property {
    /// The argument of its setter that turns it on: `View.VISIBLE`, or true.
    fn on(self) -> i64 {
        match self {
            Self::Visible => 0,
            Self::Enabled => 1,
        }
    }

    fn is_off_in(self, control: &Control) -> bool {
        match self {
            Self::Visible => control.is_hidden,
            Self::Enabled => control.is_disabled,
        }
    }
}

impl Explorer<'_> {
    /// Has each input come after those that show and enable its widget.
    pub(super) fn make_available(&mut self, notes: &Notes) {
        let assignments = self.assignments(notes);
        for (&event, control) in &notes.controls {
            if control.id == Some(HOME) {
                self.show_up_arrow(event, notes, &assignments);
            }
            let visible = control.containers.iter().chain(&control.id).map(|&view| (Property::Visible, view));
            for setting in visible.chain(control.id.map(|view| (Property::Enabled, view))) {
                let assigned = assignments.get(&setting).map_or(&[][..], Vec::as_slice);
                if self.may_be_off(event, setting, assigned) {
                    let inputs = self.switches(event, setting, assigned, notes);
                    self.event(event).may_be_unusable |= inputs.is_empty();
                    self.prepare_if_needed(event, inputs);
                }
            }
        }
    }

    fn prepare_if_needed(&mut self, event: EventId, inputs: Vec<EventId>) {
        let preparations = &mut self.event(event).preparations;
        for preparation in inputs.into_iter().map(|input| Preparation { input, only_if_hidden: true }) {
            if !preparations.contains(&preparation) {
                preparations.push(preparation);
            }
        }
    }

    fn assignments(&self, notes: &Notes) -> Assignments {
        let mut assignments = Assignments::new();
        for &(event, effect) in &notes.effects {
            let (property, views, value) = match effect {
                Effect::SetVisibility(views, value) => (Property::Visible, views, value),
                Effect::SetEnabled(views, value) => (Property::Enabled, views, value),
                _ => continue,
            };
            for view in self.view_ids(views) {
                assignments.entry((property, view)).or_default().push((event, value));
            }
        }
        assignments
    }

    fn may_turn_on(&self, property: Property, value: Value) -> bool {
        self.machine.values.is_open(value) || self.machine.values.numbers(value).contains(&property.on())
    }

    /// Whether a setting may be off when an event becomes possible.
    fn may_be_off(&self, event: EventId, (property, view): Setting, assigned: &[(EventId, Value)]) -> bool {
        let events = &self.pass.draft.parts.events;
        let mut earlier = std::iter::successors(events[event.0].after, |later| events[later.0].after);
        match earlier.find(|&earlier| assigned.iter().any(|&(by, _)| by == earlier)) {
            Some(latest) => (assigned.iter()).any(|&(by, value)| {
                by == latest && self.machine.values.peek(value) != [Atom::Int(property.on())]
            }),
            None => self
                .pass
                .shown
                .iter()
                .any(|it| it.control.id == Some(view) && property.is_off_in(&it.control)),
        }
    }

    /// The inputs on an event's screen that turn a setting on. A form may want each of its fields and check boxes before
    /// it enables its button. Of any other inputs, one is enough.
    fn switches(
        &self,
        event: EventId,
        (property, view): Setting,
        assigned: &[(EventId, Value)],
        notes: &Notes,
    ) -> Vec<EventId> {
        let events = &self.pass.draft.parts.events;
        let is_outside = |input| {
            notes.controls.get(&input).is_some_and(|it| it.id != Some(view) && !it.containers.contains(&view))
        };
        let turns_on = |&&(input, value): &&(EventId, Value)| {
            self.is_direct(input, events[event.0].place)
                && is_outside(input)
                && self.may_turn_on(property, value)
        };
        let inputs = assigned.iter().filter(turns_on).map(|&(input, _)| input).dedup();
        let (fields, taps): (Vec<_>, Vec<_>) =
            inputs.partition(|it| matches!(events[it.0].cause, Cause::Type(_)));
        let is_box = |tap: &&EventId| self.code.is_kind_of(&notes.controls[*tap].class, &["CheckBox"]);
        let boxes = taps.iter().filter(is_box).filter(|_| property == Property::Enabled);
        let form = fields.iter().chain(boxes).copied().collect_vec();
        if form.is_empty() { taps.into_iter().take(1).collect() } else { form }
    }

    /// The arrow is in the app bar, which the app may keep hidden. With a navigation graph, it shows only on the screens
    /// that the first one leads to.
    fn show_up_arrow(&mut self, event: EventId, notes: &Notes, assignments: &Assignments) {
        let bars = notes.effects.iter().flat_map(|(_, effect)| match *effect {
            Effect::SetAppBar(toolbar) => self.view_ids(toolbar),
            _ => Vec::new(),
        });
        let is_kept_hidden = |bar| {
            let assigned = assignments.get(&(Property::Visible, bar));
            assigned
                .is_some_and(|all| all.iter().all(|&(_, value)| !self.may_turn_on(Property::Visible, value)))
        };
        if bars.into_iter().any(is_kept_hidden) {
            self.event(event).cause = Cause::Hidden(Obstacle::Invisible);
            return;
        }
        let events = &self.pass.draft.parts.events;
        let shown_by = |event: EventId| {
            let shown =
                events[event.0].links.iter().filter(|link| link.via == Via::Show).map(|link| link.target);
            shown.filter(|&place| self.place(place).kind == PlaceKind::Fragment)
        };
        let leads_on = |tap: &&EventId| {
            shown_by(EventId(0)).any(|first| self.is_direct(**tap, first))
                && shown_by(**tap).next().is_some()
                && notes.controls[*tap].drawer.is_none()
                && !events[tap.0].rows.needs_one
        };
        let tap = notes.controls.keys().find(leads_on).filter(|_| !self.pass.graphs.is_empty());
        self.prepare_if_needed(event, tap.into_iter().copied().collect());
    }
}
