//! Calls that leave the app's own code. Each is known by its name and its types, and not by its class, so that
//! Android's, the support library's and AndroidX's versions of it are one.

mod fields;
mod intents;
mod results;
mod screens;
mod text;
mod widgets;

use super::{Atom, Effect, Machine, Obstacle, Role, Slot, Value};
use crate::android::{
    dex::{Dispatch, Member},
    names::simple_name,
};

/// A call to foreign code.
#[derive(Clone)]
pub(super) struct Call<'p, 'a> {
    pub dispatch: Dispatch,
    pub member: &'p Member,
    pub name: &'p str,
    /// The simple name of the class that the call names.
    pub class: &'p str,
    /// Unknown for a static call.
    pub receiver: Value,
    pub arguments: &'a [Value],
    /// The receiver's value after the call, if it is another.
    pub becomes: Option<Value>,
}

impl<'p, 'a> Call<'p, 'a> {
    pub fn new(dispatch: Dispatch, member: &'p Member, operands: &'a [Value]) -> Self {
        let (receiver, arguments) = match operands.split_first() {
            Some((&receiver, arguments)) if dispatch != Dispatch::Static => (receiver, arguments),
            _ => (Value::UNKNOWN, operands),
        };
        let class = simple_name(&member.class);
        Self { dispatch, member, name: &member.name, class, receiver, arguments, becomes: None }
    }

    /// Makes a value the result, which for a constructor is its receiver.
    pub fn give(&mut self, value: Value) -> Value {
        self.becomes = (self.name == "<init>").then_some(value);
        value
    }

    /// Each argument, after its type.
    pub fn typed(&self) -> impl Iterator<Item = (&'p str, Value)> + use<'p, 'a> {
        self.member.parameters().zip(self.arguments.iter().copied())
    }

    /// The first argument whose type has this simple name.
    pub fn argument(&self, name: &str) -> Option<Value> {
        self.typed().find(|(parameter, _)| simple_name(parameter) == name).map(|(_, value)| value)
    }

    pub fn first(&self) -> Value {
        self.arguments.first().copied().unwrap_or(Value::UNKNOWN)
    }

    pub fn last(&self) -> Value {
        self.arguments.last().copied().unwrap_or(Value::UNKNOWN)
    }
}

impl<'p> Machine<'p> {
    pub(super) fn foreign(&mut self, mut call: Call<'p, '_>) -> (Value, Option<Value>) {
        self.note_resources(&call);
        let result = (self.text_call(&mut call))
            .or_else(|| self.result_call(&call))
            .or_else(|| self.intent_call(&mut call))
            .or_else(|| self.collection_call(&call))
            .or_else(|| self.reflective_call(&call))
            .or_else(|| self.handler_call(&call))
            .or_else(|| self.screen_call(&call))
            .unwrap_or_else(|| self.opaque_call(&call));
        (result, call.becomes)
    }

    fn note_resources(&mut self, call: &Call<'p, '_>) {
        for &argument in call.arguments.iter().filter(|_| !call.name.starts_with("find")) {
            for id in self.values.numbers(argument).into_iter().filter(|id| id >> 24 == 0x7f) {
                self.emit(Effect::Use(id as u32));
            }
        }
    }

    /// A call that is not modelled may call back its arguments and its receiver.
    fn opaque_call(&mut self, call: &Call<'p, '_>) -> Value {
        let lets_go = ["remove", "unregister", "cancel", "checkNotNull", "checkParameter", "checkExpression"];
        if lets_go.iter().any(|verb| call.name.starts_with(verb)) {
            return Value::UNKNOWN;
        }
        for (parameter, value) in call.typed() {
            self.pass_to_foreign(value, parameter, call.receiver);
        }
        if call.dispatch == Dispatch::Virtual && !call.name.starts_with("is") {
            for object in self.having_role(call.receiver, Role::Plain) {
                self.release(object, "", Value::UNKNOWN);
            }
        }
        // A builder's setters return it.
        let result = call.member.result();
        let is_fluent =
            result == &*call.member.class && call.name.starts_with("set") || result.ends_with("Builder;");
        if is_fluent { call.receiver } else { Value::UNKNOWN }
    }

