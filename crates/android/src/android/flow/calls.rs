//! Finds the code that a call runs, and the callbacks of the objects that leave the app's own code.

use super::{
    Arguments, Atom, Context, Effect, Input, Listener, Machine, ObjectId, Obstacle, Role, Slot, Start, Value,
    platform::Call,
};
use crate::android::{
    dex::{Dispatch, Member, MethodId},
    framework::lifecycle::is_lifecycle,
    names::descriptor,
};

/// A pager's adapter is asked for this many pages.
const PAGE_LIMIT: i64 = 8;
/// In a shrunk build with Compose, a call on an unknown object is followed into at most this many classes.
const SHRUNK_LIMIT: usize = 2;

impl<'p> Machine<'p> {
    /// Gives the result, and the receiver's new value if the call changed it.
    pub(super) fn call(
        &mut self,
        dispatch: Dispatch,
        member: &'p Member,
        operands: &[Value],
    ) -> (Value, Option<Value>) {
        let mut call = Call::new(dispatch, member, operands);
        if let Some(result) = self.model_compose(&mut call) {
            return (result, call.becomes);
        }
        if dispatch == Dispatch::Static {
            self.initialise(&member.class);
        }
        if dispatch != Dispatch::Virtual {
            return match self.target(&member.class, member) {
                Some(method) => {
                    let result = self.invoke(Start::Call(method, operands.into()));
                    self.note_only_callee();
                    (result, None)
                }
                None => self.foreign(call),
            };
        }
        let receivers = self.receivers(member, operands[0]);
        let (mut is_foreign, has_one_target) = (receivers.is_empty(), receivers.len() == 1);
        let mut result = Value::EMPTY;
        for object in receivers {
            let Some(method) = self.target(self.object(object).class, member) else {
                is_foreign = true;
                continue;
            };
            let mut arguments = Arguments::from(operands);
            // The getters of an object in one of Compose's states give states too.
            if self.shown_state(operands[0]).is_none() {
                arguments[0] = self.reference(object);
            }
            let returned = self.invoke(Start::Call(method, arguments));
            if has_one_target {
                self.note_only_callee();
            }
            result = self.values.join(result, returned);
        }
        if !is_foreign {
            // If the receiver may be an unknown object, the call may return an unknown value too.
            return (
                if self.values.is_open(operands[0]) { self.values.opened(result) } else { result },
                None,
            );
        }
        let (returned, receiver) = self.foreign(call);
        (self.values.join(result, returned), receiver)
    }

    /// The followed code that a call on an instance of `class` runs. Finding it compares many names, so it is kept.
    fn target(&mut self, class: &'p str, member: &'p Member) -> Option<MethodId> {
        let (code, key) = (self.code, (class.as_ptr().addr(), std::ptr::from_ref(member).addr()));
        *self.targets.entry(key).or_insert_with(|| code.dispatch(class, member))
    }

    /// The objects that were seen to reach a call, or else those that the class hierarchy allows.
    fn receivers(&mut self, member: &'p Member, receiver: Value) -> Vec<ObjectId> {
        let mut seen = self.values.objects(receiver).into_vec();
        if self.code.class(&member.class).is_none() {
            return seen;
        }
        self.steps += seen.len();
        seen.retain(|&object| self.code.is_instance(self.object(object).class, &member.class));
        if !seen.is_empty() {
            return seen;
        }
        if self.code.is_instance(self.component, &member.class) {
            return vec![self.instance(self.component)];
        }
        // With Compose renamed and followed, an unknown object with many possible classes is the library's.
        let is_shrunk = self.code.compose.as_ref().is_some_and(|library| library.is_shrunk);
        let (code, limit) =
            (self.code, if is_shrunk { SHRUNK_LIMIT } else { self.precision.implementations });
        let implementing =
            code.instances(&member.class).filter(|class| code.dispatch(class, member).is_some());
        let classes: Vec<_> = implementing.take(limit + 1).collect();
        self.steps += classes.len();
        if classes.len() > limit {
            self.trace.effects.extend((!is_shrunk).then_some(Effect::Hide(Obstacle::Size)));
            return Vec::new();
        }
        classes.into_iter().map(|class| self.instance(class)).collect()
    }

    /// Runs the callbacks of `this` that have one of these names.
    pub(super) fn call_back(
        &mut self,
        this: ObjectId,
        names: &[&str],
        mut given: impl FnMut(&str) -> Option<Value>,
    ) -> Value {
        let code = self.code;
        let class = self.object(this).class;
        let named = code.callbacks(class).iter().filter(|&&method| names.contains(&code.name(method)));
        named.fold(Value::EMPTY, |all, &method| {
            let arguments = self.arguments(method, this, &mut given);
            let result = self.invoke(Start::Callback(method, arguments));
            self.values.join(all, result)
        })
    }

    /// Android takes what a callback returns: a fragment or a dialog to show, a binder, a view.
    pub(super) fn take_result(&mut self, method: MethodId, this: Value, result: Value) {
        match self.code.name(method) {
            "onCreateViewHolder" => {
                self.write_all(this, Slot::Holder, result);
                self.pass_to_foreign(result, "", Value::UNKNOWN);
            }
            "onCreateDialog" => self.show(result),
            // A suspending lambda makes a copy of itself each time that it starts.
            "create" if self.code.program().member(method).result().ends_with("/Continuation;") => {}
            "onRetainNonConfigurationInstance" | "getItem" if !self.is_fragment(result) => {}
            _ => self.pass_to_foreign(result, "", Value::UNKNOWN),
        }
    }

