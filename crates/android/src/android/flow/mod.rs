//! An abstract interpreter for the app's own code, which tells what each callback can set off.
//!
//! A method runs once for each list of abstract arguments, so that a helper which starts the class it is given
//! is told apart by its callers, and a branch on a known id, key or action takes one side. Calls to Android and
//! to libraries are modelled where they matter. Any other such call may call back the objects that it is given.

mod branch;
mod calls;
mod certainty;
mod code;
mod compose;
mod effect;
mod heap;
mod interpret;
mod obstacle;
mod overrides;
mod platform;
mod precision;
mod value;

use std::collections::BTreeSet;

use bitvec::bitvec;
use indexmap::{IndexMap, map::Entry};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

use self::{
    certainty::Act,
    heap::{Cell, Object, Origin},
    precision::Load,
};
pub(crate) use self::{
    code::{Code, Role},
    compose::{Guard, Ui},
    effect::{Effect, Input, Listener},
    heap::{ObjectId, Slot},
    obstacle::Obstacle,
    precision::Precision,
    value::{Atom, Value, Values},
};
use super::{
    dex::{Flags, MethodId},
    names::java_name,
};

/// Looking at what has been run is this much cheaper than running it.
const VISITS_PER_STEP: usize = 8;

pub(crate) type Arguments = SmallVec<[Value; 4]>;

/// A method with its abstract arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Context(usize);

#[derive(Clone, PartialEq, Eq, Hash)]
enum Start {
    Call(MethodId, Arguments),
    /// Android makes the call, and takes what it returns.
    Callback(MethodId, Arguments),
    /// A part of the run of a composable, by its instruction and its number there. It is never run by itself.
    Part(MethodId, Context, usize, usize),
}

/// What a run did itself.
#[derive(Default)]
struct Trace {
    effects: Vec<Effect>,
    callees: Vec<Context>,
    /// Each with its instruction. Once the run is over, only those that are sure to happen are left.
    acts: Vec<(usize, Act)>,
    /// The layout that the current instruction starts or ends.
    node: Option<compose::Node>,
    /// Whether the current instruction takes a known element from a list.
    picks: bool,
}

impl Trace {
    fn is_empty(&self) -> bool {
        self.effects.is_empty() && self.callees.is_empty() && self.node.is_none()
    }

    fn append(&mut self, later: Self) {
        self.effects.extend(later.effects);
        self.callees.extend(later.callees);
        self.acts.extend(later.acts);
    }
}

struct Run {
    /// All that its callers have given it.
    arguments: Arguments,
    result: Value,
    trace: Trace,
    /// The contexts that have used the result since it last grew.
    users: Vec<Context>,
}

/// The interpreter of one component, with a heap of its own.
pub(crate) struct Machine<'p> {
    pub code: &'p Code<'p>,
    pub values: Values<'p>,
    api_level: Option<u32>,
    precision: Precision,
    /// The work done so far, beside that of joining values.
    pub steps: usize,
    /// The component's class.
    component: &'p str,
    objects: IndexMap<Origin<'p>, Object<'p>, FxBuildHasher>,
    cells: FxHashMap<(ObjectId, Slot), Cell>,
    /// The fields whose writers were, or are about to be, looked for.
    borrowed: FxHashSet<code::FieldId>,
    wanted: Vec<code::FieldId>,
    runs: IndexMap<Start, Run, FxBuildHasher>,
    loads: FxHashMap<MethodId, Load>,
    /// The contexts that read something which has grown since.
    stale: BTreeSet<Context>,
    current: Context,
    at: usize,
    trace: Trace,
    /// What each call is to Compose, by the address of its declaration.
    callees: FxHashMap<usize, compose::Callee>,
    /// The code that each call runs, by the addresses of the receiver's class and of the declaration.
    targets: FxHashMap<(usize, usize), Option<MethodId>>,
    /// Whether it only looks for the composables that others call.
    is_surveying: bool,
}

