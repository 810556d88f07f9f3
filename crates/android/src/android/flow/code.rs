//! The code that the analysis follows, indexed once and shared by every component.

use indexmap::IndexSet;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{
    compose::{Library, survey},
    overrides,
};
use crate::android::{
    Apk, Scope,
    apk::layout::Layouts,
    changes::library_methods,
    dex::{Body, Class, Dispatch, Field, Flags, Member, MethodId, Op, Program},
    names::{descriptor, java_name, simple_name},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FieldId(usize);

impl FieldId {
    fn of(field: &Field) -> Self {
        Self(std::ptr::from_ref(field).addr())
    }
}

/// What Android does with the instances of a class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Plain,
    /// An activity, service, provider or application.
    Component,
    Receiver,
    Fragment,
    DialogFragment,
    /// A dialog, a pop-up, or a builder of one.
    Dialog,
    View,
    MenuItem,
    Handler,
    Collection,
    Intent,
    PendingIntent,
    Notification,
}

impl Role {
    pub fn is_fragment(self) -> bool {
        matches!(self, Self::Fragment | Self::DialogFragment)
    }

    /// The role that a class of Android's or of a library gives its subclasses.
    fn of(class: &str) -> Option<Self> {
        let name = simple_name(class);
        let ends = |suffixes: &[&str]| suffixes.iter().any(|suffix| name.ends_with(suffix));
        if class.starts_with('[') || class.starts_with("Ljava/util/") || class.starts_with("Lkotlin/Lazy") {
            let holds =
                ends(&["List", "Set", "Map", "Queue", "Deque", "Vector", "Stack", "Reference", "Lazy"]);
            return (holds || class.starts_with('[')).then_some(Self::Collection);
        }
        if !class.starts_with("Landroid") && !class.starts_with("Lcom/google/android/material/") {
            return (class == "Ljava/lang/ref/WeakReference;").then_some(Self::Collection);
        }
        Some(match name {
            "Intent" | "IntentFilter" => Self::Intent,
            "PendingIntent" => Self::PendingIntent,
            "Handler" => Self::Handler,
            "MenuItem" => Self::MenuItem,
            "SparseArray" | "ArrayMap" => Self::Collection,
            "Notification" | "Notification$Builder" | "NotificationCompat$Builder" => Self::Notification,
            "PopupMenu" | "PopupWindow" => Self::Dialog,
            _ if ends(&["DialogFragment", "DialogFragmentCompat"]) => Self::DialogFragment,
            _ if ends(&["Fragment", "FragmentCompat"]) => Self::Fragment,
            _ if ends(&["Dialog", "Dialog$Builder", "DialogBuilder"]) => Self::Dialog,
            _ if ends(&["Receiver", "AppWidgetProvider"]) && name != "ResultReceiver" => Self::Receiver,
            _ if ends(&["Activity", "Service", "Application", "ContentProvider"]) => Self::Component,
            _ if ends(&[
                "View",
                "ViewGroup",
                "Layout",
                "Button",
                "EditText",
                "Bar",
                "CheckBox",
                "Picker",
            ]) || ends(&[
                "Spinner",
                "Switch",
                "RadioGroup",
                "Gallery",
                "Toolbar",
                "TableRow",
                "Preference",
            ]) =>
            {
                Self::View
            }
            _ => return None,
        })
    }
}

pub(crate) struct Routine<'p> {
    pub body: Body<'p>,
    pub labels: Vec<bool>,
    /// For each instruction, whether it can run without an exception having been caught.
    pub is_normal: Vec<bool>,
    /// Whether it is composable code.
    pub composes: bool,
    /// Whether it is that or part of a lambda in an app with Compose. Its loops over known lists are unrolled.
    pub is_exact: bool,
}

