//! Calls on views, menu items and preferences.

use itertools::Itertools;

use super::{
    super::{Atom, Effect, Input, Machine, Role, Slot, Value},
    Call,
};
use crate::android::{apk::layout::LIST, dex::Op};

/// `View.GONE`.
const GONE: i64 = 8;

/// Whether a call stores a record in a database, or adds an item to a list.
fn stores(call: &Call) -> bool {
    match call.name {
        "executeInsert" | "notifyItemInserted" => true,
        "add" => call.class == "ArrayAdapter",
        name => {
            name.starts_with("insert")
                && (call.class.ends_with("Database") || call.class.ends_with("Adapter"))
        }
    }
}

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
            "setVisible" if call.class == "MenuItem" => {
                let visibility = self.values.map(call.first(), |_, atom| match atom {
                    Atom::Int(is_visible) => Some(Atom::Int(if is_visible == 0 { GONE } else { 0 })),
                    _ => None,
                });
                self.emit(Effect::SetVisibility(call.receiver, visibility));
                return None;
            }
            "setEnabled" => {
                self.emit(Effect::SetEnabled(call.receiver, call.first()));
                return None;
            }
            "setSupportActionBar" | "setActionBar" => {
                self.emit(Effect::SetAppBar(call.first()));
                return None;
            }
            "setAdapter"
                if call.class.starts_with("ViewPager") && self.inlined_pages(call.receiver, call.first()) =>
            {
                return Some(Value::UNKNOWN);
            }
            "setAdapter" | "setListAdapter" => {
                let list =
                    if call.name == "setAdapter" { call.receiver } else { self.values.one(Atom::View(LIST)) };
                self.emit(Effect::SetAdapter { list, adapter: call.first() });
                return None;
            }
            _ if stores(call) => {
                self.emit(Effect::Store);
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

    /// Finds the pages of an adapter whose `createFragment` R8 has inlined: the fragments that its code makes, or else
    /// that its fields hold. Tells whether there are any.
    fn inlined_pages(&mut self, pager: Value, adapter: Value) -> bool {
        let (code, mut pages) = (self.code, Vec::new());
        for adapter in self.values.objects(adapter) {
            let Some(class) = code.class(self.object(adapter).class) else { continue };
            let makes_pages = |&method: &_| code.program().member(method).result().ends_with("Fragment;");
            if code.callbacks(&class.name).iter().any(makes_pages) {
                continue;
            }
            for instruction in class.methods().filter_map(|it| code.routine(it)).flat_map(|it| &it.body.code)
            {
                if let Op::New(made) = instruction.op
                    && code.role(made).is_fragment()
                {
                    pages.push(self.instance(made));
                }
            }
            for (field, _) in code.program().fields(class).iter().filter_map(|it| code.field(&it.member)) {
                let held = self.read(adapter, Slot::Field(field));
                let elements = self.element(held);
                pages.extend(self.having_role(elements, Role::Fragment));
            }
        }
        let mut before = None;
        for fragment in pages.into_iter().unique() {
            self.emit(Effect::Page { pager, before: before.replace(fragment), fragment });
        }
        before.is_some()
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
