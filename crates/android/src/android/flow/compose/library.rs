//! Finds the types of Compose and Kotlin in an app. Where R8 has renamed them, they are known by the strings in their
//! code, which it leaves alone, and by their places in the hierarchy.

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::survey::Shape;
use crate::android::{
    Apk,
    dex::{Class, Flags, Member, MethodId, Op, Program},
    names::{is_renamed_class, simple_name},
};

pub(super) const OBJECT: &str = "Ljava/lang/Object;";
pub(super) const STRING: &str = "Ljava/lang/String;";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Type {
    Composer,
    /// What the compiler wraps each composable lambda in.
    ComposableLambda,
    Modifier,
    /// A value whose readers are composed again when it changes.
    State,
    DrawerState,
    ComponentActivity,
    NavController,
    NavGraphBuilder,
    KClass,
    TextStyle,
    ImeOptions,
    ImageVector,
    /// The base of suspending lambdas.
    Continuation,
    /// One of Kotlin's function types, with its number of parameters.
    Function(usize),
}

/// The starts of strings in the instance methods of each type. R8 may inline a method into another class, so the
/// class that holds the most of a type's strings is taken. Each of several classes of state has its own string.
#[rustfmt::skip]
const STRINGS: &[(Type, &[&str])] = &[
    (Type::Composer, &[
        "A call to createNode(), emitNode() or useNode()", "useNode() called while inserting", "Start/end imbalance",
        "Reentrant composition is not supported", "No nodes can be emitted before calling", "Missed recording an endGroup",
    ]),
    (Type::NavController, &[
        "Ignoring popBackStack to ", "You must call setGraph() before calling getGraph()", "NavigatorBackStack for ",
        "Restoring the Navigation back stack failed", "Attempted to pop ",
    ]),
    (Type::ComponentActivity, &["android:support:activity-result", "Your activity is not yet attached to the Application"]),
    (Type::NavGraphBuilder, &["You must set a start destination route"]),
    (Type::KClass, &[" (Kotlin reflection is not available)"]),
    (Type::TextStyle, &["TextStyle(color="]),
    (Type::ImeOptions, &["ImeOptions(singleLine="]),
    (Type::Continuation, &["Continuation at "]),
    (Type::State, &["MutableState(value="]),
    (Type::State, &["MutableIntState(value="]),
    (Type::State, &["MutableLongState(value="]),
    (Type::State, &["MutableFloatState(value="]),
];

fn named(descriptor: &str) -> Option<Type> {
    if let Some(arity) = descriptor.strip_prefix("Lkotlin/jvm/functions/Function") {
        return arity.trim_end_matches(';').parse().ok().map(Type::Function);
    }
    if !descriptor.starts_with("Landroidx/") && !descriptor.starts_with("Lkotlin") {
        return None;
    }
    Some(match simple_name(descriptor) {
        "Composer" | "ComposerImpl" => Type::Composer,
        "ComposableLambda" | "ComposableLambdaImpl" => Type::ComposableLambda,
        "Modifier" | "Modifier$Companion" => Type::Modifier,
        "DrawerState" => Type::DrawerState,
        "NavController" | "NavHostController" => Type::NavController,
        "NavGraphBuilder" => Type::NavGraphBuilder,
        "KClass" | "ClassReference" => Type::KClass,
        "TextStyle" => Type::TextStyle,
        "ImageVector" => Type::ImageVector,
        "BaseContinuationImpl" | "SuspendLambda" => Type::Continuation,
        "StateFlow" | "MutableStateFlow" => Type::State,
        name if name.ends_with("State") && descriptor.starts_with("Landroidx/compose/runtime/") => {
            Type::State
        }
        _ => return None,
    })
}

/// What is known of the Compose library in one app.
#[derive(Default)]
pub(crate) struct Library<'p> {
    /// Whether R8 has mixed the library's code with the app's.
    pub is_shrunk: bool,
    types: FxHashMap<&'p str, Type>,
    /// For each class that implements a function type, its `invoke`.
    lambdas: FxHashMap<&'p str, MethodId>,
    /// What each composable of a shrunk build does.
    pub(in crate::android::flow) shapes: FxHashMap<MethodId, Shape>,
}

impl<'p> Library<'p> {
    /// The library, if the app has it.
    pub fn find(apk: &'p Apk) -> Option<Self> {
        let program = &apk.program;
        let is_named = program.references().any(|member| member.class.starts_with("Landroidx/compose/"));
        let is_shrunk = apk.looks_obfuscated() || is_named && apk.mapping.is_some();
        let mut library = Self { is_shrunk, ..Self::default() };
        if is_shrunk {
            library.recognise(apk);
        }
        if !is_named && !library.types.values().contains(&Type::Composer) {
            return None;
        }
        library.lambdas =
            program.classes().filter_map(|it| Some((&*it.name, library.find_invoke(program, it)?))).collect();
        Some(library)
    }

