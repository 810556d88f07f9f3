//! The call graph of the app's own methods: calls by the class hierarchy, and the calls that Android makes.

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Builder, Node};
use crate::android::{
    Apk, Model, Scope,
    dex::{Dispatch, Flags, MethodId, Op},
    flow::Code,
    framework::lifecycle::is_lifecycle,
};

pub(super) const CALL: &str = "call";

/// A caller, a callee, and the kind of call.
type Call = (MethodId, MethodId, &'static str);

pub(super) fn build(model: &Model) -> Builder {
    let (program, mut graph) = (model.program(), Builder::default());
    let mut nodes = FxHashMap::default();
    for method in
        model.code.classes().flat_map(|class| class.methods()).filter(|&method| program.has_code(method))
    {
        let node = Node { id: model.descriptor(method), kind: "method".into(), ..Node::default() };
        nodes.insert(method, graph.node(node));
    }
    for (caller, callee, kind) in model.calls() {
        graph.edge([nodes[&caller], nodes[&callee]], kind, None);
    }
    for &(place, method) in &model.parts.entries {
        let Some(&callee) = nodes.get(&method) else { continue };
        let place = graph.node(Node { entry: true, ..model.node(place, model[place].kind) });
        let member = program.member(method);
        let is_listener = member.signature.starts_with("(Landroid/view/") && !is_lifecycle(member);
        graph.edge([place, callee], if is_listener { "listener" } else { "lifecycle" }, None);
    }
    graph
}

/// Whether the call graph surely has more than `limit` nodes and edges. This counts only the calls that instructions
/// make, and stops at the limit, so it needs no model of the app.
pub(crate) fn has_more_calls_than(apk: &Apk, scope: &Scope, limit: usize) -> bool {
    let (code, seen) = (Code::new(apk, scope), FxHashSet::default());
    let mut methods =
        code.classes().flat_map(|class| class.methods()).filter(|&method| apk.program.has_code(method));
    let mut size = 0;
    methods.any(|method| {
        size += 1 + calls_of(&code, method, &seen).iter().filter(|&&(.., kind)| kind == CALL).count();
        size > limit
    })
}

impl Model<'_> {
    /// Every call between the app's own methods, sorted.
    pub(crate) fn calls(&self) -> Vec<Call> {
        let code = &self.code;
        let seen: FxHashSet<_> = self.parts.callbacks.iter().map(|&(_, callback)| callback).collect();
        let methods = code.classes().flat_map(|class| class.methods()).collect_vec();
        let mut calls: Vec<_> =
            methods.par_iter().flat_map_iter(|&method| calls_of(code, method, &seen)).collect();
        let callbacks = self.parts.callbacks.iter().filter(|(_, callback)| code.routine(*callback).is_some());
        calls.extend(callbacks.map(|&(caller, callback)| (caller, callback, kind(code, callback))));
        calls.sort_unstable();
        calls.dedup();
        calls
    }
}

/// A method's calls. A callback that was not `seen` to be set off is put down to whatever makes its object.
fn calls_of(code: &Code, method: MethodId, seen: &FxHashSet<MethodId>) -> Vec<Call> {
    let mut calls = Vec::new();
    for instruction in code.routine(method).iter().flat_map(|routine| &routine.body.code) {
        let initialised = match instruction.op {
            Op::Call(dispatch, call) => {
                let is_open = dispatch == Dispatch::Virtual && &*call.class != "Ljava/lang/Object;";
                let classes =
                    if is_open { code.instances(&call.class).collect() } else { vec![&*call.class] };
                let callees = classes.iter().filter_map(|class| code.dispatch(class, call));
                calls.extend(callees.map(|callee| (method, callee, CALL)));
                (dispatch == Dispatch::Static).then_some(&*call.class)
            }
            Op::New(class) => {
                let callbacks = code.callbacks(class).iter().filter(|callback| !seen.contains(callback));
                calls.extend(callbacks.map(|&callback| (method, callback, kind(code, callback))));
                Some(class)
            }
            Op::Get(field) | Op::Put(field) if instruction.operands.len() < 2 => {
                code.field(field).filter(|(_, field)| field.flags.has(Flags::STATIC)).map(|_| &*field.class)
            }
            _ => None,
        };
        let foreign = initialised.filter(|&class| class != &*code.program().member(method).class);
        let initialisers = foreign.into_iter().flat_map(|class| code.initialisers(class));
        calls.extend(initialisers.map(|initialiser| (method, initialiser, "initialiser")));
    }
    calls.retain(|&(_, callee, _)| code.routine(callee).is_some());
    calls.sort_unstable();
    calls.dedup();
    calls
}

/// The way in which Android comes to call a callback.
fn kind(code: &Code, callback: MethodId) -> &'static str {
    let member = code.program().member(callback);
    let is_lambda = member.class.contains("Lambda") || code.foreign_base(&member.class).ends_with("Lambda;");
    match &*member.name {
        "handleMessage" => "handler",
        "run" | "call" | "doInBackground" | "onPreExecute" | "onPostExecute" | "onProgressUpdate" => "thread",
        _ if is_lambda => "lambda",
        "<init>" | "<clinit>" => "lifecycle",
        name if name.starts_with("on") => "listener",
        _ => "callback",
    }
}
