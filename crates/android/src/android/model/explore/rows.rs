//! The parts of a widget that its listener tells apart: the rows of a list, a spinner or a dialog, the buttons of a
//! group, and tabs.

use itertools::Itertools;

use super::{
    Explorer, Shown, Site, Via,
    input::{Handler, widget},
};
use crate::{
    android::{
        apk::layout::{Control, ControlKind},
        flow::{Atom, ObjectId, Slot, Value},
    },
    scenario::Widget,
};

/// Rows are tapped up to this position.
const POSITION_LIMIT: i64 = 32;

/// The list that a dialog or a spinner shows.
fn popup_list() -> Widget {
    widget("android.widget.ListView", &[])
}

/// A row of a dialog's list, by its text if that is known.
pub(super) fn dialog_row(position: i64, text: Option<String>) -> Widget {
    match text {
        Some(_) => {
            widget("android.widget.TextView", &[("id", Some("@android:id/text1".into())), ("text", text)])
        }
        None => popup_list().part("", position),
    }
}

impl Explorer<'_> {
    /// A widget as its parts refer to it. Without an id, that is by the class which a device reports, even if it has a
    /// label.
    pub(super) fn container(&self, control: &Control) -> Widget {
        Widget { class: self.code.reported_class(&control.class), ..control.widget.clone() }
    }

    /// What the user touches to set off a callback of a widget's listener, which is mostly the widget itself.
    pub(super) fn parts(&mut self, shown: &Shown, callback: &str, handler: Handler) -> Vec<Shown> {
        let (code, whole) = (self.code, &self.container(&shown.control));
        let is = |ends: &[&str]| code.is_kind_of(&shown.control.class, ends);
        let part = |widget, parent: Option<Widget>, number| {
            let parents = shown.control.parents.iter().cloned().chain(parent).collect();
            Shown { control: Control { widget, parents, ..shown.control.clone() }, number, ..shown.clone() }
        };
        let row = |position| part(whole.part("", position), None, Some(position));
        match callback {
            // The first row is selected from the start, and choosing it again calls nothing.
            "onItemSelected" if is(&["Spinner"]) => {
                let positions = self.positions(handler, 1).into_iter();
                positions
                    .map(|it| part(popup_list().part("", it), Some(shown.control.widget.clone()), Some(it)))
                    .collect()
            }
            "onItemClick" | "onItemLongClick" | "onListItemClick" | "onGroupClick" => {
                self.positions(handler, 0).into_iter().map(row).collect()
            }
            "onChildClick" => vec![part(whole.part("", 1), Some(whole.part("", 0)), None)],
            "onSwiped" => vec![part(whole.part("", 0), None, None)],
            "onCreateContextMenu" if is(&["ListView", "GridView", "RecyclerView"]) => vec![row(0)],
            _ if callback.starts_with("onTab") && is(&["TabLayout"]) => {
                let position = i64::from(callback != "onTabReselected");
                vec![part(whole.part("android.widget.TextView", position), None, None)]
            }
            _ if callback.contains("Checked") && is(&["Group"]) => self.group_buttons(shown),
            _ => vec![shown.clone()],
        }
    }

    /// The buttons of a group that a tap would check, or the group itself if its layout has none.
    fn group_buttons(&self, group: &Shown) -> Vec<Shown> {
        let mut buttons = self.on_screen(Site { place: group.place, after: None }, &[ControlKind::View]);
        buttons.retain(|Shown { control, .. }| {
            control.containers.iter().any(|&id| Some(id) == group.control.id)
                && self.code.is_kind_of(&control.class, &["Button", "Chip"])
                && control.widget.is_named()
                && !control.is_checked
        });
        let button = |button: Shown| Shown {
            number: button.control.id.map(Into::into),
            control: button.control,
            ..group.clone()
        };
        if buttons.is_empty() { vec![group.clone()] } else { buttons.into_iter().map(button).collect() }
    }

    /// The position `first`, and those after it that the callbacks test for.
    fn positions(&mut self, (this, methods): Handler, first: i64) -> Vec<i64> {
        let probe = self.machine.values.one(Atom::Probe);
        let roots = self.enter(this, methods, |parameter| (parameter == "I").then_some(probe));
        let number = |atom| if let Atom::Int(it @ 1..POSITION_LIMIT) = atom { Some(it) } else { None };
        std::iter::once(first).chain(self.compared(&roots).into_iter().filter_map(number)).unique().collect()
    }

    /// One event for each row of a dialog that its listener tells apart.
    pub(super) fn dialog_rows(&mut self, site: Site, dialog: ObjectId, callback: &str, handler: Handler) {
        let rows = self.machine.peek(dialog, Slot::Rows);
        let closes = self.machine.peek(dialog, Slot::Choice) == Value::EMPTY;
        for position in self.positions(handler, 0) {
            let control = Control::view(dialog_row(position, self.row_text(rows, position)));
            let row = Shown { number: Some(position), ..self.stand_in(site, control, Value::UNKNOWN) };
            let event = self.touch(&row, callback, handler.0, handler.1);
            if closes {
                self.link(event, Via::Finish, site.place, Vec::new());
            }
        }
    }

    /// The text at a position of an array, or of the resource that holds one.
    fn row_text(&self, rows: Value, position: i64) -> Option<String> {
        let position = u8::try_from(position).ok()?;
        match *self.machine.values.peek(rows) {
            [Atom::Int(id)] => {
                self.code.apk.resources.array(id.try_into().ok()?).get(usize::from(position))?.clone()
            }
            [Atom::Object(array)] => self.label(self.machine.peek(array, Slot::Element(position))),
            _ => None,
        }
    }
}
