//! The screens and widgets of Jetpack Compose: destinations, dialogs, and the content that a state chooses.
//!
//! Content behind a guard shows at once if the state's first value satisfies the guard. Otherwise it waits for an input
//! whose handler assigns a value that does. Which inputs assign what is learnt in one pass, and used in the next.

use std::collections::BTreeMap;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Cause, EventId, Explorer, HOST, Obstacle, PlaceId, PlaceKind, Site, Via, input::widget};
use crate::{
    android::{
        dex::MethodId,
        flow::{Atom, Context, Effect, Guard, ObjectId, Reach, Slot, Ui, Value},
        model::event::Preparation,
    },
    scenario::Widget,
};

/// The class that stands for a screen which is a composable.
const COMPOSABLE: &str = "androidx.compose.Composable";
/// A case of a state is a screen if it has a widget to touch, or this many texts.
const TEXTS_OF_SCREEN: usize = 3;

/// What one pass tells the next.
#[derive(Default)]
pub(super) struct Learnt {
    /// The values that inputs assign to each state, each with the label of the input's widget.
    choices: BTreeMap<ObjectId, Vec<(Value, Option<String>)>>,
    publishes_tags: bool,
    pub has_grown: bool,
}

struct Waiting {
    guard: Guard,
    content: Context,
    site: Site,
    was_shown: bool,
}

#[derive(Default)]
pub(super) struct Composition {
    waiting: Vec<Waiting>,
    /// The place that some content is, and the event that opens it.
    screens: FxHashMap<Context, (PlaceId, EventId)>,
    /// The values that states have when a screen opens, since the input that leads there assigns them.
    assigned: FxHashMap<EventId, Vec<(ObjectId, Value)>>,
    /// The dialogs for which the condition is known that shows them.
    explained: FxHashSet<Context>,
    /// The events that type into fields, each with the text that its field shows.
    fields: Vec<(EventId, Value)>,
    /// For each tab, the screen that it is a part of.
    owners: FxHashMap<PlaceId, PlaceId>,
    pub routes: super::routes::Routes,
}

fn parts(reach: &Reach) -> impl Iterator<Item = Ui> + Clone {
    reach.effects.iter().filter_map(|(_, effect)| if let Effect::Ui(ui) = *effect { Some(ui) } else { None })
}

fn guarded(reach: &Reach) -> Vec<(Guard, Context)> {
    let when = |ui| if let Ui::When(guard, content) = ui { Some((guard, content)) } else { None };
    parts(reach).filter_map(when).collect()
}