/// All that some contexts do, themselves and through their callees.
#[derive(Default)]
pub(crate) struct Reach {
    /// Sorted.
    pub methods: Vec<MethodId>,
    /// Each with the method that has it.
    pub effects: Vec<(MethodId, Effect)>,
    /// A method, and a callback that Android runs for it.
    pub callbacks: Vec<(MethodId, MethodId)>,
}

impl<'p> Machine<'p> {
    pub fn new(code: &'p Code<'p>, component: &'p str, api_level: Option<u32>, precision: Precision) -> Self {
        Self {
            code,
            values: Values::new(precision.atoms),
            api_level,
            precision,
            steps: 0,
            component,
            objects: IndexMap::default(),
            cells: FxHashMap::default(),
            borrowed: FxHashSet::default(),
            wanted: Vec::new(),
            runs: IndexMap::default(),
            loads: FxHashMap::default(),
            stale: BTreeSet::new(),
            current: Context(0),
            at: 0,
            callees: FxHashMap::default(),
            targets: FxHashMap::default(),
            is_surveying: false,
            trace: Trace::default(),
        }
    }

    /// Runs a callback of `this`. `given` picks an argument by its type, where more is known than that.
    pub fn enter(
        &mut self,
        method: MethodId,
        this: ObjectId,
        given: impl FnMut(&str) -> Option<Value>,
    ) -> Context {
        let arguments = self.arguments(method, this, given);
        self.context(Start::Callback(method, arguments))
    }

    fn arguments(
        &mut self,
        method: MethodId,
        this: ObjectId,
        mut given: impl FnMut(&str) -> Option<Value>,
    ) -> Arguments {
        let program = self.code.program();
        let mut arguments = Arguments::new();
        if !program.flags(method).has(Flags::STATIC) {
            arguments.push(self.reference(this));
        }
        for parameter in program.member(method).parameters() {
            arguments.push(given(parameter).unwrap_or_else(|| match parameter {
                "Landroid/content/Context;" | "Landroid/app/Activity;" => self.own_context(),
                _ if self.code.is_kind_of(&java_name(parameter), &["ViewHolder"]) => {
                    let holders = self.read(this, Slot::Holder);
                    self.values.opened(holders)
                }
                _ => Value::UNKNOWN,
            }));
        }
        arguments
    }

    /// The component, as the likeliest `Context`.
    fn own_context(&mut self) -> Value {
        let component = self.instance(self.component);
        self.values.of([Atom::Object(component)], true)
    }

    /// Runs again what has gone stale, until nothing is or the budget is spent. Says whether there was anything.
    pub fn settle(&mut self) -> bool {
        let (mut moved, mut sweep) = (false, Context(usize::MAX));
        while !self.is_spent() {
            // Stale contexts are evaluated in passes, callees before callers, so that one evaluation of a caller
            // sees the changes of many callees.
            if let Some(&context) = self.stale.range(..sweep).next_back().or(self.stale.last()) {
                self.stale.remove(&context);
                self.evaluate(context);
                (moved, sweep) = (true, context);
            } else if self.wanted.is_empty() {
                break;
            } else {
                self.fill_wanted();
            }
        }
        moved
    }

    /// All that some contexts do. The calls of exception handlers are followed only `with_handlers`.
    pub fn reach(&mut self, roots: &[Context], with_handlers: bool) -> Reach {
        let mut reach = Reach::default();
        let (mut seen, mut effects) = (bitvec![0; self.runs.len()], FxHashSet::default());
        let mut pending: Vec<_> = roots.iter().rev().copied().filter(|_| !self.is_exhausted()).collect();
        let mut visits = 0;
        while let Some(context) = pending.pop() {
            if seen.replace(context.0, true) {
                continue;
            }
            let method = self.method(context);
            let trace = &self.runs[context.0].trace;
            visits += 1 + trace.callees.len() + trace.effects.len();
            reach.methods.push(method);
            reach.effects.extend(
                trace.effects.iter().map(|&effect| (method, effect)).filter(|&effect| effects.insert(effect)),
            );
            let recovery =
                |effect: &Effect| if let Effect::Recover(callee) = *effect { Some(callee) } else { None };
            pending.extend(trace.effects.iter().filter_map(recovery).filter(|_| with_handlers));
            for &callee in trace.callees.iter().rev() {
                if let Start::Callback(callback, _) = *self.start(callee) {
                    reach.callbacks.push((method, callback));
                }
                pending.push(callee);
            }
        }
        for &(_, effect) in &reach.effects {
            if let Effect::Ui(Ui::Skip(method)) = effect {
                reach.methods.push(method);
                reach
                    .methods
                    .extend(self.library().shapes.get(&method).into_iter().flat_map(|it| &it.methods));
            }
        }
        self.steps += visits / VISITS_PER_STEP + reach.effects.len();
        reach.methods.sort_unstable();
        reach.methods.dedup();
        reach
    }

