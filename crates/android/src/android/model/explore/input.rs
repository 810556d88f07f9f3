//! The events that the user brings about: one for each listener and each widget, key or item that it serves.

use super::{Cause, EventId, Explorer, Moment, Obstacle, PlaceKind, Shown, Site, Via};
use crate::{
    android::apk::resources::id_attribute,
    android::{
        apk::layout::{Control, ControlKind, LIST},
        dex::MethodId,
        flow::{Atom, Input, Listener, ObjectId, Role, Value},
        names::java_name,
    },
    scenario::Widget,
};

const CONTENT: u32 = 0x0102_0002;
pub(super) const HOME: u32 = 0x0102_002c;
const ICON: &str = "android.widget.ImageButton";

/// The views that react to a tap themselves.
const ACTIVE: &[&str] = &["Button", "CheckBox", "Switch", "EditText", "SeekBar", "Spinner"];

/// The keys that apps most often handle. Any other goes by its number.
#[rustfmt::skip]
const KEYS: &[(i64, &str)] = &[
    (3, "home"), (4, "back"), (19, "dpad_up"), (20, "dpad_down"), (21, "dpad_left"), (22, "dpad_right"),
    (23, "dpad_center"), (24, "volume_up"), (25, "volume_down"), (27, "camera"), (61, "tab"), (62, "space"),
    (66, "enter"), (67, "del"), (79, "headsethook"), (82, "menu"), (84, "search"), (85, "media_play_pause"),
    (111, "escape"),
];

/// A listener's object and its callbacks.
pub(super) type Handler<'a> = (ObjectId, &'a [MethodId]);

pub(super) fn widget(class: &str, attributes: &[(&str, Option<String>)]) -> Widget {
    let known =
        attributes.iter().filter_map(|(name, value)| Some((format!("android:{name}"), value.clone()?)));
    Widget { class: class.into(), attributes: known.collect() }
}

