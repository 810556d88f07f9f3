//! Tells the app's composables from the library's in a shrunk build, where names and packages say nothing.
//!
//! A button, a card or a scaffold shows only what its caller gives it. So a composable that shows a text or a picture
//! of its own is followed, and any other is taken for one of the library's. Each is run once on unknown arguments to
//! see which others it calls, since R8 merges unrelated lambdas into one class and only a run tells them apart.

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    super::{Code, Effect, Machine, Precision, Start, Value},
    Library, Ui,
    library::{STRING, Type},
};
use crate::android::dex::{Flags, Member, MethodId, Op};

/// One machine surveys this many composables.
const BATCH: usize = 128;

#[derive(Default)]
pub(in crate::android::flow) struct Shape {
    /// Whether it shows content of its own.
    pub is_followed: bool,
    pub is_field: bool,
    /// Whether it opens a dialog, a sheet or a pop-up.
    pub is_window: bool,
    /// The methods that it may run, if it is not followed.
    pub methods: Vec<MethodId>,
}

/// The composables that one calls, and the methods that it runs without entering those.
struct Calls {
    composables: Vec<MethodId>,
    methods: Vec<MethodId>,
}

pub(in crate::android::flow) fn survey(code: &Code, library: &Library) -> FxHashMap<MethodId, Shape> {
    let program = code.program();
    let is_surveyed =
        |&method: &MethodId| code.routine(method).is_some() && library.is_composable(program.member(method));
    let composables = code.classes().flat_map(|class| class.methods()).filter(is_surveyed).collect_vec();
    let calls = composables.par_chunks(BATCH).flat_map_iter(|batch| {
        let mut machine = Machine::new(code, "", None, Precision::levels(code)[0]);
        machine.is_surveying = true;
        batch.iter().map(move |&method| (method, machine.calls_of(method)))
    });
    let calls: FxHashMap<_, _> = calls.collect();
    let callers = calls.iter().flat_map(|(&caller, own)| own.composables.iter().map(move |&it| (it, caller)));
    let callers = callers.into_group_map();
    let known = || composables.iter().chain(callers.keys()).copied();
    let above = |start: Vec<MethodId>, stops: &FxHashSet<MethodId>| {
        closure(start, |method| {
            callers.get(&method).into_iter().flatten().copied().filter(|it| !stops.contains(it)).collect()
        })
    };

    // The core of a text field shows a menu of its own, which says nothing of the composables that call it.
    let cores = known().filter(|&it| library.takes(program.member(it), Type::ImeOptions)).collect_vec();
    let stops = cores.iter().copied().collect();
    let leaves = known().filter(|it| is_leaf(library, program.member(*it)));
    let showing =
        leaves.flat_map(|leaf| callers.get(&leaf).into_iter().flatten().filter(move |it| **it != leaf));
    let followed = above(showing.copied().filter(|it| !cores.contains(it)).collect(), &stops);
    let windows = above(composables.iter().copied().filter(|&it| makes_window(code, it)).collect(), &stops);
    let fields = above(cores, &stops);
    let shape = |&method: &MethodId| {
        let below = |method| calls.get(&method).map_or(Vec::new(), |own| own.composables.clone());
        let is_followed = followed.contains(&method);
        let all = closure(Vec::from_iter((!is_followed).then_some(method)), below);
        let methods = all.iter().filter_map(|it| calls.get(it)).flat_map(|own| &own.methods).copied();
        let (is_field, is_window) = (fields.contains(&method), windows.contains(&method));
        (method, Shape { is_followed, is_field, is_window, methods: methods.sorted().dedup().collect() })
    };
    composables.iter().map(shape).collect()
}

fn closure(mut pending: Vec<MethodId>, next: impl Fn(MethodId) -> Vec<MethodId>) -> FxHashSet<MethodId> {
    let mut all = FxHashSet::default();
    while let Some(method) = pending.pop() {
        if all.insert(method) {
            pending.extend(next(method));
        }
    }
    all
}

/// Whether a composable is declared like a text, a picture with its description, or a navigation host.
fn is_leaf(library: &Library, member: &Member) -> bool {
    let takes_string = member.parameters().contains(&STRING);
    let takes_lambda = member.parameters().any(|it| library.is_function(it));
    let is_text = library.takes(member, Type::TextStyle)
        && !member
            .parameters()
            .any(|it| library.arity(it) > Some(1) || library.is(it, Type::ComposableLambda))
        && !member.name.contains("TextField")
        && takes_string;
    member.result() == "V"
        && !member.name.starts_with("sourceInformation")
        && (is_text
            || takes_string && !takes_lambda
            || takes_lambda && library.takes(member, Type::NavController))
}

/// Whether a method makes a dialog of the library's, or a view that has a window of its own.
fn makes_window(code: &Code, method: MethodId) -> bool {
    let program = code.program();
    let is_window = |name| {
        program.class(name).is_some_and(|class| {
            let mut fields = program.fields(class).iter();
            program.lineage(name).contains(&"Landroid/app/Dialog;")
                || fields.any(|field| &*field.member.signature == "Landroid/view/WindowManager$LayoutParams;")
        })
    };
    let mut code = code.routine(method).into_iter().flat_map(|routine| &routine.body.code);
    code.any(|instruction| matches!(instruction.op, Op::New(class) if is_window(class)))
}

impl Machine<'_> {
    fn calls_of(&mut self, method: MethodId) -> Calls {
        let program = self.code.program();
        let count = program.member(method).parameters().count();
        let count = count + usize::from(!program.flags(method).has(Flags::STATIC));
        let context = self.context(Start::Call(method, std::iter::repeat_n(Value::UNKNOWN, count).collect()));
        let reach = self.reach(&[context], false);
        let called =
            |(_, effect)| if let Effect::Ui(Ui::Skip(callee)) = effect { Some(callee) } else { None };
        Calls { composables: reach.effects.into_iter().filter_map(called).collect(), methods: reach.methods }
    }
}