impl Explorer<'_> {
    /// All that an event does, with the content that it makes Compose show.
    pub(super) fn reach(&mut self, event: EventId, with_handlers: bool) -> Reach {
        let mut reach = self.machine.reach(&self.pass.roots[event.0], with_handlers);
        if parts(&reach).next().is_none() {
            return reach;
        }
        let assignment = |ui| if let Ui::Assign(state, value) = ui { Some((state, value)) } else { None };
        let own = parts(&reach).filter_map(assignment).collect_vec();
        let cause = &self.event(event).cause;
        let is_input = cause.is_input() || *cause == Cause::Hidden(Obstacle::Compose);
        let mut assigned = self.pass.composition.assigned.get(&event).cloned().unwrap_or_default();
        let mut pending = Vec::new();
        if is_input {
            self.learn(event, &own);
            self.fill_fields(event, &reach);
            self.dismiss(event, &own);
            assigned.clone_from(&own);
            let waiting = self.pass.composition.waiting.iter();
            let waiting = waiting.filter(|it| own.iter().any(|&(state, _)| state == it.guard.state));
            pending.extend(waiting.map(|it| (it.guard, it.content)));
        }
        let mut seen = FxHashSet::default();
        loop {
            pending.extend(guarded(&reach));
            let count = self.pass.roots[event.0].len();
            for (guard, content) in pending.drain(..).filter(|&(_, content)| seen.insert(content)) {
                self.guarded_content(event, guard, content, &assigned, &own);
            }
            if self.pass.roots[event.0].len() == count {
                break;
            }
            reach = self.machine.reach(&self.pass.roots[event.0], with_handlers);
        }
        if parts(&reach).contains(&Ui::PublishTags) {
            self.learnt.has_grown |= !std::mem::replace(&mut self.learnt.publishes_tags, true);
        }
        self.host_routes(event, parts(&reach));
        reach
    }

    fn learn(&mut self, event: EventId, assigned: &[(ObjectId, Value)]) {
        let label = self.event(event).cause.widget().and_then(Widget::label).map(String::from);
        for &(state, value) in assigned {
            let choices = self.learnt.choices.entry(state).or_default();
            if !choices.iter().any(|choice| (choice.0, &choice.1) == (value, &label)) {
                choices.push((value, label.clone()));
                self.learnt.has_grown = true;
            }
        }
    }

    /// Shows content as part of an event or as a screen that it leads to, or keeps it for a later event. `assigned`
    /// replaces the first values of states, and `written` may have replaced them by the time of the next input.
    fn guarded_content(
        &mut self,
        event: EventId,
        guard: Guard,
        content: Context,
        assigned: &[(ObjectId, Value)],
        written: &[(ObjectId, Value)],
    ) {
        let site = Site { place: self.event(event).place, after: Some(event) };
        let verdicts = |values: &[(ObjectId, Value)]| {
            let own = values.iter().filter(|(state, _)| *state == guard.state);
            own.map(|&(_, value)| self.machine.admits(guard, value)).collect_vec()
        };
        let (mut now, later) = (verdicts(assigned), verdicts(written));
        let is_assigned = !now.is_empty();
        if !is_assigned {
            now.push(self.machine.admits(guard, self.machine.peek(guard.state, Slot::Content)));
        }
        let choices = self.learnt.choices.get(&guard.state).map_or(&[][..], Vec::as_slice);
        let is_chosen = choices.iter().any(|&(value, _)| self.machine.admits(guard, value) != Some(false));
        let choice = choices.iter().find(|&&(value, _)| self.machine.admits(guard, value) == Some(true));
        let title = choice.map(|(_, label)| label.clone());
        // Content that no input is known to show may come with data.
        let shows = now.iter().chain(&later).any(|&it| it != Some(false)) || !is_chosen && !is_assigned;

        let inside = self.machine.reach(&[content], false);
        let has_cases = guarded(&inside).iter().any(|(inner, _)| inner.state == guard.state);
        let is_screen = self.machine.is_choice(guard) && !has_cases && self.is_substantial(content);
        let screen = title.filter(|_| is_screen);
        let waiting = &mut self.pass.composition.waiting;
        match waiting.iter_mut().find(|it| it.content == content) {
            Some(known) => known.was_shown |= shows,
            None if !shows || is_chosen && (has_cases || screen.is_some() || now == [None]) => {
                waiting.push(Waiting { guard, content, site, was_shown: shows });
            }
            None => {}
        }
        if !shows {
            return;
        }
        if let Some(title) = screen {
            let open = self.show_content(Some(event), PlaceKind::Fragment, title.as_deref(), content);
            let (tab, owner) = (self.event(open).place, self.owner(site.place));
            self.pass.composition.owners.entry(tab).or_insert(owner);
            self.pass.composition.assigned.entry(open).or_insert_with(|| assigned.to_vec());
            return;
        }
        if is_assigned || now.iter().chain(&later).contains(&Some(true)) {
            let window = |ui| if let Ui::Window(content) = ui { Some(content) } else { None };
            self.pass.composition.explained.extend(parts(&inside).filter_map(window));
        } else if inside.effects.iter().any(|(_, effect)| matches!(effect, Effect::Show(_))) {
            self.hidden_input(site, None, vec![content]);
            return;
        }
        self.pass.roots[event.0].push(content);
    }

    /// All that some content may show, whatever its states are, but for other screens.
    fn all_parts(&mut self, content: Context) -> Vec<Ui> {
        let (mut all, mut pending) = (Vec::new(), vec![content]);
        let mut seen = FxHashSet::from_iter([content]);
        while !pending.is_empty() {
            let reach = self.machine.reach(&pending, false);
            all.extend(parts(&reach));
            pending = guarded(&reach).into_iter().map(|it| it.1).filter(|&it| seen.insert(it)).collect();
        }
        all
    }

    fn is_substantial(&mut self, content: Context) -> bool {
        let all = self.all_parts(content);
        all.iter().any(|ui| matches!(ui, Ui::Control { .. } | Ui::Field { .. }))
            || all.iter().filter(|ui| matches!(ui, Ui::Text(_))).count() >= TEXTS_OF_SCREEN
    }

    /// Makes some content a screen, to which an event leads. Gives the event that opens it.
    pub(super) fn show_content(
        &mut self,
        from: Option<EventId>,
        kind: PlaceKind,
        title: Option<&str>,
        content: Context,
    ) -> EventId {
        let (place, open) = self.pass.composition.screens.get(&content).copied().unwrap_or_else(|| {
            let first_text = self.own_label(content).or_else(|| self.event(from?).cause.widget().cloned());
            let fallback = if kind == PlaceKind::Dialog { "Dialog" } else { "Screen" };
            let title = title.or(first_text.as_ref().and_then(Widget::label)).unwrap_or(fallback);
            let place = self.add_screen(kind, COMPOSABLE.into(), Some(title));
            let open = self.add(Site { place, after: None }, Cause::Open, "onCreate", vec![content]);
            *self.pass.composition.screens.entry(content).or_insert((place, open))
        });
        if let Some(event) = from.filter(|&event| self.event(event).place != place) {
            self.link(event, Via::Show, place, vec![open]);
        }
        open
    }

    pub(super) fn compose(&mut self, event: EventId, method: MethodId, ui: Ui) {
        let site = Site { place: self.event(event).place, after: Some(event) };
        match ui {
            Ui::Text(_) | Ui::Description(_) => {
                self.named_by(ui).into_iter().for_each(|widget| self.note_widget(site.place, &widget));
            }
            Ui::Control { callback, handlers, content, tag } => {
                let roots = self.handle(method, handlers);
                let Some(widget) = self.tagged(tag, "android.view.View").or_else(|| self.own_label(content))
                else {
                    self.hidden_input(site, Some(method), roots);
                    return;
                };
                self.note_widget(site.place, &widget);
                self.add(site, Cause::Touch(widget), callback, roots);
            }
            Ui::Field { handlers, text, tag } => {
                // The label of a field is a node of its own, which takes no text, so fields are counted.
                let events = &self.pass.draft.parts.events;
                let earlier =
                    self.pass.composition.fields.iter().filter(|(it, _)| events[it.0].place == site.place);
                let mut field = widget("android.widget.EditText", &[]);
                field.attributes.insert("instance".into(), earlier.count().to_string());
                let field = self.tagged(tag, "android.widget.EditText").unwrap_or(field);
                let roots = self.handle(method, handlers);
                // Fields that cannot be edited may share a handler, and still count.
                let is_it =
                    |it: &(EventId, Value)| it.1 == text && self.pass.roots[it.0.0].starts_with(&roots);
                if !self.pass.composition.fields.iter().any(is_it) {
                    let typing = self.add(site, Cause::Type(field), "onTextChanged", roots);
                    self.pass.composition.fields.push((typing, text));
                }
            }
            Ui::Back(handlers) => {
                let roots = self.handle(method, handlers);
                self.add(site, Cause::Key("back".into()), "onBack", roots);
            }
            Ui::Window(content) => {
                let is_explained = self.pass.composition.explained.contains(&content);
                let event = if is_explained { event } else { self.hidden_input(site, Some(method), vec![]) };
                let open = self.show_content(Some(event), PlaceKind::Dialog, None, content);
                let shown = self.machine.reach(&self.pass.roots[event.0], false);
                let assignment =
                    |ui| if let Ui::Assign(state, value) = ui { Some((state, value)) } else { None };
                self.pass
                    .composition
                    .assigned
                    .entry(open)
                    .or_default()
                    .extend(parts(&shown).filter_map(assignment));
            }
            Ui::Navigate(route) if !self.go_to_route(event, route) => {
                self.pass.draft.parts.hidden.insert((site.place, Obstacle::Destination, Some(method)));
            }
            Ui::Pop if self.owner(site.place) != HOST => {
                self.link(event, Via::Finish, self.owner(site.place), Vec::new())
            }
            _ => {}
        }
    }

    /// The screen that going back leaves.
    fn owner(&self, place: PlaceId) -> PlaceId {
        self.pass.composition.owners.get(&place).copied().unwrap_or(place)
    }

    fn handle(&mut self, method: MethodId, handlers: Value) -> Vec<Context> {
        let invocations = self.machine.invocations(handlers);
        self.pass.draft.parts.callbacks.extend(invocations.iter().map(|&(_, invoke)| (method, invoke)));
        invocations.into_iter().map(|(lambda, invoke)| self.machine.enter(invoke, lambda, |_| None)).collect()
    }

    fn hidden_input(&mut self, site: Site, method: Option<MethodId>, roots: Vec<Context>) -> EventId {
        self.pass.draft.parts.hidden.insert((site.place, Obstacle::Compose, method));
        self.add(site, Cause::Hidden(Obstacle::Compose), "onClick", roots)
    }

    /// A widget by its test tag, if a test can see that.
    fn tagged(&self, tag: Value, class: &str) -> Option<Widget> {
        let tag = self.label(tag).filter(|_| self.learnt.publishes_tags)?;
        Some(widget(class, &[("id", Some(format!("@id/{tag}")))]))
    }

    fn named_by(&self, ui: Ui) -> Option<Widget> {
        let (class, name, value) = match ui {
            Ui::Text(text) => ("android.widget.TextView", "text", text),
            Ui::Description(text) => ("android.view.View", "contentDescription", text),
            _ => return None,
        };
        let [Atom::Text(text)] = *self.machine.values.peek(value) else { return None };
        let text = Some(self.machine.values.text(text)).filter(|text| !text.trim().is_empty())?;
        Some(widget(class, &[(name, Some(text.into()))]))
    }

    /// The first text in some content, or else description, that does not belong to a widget inside it. A tap there
    /// reaches the content's own handler.
    fn own_label(&mut self, content: Context) -> Option<Widget> {
        let all = self.all_parts(content);
        let inner = all
            .iter()
            .filter_map(|ui| if let Ui::Control { content, .. } = ui { Some(*content) } else { None });
        let taken = inner.filter(|&it| it != content).flat_map(|it| self.all_parts(it)).collect_vec();
        let own = all.into_iter().filter(|ui| !taken.contains(ui)).collect_vec();
        let by_start = |ui: &Ui| {
            let &Ui::Text(text) = ui else { return None };
            let [Atom::Prefix(start)] = *self.machine.values.peek(text) else { return None };
            let start =
                Some(self.machine.values.text(start)).filter(|it| it.contains(char::is_alphabetic))?;
            Some(widget("android.widget.TextView", &[("textContains", Some(start.into()))]))
        };
        let mut by_kind = own.iter().sorted_by_key(|ui| !matches!(ui, Ui::Text(_)));
        by_kind.find_map(|&ui| self.named_by(ui)).or_else(|| own.iter().find_map(by_start))
    }

    /// Has the user type into the fields whose states a tap's handler reads.
    fn fill_fields(&mut self, event: EventId, reach: &Reach) {
        let place = self.event(event).place;
        for (input, text) in self.pass.composition.fields.clone() {
            let state = self.machine.shown_state(text);
            let is_read = state.is_some_and(|(state, _)| parts(reach).contains(&Ui::Read(state)));
            if is_read
                && self.event(input).place == place
                && matches!(self.event(event).cause, Cause::Touch(_))
            {
                self.event(event).preparations.push(Preparation { input, only_if_hidden: false });
            }
        }
    }

    /// An input closes its dialog if it clears a state that was assigned to show it.
    fn dismiss(&mut self, event: EventId, assigned: &[(ObjectId, Value)]) {
        let Some(open) = self.event(event).after else { return };
        let place = self.event(open).place;
        let before = self.pass.composition.assigned.get(&open).map_or(&[][..], Vec::as_slice);
        let clears = |&(state, value): &(ObjectId, Value)| {
            self.machine.exact_number(value) == Some(0)
                && before.iter().any(|it| it.0 == state && it.1 != value)
        };
        if self.place(place).kind == PlaceKind::Dialog && assigned.iter().any(clears) {
            self.link(event, Via::Finish, place, Vec::new());
        }
    }

    /// Adds the content that no input was found to show. Says whether there was any.
    pub(super) fn show_the_rest(&mut self) -> bool {
        let Some(left) = self.pass.composition.waiting.iter_mut().find(|it| !it.was_shown) else {
            return self.open_unvisited_route();
        };
        left.was_shown = true;
        let (site, content) = (left.site, left.content);
        self.hidden_input(site, None, vec![content]);
        true
    }

    /// Says so if nothing was found to touch in an activity that uses Compose. Where the library was not recognised,
    /// that is taken to be a launcher's activity with no layout.
    pub(super) fn note_empty_composition(&mut self) {
        let (code, parts) = (self.code, &mut self.pass.draft.parts);
        if code.compose.is_none() || parts.events.iter().any(|event| event.cause.widget().is_some()) {
            return;
        }
        let mut methods = parts.events.iter().flat_map(|event| &event.methods);
        let composes = methods.any(|&method| code.routine(method).is_some_and(|routine| routine.composes));
        let is_launcher =
            parts.places[0].component.is_some_and(|it| code.apk.manifest.components[it].is_launcher());
        let is_noted = parts.hidden.iter().any(|(_, obstacle, _)| *obstacle == Obstacle::Compose);
        if !is_noted
            && (composes
                || is_launcher && self.pass.shown.is_empty() && parts.places[0].kind == PlaceKind::Activity)
        {
            parts.hidden.insert((HOST, Obstacle::Compose, None));
        }
    }
}