    /// The methods that are surely the library's, whatever their names.
    pub fn core_methods(&self, program: &Program) -> impl Iterator<Item = MethodId> {
        let core = program.classes().filter(|class| self.is_core(program, &class.name));
        core.flat_map(Class::methods).filter(|&method| !program.flags(method).has(Flags::STATIC))
    }

    /// Whether a class may hold or name the app's composables, whatever its package. R8 moves those into any class,
    /// and moves content that is the same at every call into the library's composable that takes it.
    pub fn may_hold_content(&self, apk: &Apk, class: &Class) -> bool {
        if apk.looks_obfuscated() {
            return is_renamed_class(&class.name);
        }
        let program = &apk.program;
        let is_composable =
            |method| program.flags(method).has(Flags::STATIC) && self.is_composable(program.member(method));
        self.is_shrunk && (self.invoke(&class.name).is_some() || class.methods().any(is_composable))
    }

    /// Whether a class is part of the machinery that runs composables, which is modelled and never followed.
    fn is_core(&self, program: &Program, class: &str) -> bool {
        use Type::{ComponentActivity, Composer, Continuation, NavController, State};
        let hosts_content = |class: &Class| class.methods().any(|it| self.is_composable(program.member(it)));
        match self.type_of(class) {
            Some(Composer | State | NavController | ComponentActivity) => true,
            Some(Continuation) => program.class(class).is_some_and(|it| it.flags.has(Flags::ABSTRACT)),
            _ => {
                program.lineage(class).last() == Some("Landroid/view/ViewGroup;")
                    && program.lineage(class).filter_map(|it| program.class(it)).any(hosts_content)
            }
        }
    }

    fn recognise(&mut self, apk: &'p Apk) {
        let program = &apk.program;
        for class in program.classes() {
            self.types.extend(arity(program, class).map(|arity| (&*class.name, Type::Function(arity))));
        }
        let drawer_title = apk.resources.id("string/navigation_menu").map(|id| Op::Number(id.into()));
        let methods = program.classes().flat_map(Class::methods).collect_vec();
        let clues = methods.par_iter().flat_map_iter(|&it| clues(program, it, drawer_title.as_ref()));
        let clues: Vec<_> = clues.collect();
        let owner = |method| &*program.member(method).class;
        for (row, &(wanted, _)) in STRINGS.iter().enumerate() {
            let holders = clues.iter().filter(|(_, clue)| *clue == Clue::String(row));
            let holders = holders.map(|&(method, _)| owner(method));
            // References to functions and properties share a string with those to classes.
            let counts = holders.filter(|&it| wanted != Type::KClass || holds_class(program, it)).counts();
            if let Some((class, _)) = counts.into_iter().max_by_key(|&(class, count)| {
                (count, program.class(class).map(|it| it.methods().count()), class)
            }) {
                self.add_family(program, class, wanted);
            }
        }
        for &(method, _) in clues.iter().filter(|(_, clue)| *clue == Clue::EmptyModifier) {
            if let Some(modifier) = program.class(owner(method)).and_then(|class| class.supertypes.get(1)) {
                self.add_family(program, modifier, Type::Modifier);
            }
        }
        for &(method, _) in clues.iter().filter(|(_, clue)| *clue == Clue::Drawer) {
            let member = program.member(method);
            let is_unknown = |class: &&str| program.class(class).is_some() && self.type_of(class).is_none();
            let state = member.parameters().find(is_unknown).filter(|_| self.is_composable(member));
            self.types.extend(state.map(|class| (class, Type::DrawerState)));
        }
        let built = clues.iter().filter(|(_, clue)| *clue == Clue::Picture);
        let built = built.filter_map(|&(method, _)| program.class(program.member(method).result()));
        self.types.extend(built.map(|class| (&*class.name, Type::ImageVector)));
        // One class, which may have an interface, wraps composable lambdas of every arity.
        let functions = |class: &&'p Class| {
            program
                .ancestors(&class.name)
                .into_iter()
                .filter_map(|it| self.arity(it))
                .filter(|&it| it > 1)
                .count()
        };
        let wrappers = program.classes().filter(|class| functions(class) > 1).max_set_by_key(functions);
        self.types.extend(wrappers.into_iter().map(|class| (&*class.name, Type::ComposableLambda)));
    }

    /// Gives a type to a class, to those that extend it, and to the interfaces by which code names it.
    fn add_family(&mut self, program: &'p Program, class: &'p str, own: Type) {
        let gives_object = |class: &str| {
            let mut methods = program.class(class).into_iter().flat_map(Class::methods);
            methods.any(|method| &*program.member(method).signature == "()Ljava/lang/Object;")
        };
        let stands_for_it = |&ancestor: &&'p str| match own {
            Type::State => program.ancestors(ancestor).into_iter().any(gives_object),
            Type::Composer | Type::KClass | Type::ComponentActivity => program.class(ancestor).is_some(),
            _ => false,
        };
        let above = program.ancestors(class).into_iter().filter(stands_for_it);
        let above =
            above.filter(|&it| own != Type::ComponentActivity || program.lineage(class).contains(&it));
        let extends =
            |other: &&'p str| own != Type::ComponentActivity && program.ancestors(other).contains(&class);
        let below = program.classes().map(|other| &*other.name).filter(extends);
        self.types.extend(above.chain(below).map(|class| (class, own)));
    }

    fn find_invoke(&self, program: &'p Program, class: &'p Class) -> Option<MethodId> {
        if matches!(self.type_of(&class.name), Some(Type::ComposableLambda | Type::State)) {
            return None;
        }
        program.ancestors(&class.name).into_iter().find_map(|function| {
            let generic = format!("({}){OBJECT}", OBJECT.repeat(self.arity(function)?));
            let declared =
                program.class(function).and_then(|it| it.methods().next()).map(|it| program.member(it));
            let (name, prototype) = declared.map_or(("invoke", &*generic), |it| (&*it.name, &*it.signature));
            program.dispatch(&class.name, name, prototype)
        })
    }

    pub(super) fn type_of(&self, descriptor: &str) -> Option<Type> {
        self.types.get(descriptor).copied().or_else(|| named(descriptor))
    }

    pub(super) fn is(&self, descriptor: &str, wanted: Type) -> bool {
        self.type_of(descriptor) == Some(wanted)
    }

    pub(super) fn takes(&self, member: &Member, wanted: Type) -> bool {
        member.parameters().any(|parameter| self.is(parameter, wanted))
    }

    pub(super) fn arity(&self, descriptor: &str) -> Option<usize> {
        if let Type::Function(arity) = self.type_of(descriptor)? { Some(arity) } else { None }
    }

    pub fn invoke(&self, class: &str) -> Option<MethodId> {
        self.lambdas.get(class).copied()
    }

    /// Whether a parameter of this type takes a lambda. R8 narrows a type to the one class that is ever passed.
    pub(super) fn is_function(&self, descriptor: &str) -> bool {
        matches!(self.type_of(descriptor), Some(Type::Function(_) | Type::ComposableLambda))
            || self.lambdas.contains_key(descriptor)
    }

    pub fn is_composable(&self, member: &Member) -> bool {
        self.takes(member, Type::Composer) && !member.name.starts_with('<')
    }

    /// Whether a call is one that only composable code makes.
    pub fn composes(&self, call: &Member) -> bool {
        self.is(&call.class, Type::Composer) || self.is_composable(call)
    }
}