    pub fn context_count(&self) -> usize {
        self.runs.len()
    }

    pub fn method(&self, context: Context) -> MethodId {
        let (Start::Call(method, _) | Start::Callback(method, _) | Start::Part(method, ..)) =
            *self.start(context);
        method
    }

    fn start(&self, context: Context) -> &Start {
        self.runs.get_index(context.0).expect("a context is the index of a run").0
    }

    /// Finds a context and widens its arguments, or makes it and runs it.
    fn context(&mut self, start: Start) -> Context {
        self.steps += 1;
        let (key, arguments) = match start {
            Start::Call(method, arguments) => (self.context_key(method, &arguments), arguments),
            Start::Callback(_, ref arguments) => (start.clone(), arguments.clone()),
            Start::Part(..) => (start, Arguments::new()),
        };
        let entry = self.runs.entry(key);
        let context = Context(entry.index());
        match entry {
            Entry::Occupied(mut entry) => {
                for (known, given) in entry.get_mut().arguments.iter_mut().zip(arguments) {
                    let joined = self.values.join(*known, given);
                    if std::mem::replace(known, joined) != joined {
                        self.stale.insert(context);
                    }
                }
            }
            Entry::Vacant(entry) => {
                if let Start::Call(method, _) = *entry.key() {
                    self.loads.entry(method).or_default().contexts += 1;
                }
                entry.insert(Run {
                    arguments,
                    result: Value::EMPTY,
                    trace: Trace::default(),
                    users: Vec::new(),
                });
                stacker::maybe_grow(256 << 10, 4 << 20, || self.evaluate(context));
            }
        }
        context
    }

    fn evaluate(&mut self, context: Context) {
        let outer = (self.current, self.at, std::mem::take(&mut self.trace));
        (self.current, self.at) = (context, 0);
        let arguments = self.runs[context.0].arguments.clone();
        let result = match *self.start(context) {
            Start::Call(method, _) => {
                self.loads.entry(method).or_default().depth += 1;
                let result = self.interpret(method, &arguments);
                self.loads.entry(method).or_default().depth -= 1;
                result
            }
            Start::Callback(method, _) => {
                let this = arguments.first().copied().unwrap_or(Value::UNKNOWN);
                let result = self.invoke(Start::Call(method, arguments));
                self.note_only_callee();
                self.take_result(method, this, result);
                result
            }
            Start::Part(..) => Value::EMPTY,
        };
        let run = &mut self.runs[context.0];
        (self.current, self.at) = (outer.0, outer.1);
        run.trace = std::mem::replace(&mut self.trace, outer.2);
        run.trace.callees.dedup();
        let result = self.values.join(run.result, result);
        if std::mem::replace(&mut run.result, result) != result {
            self.stale.extend(run.users.drain(..));
        }
    }

    /// Makes a call from the current context.
    fn invoke(&mut self, start: Start) -> Value {
        let callee = self.context(start);
        self.trace.callees.push(callee);
        let run = &mut self.runs[callee.0];
        if run.users.last() != Some(&self.current) {
            run.users.push(self.current);
        }
        run.result
    }

    fn emit(&mut self, effect: Effect) {
        self.trace.effects.push(effect);
        if effect.is_request() {
            self.trace.acts.push((self.at, Act::Request(effect)));
        }
    }
}
