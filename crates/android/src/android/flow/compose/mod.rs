//! Jetpack Compose. The app's composables are run like any other code. A call to one of the library's is understood
//! from the types of its parameters, which tell the same whether or not R8 has renamed it.

mod composables;
mod library;
mod navigation;
mod regions;
mod state;
mod survey;
mod values;

use itertools::Itertools;

use self::library::{OBJECT, Type};
pub(crate) use self::{library::Library, state::Guard};
pub(super) use self::{
    regions::{Node, Regions},
    state::Lens,
    survey::survey,
};
use super::{Arguments, Context, Effect, Machine, ObjectId, Slot, Start, Value, platform::Call};
use crate::android::dex::{Dispatch, Flags, Member, MethodId};

/// A library's static method of at most this many instructions is followed all the same, since R8 moves sequences that the
/// app shares with libraries into such methods.
const SHORT: usize = 24;

/// What Compose code shows, and what its handlers do to that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Ui {
    Text(Value),
    Description(Value),
    /// A widget that runs `handlers` when its `content` is touched, as a listener's `callback` would be run.
    Control {
        callback: &'static str,
        handlers: Value,
        content: Context,
        tag: Value,
    },
    Field {
        handlers: Value,
        text: Value,
        tag: Value,
    },
    /// A dialog, a sheet or a menu.
    Window(Context),
    /// Content that shows only while a state has certain values.
    When(Guard, Context),
    /// Handlers of the back key.
    Back(Value),
    Destination {
        route: Value,
        content: Context,
        is_dialog: bool,
    },
    /// A navigation host starts at this route.
    Start(Value),
    /// The route of a nested graph, together with that of its start.
    Graph(Value),
    Navigate(Value),
    Pop,
    Read(ObjectId),
    Assign(ObjectId, Value),
    /// Test tags are published as resource ids.
    PublishTags,
    /// Calls a method of the APK that is modelled and not entered.
    Skip(MethodId),
}

/// What a call is, by its declaration alone.
#[derive(Clone, Copy)]
pub(super) struct Callee {
    owner: Option<Type>,
    result: Option<Type>,
    method: Option<MethodId>,
    is_composable: bool,
    is_followed: bool,
    /// Whether the compiler or R8 wrote it: the body of a lambda, a bridge or an outline.
    is_helper: bool,
    /// Whether it is Kotlin's `==` under another name.
    is_equality: bool,
}

impl<'p> Machine<'p> {
    pub(super) fn library(&self) -> &'p Library<'p> {
        self.code.compose.as_ref().expect("Compose calls are modelled only in an app that has the library")
    }

    fn show_ui(&mut self, ui: Ui) {
        self.emit(Effect::Ui(ui));
    }