impl<'p> Routine<'p> {
    fn new(body: Body<'p>, class: &str, compose: Option<&Library>) -> Self {
        let composes = compose.is_some_and(|library| body.calls().any(|(_, call)| library.composes(call)));
        let is_exact = composes || compose.is_some_and(|library| library.invoke(class).is_some());
        let (mut is_normal, mut pending) = (vec![false; body.code.len()], vec![0]);
        while let Some(at) = pending.pop() {
            if !std::mem::replace(&mut is_normal[at], true) {
                let instruction = &body.code[at];
                pending.extend(&instruction.targets);
                pending
                    .extend((!matches!(instruction.op, Op::Goto | Op::Return | Op::Throw)).then_some(at + 1));
            }
        }
        Self { labels: body.labels(), is_normal, body, composes, is_exact }
    }
}

pub(crate) struct Code<'p> {
    pub apk: &'p Apk,
    pub layouts: Layouts<'p>,
    /// Jetpack Compose, if the app has it.
    pub compose: Option<Library<'p>>,
    /// In an obfuscated build, the methods that are surely a library's.
    pub(super) library_methods: FxHashSet<MethodId>,
    classes: FxHashMap<&'p str, &'p Class>,
    routines: FxHashMap<MethodId, Routine<'p>>,
    /// For each type, the followed classes that can be its instances.
    instances: FxHashMap<&'p str, IndexSet<&'p str, FxBuildHasher>>,
    writers: FxHashMap<FieldId, Vec<MethodId>>,
    callbacks: FxHashMap<&'p str, Vec<MethodId>>,
}

impl<'p> Code<'p> {
    pub fn new(apk: &'p Apk, scope: &Scope) -> Self {
        let program = &apk.program;
        let is_followed = scope.with_whole_app(apk);
        let compose = Library::find(apk);
        let core = || compose.iter().flat_map(|library| library.core_methods(program));
        let library_methods = if apk.looks_obfuscated() {
            library_methods(program, scope, core())
        } else {
            FxHashSet::default()
        };
        let is_mixed =
            |class: &Class| compose.as_ref().is_some_and(|library| library.may_hold_content(apk, class));
        let is_followed = |class: &&Class| is_followed(&class.name) || is_mixed(class);
        let followed: Vec<_> = program.classes().filter(is_followed).collect();
        let lower = |method| {
            Some((
                method,
                Routine::new(program.body(method)?, &program.member(method).class, compose.as_ref()),
            ))
        };
        let mut code = Self {
            apk,
            layouts: Layouts::new(apk),
            classes: followed.iter().map(|&class| (&*class.name, class)).collect(),
            routines: followed.par_iter().flat_map_iter(|class| class.methods().filter_map(lower)).collect(),
            instances: FxHashMap::default(),
            writers: FxHashMap::default(),
            callbacks: FxHashMap::default(),
            compose,
            library_methods,
        };
        let mut called = FxHashSet::default();
        for class in &followed {
            if !class.flags.has(Flags::ABSTRACT) {
                for ancestor in program.ancestors(&class.name) {
                    code.instances.entry(ancestor).or_default().insert(&class.name);
                }
            }
            class.methods().for_each(|method| code.index(method, &mut called));
        }
        let callbacks = |class: &&'p Class| (&*class.name, overrides::callbacks(&code, &class.name, &called));
        code.callbacks = followed.par_iter().map(callbacks).collect();
        let shapes = code.compose.as_ref().filter(|library| library.is_shrunk).map(|it| survey(&code, it));
        if let Some((library, shapes)) = code.compose.as_mut().zip(shapes) {
            library.shapes = shapes;
        }
        code
    }

    fn index(&mut self, method: MethodId, called: &mut FxHashSet<MethodId>) {
        let program = self.program();
        for instruction in self.routines.get(&method).iter().flat_map(|routine| &routine.body.code) {
            match instruction.op {
                Op::Call(Dispatch::Virtual, call) if self.classes.contains_key(&*call.class) => {
                    called.extend(program.resolve(call));
                }
                Op::Put(access) => {
                    let Some(field) = program.field(access) else { continue };
                    let writers = self.writers.entry(FieldId::of(field)).or_default();
                    if writers.last() != Some(&method) {
                        writers.push(method);
                    }
                }
                _ => {}
            }
        }
    }