#[derive(PartialEq)]
enum Clue {
    /// A string from this row of [`STRINGS`].
    String(usize),
    /// The `toString` of the empty modifier.
    EmptyModifier,
    /// The title that a navigation drawer announces.
    Drawer,
    /// The check with which a vector picture is built.
    Picture,
}

fn clues(program: &Program, method: MethodId, drawer_title: Option<&Op>) -> Vec<(MethodId, Clue)> {
    let is_static = program.flags(method).has(Flags::STATIC);
    let clue = |op: Op| match op {
        Op::String("Modifier", _) if &*program.member(method).name == "toString" => Some(Clue::EmptyModifier),
        Op::String(text, _) if text.starts_with("ImageVector.Builder is single use") => {
            program.member(method).signature.starts_with("()").then_some(Clue::Picture)
        }
        Op::String(text, _) if !is_static => {
            let holds = |(_, starts): &(Type, &[&str])| starts.iter().any(|start| text.starts_with(start));
            STRINGS.iter().position(holds).map(Clue::String)
        }
        op => (Some(&op) == drawer_title).then_some(Clue::Drawer),
    };
    let code = program.body(method).into_iter().flat_map(|body| body.code);
    code.filter_map(|instruction| Some((method, clue(instruction.op)?))).collect()
}

fn holds_class(program: &Program, class: &str) -> bool {
    let fields = program.class(class).map_or(&[][..], |class| program.fields(class));
    fields.iter().any(|field| &*field.member.signature == "Ljava/lang/Class;")
}

/// The number of parameters of an interface that looks like a function type: one method, from objects to an object.
fn arity(program: &Program, class: &Class) -> Option<usize> {
    let method = class.methods().exactly_one().ok().filter(|_| class.flags.has(Flags::INTERFACE))?;
    let member = program.member(method);
    // R8 narrows a parameter to what all its arguments have in common.
    let is_open = |it| matches!(it, OBJECT | "Ljava/lang/Comparable;" | "Ljava/io/Serializable;");
    let is_generic = member.result() == OBJECT && member.parameters().all(is_open);
    is_generic.then(|| member.parameters().count())
}
