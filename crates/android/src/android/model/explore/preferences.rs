//! How the user changes a preference: with a tap on it, or in the dialog that the tap opens.

use super::{
    Cause, EventId, Explorer, Obstacle, PlaceId, PlaceKind, Shown, Site, Via,
    input::{Handler, widget},
    rows::dialog_row,
};
use crate::android::{
    apk::layout::{Control, ControlKind},
    flow::Listener,
};

/// The preferences that change at a tap.
const DIRECT: &[&str] = &[
    "TwoStatePreference",
    "CheckBoxPreference",
    "SwitchPreference",
    "SwitchPreferenceCompat",
    "SeekBarPreference",
];
const WITH_DIALOG: &[&str] =
    &["ListPreference", "EditTextPreference", "DialogPreference", "DropDownPreference"];

impl Explorer<'_> {
    /// The dialog of a preference that has one, and the event that opens it.
    pub(super) fn preference_dialog(&mut self, shown: &Shown) -> Option<(PlaceId, EventId)> {
        let Control { kind, class, widget, .. } = &shown.control;
        if *kind != ControlKind::Preference || !self.code.is_kind_of(class, WITH_DIALOG) {
            return None;
        }
        let key = (shown.place, widget.clone());
        if let Some(&known) = self.pass.preference_dialogs.get(&key) {
            return Some(known);
        }
        let place = self.add_screen(PlaceKind::Dialog, class.clone(), widget.attribute("title"));
        let open = self.add(Site { place, after: None }, Cause::Open, "onCreate", Vec::new());
        let tap = self.touch(shown, "onPreferenceClick", self.this, &[]);
        self.link(tap, Via::Show, place, vec![open]);
        self.pass.preference_dialogs.insert(key, (place, open));
        Some((place, open))
    }

    /// Adds the event of giving a preference another value.
    pub(super) fn change_preference(&mut self, shown: &Shown, callback: &str, (this, methods): Handler) {
        let (code, control) = (self.code, &shown.control);
        let is = |ends: &[&str]| code.is_kind_of(&control.class, ends);
        let Some((place, open)) = self.preference_dialog(shown) else {
            if is(DIRECT) {
                self.touch(shown, callback, this, methods);
            }
            return;
        };
        let site = Site { place, after: Some(open) };
        let ok = widget("android.widget.Button", &[("id", Some("@android:id/button1".into()))]);
        let row = dialog_row(1, control.choice.clone());
        let (first, last) = if is(&["EditTextPreference"]) {
            let kind = control.widget.attribute("inputType").map(Into::into);
            let field = [("id", Some("@android:id/edit".into())), ("inputType", kind)];
            (Some(Cause::Type(widget("android.widget.EditText", &field))), ok)
        } else if is(&["MultiSelectListPreference"]) {
            (Some(Cause::Touch(row)), ok)
        } else {
            (None, if is(&["ListPreference", "DropDownPreference"]) { row } else { ok })
        };
        let by = first.map_or(open, |first| self.add(site, first, "onClick", Vec::new()));
        let last = self.stand_in(Site { place, after: Some(by) }, Control::view(last), shown.value);
        let event = self.touch(&last, callback, this, methods);
        self.link(event, Via::Finish, place, Vec::new());
    }

    /// Adds the events of a listener that is not tied to one preference, for those of every screen in the window.
    pub(super) fn listen_to_preferences(&mut self, Listener { input, callback, .. }: Listener) {
        let Some((this, method)) = callback else { return };
        let (name, handler) = (self.code.name(method), (this, &[method][..]));
        let preferences =
            self.pass.shown.iter().filter(|shown| shown.control.kind == ControlKind::Preference);
        let preferences: Vec<_> = preferences.cloned().collect();
        if preferences.is_empty() {
            self.hide(Site { place: super::HOST, after: Some(EventId(0)) }, Obstacle::Widget, name, handler);
        }
        preferences.iter().for_each(|shown| self.act(shown, input, name, handler));
    }
}