    pub fn program(&self) -> &'p Program {
        &self.apk.program
    }

    /// The class with this descriptor, if it is followed.
    pub fn class(&self, descriptor: &str) -> Option<&'p Class> {
        self.classes.get(descriptor).copied()
    }

    pub fn classes(&self) -> impl Iterator<Item = &'p Class> {
        self.program().classes().filter(|class| self.classes.contains_key(&*class.name))
    }

    /// The number of instructions that are followed.
    pub fn size(&self) -> usize {
        self.routines.values().map(|routine| routine.body.code.len()).sum()
    }

    pub fn routine(&self, method: MethodId) -> Option<&Routine<'p>> {
        self.routines.get(&method)
    }

    /// The followed code that a call on an instance of `class` runs.
    pub fn dispatch(&self, class: &str, call: &Member) -> Option<MethodId> {
        self.class(class)?;
        let method = self.program().dispatch(class, &call.name, &call.signature);
        method.filter(|method| self.routines.contains_key(method))
    }

    pub fn instances(&self, class: &str) -> impl Iterator<Item = &'p str> {
        self.instances.get(class).into_iter().flatten().copied()
    }

    pub fn is_instance(&self, class: &str, of: &str) -> bool {
        self.instances.get(of).is_some_and(|classes| classes.contains(class))
    }

    /// The field that an instruction means, if a followed class declares it.
    pub fn field(&self, access: &Member) -> Option<(FieldId, &'p Field)> {
        self.class(&access.class)?;
        let field = self.program().field(access)?;
        Some((FieldId::of(field), field))
    }

    pub fn writers(&self, field: FieldId) -> &[MethodId] {
        self.writers.get(&field).map_or(&[], Vec::as_slice)
    }

    /// The methods of `class` that Android or a library may call.
    pub fn callbacks(&self, class: &str) -> &[MethodId] {
        self.callbacks.get(class).map_or(&[], Vec::as_slice)
    }

    pub fn name(&self, method: MethodId) -> &'p str {
        &self.program().member(method).name
    }

    /// The nearest superclass that is not followed, or else the class itself.
    pub fn foreign_base(&self, class: &'p str) -> &'p str {
        self.program().lineage(class).find(|class| self.class(class).is_none()).unwrap_or(class)
    }

    /// The class under which a test finds a view. Accessibility reports the nearest of Android's own classes.
    pub fn reported_class(&self, class: &str) -> String {
        let class = descriptor(class);
        let is_reported = |class: &&str| {
            class.starts_with("Landroid/") && !class.starts_with("Landroid/support/")
                || matches!(simple_name(class), "RecyclerView" | "ViewPager" | "DrawerLayout")
        };
        let reported = self.program().lineage(&class).find(is_reported).unwrap_or(&class);
        match simple_name(reported) {
            "SurfaceView" | "GLSurfaceView" | "TextureView" => "android.view.View".into(),
            _ => java_name(reported),
        }
    }

    /// Whether a class, or one that it extends, has a name with one of these ends.
    pub fn is_kind_of(&self, class: &str, ends: &[&str]) -> bool {
        let has_end = |class: &str| ends.iter().any(|end| simple_name(class).ends_with(end));
        self.program().lineage(&descriptor(class)).any(has_end)
    }

    /// The static initialisers that the first use of a class runs.
    pub fn initialisers(&self, class: &'p str) -> impl Iterator<Item = MethodId> {
        let followed = self.program().lineage(class).take_while(|class| self.class(class).is_some());
        followed.filter_map(|class| self.program().declared(class, "<clinit>", "()V"))
    }

    pub fn role(&self, class: &'p str) -> Role {
        self.program().lineage(self.foreign_base(class)).find_map(Role::of).unwrap_or(Role::Plain)
    }

    /// The id of the view in a field of a data binding class, which is named after it.
    pub fn bound_view(&self, field: &Member) -> Option<u32> {
        if !self.program().lineage(&field.class).any(|class| class.ends_with("Binding;")) {
            return None;
        }
        let snake =
            |letter: char| letter.is_uppercase().then_some('_').into_iter().chain(letter.to_lowercase());
        let names = [field.name.to_string(), field.name.chars().flat_map(snake).collect()];
        names.iter().find_map(|name| self.apk.resources.id(&format!("id/{name}")))
    }
}