    /// Models a call, unless it is to be made as in an app without Compose.
    pub(super) fn model_compose(&mut self, call: &mut Call<'p, '_>) -> Option<Value> {
        let (library, member) = (self.code.compose.as_ref()?, call.member);
        let callee = *(self.callees.entry(std::ptr::from_ref(member).addr()))
            .or_insert_with(|| Callee::new(self.code, library, member));
        let Callee { owner, result, method, is_composable, is_followed, .. } = callee;
        let is_constructor = call.name == "<init>";
        let made = if is_constructor { owner } else { result };
        let is_ours = is_followed && method.is_some() && !library.is_shrunk;
        if made == Some(Type::ComposableLambda)
            && let Some(block) = self.wrap(call)
        {
            return Some(call.give(block));
        }
        match owner.filter(|_| call.dispatch != Dispatch::Static) {
            Some(Type::Composer) => return Some(self.composer_call(call)),
            Some(Type::ComposableLambda) => {
                let arguments = call.arguments;
                return Some(self.run(call.receiver, |index, _| arguments.get(index).copied()));
            }
            // An unknown lambda is not looked for, since R8 may have merged it with any other.
            _ if call.dispatch == Dispatch::Virtual
                && self.values.objects(call.receiver).is_empty()
                && (matches!(owner, Some(Type::Function(_)))
                    || method.is_some() && method == library.invoke(&member.class)) =>
            {
                return Some(Value::UNKNOWN);
            }
            _ => {}
        }
        if is_composable && !is_followed || is_composable && self.is_surveying && !callee.is_helper {
            self.trace.effects.extend(method.map(|it| Effect::Ui(Ui::Skip(it))));
            return Some(self.composable(call, method));
        }
        let is_lambda =
            method.is_some() && call.dispatch != Dispatch::Static && library.invoke(&member.class).is_some();
        // An icon is hundreds of calls that draw its paths, and an app may have thousands of icons.
        if result == Some(Type::ImageVector) && call.dispatch == Dispatch::Static && call.arguments.is_empty()
        {
            self.trace
                .effects
                .extend(method.filter(|_| !self.is_surveying).map(|it| Effect::Ui(Ui::Skip(it))));
            return Some(Value::UNKNOWN);
        }
        if is_composable
            || is_ours
            || is_lambda && !matches!(made, Some(Type::Modifier | Type::State)) && owner.is_none()
        {
            return None;
        }
        let modelled = (self.value_call(call, callee))
            .or_else(|| self.state_call(call, owner, made))
            .or_else(|| self.modifier_call(call, made))
            .or_else(|| self.navigation_by_route(call, owner))
            .or_else(|| self.content_call(call));
        if modelled.is_some() || matches!(owner, Some(Type::Function(_))) {
            return modelled;
        }
        if self.is_surveying {
            // Content that captures nothing is kept in a singleton, whose getters R8 does not always inline.
            let is_getter = call.arguments.is_empty() && library.is_function(member.result());
            return (!is_getter).then_some(Value::UNKNOWN);
        }
        let is_launch =
            call.dispatch == Dispatch::Static && self.lambdas(call).any(|lambda| self.is_suspending(lambda));
        let method = method.filter(|_| library.is_shrunk && (is_launch || !is_followed))?;
        self.show_ui(Ui::Skip(method));
        for lambda in self.lambdas(call).collect_vec() {
            self.run_later(lambda);
        }
        let (result, becomes) = self.foreign(call.clone());
        call.becomes = becomes;
        Some(result)
    }

    /// A first composition skips nothing, remembers nothing and is not restarted.
    fn composer_call(&mut self, call: &Call<'p, '_>) -> Value {
        let is_true = self.values.numbers(call.first())[..] == [1];
        match (call.name, &*call.member.signature) {
            ("endRestartGroup", _) | (_, "()Z") => return self.number(0),
            (_, signature) if signature.ends_with('Z') => return self.number(1),
            ("endNode", _) => self.trace.node = Some(Node::End),
            // R8 inlines `endNode`, which ends a group and says that it is a node.
            (_, "(Z)V") if is_true => self.trace.node = Some(Node::End),
            _ => {}
        }
        Value::UNKNOWN
    }

    /// A composable lambda stands for itself and not for its wrapper, and is marked as content.
    fn wrap(&mut self, call: &Call<'p, '_>) -> Option<Value> {
        let library = self.library();
        let is_block = |&(_, value): &(&str, Value)| {
            self.values.objects(value).iter().any(|&it| library.invoke(self.object(it).class).is_some())
        };
        let (_, block) = call.typed().find(is_block).filter(|_| call.argument("I").is_some())?;
        self.write_all(block, Slot::Composable, Value::UNKNOWN);
        Some(block)
    }

    /// The lambdas that a call is given as such, and not merely as objects.
    fn lambdas<'a>(&'a self, call: &'a Call<'p, '_>) -> impl Iterator<Item = Value> + 'a {
        let given = call.typed().filter(|(parameter, _)| self.library().is_function(parameter));
        given.map(|(_, value)| value).filter(|&value| self.arity(value).is_some())
    }

    fn arity(&self, lambda: Value) -> Option<usize> {
        let (_, invoke) = self.invocations(lambda).into_iter().next()?;
        Some(self.code.program().member(invoke).parameters().count())
    }

    fn is_content(&self, lambda: Value) -> bool {
        self.values.objects(lambda).iter().any(|&it| self.peek(it, Slot::Composable) != Value::EMPTY)
    }

    fn is_suspending(&self, lambda: Value) -> bool {
        let objects = self.values.objects(lambda).into_iter();
        let mut classes = objects.flat_map(|it| self.code.program().lineage(self.object(it).class));
        classes.any(|class| self.library().is(class, Type::Continuation))
    }