    fn is_fragment(&self, value: Value) -> bool {
        self.values.objects(value).iter().any(|&object| self.object(object).role.is_fragment())
    }

    /// A window that a library opens by itself, such as a spinner's list, is part of its widget and no screen.
    pub(super) fn show(&mut self, value: Value) {
        let is_apps = !self.code.library_methods.contains(&self.method(self.current));
        for object in self.values.objects(value) {
            let role = self.object(object).role;
            if role == Role::Dialog && is_apps || role.is_fragment() {
                self.emit(Effect::Show(object));
            }
        }
    }

    /// Gives a value to foreign code as an argument of type `parameter`, in a call on `source`.
    pub(super) fn pass_to_foreign(&mut self, value: Value, parameter: &str, source: Value) {
        for object in self.values.objects(value) {
            match self.object(object).role {
                Role::Collection => {
                    let content = self.read(object, Slot::Content);
                    self.values
                        .objects(content)
                        .into_iter()
                        .for_each(|element| self.release(element, "", source));
                }
                Role::Fragment | Role::DialogFragment if parameter.is_empty() => {
                    self.emit(Effect::Show(object))
                }
                _ => self.release(object, parameter, source),
            }
        }
    }

    /// Registers the callbacks of an object that wait for the user, and runs the others.
    pub(super) fn release(&mut self, object: ObjectId, parameter: &str, source: Value) {
        let code = self.code;
        let super::Object { class, role, has_callbacks } = self.object(object);
        if !has_callbacks {
            return;
        }
        let wanted = Input::callbacks(parameter);
        let is_screen = matches!(role, Role::Component | Role::Receiver | Role::Dialog) || role.is_fragment();
        // An activity is often passed merely as a `Context`. It counts as a listener only where the parameter's
        // type is an interface that it implements.
        let is_superclass = code.program().lineage(class).any(|ancestor| ancestor == parameter);
        if is_screen && (is_superclass || !code.program().ancestors(class).contains(&parameter)) {
            return;
        }
        for &method in code.callbacks(class) {
            let member = code.program().member(method);
            if parameter == "Ljava/lang/Runnable;" && &*member.name != "run" {
                continue;
            }
            let is_for_dialogs = |text: &str| text.contains("DialogInterface");
            let is_wanted = wanted.contains(&&*member.name)
                && (&*member.name != "onClick"
                    || is_for_dialogs(&member.signature) == is_for_dialogs(parameter));
            match Input::of(&member.name) {
                Some(input) if is_wanted || wanted.is_empty() && !is_screen => {
                    let source =
                        if role == Role::View && !is_wanted { self.reference(object) } else { source };
                    self.emit(Effect::Listen(Listener { source, input, callback: Some((object, method)) }));
                }
                None if member.signature.starts_with("(I)") && member.result().ends_with("Fragment;") => {
                    self.pages(object, method, source);
                }
                None if wanted.is_empty() && !(is_screen && is_lifecycle(member)) => {
                    let arguments = self.arguments(method, object, |_| None);
                    self.invoke(Start::Callback(method, arguments));
                }
                _ => {}
            }
        }
    }

    /// Asks a pager's adapter for its fragments. If it takes them from a list, they are in the order of their making.
    fn pages(&mut self, adapter: ObjectId, method: MethodId, pager: Value) {
        let mut pages = Vec::new();
        for position in 0..PAGE_LIMIT {
            let position = self.values.one(Atom::Int(position));
            let arguments = self.arguments(method, adapter, |_| Some(position));
            let result = self.invoke(Start::Call(method, arguments));
            for fragment in self.values.objects(result) {
                if self.object(fragment).role.is_fragment() && !pages.contains(&fragment) {
                    self.emit(Effect::Page { pager, before: pages.last().copied(), fragment });
                    pages.push(fragment);
                }
            }
        }
    }

    /// The followed classes that a value names, as a class or by its name.
    pub(super) fn classes(&self, value: Value) -> Vec<&'p str> {
        let class = |atom| match atom {
            Atom::Class(class) => self.code.class(class),
            Atom::Text(name) => self.code.class(&descriptor(self.values.text(name))),
            _ => None,
        };
        self.values.atoms(value).into_iter().filter_map(class).map(|class| &*class.name).collect()
    }

    /// Makes `this` as Android would, if Android makes it: runs its static initialisers, and the constructor that
    /// takes XML attributes, a worker's parameters, or nothing.
    pub fn create(&mut self, this: ObjectId) -> Vec<Context> {
        let (code, class) = (self.code, self.object(this).class);
        if !self.is_given(this) {
            return Vec::new();
        }
        let prototypes = [
            "(Landroid/content/Context;Landroid/util/AttributeSet;)V",
            "(Landroid/content/Context;Landroidx/work/WorkerParameters;)V",
            "(Landroid/app/Application;)V",
            "()V",
        ];
        let constructor =
            prototypes.into_iter().find_map(|prototype| code.program().declared(class, "<init>", prototype));
        let methods =
            code.initialisers(class).chain(constructor.filter(|&method| code.routine(method).is_some()));
        methods.map(|method| self.enter(method, this, |_| None)).collect()
    }
}