impl Explorer<'_> {
    /// The events that a screen handles by overriding a callback.
    pub(super) fn screen_events(&mut self, site: Site, this: ObjectId) {
        for (moment, key) in [(Moment::Close, "back"), (Moment::Home, "home"), (Moment::Search, "search")] {
            self.add_at(site, Cause::Key(key.into()), this, moment);
        }
        self.add_at(site, Cause::Rotate, this, Moment::Rotate);
        self.keys(site, (this, &self.at(this, Moment::Key)));
        for (moment, id) in [(Moment::Touch, CONTENT), (Moment::ListItem, LIST), (Moment::Up, HOME)] {
            let methods = self.at(this, moment);
            if let Some(&last) = methods.last() {
                let view = self.view(site, id);
                self.act(&view, Input::Touch, self.code.name(last), (this, &methods));
            }
        }
        self.menu(site, "onOptionsItemSelected", (this, &self.at(this, Moment::OptionsItem)), None);
        let methods = self.at(this, Moment::Preference);
        for preference in
            self.on_screen(site, &[ControlKind::Preference]).iter().filter(|_| !methods.is_empty())
        {
            self.touch(preference, "onPreferenceClick", this, &methods);
        }
    }

    pub(super) fn listen(&mut self, site: Site, listener: Listener) {
        let Listener { source, input, callback } = listener;
        let this = callback.map_or(self.this, |(this, _)| this);
        let method = callback.map(|(_, method)| method);
        let (handler, name) =
            ((this, method.as_slice()), method.map_or("onClick", |method| self.code.name(method)));
        let is_dialog = |&object: &ObjectId| self.machine.object(object).role == Role::Dialog;
        let dialog = self.machine.values.objects(source).into_iter().find(is_dialog);
        let site = match (dialog, site.after) {
            (Some(dialog), Some(event)) => {
                let (place, open) = self.screen(event, dialog);
                Site { place, after: Some(open) }
            }
            _ => site,
        };
        let mut widgets = self.sources(site, source);
        match input {
            Input::Hidden(obstacle) => return self.hide(site, obstacle, name, handler),
            _ if !self.place(site.place).kind.is_screen() => {
                return self.hide(site, Obstacle::System, name, handler);
            }
            Input::Key => return self.keys(site, handler),
            Input::Back => {
                let roots = self.enter(this, handler.1, |_| None);
                self.add(site, Cause::Key("back".into()), name, roots);
                return;
            }
            Input::Button(which, label) => return self.button(site, which, label, name, handler),
            Input::Menu if !widgets.iter().any(|shown| is_item(&shown.control)) => {
                return self.menu(site, name, handler, widgets.first().and_then(|it| it.control.id));
            }
            Input::Icon => {
                widgets =
                    widgets.into_iter().map(|it| navigation_icon(&self.container(&it.control), it)).collect()
            }
            Input::Text if name.starts_with("onQuery") => {
                widgets = vec![self.search_field(site, widgets.first())]
            }
            Input::Preference if widgets.is_empty() => return self.pass.deferred.push(listener),
            _ if let Some(dialog) = dialog => return self.dialog_rows(site, dialog, name, handler),
            _ if widgets.is_empty() => widgets = self.tested_views(site, handler),
            _ => {}
        }
        if widgets.is_empty() {
            self.hide(site, Obstacle::Widget, name, handler);
        }
        for shown in widgets {
            self.act(&shown, input, name, handler);
        }
    }

    pub(super) fn act(&mut self, shown: &Shown, input: Input, name: &str, handler: Handler) {
        let (this, methods) = handler;
        self.note_widget(shown.place, &shown.control.widget);
        match input {
            Input::Text => {
                let site = Site { place: shown.place, after: Some(shown.by) };
                let (mut roots, cause) =
                    (self.enter(this, methods, |_| None), Cause::Type(shown.control.widget.clone()));
                let submits = matches!(name, "onEditorAction" | "onQueryTextSubmit");
                let typed = self.add(
                    site,
                    cause,
                    name,
                    if submits { Vec::new() } else { std::mem::take(&mut roots) },
                );
                self.pass.notes.controls.insert(typed, shown.control.clone());
                if submits {
                    self.add(Site { after: Some(typed), ..site }, Cause::Key("enter".into()), name, roots);
                }
            }
            Input::Preference if name != "onPreferenceClick" => self.change_preference(shown, name, handler),
            _ => {
                for part in self.parts(shown, name, handler) {
                    let event = self.touch(&part, name, this, methods);
                    if let Input::Navigate(action) = input {
                        self.navigate(event, action);
                    }
                }
            }
        }
    }

    /// The field of a search view, which opens at a tap on the view or on its menu item.
    fn search_field(&mut self, mut site: Site, opener: Option<&Shown>) -> Shown {
        if let Some(opener) = opener.filter(|opener| !opener.control.widget.attributes.is_empty()) {
            let callback = if is_item(&opener.control) { "onOptionsItemSelected" } else { "onClick" };
            site = Site { place: opener.place, after: Some(self.touch(opener, callback, self.this, &[])) };
        }
        let field =
            widget("android.widget.AutoCompleteTextView", &[("id", Some("@id/search_src_text".into()))]);
        self.stand_in(site, Control::view(field), Value::UNKNOWN)
    }

    pub(super) fn hide(&mut self, site: Site, obstacle: Obstacle, name: &str, (this, methods): Handler) {
        let roots = self.enter(this, methods, |_| None);
        self.add(site, Cause::Hidden(obstacle), name, roots);
    }

    pub(super) fn button(
        &mut self,
        site: Site,
        which: i64,
        label: Value,
        name: &str,
        (this, methods): Handler,
    ) {
        let id = Some(format!("@android:id/button{}", which.unsigned_abs()));
        let button = widget("android.widget.Button", &[("id", id), ("text", self.label(label))]);
        self.note_widget(site.place, &button);
        let mut which = Some(self.machine.values.one(Atom::Int(which))).filter(|_| name == "onClick");
        let roots = self.enter(this, methods, |parameter| which.take_if(|_| parameter == "I"));
        let event = self.add(site, Cause::Touch(button), name, roots);
        self.link(event, Via::Finish, site.place, Vec::new());
    }

    /// One event for each key that the callbacks test for, or for any key if they test for none.
    fn keys(&mut self, site: Site, (this, methods): Handler) {
        let Some(&first) = methods.first() else { return };
        let press = |explorer: &mut Self, code, event| {
            let [code, event] = [code, event].map(|atom| explorer.machine.values.one(atom));
            explorer.enter(this, methods, |parameter| match parameter {
                "I" => Some(code),
                _ => parameter.ends_with("/KeyEvent;").then_some(event),
            })
        };
        let roots = press(self, Atom::Probe, Atom::Probe);
        let number = |atom| if let Atom::Int(code @ 1..=400) = atom { Some(code) } else { None };
        let mut codes: Vec<_> = self.compared(&roots).into_iter().filter_map(number).collect();
        codes.extend((19..).find(|code| !codes.contains(code)));
        for code in codes {
            let key = KEYS
                .iter()
                .find(|(known, _)| *known == code)
                .map_or(code.to_string(), |(_, key)| (*key).into());
            let roots = press(self, Atom::Int(code), Atom::Coded(code));
            self.add(site, Cause::Key(key), self.code.name(first), roots);
        }
    }

    /// One event for each item of the `owner` view's menu. Failing that, it is each that the site's event put in a
    /// menu, or each on its screen.
    fn menu(&mut self, site: Site, name: &str, (this, methods): Handler, owner: Option<u32>) {
        if methods.is_empty() {
            return;
        }
        let is_for_tabs = name == "onNavigationItemSelected";
        let kinds = [ControlKind::MenuItem, ControlKind::Tab];
        let mut items = self.on_screen(site, &kinds[..if is_for_tabs { 2 } else { 1 }]);
        narrow(&mut items, |item| owner.is_some() && item.control.containers.last() == owner.as_ref());
        narrow(&mut items, |item| item.control.kind == ControlKind::Tab);
        narrow(&mut items, |item| Some(item.by) == site.after);
        for tested in self.tested_views(site, (this, methods)) {
            if tested.control.id == Some(HOME) || items.is_empty() && name != "onOptionsItemSelected" {
                items.push(tested);
            }
        }
        if items.is_empty() {
            self.hide(site, Obstacle::Widget, name, (this, methods));
        }
        for item in items.into_iter().filter(|item| !item.control.has_action_view) {
            let is_visible = item.control.kind != ControlKind::MenuItem
                || self.place(item.place).class.ends_with("PopupMenu");
            if !item.control.widget.is_named() {
                self.hide(site, Obstacle::Widget, name, (this, methods));
            } else {
                self.touch(&item, if is_visible { "onClick" } else { name }, this, methods);
            }
        }
    }

    /// The items of the context menu that an event has just made.
    pub(super) fn context_items(&mut self, event: EventId) {
        let place = self.event(event).place;
        let screens = self.pass.screens.iter().filter(|(_, (own, _))| *own == place);
        if let Some(this) = screens.map(|(&this, _)| this).min() {
            let handler = (this, &self.at(this, Moment::ContextItem)[..]);
            self.menu(Site { place, after: Some(event) }, "onContextItemSelected", handler, None);
        }
    }

    pub(super) fn on_screen(&self, site: Site, kinds: &[ControlKind]) -> Vec<Shown> {
        let wanted = |shown: &&Shown| shown.place == site.place && kinds.contains(&shown.control.kind);
        self.pass.shown.iter().filter(wanted).cloned().collect()
    }

    /// The views whose ids the callbacks test for.
    fn tested_views(&mut self, site: Site, (this, methods): Handler) -> Vec<Shown> {
        let probe = self.machine.values.one(Atom::Probe);
        let is_widget = |parameter: &str| parameter.ends_with("/View;") || parameter.ends_with("/MenuItem;");
        let roots = self.enter(this, methods, |parameter| is_widget(parameter).then_some(probe));
        let id = |atom| match atom {
            Atom::Int(id) => u32::try_from(id).ok(),
            Atom::View(id) => Some(id),
            _ => None,
        };
        let code = self.code;
        let is_id = |id: &u32| code.apk.resources.name(*id).is_some_and(|name| name.contains("id/"));
        let ids: Vec<_> = self.compared(&roots).into_iter().filter_map(id).filter(is_id).collect();
        ids.into_iter().map(|id| self.view(site, id)).collect()
    }

    /// The widgets that a listener's source may be.
    pub(super) fn sources(&mut self, site: Site, source: Value) -> Vec<Shown> {
        let mut widgets = Vec::new();
        for atom in self.machine.values.atoms(source) {
            let value = self.machine.values.one(atom);
            widgets.extend(match atom {
                Atom::View(id) => Some(self.view(site, id)),
                Atom::Preference(key) => {
                    let key = Some(self.machine.values.text(key));
                    self.find(site, |control| {
                        control.kind == ControlKind::Preference && control.name.as_deref() == key
                    })
                }
                // A tap on anything in a row reaches the row's listener.
                Atom::Layout(id) => self.code.layouts.get(id).and_then(|layout| {
                    // A button would take the tap for itself.
                    let is_passive = |control: &Control| !self.code.is_kind_of(&control.class, ACTIVE);
                    let mut shown = layout.controls.iter().filter(|control| !control.is_hidden);
                    let named = shown.find(|control| control.widget.is_named() && is_passive(control));
                    Some(self.stand_in(site, named.or(layout.controls.first())?.clone(), Value::UNKNOWN))
                }),
                Atom::Object(object)
                    if matches!(self.machine.object(object).role, Role::View | Role::MenuItem) =>
                {
                    let class = java_name(self.machine.object(object).class);
                    let is_own = self.code.class(self.machine.object(object).class).is_some();
                    let inflated = self.find(site, |control| is_own && control.class == class);
                    inflated.or_else(|| Some(self.stand_in(site, self.made_control(object), value)))
                }
                _ => None,
            });
        }
        widgets
    }

    /// A widget of the site's screen, or else of another in the same window.
    pub(super) fn find(&self, site: Site, test: impl Fn(&Control) -> bool) -> Option<Shown> {
        let matching = self.pass.shown.iter().filter(|shown| test(&shown.control));
        let found =
            matching.min_by_key(|shown| (shown.place != site.place, Some(shown.by) != site.after))?.clone();
        let is_dialog = |place| found.place != site.place && self.place(place).kind == PlaceKind::Dialog;
        Some(match (is_dialog(found.place), is_dialog(site.place)) {
            (true, _) => found,
            // A dialog's button may give a listener to a widget on the screen below.
            (_, true) => self.stand_in(Site { place: found.place, ..site }, found.control, found.value),
            _ => self.stand_in(site, found.control, found.value),
        })
    }

    fn view(&mut self, site: Site, id: u32) -> Shown {
        let value = self.machine.values.one(Atom::View(id));
        let name = self.code.apk.resources.name(id);
        if let Some(found) = self.find(site, |control| name.is_some() && control.name == name) {
            return Shown { value, ..found };
        }
        let reference = ("id", id_attribute(name.as_deref()));
        let widget = match id {
            HOME => icon("Navigate up".into()),
            LIST => widget("android.widget.ListView", &[reference]),
            _ => widget("android.view.View", &[reference]),
        };
        self.stand_in(site, Control { id: Some(id), name, ..Control::view(widget) }, value)
    }
}

/// Keeps only the widgets that pass a test, if any does.
fn narrow(widgets: &mut Vec<Shown>, test: impl Fn(&Shown) -> bool) {
    if widgets.iter().any(&test) {
        widgets.retain(test);
    }
}

/// The icon at the start of a toolbar.
fn navigation_icon(container: &Widget, toolbar: Shown) -> Shown {
    let icon = match &toolbar.control.icon {
        Some(description) => icon(description.clone()),
        None => container.part(ICON, 0),
    };
    Shown { control: Control { widget: icon, ..toolbar.control }, ..toolbar }
}

/// The navigation icon that has this description.
pub(super) fn icon(description: String) -> Widget {
    widget(ICON, &[("contentDescription", Some(description))])
}

fn is_item(control: &Control) -> bool {
    matches!(control.kind, ControlKind::MenuItem | ControlKind::Tab)
}
