//! Layouts, dialogs, fragments and navigation.

use super::{
    super::{Atom, Effect, Input, Listener, Machine, ObjectId, Obstacle, Role, Slot, Value},
    Call,
};
use crate::android::{
    dex::{Dispatch, MethodId},
    framework::Via,
    names::{descriptor, java_name},
};

impl<'p> Machine<'p> {
    pub(super) fn screen_call(&mut self, call: &Call<'p, '_>) -> Option<Value> {
        let dialog = self.having_role(call.receiver, Role::Dialog).first().copied();
        let inflated = self.inflate_arguments(call, dialog);
        self.create_view_models(call);
        (dialog.and_then(|dialog| self.dialog_call(call, dialog)))
            .or_else(|| self.widget_call(call))
            .or_else(|| self.fragment_call(call))
            .or_else(|| self.activity_call(call))
            .or(inflated.filter(|_| call.name.starts_with("inflate")))
    }

    /// A library that is given the class of a view model makes one, as Kotlin's `viewModels()` has it do.
    fn create_view_models(&mut self, call: &Call<'p, '_>) {
        let Some(class) = call.argument("Class") else { return };
        let is_view_model = |class: &&str| self.code.is_kind_of(&java_name(class), &["ViewModel"]);
        if self.classes(class).iter().any(is_view_model) {
            self.instantiate(class);
        }
    }

    /// Any call that is given a layout, menu or other XML resource loads it. Gives the layout's root.
    fn inflate_arguments(&mut self, call: &Call<'p, '_>, dialog: Option<ObjectId>) -> Option<Value> {
        let only_names =
            matches!(call.class, "RemoteViews" | "Integer" | "PreferenceManager" | "Resources" | "Bundle");
        if only_names {
            return None;
        }
        self.inflate(call.arguments, dialog, Some(call.last()))
    }

    /// Loads the XML resources among some values: for a `dialog`, or else for the pop-up whose `menu` they fill, or else
    /// for the screen.
    pub(super) fn inflate(
        &mut self,
        values: &[Value],
        dialog: Option<ObjectId>,
        menu: Option<Value>,
    ) -> Option<Value> {
        let mut roots = Vec::new();
        let atoms: Vec<_> = values.iter().flat_map(|&value| self.values.atoms(value)).collect();
        for atom in atoms {
            let resource = match atom {
                Atom::Int(id @ 0x0200_0000..=0x7fff_ffff) => id as u32,
                Atom::Layout(id) if dialog.is_some() => id,
                _ => continue,
            };
            let Some(layout) = self.code.layouts.get(resource) else { continue };
            let popup = || self.having_role(menu?, Role::Dialog).first().copied();
            self.emit(Effect::Inflate { resource, dialog: dialog.or_else(popup) });
            roots.push(Atom::Layout(resource));
            for class in
                layout.controls.iter().filter_map(|control| self.code.class(&descriptor(&control.class)))
            {
                let view = self.instance(&class.name);
                let constructors = self.create(view);
                self.trace.callees.extend(constructors);
                self.release(view, "", Value::UNKNOWN);
            }
        }
        (!roots.is_empty()).then(|| self.values.of(roots, true))
    }

    fn dialog_call(&mut self, call: &Call<'p, '_>, dialog: ObjectId) -> Option<Value> {
        let (which, label) = match (call.name, call.arguments) {
            ("setPositiveButton", &[label, _]) | ("setButton", &[label, _]) => (-1, label),
            ("setNegativeButton" | "setButton2", &[label, _]) => (-2, label),
            ("setNeutralButton" | "setButton3", &[label, _]) => (-3, label),
            ("setButton", &[which, label, _]) => (*self.values.numbers(which).first()?, label),
            ("setTitle" | "setMessage", &[text]) => {
                self.write(dialog, if call.name == "setTitle" { Slot::Label } else { Slot::Content }, text);
                return Some(call.receiver);
            }
            ("show" | "showAsDropDown" | "showAtLocation", _) if call.dispatch != Dispatch::Static => {
                self.show(call.receiver);
                return Some(call.receiver);
            }
            ("setItems" | "setSingleChoiceItems" | "setMultiChoiceItems", &[rows, ..]) => {
                self.write(dialog, Slot::Rows, rows);
                if call.name != "setItems" {
                    self.write(dialog, Slot::Choice, rows);
                }
                return None;
            }
            ("create" | "getMenu", []) => return Some(call.receiver),
            _ => return None,
        };
        self.add_button(call.receiver, which, label, call.last());
        Some(call.receiver)
    }

