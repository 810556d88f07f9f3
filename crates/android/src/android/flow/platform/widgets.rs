//! Calls on views, menu items and preferences.

use super::{
    super::{Atom, Effect, Input, Machine, Role, Slot, Value},
    Call,
};
use crate::android::apk::layout::LIST;

impl<'p> Machine<'p> {
    pub(super) fn widget_call(&mut self, call: &Call<'p, '_>) -> Option<Value> {
        let slot = match call.name {
            "findViewById" | "requireViewById" | "findChildViewById" | "findItem" => {
                return Some(self.values.map(call.last(), |_, atom| {
                    if let Atom::Int(id) = atom { id.try_into().ok().map(Atom::View) } else { None }
                }));
            }
            "getActionView" | "getEditText" => return Some(call.receiver),
            "getRoot" if call.class.ends_with("Binding") => return Some(call.receiver),
            "getText" | "getEditableText" if call.arguments.is_empty() => {
                self.emit(Effect::ReadText(call.receiver));
                return None;
            }
            "setVisibility" => {
                self.emit(Effect::SetVisibility(call.receiver, call.first()));
                return None;
            }
            "openDrawer" | "open" if call.class.ends_with("DrawerLayout") => {
                self.emit(Effect::OpenDrawer);
                return None;
            }
            "<init>" if call.class == "ActionBarDrawerToggle" => {
                let &[.., opening, _] = call.arguments else { return None };
                self.emit(Effect::ToggleDrawer(opening));
                return Some(Value::UNKNOWN);
            }
            "setNavigationOnClickListener" => {
                self.listen(call.receiver, Input::Icon, call.first(), "onClick");
                return Some(Value::UNKNOWN);
            }
            "<init>" if call.class == "ItemTouchHelper" => {
                self.write_all(call.receiver, Slot::Content, call.first());
                return Some(Value::UNKNOWN);
            }
            "attachToRecyclerView" if call.class == "ItemTouchHelper" => {
                self.attach_swipes(call.receiver, call.first());
                return Some(Value::UNKNOWN);
            }
            "newTab" => {
                let tab = self.allocate("Landroid/widget/TextView;");
                return Some(self.reference(tab));
            }
            "setContentView" => {
                self.write_all(call.first(), Slot::Root, call.first());
                return None;
            }
            "getListView" | "getExpandableListView" => return Some(self.values.one(Atom::View(LIST))),
            "findPreference" => {
                return Some(self.values.map(call.first(), |_, atom| {
                    if let Atom::Text(key) = atom { Some(Atom::Preference(key)) } else { None }
                }));
            }
            "getId" | "getItemId" | "getKey" if call.arguments.is_empty() => {
                return Some(self.identity(call.receiver));
            }
            "<init>" if call.class.ends_with("ViewHolder") => {
                self.write_all(call.receiver, Slot::Content, call.first());
                return Some(Value::UNKNOWN);
            }
            "getKeyCode" => return Some(self.code_of(call.receiver)),
            "add" | "addSubMenu" if call.class.ends_with("Menu") => return Some(self.add_menu_item(call)),
            "invalidate" | "postInvalidate" => {
                self.values.objects(call.receiver).into_iter().for_each(|view| {
                    self.call_back(view, &["onDraw"], |_| None);
                });
                return Some(Value::UNKNOWN);
            }
            "setText" | "setTitle" => Slot::Label,
            "setId" => Slot::Id,
            "setIntent" => Slot::Content,
            _ => return None,
        };
        for role in [Role::View, Role::MenuItem] {
            for widget in self.having_role(call.receiver, role) {
                self.write(widget, slot, call.first());
            }
        }
        Some(call.receiver)
    }

    /// Gives the swipes on a list's rows to the callback of an `ItemTouchHelper`.
    pub(super) fn attach_swipes(&mut self, helper: Value, list: Value) {
        // With null for the list, the helper lets go of it.
        if self.values.peek(list) != [Atom::Int(0)] {
            let callback = self.read_all(helper, Slot::Content);
            self.pass_to_foreign(callback, "", list);
        }
    }

    /// A view's id, or a preference's key.
    fn identity(&mut self, widget: Value) -> Value {
        let mut all = if self.values.is_open(widget) { Value::UNKNOWN } else { Value::EMPTY };
        for atom in self.values.atoms(widget) {
            let one = match atom {
                Atom::View(id) => self.values.one(Atom::Int(id.into())),
                Atom::Preference(key) => self.values.one(Atom::Text(key)),
                Atom::Probe => self.values.one(atom),
                Atom::Object(object) => self.read(object, Slot::Id),
                _ => Value::EMPTY,
            };
            all = self.values.join(all, if one == Value::EMPTY { Value::UNKNOWN } else { one });
        }
        all
    }

    fn add_menu_item(&mut self, call: &Call) -> Value {
        let item = self.allocate("Landroid/view/MenuItem;");
        let id = if let &[_, id, _, _] = call.arguments { id } else { self.values.one(Atom::Int(0)) };
        self.write(item, Slot::Id, id);
        self.write(item, Slot::Label, call.last());
        self.emit(Effect::AddMenuItem(item));
        self.reference(item)
    }
}