    /// Each lambda that a value may be, with its `invoke`.
    pub fn invocations(&self, lambdas: Value) -> Vec<(ObjectId, MethodId)> {
        let invoke = |object| Some((object, self.library().invoke(self.object(object).class)?));
        self.values.objects(lambdas).into_iter().filter_map(invoke).collect()
    }

    /// Runs lambdas at once. `given` picks an argument by its index and the number of them.
    fn run(&mut self, lambdas: Value, given: impl Fn(usize, usize) -> Option<Value>) -> Value {
        let invocations = self.invocations(lambdas);
        let mut result = Value::EMPTY;
        for &(lambda, invoke) in &invocations {
            let arity = self.code.program().member(invoke).parameters().count();
            let mut arguments = Arguments::from_elem(self.reference(lambda), 1);
            arguments.extend((0..arity).map(|index| given(index, arity).unwrap_or(Value::UNKNOWN)));
            let returned = self.invoke(Start::Call(invoke, arguments));
            result = self.values.join(result, returned);
        }
        if invocations.len() == 1 {
            self.note_only_callee();
        }
        result
    }

    /// Runs lambdas that the library may call, or may not.
    fn run_later(&mut self, lambdas: Value) -> Value {
        let sure = self.trace.acts.len();
        let result = self.run(lambdas, |_, _| None);
        self.trace.acts.truncate(sure);
        result
    }

    /// A call that is no composable and is given content shows it: `setContent`, or an item of a lazy list.
    fn content_call(&mut self, call: &Call<'p, '_>) -> Option<Value> {
        let contents = self.lambdas(call).filter(|&lambda| self.is_content(lambda)).collect_vec();
        if contents.is_empty() {
            return None;
        }
        if self.destination(call, contents[0]) {
            return Some(Value::UNKNOWN);
        }
        let count = call.argument("I").filter(|_| call.name.starts_with("items"));
        contents.into_iter().for_each(|content| self.show_items(content, count));
        (call.name != "<init>").then_some(Value::UNKNOWN)
    }

    /// R8 may inline the constructor of the object in which a lazy list keeps an item's content.
    pub(super) fn store_content(&mut self, field: &Member, value: Value) {
        let is_inlined = self.library().is_shrunk && self.code.name(self.method(self.current)) != "<init>";
        if is_inlined && self.is_content(value) && self.library().invoke(&field.class).is_none() {
            self.show_items(value, None);
        }
    }
}

impl super::Code<'_> {
    /// Whether a method is a library's that has lost its name, and holds nothing that the app's code needs.
    pub(super) fn is_renamed_library(&self, method: MethodId) -> bool {
        let Some(library) = self.compose.as_ref().filter(|_| self.library_methods.contains(&method)) else {
            return false;
        };
        let member = self.program().member(method);
        let is_static = self.program().flags(method).has(Flags::STATIC);
        let is_short = is_static
            && self.routine(method).is_some_and(|routine| routine.body.code.len() <= SHORT)
            && !member.parameters().any(|parameter| library.is_function(parameter));
        let is_lambda = library.invoke(&member.class) == Some(method);
        !is_short && !is_lambda && !member.name.starts_with('<') && !library.is_composable(member)
    }
}

impl Callee {
    fn new(code: &super::Code, library: &Library, member: &Member) -> Self {
        let program = code.program();
        let method = code.dispatch(&member.class, member);
        let is_composable = library.is_composable(member);
        let is_helper = method.is_some_and(|it| program.flags(it).has(Flags::SYNTHETIC))
            || library.invoke(&member.class).is_some()
                && method.is_some_and(|it| !program.flags(it).has(Flags::STATIC));
        let is_followed = match method {
            None => code.class(&member.class).is_some(),
            Some(method) if is_composable && !is_helper => {
                library.shapes.get(&method).is_none_or(|shape| shape.is_followed)
            }
            Some(method) => !code.is_renamed_library(method),
        };
        let is_equality = *member.signature == format!("({OBJECT}{OBJECT})Z")
            && method.and_then(|it| code.routine(it)).is_some_and(|routine| {
                routine.body.calls().exactly_one().is_ok_and(|(_, call)| &*call.name == "equals")
            });
        Self {
            owner: library.type_of(&member.class),
            result: library.type_of(member.result()),
            method: method.or_else(|| program.resolve(member).filter(|_| is_composable)),
            is_composable,
            is_followed,
            is_helper,
            is_equality,
        }
    }
}