    /// Gives a dialog the button with this number.
    pub(super) fn add_button(&mut self, dialog: Value, which: i64, label: Value, listeners: Value) {
        let listener = Listener { source: dialog, input: Input::Button(which, label), callback: None };
        let handlers =
            self.handlers(listeners, |name, signature| name == "onClick" && signature.contains("Dialog"));
        if handlers.is_empty() {
            self.emit(Effect::Listen(listener));
        }
        for handler in handlers {
            self.emit(Effect::Listen(Listener { callback: Some(handler), ..listener }));
        }
    }

    /// Registers the callbacks of `listeners` that have this name.
    pub(super) fn listen(&mut self, source: Value, input: Input, listeners: Value, callback: &str) {
        for handler in self.handlers(listeners, |name, _| name == callback) {
            self.emit(Effect::Listen(Listener { source, input, callback: Some(handler) }));
        }
    }

    /// The callbacks of a value that a test of name and prototype accepts.
    fn handlers(&self, value: Value, accepts: impl Fn(&str, &str) -> bool) -> Vec<(ObjectId, MethodId)> {
        let mut handlers = Vec::new();
        for object in self.values.objects(value) {
            for &method in self.code.callbacks(self.object(object).class) {
                let member = self.code.program().member(method);
                handlers.extend(accepts(&member.name, &member.signature).then_some((object, method)));
            }
        }
        handlers
    }

    fn fragment_call(&mut self, call: &Call<'p, '_>) -> Option<Value> {
        match call.name {
            // R8 inlines `add` and `replace`, which leaves the call of `doAddOp`.
            "add" | "replace" | "show" | "attach" | "doAddOp"
                if matches!(call.class, "FragmentTransaction" | "BackStackRecord") =>
            {
                let named = call.argument("Class").map(|class| self.instantiate(class));
                self.show(named.or(call.argument("Fragment"))?);
            }
            "show" | "showNow" if !self.having_role(call.receiver, Role::DialogFragment).is_empty() => {
                self.show(call.receiver);
            }
            "navigate" | "createNavigateOnClickListener" => return self.navigation_call(call),
            "<init>" if call.class == "ActionOnlyNavDirections" => {
                self.write_all(call.receiver, Slot::Id, call.first());
            }
            "setOnClickListener" => {
                let action = self.read_all(call.first(), Slot::Id);
                let action = *self.values.numbers(action).first()?;
                let input = Input::Navigate(action as u32);
                self.emit(Effect::Listen(Listener { source: call.receiver, input, callback: None }));
                return None;
            }
            "getActivity" | "requireActivity" | "getContext" | "requireContext"
                if call.arguments.is_empty() =>
            {
                return Some(self.own_context());
            }
            _ => return None,
        }
        Some(call.receiver)
    }

    fn navigation_call(&mut self, call: &Call<'p, '_>) -> Option<Value> {
        let mut action = call.argument("I").unwrap_or(Value::EMPTY);
        for directions in self.values.objects(call.argument("NavDirections").unwrap_or(Value::EMPTY)) {
            let ids =
                [self.read(directions, Slot::Id), self.call_back(directions, &["getActionId"], |_| None)];
            action = ids.into_iter().fold(action, |all, id| self.values.join(all, id));
        }
        if call.name != "navigate" {
            let listener = self.allocate("Landroid/view/View$OnClickListener;");
            self.write(listener, Slot::Id, action);
            return Some(self.reference(listener));
        }
        let actions = self.values.numbers(action);
        if actions.is_empty() {
            self.emit(Effect::Hide(Obstacle::Destination));
        }
        actions.into_iter().for_each(|action| self.emit(Effect::Navigate(action as u32)));
        None
    }

    fn activity_call(&mut self, call: &Call<'p, '_>) -> Option<Value> {
        let activity = self.instance(self.component);
        match call.name {
            "finish" | "finishAfterTransition" | "onBackPressed"
                if call.dispatch == Dispatch::Virtual
                    && self.code.role(&call.member.class) == Role::Component =>
            {
                self.emit(Effect::Signal(Via::Finish));
            }
            "showDialog" if call.argument("I").is_some() => {
                let id = call.first();
                self.call_back(activity, &["onCreateDialog", "onPrepareDialog"], |kind| {
                    (kind == "I").then_some(id)
                });
            }
            "requestPermissions" => {
                self.call_back(activity, &["onRequestPermissionsResult"], |_| None);
            }
            "registerForContextMenu" => {
                self.listen(call.first(), Input::Touch, call.receiver, "onCreateContextMenu");
            }
            "addCallback" | "addCallback$default" if call.class == "OnBackPressedDispatcherKt" => {
                self.listen(Value::UNKNOWN, Input::Back, call.argument("Function1")?, "invoke");
            }
            "queryIntentActivities" => self.emit(Effect::Hide(Obstacle::PackageQuery)),
            _ => return None,
        }
        Some(Value::UNKNOWN)
    }
}