    /// A collection is one cell. Its iterators and views are the collection itself.
    fn collection_call(&mut self, call: &Call<'p, '_>) -> Option<Value> {
        match call.name {
            "requireNonNull" => return Some(call.first()),
            "asList" | "listOf" | "mutableListOf" | "arrayListOf" | "setOf" | "unmodifiableList"
            | "toList"
                if call.dispatch == Dispatch::Static
                    && !self.having_role(call.first(), Role::Collection).is_empty() =>
            {
                return Some(call.first());
            }
            "lazy" if call.class == "LazyKt" => {
                let lazy = self.allocate("Lkotlin/Lazy;");
                for initialiser in self.values.objects(call.last()) {
                    let value = self.call_back(initialiser, &["invoke"], |_| None);
                    self.write(lazy, Slot::Content, value);
                }
                return Some(self.reference(lazy));
            }
            _ => {}
        }
        if self.having_role(call.receiver, Role::Collection).is_empty() {
            return None;
        }
        let stored = match call.name {
            "iterator" | "listIterator" | "values" | "toArray" | "clone" | "subList" => {
                return Some(call.receiver);
            }
            "get" | "next" | "remove" | "poll" | "peek" | "pop" | "getValue" | "valueAt" | "getFirst"
            | "getLast" => {
                return Some(self.element(call.receiver));
            }
            "<init>" if call.class.ends_with("Reference") => call.last(),
            "<init>" | "addAll" | "putAll" if call.argument("Comparator").is_none() => {
                self.element(call.last())
            }
            "add" | "put" | "set" | "push" | "offer" | "append" | "addFirst" | "addLast" => call.last(),
            _ => return None,
        };
        self.write_all(call.receiver, Slot::Content, stored);
        Some(Value::UNKNOWN)
    }

    fn reflective_call(&mut self, call: &Call<'p, '_>) -> Option<Value> {
        match (call.class, call.name) {
            (_, "getClass") => {
                let objects = self.values.objects(call.receiver);
                let classes: Vec<_> =
                    objects.iter().map(|&object| Atom::Class(self.object(object).class)).collect();
                Some(self.values.of(classes, self.values.is_open(call.receiver)))
            }
            ("Class", "forName") | ("ClassLoader", "loadClass") => {
                let classes = self.classes(call.first());
                Some(self.values.of(classes.into_iter().map(Atom::Class), true))
            }
            ("Class", "getConstructor" | "getDeclaredConstructor" | "asSubclass") => Some(call.receiver),
            ("Class" | "Constructor", "newInstance") if !self.classes(call.receiver).is_empty() => {
                Some(self.instantiate(call.receiver))
            }
            ("Class" | "Constructor", "newInstance") | ("Method", "invoke") => {
                self.emit(Effect::Hide(Obstacle::Reflection));
                Some(Value::UNKNOWN)
            }
            ("ViewModelProvider", "get") => Some(self.instantiate(call.last())),
            (_, "instantiate") if call.member.result().ends_with("Fragment;") => {
                Some(self.instantiate(call.argument("String")?))
            }
            _ if call.class.ends_with("WorkRequest$Builder") && call.name == "<init>" => {
                let worker = self.instantiate(call.first());
                self.pass_to_foreign(worker, "", Value::UNKNOWN);
                Some(Value::UNKNOWN)
            }
            _ => None,
        }
    }

    /// An instance of each class that a value names.
    fn instantiate(&mut self, classes: Value) -> Value {
        let objects: Vec<_> = self.classes(classes).into_iter().map(|class| self.instance(class)).collect();
        for &object in &objects {
            let constructors = self.create(object);
            self.trace.callees.extend(constructors);
        }
        self.values.of(objects.into_iter().map(Atom::Object), true)
    }

    /// A message runs `handleMessage` with its code.
    fn handler_call(&mut self, call: &Call<'p, '_>) -> Option<Value> {
        if call.class == "Message" && call.name == "obtain" || call.name == "obtainMessage" {
            let handler = call.argument("Handler").unwrap_or(call.receiver);
            let message = self.message(call.argument("I").unwrap_or(Value::UNKNOWN));
            self.deliver(handler, message);
            return Some(message);
        }
        self.having_role(call.receiver, Role::Handler).first()?;
        if let Some(callback) = call.argument("Handler$Callback") {
            self.write_all(call.receiver, Slot::Content, callback);
        } else if call.name.starts_with("send") {
            let message = call.argument("Message").unwrap_or_else(|| self.message(call.first()));
            self.deliver(call.receiver, message);
        } else {
            return None;
        }
        Some(Value::UNKNOWN)
    }

    fn message(&mut self, what: Value) -> Value {
        self.values
            .map(what, |_, atom| if let Atom::Int(code) = atom { Some(Atom::Coded(code)) } else { None })
    }

    fn deliver(&mut self, handler: Value, message: Value) {
        let callback = self.read_all(handler, Slot::Content);
        for object in self.values.objects(handler).into_iter().chain(self.values.objects(callback)) {
            self.call_back(object, &["handleMessage"], |_| Some(message));
        }
    }
}
